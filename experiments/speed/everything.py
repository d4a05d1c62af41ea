"""Times every command and its Python call, on a small input and on one ten times as large.

python -m experiments.speed.everything DATA [--only score,say]

Cold is a new process with the models on disk; warm is a Python call in a process that has made one already.
Each run gets other lines or recordings and an empty transcript cache. The peers are in the other benchmarks here.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import typer

import l2sim
from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.tables import write_csv
from l2sim.runtime.cache import cache_folder

TINY = "openai/whisper-tiny"


class Inputs:
    def __init__(self, data: Path, work: Path) -> None:
        self._lines = iter((data / "text/harvard_sentences.txt").read_text().splitlines()[::-1])
        self._recordings = iter(read_manifest(data / "speechocean762/test")[::5])
        self._names = (work / str(number) for number in count())

    def path(self, suffix: str = "") -> Path:
        return next(self._names).with_suffix(suffix)

    def text(self, size: int) -> str:
        return " ".join(islice(self._lines, size))

    def lines(self, size: int, words: bool = False) -> Path:
        (path := self.path(".txt")).write_text(
            "\n".join(self.text(1).split()[1] if words else self.text(1) for _ in range(size))
        )
        return path

    def recording(self):
        return next(self._recordings)

    def manifest(self, size: int, text: str = "") -> Path:
        rows = ([each.audio.resolve(), text or each.text] for each in islice(self._recordings, size))
        write_csv(path := self.path(".csv"), [["audio", "text"], *rows])
        return path


def jobs(new: Inputs) -> dict:
    """Each command's call, and from a size to its positional arguments and its options."""
    return {
        "say": (l2sim.say, lambda n: ([new.text(n)], {"out": new.path(".wav")})),
        "accent": (l2sim.accent, lambda n: ([new.lines(n)], {"l1": "korean"})),
        "simulate": (l2sim.simulate, lambda n: ([], {"l1": "korean", "words": new.lines(n, True), "out": new.path()})),
        "testset": (l2sim.testset, lambda n: ([new.lines(n)], {"l1": "korean", "out": new.path()})),
        "audit": (l2sim.audit, lambda n: ([new.manifest(2 * n)], {"asr": TINY, "out": new.path()})),
        "score": (l2sim.score_manifest, lambda n: ([new.manifest(n)], {})),
        "distance": (l2sim.distances, lambda n: ([new.manifest(n, "a")], {"against": new.manifest(2, "a")})),
        "compare": (
            l2sim.compare,
            lambda n: ([], {"l1": "korean", "strategies": "recast,prompt", "learners": 50 * n, "out": new.path()}),
        ),
        "feedback": (l2sim.feedback, lambda n: ([new.manifest(n)], {})),
    }


def cold(*words: object) -> str:
    started = time.perf_counter()
    # A child's peak memory starts at its parent's, so a small shell stands between.
    command = [sys.executable, "-S", "-c", _MEASURE, sys.executable, "-m", "l2sim", *map(str, words)]
    peak = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return f"{time.perf_counter() - started:.2f} s, {int(peak) / 1024:,.0f} MB"


_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def warm(call, arguments: list, options: dict) -> str:
    started = time.perf_counter()
    if isinstance(result := call(*arguments, **options), Iterator):
        list(result)
    return f"{time.perf_counter() - started:.2f} s"


def main(data: Path, only: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("models", "snapshots"):
            Path(folder, name).symlink_to(cache_folder() / name)
        os.environ["L2SIM_CACHE"], new = folder, Inputs(data, Path(folder))
        print(f"--help: {cold('--help')}; list: {cold('list')}")
        print("| command | cold | cold, 10× | warm | warm, 10× |\n|---|---|---|---|---|")
        for name, (call, make) in jobs(new).items():
            if not only or name in only.split(","):
                runs = (make(size) for size in (1, 10))
                cells = [
                    cold(name, *words, *(f"--{key}={value}" for key, value in options.items()))
                    for words, options in runs
                ]
                cells += [warm(call, *make(size)) for size in (1, 1, 10)][1:]
                print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
