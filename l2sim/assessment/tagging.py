"""Turns the scorer's judgement into timed, tagged scores."""

from bisect import bisect_right
from collections.abc import Callable, Iterator

import numpy as np

from l2sim.assessment.gop import PASS_SCORE
from l2sim.assessment.learned import TOP_SENTENCE_SCORE, Judgement
from l2sim.assessment.scores import Insertion, PhoneScore, Rescaled, Score, Tag, WordScore
from l2sim.assessment.segments import Segments
from l2sim.corpus.recording import Recording
from l2sim.phonology.alignment import GAP
from l2sim.phonology.phones import PHONES, phoneme
from l2sim.speech.encoder import FRAME_SECONDS


def _tag(phone: str, score: float, heard: str | None) -> Tag | None:
    """`other` is a phone that is there but poorly made."""
    if score >= PASS_SCORE:
        return None
    return "deletion" if heard is None else "other" if phoneme(heard) == phoneme(phone) else "substitution"


def _times(partners: np.ndarray, spans: np.ndarray) -> Iterator[tuple[float, float]]:
    """A missing phone takes no time, and two that share a sound get half of it each."""
    sharers, end = np.bincount(partners[partners != GAP], minlength=len(spans)), 0.0
    for at, partner in enumerate(partners):
        start = end
        if partner != GAP:
            start = end if at and partners[at - 1] == partner else spans[partner, 0]
            end = start + (spans[partner, 1] - spans[partner, 0]) / sharers[partner]
        yield round(float(start), 3), round(float(end), 3)


def score_of(
    recording: Recording, seconds: float, segments: Segments, judgement: Judgement, write_phone: Callable[[str], str]
) -> Score:
    spans, best = segments.frames * FRAME_SECONDS, segments.best
    read = list(zip(judgement.words, judgement.is_read.tolist(), strict=True))
    times = _times(np.concatenate([np.where(is_read, word.partners, GAP) for word, is_read in read]), spans)
    words = []
    for (word, is_read), scores, accuracy in zip(read, judgement.phone_scores, judgement.word_scores, strict=True):
        phones, sounded = [], []
        for phone, score, partner in zip(word.reading[0], scores.round(2).tolist(), word.partners, strict=True):
            heard = PHONES[best[partner]] if is_read and partner != GAP else None
            tag = _tag(phone, score, heard) if is_read or word.is_skipped else "other"
            phones.append(PhoneScore(write_phone(phone), score, heard and write_phone(heard), *next(times), tag))
            sounded += phones[-1:] if heard else []
        start, end = (sounded or phones)[0].start, phones[-1].end
        words.append(WordScore(word.target.text, round(float(accuracy), 2), start, end, not is_read, phones))
    starts = [word.start for word in words]
    insertions = [
        Insertion(
            write_phone(PHONES[best[at]]),
            round(float(spans[at, 0]), 3),
            round(float(spans[at, 1]), 3),
            max(0, bisect_right(starts, spans[at, 0]) - 1),
        )
        for at in (judgement.added if judgement.is_read.any() else [])
    ]
    share = float(judgement.is_read.mean())
    # A few words that happen to fit must not earn a whole reading's marks.
    accuracy, fluency, prosody, total = (judgement.sentence * min(1, 2 * share)).tolist()
    return Score(
        id=recording.id,
        speaker=recording.speaker,
        text=recording.text,
        seconds=round(seconds, 3),
        accuracy=round(accuracy, 2),
        fluency=round(fluency, 2),
        prosody=round(prosody, 2),
        completeness=round(TOP_SENTENCE_SCORE * share, 2),
        total=round(total * share, 2),
        han_rescaled=Rescaled(round(1 + 0.4 * accuracy, 2), round(1 + 0.2 * (fluency + prosody), 2)),
        problem=None if share else "another text" if segments.has_speech else "no speech",
        words=words,
        insertions=insertions,
    )
