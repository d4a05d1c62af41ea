"""Do synthetic speakers break a recogniser on the same words as real ones with the same L1?

python -m experiments.audit.realism DATA WORK [--strength 1] [--method fitted] [--held-out]

Each L1's real speakers are split in two. Changes are chosen on one half; `--held-out` reports on the other.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import typer

import l2sim
from experiments import archive
from l2sim.evaluation.asr.scored import word_blocks
from l2sim.runtime.files import read_json_lines, slug

VOICES = "john,ljspeech,john@0.92,ljspeech@0.9,john@1.08,ljspeech@1.06,john@0.86,ljspeech@0.84"
SHUFFLES = 2000


def wrong_words(folder: Path) -> dict[str, list[np.ndarray]]:
    """For each L1, which words each speaker's transcript got wrong."""
    table = defaultdict(list)
    for row in read_json_lines(folder / "transcripts.jsonl"):
        blocks, _ = word_blocks(row["reference"].split(), row["hypothesis"].split())
        table[row["l1"]].append(np.array([not block.is_right for block in blocks for _ in block.reference]))
    return table


def rates(table: dict[str, list[np.ndarray]], chosen: slice = slice(None)) -> np.ndarray:
    return np.array([np.mean(table[l1][chosen], 0) for l1 in archive.L1S])


def correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Over all (L1, word) pairs; and again without each word's mean, which leaves what is particular to an L1."""
    pairs = ((first, second), (first - first.mean(0), second - second.mean(0)))
    return np.array([np.corrcoef(a.ravel(), b.ravel())[0, 1] if a.std() > 1e-9 else 0 for a, b in pairs])


def main(
    data: Path,
    work: Path,
    asr: str = "openai/whisper-base",
    method: str = "fitted",
    strength: float = 1,
    speakers: int = 8,
    voice: str = VOICES,
    held_out: bool = False,
) -> None:
    rows = [row for l1 in archive.L1S for row in archive.narrow_band(data, l1)]
    real_result = l2sim.audit(archive.write_manifest(work / "real.csv", rows), asr, work / f"real-{slug(asr)}")
    print("real WER:", {row.l1: round(row.wer, 3) for row in real_result.results})
    name = slug(f"{method}-{strength}-{speakers}-{voice}")
    options = {"method": method, "strength": strength, "speakers": speakers, "voice": voice}
    l2sim.testset(
        [rows[0]["text"]], archive.L1S, work / name, condition="telephone", verify=False, overwrite=True, **options
    )
    made_result = l2sim.audit(work / name, asr, work / f"{name}-{slug(asr)}", overwrite=True)
    print("synthetic WER:", {row.l1: round(row.wer, 3) for row in made_result.results})

    real, made = wrong_words(work / f"real-{slug(asr)}"), wrong_words(work / f"{name}-{slug(asr)}")
    target, other = (rates(real, slice(int(start), None, 2)) for start in (held_out, not held_out))
    synthetic, rng = rates(made), np.random.default_rng(0)
    shuffled = np.array([correlations(rng.permutation(synthetic), target) for _ in range(SHUFFLES)])
    lines = {
        "floor: unaccented voices": correlations(np.tile(np.mean(made["native"], 0), (len(target), 1)), target),
        "synthetic, L1s shuffled": shuffled.mean(0),
        "synthetic": correlations(synthetic, target),
        "real, L1s shuffled": np.mean([correlations(rng.permutation(other), target) for _ in range(SHUFFLES)], 0),
        "ceiling: the other real half": correlations(other, target),
    }
    for title, (overall, particular) in lines.items():
        print(f"{title:30} r = {overall:.3f}; without word means {particular:.3f}")
    floor, _, ours, _, ceiling = lines.values()
    print("share of floor to ceiling closed:", ((ours - floor) / (ceiling - floor)).round(2))
    print(f"the L1s' error rates: r = {np.corrcoef(synthetic.mean(1), target.mean(1))[0, 1]:.3f}")
    print("p, that shuffled L1s do as well:", (shuffled >= ours).mean(0))
    words, excess = rows[0]["text"].split(), (synthetic - rates(real, slice(0, None, 2))).mean(0)
    for title, order in (("too hard", np.argsort(-excess)), ("too easy", np.argsort(excess))):
        print(f"{title} in the first half:", ", ".join(f"{words[at]} {excess[at]:+.2f}" for at in order[:10]))


if __name__ == "__main__":
    typer.run(main)
