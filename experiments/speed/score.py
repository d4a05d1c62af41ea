"""The whole of `score`, with its report and TextGrids, against a bare wav2vec2 pass over the same audio.

python -m experiments.speed.score MANIFEST [--count 100]
"""

import tempfile
from pathlib import Path

import torch
import typer

import l2sim
from experiments.speed import peers
from experiments.speed.timing import best_times
from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.tables import write_csv
from l2sim.speech.audio import read_audio


def main(manifest: Path, count: int = 100) -> None:
    every = read_manifest(manifest)
    recordings, model = every[:: len(every) // count][:count], peers.wav2vec2()
    clips = [torch.from_numpy(read_audio(each.audio).samples)[None] for each in recordings]
    l2sim.score(recordings[0].audio, recordings[0].text)
    with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
        write_csv(
            Path(folder, "m.csv"), [["audio", "text"], *([each.audio.resolve(), each.text] for each in recordings)]
        )
        rivals = {
            "bare pass": lambda: [model(clip).last_hidden_state.shape for clip in clips],
            "score": lambda: l2sim.score_manifest(f"{folder}/m.csv"),
            "score --out": lambda: l2sim.score_manifest(f"{folder}/m.csv", f"{folder}/out", overwrite=True),
        }
        times = best_times(rivals, rounds=1)
    print(*(f"{name}: {each:.1f} s ({times['bare pass'] / each:.1f}x)" for name, each in times.items()), sep="; ")


if __name__ == "__main__":
    typer.run(main)
