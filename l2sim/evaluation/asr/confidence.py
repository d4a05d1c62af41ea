"""Whisper's own view of a recording, after Ballier et al.: subtoken probabilities beside the reference."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np
from rapidfuzz.distance import Levenshtein

from l2sim.evaluation.asr.normaliser import Normaliser
from l2sim.evaluation.asr.scored import Scored, word_blocks

BINS = 10
Tokens = list[tuple[str, float]]


@dataclass(frozen=True)
class Piece:
    """A right word, or a run of wrong ones, with the subtokens that were written for it."""

    reference: str
    hypothesis: str
    tokens: Tokens
    levenshtein: int


@dataclass(frozen=True)
class Belief:
    mean_probability: float
    detected_english: float | None
    """The share of recordings that the model took for English."""
    english_probability: float | None
    other_languages: dict[str, int]
    calibration: list[tuple[float, float, int]]
    """For each band of probability: its mean, the share of its subtokens in right words, and their number."""
    calibration_error: float


def _tokens_by_word(item: Scored, normaliser: Normaliser) -> list[Tokens]:
    """The subtokens of each scored word. Normalising can join or split words, so the two are aligned."""
    written: list[Tokens] = []
    for token in item.transcript.tokens:
        if not written or token[0].startswith(" "):
            written.append([])
        written[-1].append(token)
    # Punctuation is never scored, so its probability says nothing of any word.
    spoken = [[token for token in word if any(map(str.isalnum, token[0]))] for word in written]
    parts = [normaliser.words("".join(text for text, _ in word)) for word in written]
    owners = [at for at, own in enumerate(parts) for _ in own]
    result: list[Tokens] = [[] for _ in item.hypothesis.split()]
    if result and owners:
        for block in word_blocks([part for own in parts for part in own], item.hypothesis.split())[0]:
            for number, part in enumerate(block.reference):
                at = min(block.hypothesis.start + number, max(0, block.hypothesis.stop - 1))
                result[at] += spoken[owners[part]]
                spoken[owners[part]] = []
    return result


def source_view(item: Scored, normaliser: Normaliser) -> list[Piece]:
    """The reference from start to end. Its pieces with a distance above zero are the mistranscription view."""
    meant, written, tokens = item.reference.split(), item.hypothesis.split(), _tokens_by_word(item, normaliser)
    pieces = []
    for block in item.blocks:
        words, others = (slice(span.start, span.stop) for span in (block.reference, block.hypothesis))
        if block.is_right:
            pieces += [Piece(word, word, own, 0) for word, own in zip(meant[words], tokens[others], strict=True)]
        else:
            first, second = " ".join(meant[words]), " ".join(written[others])
            own = [token for word in tokens[others] for token in word]
            pieces.append(Piece(first, second, own, Levenshtein.distance(first, second)))
    return pieces


def belief_of(items: Sequence[Scored], views: dict[str, list[Piece]]) -> Belief | None:
    pieces = [piece for item in items for piece in views.get(item.recording.id, [])]
    chances = np.array([chance for piece in pieces for _, chance in piece.tokens])
    right = np.array([not piece.levenshtein for piece in pieces for _ in piece.tokens])
    if not len(chances):
        return None
    bands = np.minimum(chances * BINS, BINS - 1).astype(int)
    curve = [
        (round(float(chances[bands == band].mean()), 4), round(float(right[bands == band].mean()), 4), int(count))
        for band, count in zip(*np.unique(bands, return_counts=True), strict=True)
    ]
    languages = Counter(item.transcript.language for item in items if item.transcript.language)
    english = [chance for item in items if (chance := item.transcript.english_probability) is not None]
    return Belief(
        mean_probability=round(float(chances.mean()), 4),
        detected_english=languages["english"] / languages.total() if languages else None,
        english_probability=round(mean(english), 4) if english else None,
        other_languages={name: count for name, count in languages.most_common() if name != "english"},
        calibration=curve,
        calibration_error=round(sum(abs(said - true) * count for said, true, count in curve) / len(chances), 4),
    )
