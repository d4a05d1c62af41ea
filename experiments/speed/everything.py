"""Times every command and its Python call, with peak memory, beside its peer where it has one.

python -m experiments.speed.everything DATA [--only score,say] [--no-peers]

Cold is the command in a new process, with the models on disk. Warm is the Python call in a process that has made
a small one already. Each run has an empty transcript cache. The peers need the `peers` extra.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer

from experiments.speed import peers as rivals
from experiments.speed.jobs import Inputs, Job, jobs
from l2sim.runtime.cache import cache_folder

# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """import resource, subprocess, sys
last = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1:]
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, *(line.decode() for line in last))"""
_CALL = """import importlib, json, sys, time
call = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])
for arguments, options in json.loads(sys.argv[3]):
    started = time.perf_counter()
    if hasattr(result := call(*arguments, **options), "__next__"):
        list(result)
print(time.perf_counter() - started)"""


def measured(*words: object, is_warm: bool = False) -> str:
    shutil.rmtree(cache_folder() / "transcripts", ignore_errors=True)
    command, started = [sys.executable, "-S", "-c", _MEASURE, sys.executable, *map(str, words)], time.perf_counter()
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode:
        sys.exit(finished.stderr)
    peak, *last = finished.stdout.split()
    seconds = float(last[0]) if is_warm else time.perf_counter() - started
    return f"{seconds:.{2 if seconds < 1 else 1}f} s, {int(peak) / 1024:,.0f} MB"


def cold(name: str, arguments: list, options: dict) -> str:
    return measured("-m", "l2sim", *name.split(), *arguments, *(f"--{key}={value}" for key, value in options.items()))


def called(module: str, call: str, *runs: tuple[list, dict]) -> str:
    return measured("-c", _CALL, module, call, json.dumps(runs), is_warm=len(runs) > 1)


def rows(name: str, job: Job, with_peer: bool) -> list[list[str]]:
    sizes = [job.small, job.usual, 10 * job.usual] if job.usual else [job.small]
    runs, peer = [job.make(size) for size in sizes], getattr(rivals, name, None) if with_peer else None
    ours = [cold(name, *run) for run in runs]
    ours += [""] * (3 - len(ours))
    ours += [called("l2sim", job.call, job.make(job.small), job.make(size)) for size in sizes[::2]]
    table = [[f"`{name}`", f"{', '.join(f'{size:,}' for size in sizes)} {job.unit}" if job.usual else "", *ours]]
    if peer:
        theirs = [called(rivals.__name__, name, run) for run in runs]
        theirs += [called(rivals.__name__, name, job.make(job.small), run) for run in runs[::2]]
        table.append([f"Peer: {peer.__doc__}", "", *theirs])
    return [row + [""] * (7 - len(row)) for row in table]


def main(data: Path, only: str = "", peers: bool = True) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("models", "snapshots", "digests"):
            Path(folder, name).symlink_to(cache_folder() / name)
        os.environ["L2SIM_CACHE"] = folder
        print("| Command | Small, usual, 10× | Cold, small | Cold, usual | Cold, 10× | Warm, small | Warm, 10× |")
        print(f"{'|---' * 7}|\n| `--help` | | {cold('--help', [], {})} | | | | |")
        for name, job in jobs(Inputs(data, Path(folder))).items():
            for row in rows(name, job, peers) if not only or name in only.split(",") else ():
                print(f"| {' | '.join(row)} |".replace("|  |", "| |").replace("|  |", "| |"), flush=True)


if __name__ == "__main__":
    typer.run(main)
