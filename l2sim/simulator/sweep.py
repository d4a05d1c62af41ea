"""Runs every strategy on every group of learners, keeping each finished batch on disk until the end."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from l2sim.agents.checking import NamedStrategy
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import replacing
from l2sim.runtime.pool import Pool
from l2sim.runtime.progress import track
from l2sim.simulator.batches import DRAWS, LEARNERS_A_DRAW, Batch, Group, draw_cohort, run_batch
from l2sim.simulator.trial import Outcome

# Fewer turns than this, over all learners, do not repay the start of another process.
TURNS_A_PROCESS = 40_000


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (FileNotFoundError, zipfile.BadZipFile):
        return False


@dataclass(frozen=True)
class Sweep:
    groups: Sequence[Group]
    strategies: Sequence[NamedStrategy]
    channel: str
    budget: int
    delay_days: float
    folder: Path

    def run(self, pool: Pool, progress: bool) -> dict[tuple[str, str, bool], Outcome]:
        """Each L1's and strategy's outcome, and beside it that of the sensitivity check."""
        missing = {
            group: own
            for group in self.groups
            if (own := [each for each in self.strategies if not _is_whole(self._file(group, each))])
        }
        files = [self._file(group, strategy) for group, own in missing.items() for strategy in own]
        failure = None
        with pool.on_processes(self._most_processes(missing)) as chosen:
            outcomes = track(chosen.map(run_batch, self._batches(missing, chosen)), len(files), "Teaching", progress)
            for outcome, path in zip(outcomes, files, strict=True):
                if isinstance(outcome, InputError):
                    failure = failure or outcome
                    continue
                with replacing(path) as partial, partial.open("wb") as file:
                    np.savez(file, **vars(outcome))
        if failure:
            raise InputError(f"{failure} The finished work is kept in {self.folder}; mend it and repeat the command.")
        return self._joined()

    def _most_processes(self, missing: dict[Group, list[NamedStrategy]]) -> int:
        """Threads share the acoustic channel's models, and whatever a user's strategy refers to."""
        runs = sum(len(group.numbers or range(DRAWS * LEARNERS_A_DRAW)) * len(own) for group, own in missing.items())
        is_plain = self.channel == "calibrated" and not any(each.version for each in self.strategies)
        return runs * self.budget // TURNS_A_PROCESS if is_plain else 0

    def _batches(self, missing: dict[Group, list[NamedStrategy]], pool: Pool) -> Iterator[Batch]:
        for cohort, (group, strategies) in zip(pool.map(draw_cohort, missing), missing.items(), strict=True):
            channel = self.channel if group.numbers else "calibrated"
            yield from (Batch(cohort, group.seed, each, channel, self.budget, self.delay_days) for each in strategies)

    def _file(self, group: Group, strategy: NamedStrategy) -> Path:
        """A plug-in's batches are kept only for as long as its code stays the same."""
        identity = group.profile.name, group.numbers, strategy.name, strategy.version
        return self.folder / f".batch-{fingerprint(repr(identity))}.npz"

    def _joined(self) -> dict[tuple[str, str, bool], Outcome]:
        parts: dict[tuple[str, str, bool], list[Outcome]] = {}
        for group in self.groups:
            for strategy in self.strategies:
                with np.load(self._file(group, strategy)) as arrays:
                    key = group.profile.name, strategy.name, group.numbers is None
                    parts.setdefault(key, []).append(Outcome(**arrays))
        return {key: Outcome.joined(own) for key, own in parts.items()}
