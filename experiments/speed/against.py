"""Each command here, beside the same command in another checkout, on the same inputs.

python -m experiments.speed.against DATA CHECKOUT [--only score,say] [--rounds 2]

Every run is a new process, with the models on disk and no transcripts. The two take turns, and the best time counts.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import typer

from experiments.speed.jobs import Inputs, jobs
from experiments.speed.timing import best_times
from l2sim.runtime.cache import cache_folder


def run(checkout: Path, words: list, options: dict) -> None:
    shutil.rmtree(cache_folder() / "transcripts", ignore_errors=True)
    if out := options.get("out"):
        shutil.rmtree(out, ignore_errors=True), Path(out).unlink(missing_ok=True)
    flags = (f"--{key}={value}" for key, value in options.items())
    subprocess.run([sys.executable, "-m", "l2sim", *words, *flags], cwd=checkout, capture_output=True, check=True)


def main(data: Path, checkout: Path, only: str = "", rounds: int = 2) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("models", "snapshots", "digests"):
            Path(folder, name).symlink_to(cache_folder() / name)
        os.environ["L2SIM_CACHE"] = folder
        for name, job in jobs(Inputs(data.resolve(), Path(folder))).items():
            for size in filter(None, (job.small, job.usual)) if not only or name in only.split(",") else ():
                arguments, options = job.make(size)
                places = {"here": Path.cwd(), "there": checkout}
                runs = {key: partial(run, place, [*name.split(), *arguments], options) for key, place in places.items()}
                here, there = best_times(runs, rounds).values()
                print(
                    f"{name}, {size} {job.unit}: {here:.2f} s against {there:.2f} s ({here / there - 1:+.0%})",
                    flush=True,
                )


if __name__ == "__main__":
    typer.run(main)
