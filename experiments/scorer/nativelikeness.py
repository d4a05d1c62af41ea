"""The wav2vec2 distance to US speakers against listeners' nativelikeness ratings. The published figure is −0.83.

python -m experiments.scorer.nativelikeness DATA WORK [--references 6]
"""

from pathlib import Path

import numpy as np
import typer

import l2sim
from experiments import archive
from l2sim.corpus.tables import write_csv
from l2sim.speech.audio import read_audio


def main(data: Path, work: Path, references: int = 6) -> None:
    rated = [row for row in archive.speakers(data) if row["nativelikeness"]]
    natives = [row for row in archive.narrow_band(data, "english") if not row["nativelikeness"]][:references]
    for name, rows in (("rated", rated), ("natives", natives)):
        for row in rows:
            read_audio(archive.audio_path(row)).at_rate(8000).save(work / f"{row['id']}.wav")
        write_csv(work / f"{name}.csv", [["audio", "text"], *([f"{row['id']}.wav", row["text"]] for row in rows)])
    results = l2sim.distances(work / "rated.csv", work / "natives.csv")
    ratings = [float(row["nativelikeness"]) for row in rated]
    for name in ("mcd", "ppg", "wav2vec2"):
        print(f"{name}: r = {np.corrcoef([getattr(each, name) for each in results], ratings)[0, 1]:.3f}")


if __name__ == "__main__":
    typer.run(main)
