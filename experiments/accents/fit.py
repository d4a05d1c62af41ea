"""Counts L2-ARCTIC's errors into the shipped pooled counts and the six fitted profiles.

python -m experiments.accents.fit DATA
"""

from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import typer

from experiments.accents.pooling import fit_pooled_counts, to_json
from l2sim.accents.fitted import with_counts
from l2sim.accents.languages import profile_path
from l2sim.accents.pooled_counts import POOLED_COUNTS_FILE
from l2sim.accents.profile import Profile
from l2sim.corpus.annotations import read_annotations
from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.tables import read_table
from l2sim.speech.audio import read_audio


def paces(table: Path, natives: Path) -> dict[str, float]:
    """By L1, the median ratio of native speakers' time for a prompt to a learner's, pauses included."""
    seconds, ratios = defaultdict(list), defaultdict(list)
    for recording in read_manifest(natives):
        seconds[recording.id.split("_")[-1]].append(read_audio(recording.audio).seconds)
    for row in read_table(table, ["utt_id"]):
        if native := seconds[row["utt_id"].split("_")[-1]]:
            ratios[row["l1"]].append(mean(native) / float(row["duration_s"]))
    return {l1: round(median(values), 2) for l1, values in ratios.items()}


def main(data: Path) -> None:
    table = data / "l2arctic/annotations.tsv"
    pace = paces(table, data / "cmu_arctic/manifest.tsv")
    annotations = read_annotations(table)
    profiles = {l1: Profile.from_file(profile_path(l1)) for l1 in sorted({annotation.l1 for annotation in annotations})}
    pooled = fit_pooled_counts(profiles, annotations)
    POOLED_COUNTS_FILE.write_text(to_json(pooled), encoding="utf-8")
    for l1, profile in profiles.items():
        fitted = with_counts(profile, [annotation for annotation in annotations if annotation.l1 == l1], pooled)
        rhythm = profile.rhythm.model_copy(update={"pace": pace[l1]})
        fitted.model_copy(update={"rhythm": rhythm}).save(profile_path(l1))


if __name__ == "__main__":
    typer.run(main)
