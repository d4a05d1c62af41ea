"""`compare`: the same learners under each teaching strategy, on the same budget of turns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from l2sim.accents.profile import Profile
from l2sim.agents.checking import NamedStrategy, load_strategy
from l2sim.agents.cohort import Traits
from l2sim.agents.parameters import RANGES, spread_over_ranges
from l2sim.agents.strategies import BUILT_IN, Strategy
from l2sim.api.inputs import load_profiles, note_guesses, one_of, several
from l2sim.api.strategies import check_strategy
from l2sim.corpus.tables import write_csv
from l2sim.corpus.texts import HARD_WORDS, TRANSFER_WORDS, LexiconSource, Texts, read_lexicon
from l2sim.evaluation.study import FILES, Comparison, Difference, StrategyResult, Tests, differences_of, tests_of
from l2sim.phonology.phones import INDEX, phoneme
from l2sim.phonology.words import Utterance
from l2sim.reports.comparison import write_comparison_report
from l2sim.runtime.cache import file_digest, fingerprint
from l2sim.runtime.errors import InputError, check_range
from l2sim.runtime.files import StrPath, write_json
from l2sim.runtime.pool import Pool
from l2sim.runtime.runs import open_run
from l2sim.simulator.batches import DRAWS, Group, batch_size
from l2sim.simulator.calibrated import MEASUREMENTS
from l2sim.simulator.channel import CHANNELS
from l2sim.simulator.lesson import read_items
from l2sim.simulator.sweep import Sweep
from l2sim.simulator.trial import TESTS, Outcome
from l2sim.speech.ears import HEAD

MAX_LEARNERS = 100_000
MAX_BUDGET = 100_000
MAX_WORDS = 500


def compare(
    l1: StrPath | Profile | Sequence[StrPath | Profile],
    out: StrPath,
    *,
    strategies: str | Strategy | Sequence[str | Strategy] = "all",
    learners: int = 200,
    words: Texts | None = None,
    transfer_words: Texts | None = None,
    budget: int = 120,
    delay: float = 7,
    channel: str = "calibrated",
    sensitivity: bool = True,
    lexicon: LexiconSource = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Comparison:
    """Tests each L1's cohort before, right after and `delay` days after `budget` turns under each strategy.

    Repeating an interrupted call resumes it, also after a failing plug-in has been mended.
    """
    profiles, channel, pool = load_profiles(l1), one_of("channel", channel, CHANNELS), Pool(workers, scheduler)
    check_range("learners", learners, 2, MAX_LEARNERS)
    check_range("budget", budget, 1, MAX_BUDGET)
    check_range("delay", delay, 0, 3650)
    chosen, (taught, untaught) = _load_strategies(strategies), _read_words(words, transfer_words, lexicon)
    guessed = {word: phones for utterance in (*taught, *untaught) for word, phones in utterance.guessed.items()}
    note_guesses(guessed, progress)
    size = batch_size(channel, taught + untaught)
    parts: list[range | None] = [range(start, min(start + size, learners)) for start in range(0, learners, size)]
    parts += [None] * (sensitivity and len(chosen) > 1)
    groups = [Group(profile, taught, untaught, part, seed) for profile in profiles for part in parts]
    settings = {
        "l1": {profile.name: fingerprint(profile.model_dump_json()) for profile in profiles},
        "strategies": [strategy.name for strategy in chosen],
        "words": fingerprint(repr((taught, untaught))),
        **{"learners": learners, "budget": budget, "delay": delay},
        **{"channel": channel, "sensitivity": sensitivity, "seed": seed},
    }
    models = {"calibration": file_digest(MEASUREMENTS), "phone_head": file_digest(HEAD)}
    with open_run(out, "compare", settings, models, FILES, overwrite, packages=("scipy",)) as run:
        if run.was_complete and all(strategy.name in BUILT_IN for strategy in chosen):
            return Comparison.load(run.folder)
        outcomes = Sweep(groups, chosen, channel, budget, delay, run.folder).run(pool, progress)
        results, differences, rows = [], list[Difference](), []
        for name in (profile.name for profile in profiles):
            own, varied = (
                {each.name: outcomes[key] for each in chosen if (key := (name, each.name, kind)) in outcomes}
                for kind in (False, True)
            )
            results += [_result(name, strategy, outcome, taught) for strategy, outcome in own.items()]
            differences += differences_of(name, own, varied, spread_over_ranges(DRAWS, seed))
            rows.append((name, own))
        result = Comparison(
            channel=channel,
            learners=learners,
            budget=budget,
            delay=delay,
            seed=seed,
            words=[word.text for word in taught],
            transfer_words=[word.text for word in untaught],
            guessed=guessed,
            languages={profile.name: profile.basis for profile in profiles},
            results=results,
            differences=differences,
            ranges=RANGES if None in parts else {},
        )
        run.reopen()
        write_csv(run.folder / "learners.csv", _learner_rows(rows, Traits.draw(seed, range(learners))))
        write_json(run.folder / "summary.json", asdict(result))
        write_comparison_report(result, run.folder)
        for path in run.folder.glob(".batch-*.npz"):
            path.unlink()
    return result


def _load_strategies(strategies: object) -> list[NamedStrategy]:
    named = [name for each in several("strategy", strategies) for name in (BUILT_IN if each == "all" else [each])]
    chosen = list(map(load_strategy, named))
    if twice := [name for name, count in Counter(each.name for each in chosen).items() if count > 1]:
        raise InputError(f"The strategy {twice[0]} is named twice. To compare it with itself, use two seeds.")
    for strategy in chosen:
        if strategy.name not in BUILT_IN and (faults := check_strategy(strategy.strategy, strategy.name)):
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
    shares = {
        phone: outcome.by_phone[:, INDEX[phone]] / (count * len(outcome.curve)) for phone, count in counts.items()
    }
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
