"""Error rates by group, the gap to the controls, and the change from a baseline."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from l2sim.corpus.clips import NATIVE
from l2sim.evaluation.asr.bootstrap import DRAWS_AT_ONCE, Interval, per_word
from l2sim.evaluation.asr.scored import Scored

ALL = "all"
NATIVE_L1S = (NATIVE, "english")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Rates:
    asr: str
    l1: str
    utterances: int
    speakers: int
    words: int
    wer: float
    wer_low: float
    wer_high: float
    cer: float
    per: float
    levenshtein: float
    """Character edits in an utterance, on average."""
    gap: float | None
    """WER minus that of the controls for the same texts."""
    gap_low: float | None
    gap_high: float | None
    method: str | None = None
    strength: float | None = None
    condition: str | None = None
    entities: int | None = None
    """The references' numbers and lexicon words."""
    entity_error: float | None = None
    """The share of them with any error."""


@dataclass(frozen=True)
class BaselineChange:
    asr: str
    l1: str
    baseline: str
    utterances: int
    delta: float
    """WER minus the baseline's, on the recordings that both transcribed."""
    low: float
    high: float


def grouped(items: Iterable[Scored], key: Callable[[Scored], Key]) -> dict[Key, list[Scored]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_l1(items: Iterable[Scored]) -> dict[str, list[Scored]]:
    return grouped(items, lambda item: item.recording.l1)


class Controls:
    """A test set names each clip's control. Among real recordings, it is the native readings of the same text."""

    def __init__(self, items: Iterable[Scored]) -> None:
        self._groups = grouped((item for item in items if item.recording.l1 in NATIVE_L1S), self._key)
        self._wrong = {key: np.mean([item.wrong_words for item in group], 0) for key, group in self._groups.items()}

    @staticmethod
    def _key(item: Scored) -> tuple[str, str]:
        return item.recording.control or item.reference, item.recording.condition

    def cover(self, item: Scored) -> bool:
        return item.recording.l1 not in NATIVE_L1S and self._key(item) in self._groups

    def wrong_words(self, item: Scored) -> np.ndarray:
        """For each of its words, the share of its controls in which that word was wrong."""
        return self._wrong[self._key(item)]

    def gap(self, items: Sequence[Scored], seed: int) -> Interval | None:
        paired = [item for item in items if self.cover(item)]
        if not paired:
            return None
        keys = {key: number for number, key in enumerate(dict.fromkeys(map(self._key, paired)))}
        own, rows = np.array([item.word_errors for item in paired]), [keys[self._key(item)] for item in paired]
        theirs = np.array([control.word_errors for key in keys for control in self._groups[key]])
        starts = np.cumsum([0, *(len(self._groups[key]) for key in keys)])[:-1]

        def gaps(weights: np.ndarray) -> np.ndarray:
            means = np.add.reduceat(weights * theirs, starts, -1) / np.add.reduceat(weights, starts, -1)
            return own - means[..., rows]

        # The controls are a sample too. Continuous weights never leave a text without one.
        observed, shape = gaps(np.ones(len(theirs))), (DRAWS_AT_ONCE, len(theirs))
        return per_word(paired, observed, seed, lambda rng: gaps(rng.exponential(size=shape)))


def rates_of(asr: str, l1: str, items: Sequence[Scored], controls: Controls, seed: int) -> Rates:
    wer, low, high = per_word(items, np.array([item.word_errors for item in items]), seed)
    gap, gap_low, gap_high = controls.gap(items, seed) or (None, None, None)
    characters = sum(item.character_errors for item in items)
    entities = sum(item.entities for item in items)
    return Rates(
        asr=asr,
        l1=l1,
        utterances=len(items),
        speakers=len({item.recording.speaker or item.recording.id for item in items}),
        words=sum(item.words for item in items),
        wer=wer,
        wer_low=low,
        wer_high=high,
        cer=characters / sum(len(item.reference) for item in items),
        per=sum(len(item.phone_errors) for item in items) / max(1, sum(item.phones for item in items)),
        levenshtein=characters / len(items),
        gap=gap,
        gap_low=gap_low,
        gap_high=gap_high,
        entities=entities,
        entity_error=sum(item.entity_errors for item in items) / entities if entities else None,
    )


def compare_with(
    asr: str, l1: str, items: Sequence[Scored], baseline: str, errors_before: dict[str, int], seed: int
) -> BaselineChange | None:
    paired = [item for item in items if item.recording.id in errors_before]
    changes = np.array([item.word_errors - errors_before[item.recording.id] for item in paired])
    return BaselineChange(asr, l1, baseline, len(paired), *per_word(paired, changes, seed)) if paired else None
