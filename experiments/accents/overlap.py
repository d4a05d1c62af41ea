"""Prints how far each accent method's errors overlap with real speakers', and how error rates spread.

python -m experiments.accents.overlap DATA

Overlap is the sum, over (canonical, realised) errors, of the smaller of two shares: that error's share
of a real speaker's errors, and of ours on the same sentences. Sounds that the annotators could not
place count among the real errors, and no method can match them.
"""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
import typer

from experiments.accents.pooling import fit_pooled_counts
from l2sim.accents.annotations import error_counts, overlap, simulated_errors, speaker_overlap
from l2sim.accents.fitted import FittedModel, with_counts
from l2sim.accents.languages import load_profile
from l2sim.accents.methods import load_method
from l2sim.accents.speaker import Speaker
from l2sim.corpus.annotations import read_annotations


def errors_of(annotations) -> Counter:
    return error_counts(change for annotation in annotations for change in annotation.changes)


def main(data: Path = typer.Argument(Path("../shared/data"))) -> None:  # noqa: B008
    annotations = read_annotations(data / "l2arctic/annotations.tsv")
    speakers = defaultdict(list)
    for annotation in annotations:
        speakers[annotation.speaker].append(annotation)
    shipped = {l1: load_profile(l1) for l1 in sorted({annotation.l1 for annotation in annotations})}
    # Only the inventory is kept: the similarity rows were written with these speakers in view.
    bare = {l1: type(profile)(name=l1, inventory=profile.inventory) for l1, profile in shipped.items()}
    pools = {l1: fit_pooled_counts(bare, [each for each in annotations if each.l1 != l1]) for l1 in bare}

    rows = defaultdict(lambda: defaultdict(list))
    for name, own in speakers.items():
        l1, real = own[0].l1, errors_of(own)
        peers = [each for each in annotations if each.l1 == l1 and each.speaker != name]
        refitted = with_counts(bare[l1], peers, pools[l1])
        methods = {
            "fitted, speaker left out": (refitted, FittedModel(refitted, pools[l1])),
            "fitted, L1 left out": (bare[l1], FittedModel(bare[l1], pools[l1])),
        }
        for method in ("kb1", "kb2", *(["dd1", "dd2"] if shipped[l1].spelling else [])):
            methods[method] = shipped[l1], load_method(method, shipped[l1])
        for label, (profile, method) in methods.items():
            rows[label][l1].append(speaker_overlap(profile, method, own))
        others = errors_of(each for each in annotations if each.l1 != l1)
        rows["count table, speaker left out"][l1].append((overlap(real, errors_of(peers)), np.nan))
        rows["count table, L1 left out"][l1].append((overlap(real, others), np.nan))
        singles = [
            overlap(real, errors_of(theirs))
            for other, theirs in speakers.items()
            if other != name and theirs[0].l1 == l1
        ]
        rows["one real speaker of the L1"][l1].append((np.nan, mean(singles)))
        rows["ceiling: own other half"][l1].append((overlap(errors_of(own[::2]), errors_of(own[1::2])), np.nan))

    print(f"{'':30} {'ten':>6} {'one':>6}  " + " ".join(f"{l1[:6]:>6}" for l1 in bare))
    for label, by_l1 in sorted(rows.items()):
        together, alone = np.mean([pair for pairs in by_l1.values() for pair in pairs], axis=0)
        each = (f"{np.mean(by_l1[l1], axis=0)[0] if l1 in by_l1 else np.nan:6.3f}" for l1 in bare)
        print(f"{label:30} {together:6.3f} {alone:6.3f}  {' '.join(each)}".replace("nan", "  -"))
    print("'ten' pools ten simulated speakers; 'one' is a single speaker. dd1 and dd2 need a Latin spelling.")

    real_rates, drawn_rates = [], []
    for number, own in enumerate(speakers.values()):
        profile, phones = shipped[own[0].l1], sum(len(each.utterance.phones) for each in own)
        real_rates.append(errors_of(own).total() / phones)
        model = FittedModel(profile)
        drawn_rates += [
            simulated_errors(Speaker(profile, model, seed=seed, number=number), own).total() / phones
            for seed in range(5)
        ]
    for label, rates in (("real", real_rates), ("simulated", drawn_rates)):
        print(
            f"errors per phone, {label}: 10th, 50th and 90th percentiles {np.percentile(rates, [10, 50, 90]).round(3)}"
        )


if __name__ == "__main__":
    typer.run(main)
