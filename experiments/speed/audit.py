"""`audit` against a plain transformers loop on the same recordings, and a cached rerun.

python -m experiments.speed.audit MANIFEST [--asr openai/whisper-base] [--count 24]

Both sides load their model inside the timing, and import torch and transformers before it.
The transcripts are compared too.
"""

import os
import tempfile
import time
from pathlib import Path

import typer
from transformers import WhisperForConditionalGeneration, pipeline  # noqa: F401

import l2sim
from experiments.speed import peers
from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.tables import write_csv
from l2sim.runtime.cache import cache_folder
from l2sim.runtime.files import read_json_lines
from l2sim.runtime.hub import model_folder


def main(manifest: Path, asr: str = "openai/whisper-base", count: int = 24) -> None:
    every = read_manifest(manifest)
    recordings, folder = every[:: len(every) // count][:count], model_folder(asr)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        write_csv(work / "m.csv", [["audio", "text"], *([each.audio.resolve(), each.text] for each in recordings)])
        # A cache with the converted models but no transcripts.
        (work / "models").symlink_to(cache_folder() / "models")
        os.environ["L2SIM_CACHE"] = name

        started, plain = time.perf_counter(), peers.audit(work / "m.csv", asr)
        seconds = {"plain loop": time.perf_counter() - started}
        for label in ("audit", "cached rerun"):
            started = time.perf_counter()
            l2sim.audit(work / "m.csv", folder, work / "out")
            seconds[label] = time.perf_counter() - started
        ours = [row["raw"] for row in read_json_lines(work / "out/transcripts.jsonl")]
    print(
        *(f"{label}: {each:.1f} s ({seconds['plain loop'] / each:.1f}x)" for label, each in seconds.items()), sep="; "
    )
    print(f"{sum(a == b for a, b in zip(ours, plain, strict=True))} of {len(plain)} transcripts are the same")


if __name__ == "__main__":
    typer.run(main)
