"""One transcript against its reference. Every measure and view derives from this alignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import jiwer
import numpy as np

from l2sim.corpus.manifest import Recording
from l2sim.phonology.alignment import align_phones
from l2sim.phonology.g2p import Lexicon, pronounce
from l2sim.phonology.phones import phoneme
from l2sim.runtime.errors import InputError
from l2sim.speech.asr.recognizer import Transcript

NO_PHONE = "∅"
STRETCH_WORDS = 300
# More than anyone says in the longest recording that is taken.
MAX_CHARACTERS = 100_000


def check_length(where: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{where}: the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")


class Pronouncer:
    """Word by word, so that a word has the same phones in both texts."""

    def __init__(self, lexicon: Lexicon, texts: int = 1) -> None:
        self._lexicon, self.texts = lexicon, texts
        self.word = lru_cache(100_000)(self._word)

    def _word(self, word: str) -> tuple[str, ...]:
        try:
            return tuple(map(phoneme, pronounce(word, self._lexicon).phones))
        except InputError:
            # A word in another script has no English phones; it still counts as a word and as characters.
            return ()

    def text(self, text: str) -> list[str]:
        return [phone for word in text.split() for phone in self.word(word)]


@dataclass(frozen=True, slots=True)
class Block:
    """A stretch of reference words beside the words that were written for them."""

    reference: range
    hypothesis: range
    is_right: bool


def word_blocks(reference: str, hypothesis: str) -> tuple[list[Block], int]:
    """Neighbouring errors form one block. Also gives the number of word errors."""
    output = jiwer.process_words(reference, hypothesis)
    blocks: list[Block] = []
    for chunk in output.alignments[0]:
        starts, is_right = (chunk.ref_start_idx, chunk.hyp_start_idx), chunk.type == "equal"
        if blocks and not is_right and not blocks[-1].is_right:
            last = blocks.pop()
            starts = last.reference.start, last.hypothesis.start
        blocks.append(Block(range(starts[0], chunk.ref_end_idx), range(starts[1], chunk.hyp_end_idx), is_right))
    return blocks, output.substitutions + output.deletions + output.insertions


def character_errors(reference: str, hypothesis: str) -> int:
    output = jiwer.process_characters(reference, hypothesis)
    return output.substitutions + output.deletions + output.insertions


def _stretches(reference: str, hypothesis: str, blocks: Sequence[Block]) -> Iterator[tuple[str, str]]:
    """Aligning phones takes memory in the square of their number, so a long text is cut amid runs of right words."""
    meant, written = reference.split(), hypothesis.split()
    cuts = [(0, 0)]
    for block in blocks:
        half = len(block.reference) // 2
        if block.is_right and half >= 2 and block.reference.start - cuts[-1][0] > STRETCH_WORDS:
            cuts.append((block.reference[half], block.hypothesis[half]))
    for start, stop in pairwise([*cuts, (len(meant), len(written))]):
        yield " ".join(meant[start[0] : stop[0]]), " ".join(written[start[1] : stop[1]])


def _wrong_phones(meant: Sequence[str], written: Sequence[str], repeats: int) -> list[tuple[str, str]]:
    pairs = [
        (NO_PHONE if first is None else meant[first], NO_PHONE if second is None else written[second])
        for first, second in (align_phones(meant, written, repeats) if meant != written else [])
    ]
    return [pair for pair in pairs if pair[0] != pair[1]]


@dataclass(frozen=True, slots=True)
class Scored:
    recording: Recording
    transcript: Transcript
    reference: str
    hypothesis: str
    blocks: Sequence[Block]
    word_errors: int
    words: int
    character_errors: int
    phones: int
    phone_errors: Sequence[tuple[str, str]]
    """Each wrong phone: the reference's, then the transcript's."""

    @classmethod
    def from_texts(
        cls, recording: Recording, transcript: Transcript, reference: str, hypothesis: str, pronouncer: Pronouncer
    ) -> "Scored":
        blocks, errors = word_blocks(reference, hypothesis)
        characters = character_errors(reference, hypothesis) if errors else 0
        wrong_phones = [
            pair
            for meant, written in _stretches(reference, hypothesis, blocks)
            for pair in _wrong_phones(pronouncer.text(meant), pronouncer.text(written), pronouncer.texts)
        ]
        words, phones = len(reference.split()), len(pronouncer.text(reference))
        return cls(
            recording, transcript, reference, hypothesis, blocks, errors, words, characters, phones, wrong_phones
        )

    @property
    def wrong_words(self) -> np.ndarray:
        """For each reference word, whether it was replaced or dropped."""
        wrong = np.zeros(self.words, bool)
        for block in self.blocks:
            wrong[block.reference.start : block.reference.stop] = not block.is_right
        return wrong
