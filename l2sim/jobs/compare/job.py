"""The job of `compare`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from l2sim.accents.languages import as_setting, load_profiles
from l2sim.accents.pooled_counts import POOLED_COUNTS_FILE
from l2sim.agents.learner.cohort import Traits
from l2sim.agents.parameters import RANGES, spread_over_ranges
from l2sim.agents.strategies import BUILT_IN, Strategy
from l2sim.agents.teacher.teaching_action import NamedStrategy, load_strategy
from l2sim.corpus.tables import write_csv
from l2sim.corpus.texts import HARD_WORDS, TRANSFER_WORDS, LexiconSource, Texts, read_lexicon
from l2sim.evaluation.effects import Difference, Tests, differences_of, tests_of
from l2sim.jobs.compare.report import write_comparison_report
from l2sim.jobs.compare.result import Comparison, StrategyResult
from l2sim.jobs.compare.settings import CompareSettings
from l2sim.jobs.inputs import note_guesses
from l2sim.jobs.tools.strategies import faults_of
from l2sim.phonology.phones import INDEX, phoneme
from l2sim.phonology.words import Utterance
from l2sim.runtime.errors import InputError
from l2sim.runtime.executor import Executor
from l2sim.runtime.files import write_json
from l2sim.runtime.runner import Inputs, Job, Run, Work, run_job
from l2sim.runtime.settings import takes
from l2sim.simulator.batches import DRAWS, LEARNERS_A_DRAW, Batch, LearnerGroup, batch_size, draw_cohort, run_batch
from l2sim.simulator.calibrated import MEASUREMENTS
from l2sim.simulator.lesson import read_items
from l2sim.simulator.trial import TESTS, Outcome
from l2sim.speech.phone_recognizer import HEAD

MAX_WORDS = 500
# Fewer turns than this, over all learners, do not repay the start of another process.
TURNS_A_PROCESS = 40_000
Arm = tuple[LearnerGroup, NamedStrategy]


@takes(CompareSettings)
def compare(settings: CompareSettings) -> Comparison:
    """Tests each L1's cohort before, right after and `delay` days after `budget` turns under each strategy.

    Repeating an interrupted call resumes it, also after a failing plug-in has been mended.
    """
    return run_job(CompareJob(settings))


class CompareJob(Job[Comparison]):
    command = "compare"
    files = ("report.html", "summary.json", "learners.csv")

    def __init__(self, settings: CompareSettings) -> None:
        self.settings, self.profiles = settings, load_profiles(settings.l1)
        self.strategies = _load_strategies(settings.strategies)
        self.taught, self.untaught = _read_words(settings.words, settings.transfer_words, settings.lexicon)
        self.guessed = {word: own for each in (*self.taught, *self.untaught) for word, own in each.guessed.items()}
        self.has_sensitivity = settings.sensitivity and len(self.strategies) > 1
        note_guesses(self.guessed, settings.progress)

    def inputs(self) -> Inputs:
        profiles = {profile.name: as_setting(profile) for profile in self.profiles}
        return Inputs(
            contents={"l1": profiles, "words": repr((self.taught, self.untaught))},
            models={"calibration": MEASUREMENTS, "phone_head": HEAD, "pooled_counts": POOLED_COUNTS_FILE},
            labels={"strategies": [strategy.name for strategy in self.strategies]},
            packages=("scipy",),
        )

    def load(self, folder: Path) -> Comparison | None:
        return None if any(strategy.version for strategy in self.strategies) else Comparison.load(folder)

    def work(self, run: Run) -> Comparison:
        settings, outcomes = self.settings, self._outcomes(run)
        results, differences = [], list[Difference]()
        for l1, (own, varied) in outcomes.items():
            results += [_result(l1, strategy, outcome, self.taught) for strategy, outcome in own.items()]
            differences += differences_of(l1, own, varied, spread_over_ranges(DRAWS, settings.seed))
        traits = Traits.draw(settings.seed, range(settings.learners))
        write_csv(run.path("learners.csv"), _learner_rows([(l1, own) for l1, (own, _) in outcomes.items()], traits))
        return Comparison(
            **{name: getattr(settings, name) for name in ("channel", "learners", "budget", "delay", "seed")},
            words=[word.text for word in self.taught],
            transfer_words=[word.text for word in self.untaught],
            guessed=self.guessed,
            languages={profile.name: profile.basis for profile in self.profiles},
            results=results,
            differences=differences,
            ranges=RANGES if self.has_sensitivity else {},
        )

    def save(self, result: Comparison, run: Run) -> None:
        write_json(run.path("summary.json"), asdict(result))
        write_comparison_report(result, run.path("report.html"))

    def _outcomes(self, run: Run) -> dict[str, list[dict[str, Outcome]]]:
        """For each L1: each strategy's outcome, and then each one's in the sensitivity check."""
        everyone, size = range(self.settings.learners), batch_size(self.settings.channel, self.taught + self.untaught)
        parts = [*(everyone[start : start + size] for start in everyone[::size]), *[None] * self.has_sensitivity]
        words, seed = (self.taught, self.untaught), self.settings.seed
        groups = [LearnerGroup(profile, *words, part, seed) for profile in self.profiles for part in parts]
        arms = [(group, strategy) for group in groups for strategy in self.strategies]
        work = Work("Teaching", arms, _key, lambda left: self._teach(list(left), run.executor), dict, len(arms))
        kept = {each.name: [defaultdict[str, list[Outcome]](list) for _ in range(2)] for each in self.profiles}
        failures = []
        for (group, strategy), arrays in zip(arms, run.complete(replace(work, keys_name_plugins=True)), strict=True):
            if isinstance(arrays, InputError):
                failures.append(arrays)
            else:
                kept[group.profile.name][group.numbers is None][strategy.name].append(Outcome.from_json(arrays))
        if failures:
            out = self.settings.out
            raise InputError(f"{failures[0]} The finished work is kept in {out}; mend it and repeat the command.")
        return {l1: [{name: Outcome.joined(own[name]) for name in own} for own in both] for l1, both in kept.items()}

    def _teach(self, arms: Sequence[Arm], executor: Executor) -> Iterator[dict | InputError]:
        settings = self.settings
        by_group = {group: [each for _, each in own] for group, own in groupby(arms, lambda arm: arm[0])}
        turns = settings.budget * sum(len(group.numbers or range(DRAWS * LEARNERS_A_DRAW)) for group, _ in arms)
        # Threads share the acoustic channel's models, and whatever a user's strategy refers to.
        needs_threads = settings.channel == "acoustic" or any(each.version for each in self.strategies)
        with executor.on_processes(0 if needs_threads else turns // TURNS_A_PROCESS) as chosen:
            batches = (
                Batch(
                    cohort,
                    group.profile,
                    group.seed,
                    each,
                    settings.channel if group.numbers else "calibrated",
                    settings.budget,
                    settings.delay,
                )
                for cohort, group in zip(chosen.map(draw_cohort, by_group), by_group, strict=True)
                for each in by_group[group]
            )
            for outcome in chosen.map(run_batch, batches):
                yield outcome if isinstance(outcome, InputError) else outcome.to_json()


def _key(arm: Arm) -> list:
    group, strategy = arm
    return [group.profile.name, group.numbers, strategy.name, strategy.version]


def _load_strategies(strategies: Sequence[str | Strategy]) -> list[NamedStrategy]:
    named = [name for each in strategies for name in (BUILT_IN if each == "all" else [each])]
    chosen = list(map(load_strategy, named))
    if twice := [name for name, count in Counter(each.name for each in chosen).items() if count > 1]:
        raise InputError(f"The strategy {twice[0]} is named twice. To compare it with itself, use two seeds.")
    for strategy in chosen:
        if strategy.name not in BUILT_IN and (faults := faults_of(strategy)):
            raise InputError(faults[0])
    return chosen


def _read_words(
    words: Texts | None, transfer_words: Texts | None, lexicon: LexiconSource
) -> tuple[tuple[Utterance, ...], tuple[Utterance, ...]]:
    entries = read_lexicon(lexicon)
    taught = read_items(HARD_WORDS if words is None else words, entries, MAX_WORDS)
    others = read_items(TRANSFER_WORDS if transfer_words is None else transfer_words, entries, MAX_WORDS)
    known = {word.text.lower() for word in taught}
    untaught = [word for word in others if word.text.lower() not in known]
    if not untaught or (transfer_words is not None and len(untaught) < len(others)):
        both = next(word.text for word in others if word.text.lower() in known)
        raise InputError(f"{both!r} is both taught and a transfer word. Give other --transfer-words.")
    return tuple(taught), tuple(untaught)


def _result(l1: str, strategy: str, outcome: Outcome, taught: Sequence[Utterance]) -> StrategyResult:
    counts = Counter(phoneme(phone) for word in taught for phone in word.phones)
    learners = len(outcome.curve)
    shares = {phone: outcome.by_phone[:, INDEX[phone]] / (count * learners) for phone, count in counts.items()}
    return StrategyResult(
        **tests_of(outcome.production),
        l1=l1,
        strategy=strategy,
        perception=Tests(**tests_of(outcome.perception)),
        curve=outcome.curve.mean(0).round(4).tolist(),
        by_phone={
            phone: (round(float(before), 4), round(float(after), 4)) for phone, (before, after) in shares.items()
        },
    )


def _learner_rows(groups: Sequence[tuple[str, dict[str, Outcome]]], traits: Traits) -> Iterator[Sequence[object]]:
    yield ["l1", "strategy", "learner", "aptitude", "level", *TESTS, *(f"perception_{name}" for name in TESTS)]
    for l1, outcomes in groups:
        for strategy, outcome in outcomes.items():
            table = np.column_stack([traits.aptitude, traits.level, outcome.production, outcome.perception]).round(6)
            yield from ([l1, strategy, number, *row] for number, row in enumerate(table.tolist(), 1))
