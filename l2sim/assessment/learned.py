"""The scorer that was trained on experts' ratings. It reads the same encoder pass as the phone recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from l2sim.assessment.evidence import evidence_of, passages
from l2sim.assessment.gop import SURE, TOP_SCORE, Assessment, GopScorer, Scorer
from l2sim.assessment.reading import ReadWord, line_up
from l2sim.assessment.segments import Segments, segments_of
from l2sim.assessment.targets import Target
from l2sim.phonology.phones import NOTHING
from l2sim.runtime.cache import file_digest
from l2sim.runtime.models import open_session
from l2sim.runtime.plugins import Plugin
from l2sim.speech.phone_recognizer import Recognition

WEIGHTS = Path(__file__).parent / "data" / "scorer.onnx"
SENTENCE_SCORES = ("accuracy", "fluency", "prosody", "total")
TOP_SENTENCE_SCORE = 10


@dataclass(frozen=True, eq=False)
class Judgement:
    words: list[ReadWord]
    phone_scores: list[np.ndarray]
    word_scores: np.ndarray
    is_read: np.ndarray
    """For each word: neither skipped nor in a passage where something else was said."""
    sentence: np.ndarray
    """`SENTENCE_SCORES` for the passages that were read."""
    added: np.ndarray
    """The segments that surely hold a phone, and stand for none of the text's."""


class LearnedScorer:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._session = open_session(weights)
        self.digest = file_digest(weights)

    def judge(self, segments: Segments, targets: Sequence[Target]) -> Judgement:
        words = line_up(targets, segments)
        phone_scores = [np.zeros(len(word.partners)) for word in words]
        word_scores, is_read = np.zeros(len(words)), np.zeros(len(words), bool)
        totals, weight = np.zeros(len(SENTENCE_SCORES)), 0
        sure = np.flatnonzero(segments.posteriors[:, NOTHING] < 1 - SURE)
        for passage in passages(words):
            said = [at for at in passage if not words[at].is_skipped]
            if not said:
                continue
            evidence = evidence_of(words[passage.start : passage.stop], segments)
            phones, own_words, sentence, other_text = self._session.run(None, evidence)
            # A lone word with a wrong phone or two can look like another text.
            if other_text > 0.5 and (len(words) > 1 or phones.mean() < 0.3 or len(sure) > 2 * len(phones) + 2):
                continue
            for number, at in enumerate(said):
                phone_scores[at] = TOP_SCORE * phones[evidence["owners"] == number].astype(float).clip(0, 1)
            word_scores[said], is_read[said] = TOP_SENTENCE_SCORE * own_words.clip(0, 1), True
            totals, weight = totals + TOP_SENTENCE_SCORE * sentence.clip(0, 1) * len(phones), weight + len(phones)
        added = np.setdiff1d(sure, np.concatenate([word.partners for word in words]))
        return Judgement(words, phone_scores, word_scores, is_read, totals / max(1, weight), added)

    def score(self, recognition: Recognition, phones: Sequence[str]) -> Assessment:
        judgement = self.judge(segments_of(recognition), [Target("", ((tuple(phones), (0,) * len(phones)),))])
        return Assessment(tuple(judgement.phone_scores[0].tolist()), len(judgement.added))


@cache
def default_scorer() -> LearnedScorer:
    return LearnedScorer()


def load_scorer(name: str) -> Scorer:
    if isinstance(name, Plugin):
        return name.load(Scorer)
    return GopScorer() if name == "gop" else default_scorer()
