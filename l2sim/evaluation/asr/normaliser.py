"""The one normaliser for references and transcripts: Whisper's English one, as leaderboards use it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from whisper_normalizer.english import EnglishTextNormalizer

from l2sim.corpus.texts import LexiconEntry
from l2sim.phonology.normalise import fold


@cache
def _standard() -> EnglishTextNormalizer:
    normaliser = EnglishTextNormalizer()
    # This package's own additions to OpenAI's rules. The last would turn "the cause" into "the because".
    for word in ("kinda", "sorta", "dunno", "cause"):
        normaliser.replacers.pop(rf"\b{word}\b", None)
    return normaliser


@lru_cache(20_000)
def normalise(text: str) -> str:
    """Words in round brackets are spoken, so they stay; tags such as [noise] go."""
    words = _standard()(re.sub(r"[()]", " ", fold(text))).split()
    # It leaves a full stop or a sign behind at a text's very end.
    return " ".join(word.rstrip(".") for word in words if any(map(str.isalnum, word)))


class Terms:
    """A lexicon's words as they are scored. An accepted spelling is rewritten as its word."""

    def __init__(self, entries: Sequence[LexiconEntry]) -> None:
        self.words = {normalise(entry.word): entry.word for entry in entries if normalise(entry.word)}
        others = {normalise(other): normalise(entry.word) for entry in entries for other in entry.spellings}
        forms = others | {word: word for word in self.words}
        self._forms = {tuple(form.split()): word for form, word in forms.items() if form}
        self._longest = max(map(len, self._forms), default=0)

    def normalise(self, text: str) -> str:
        words = normalise(text).split()
        for term, span in reversed(self.find(words)):
            words[span.start : span.stop] = [term]
        return " ".join(words)

    def find(self, words: Sequence[str]) -> list[tuple[str, range]]:
        found, at = [], 0
        while at < len(words) and self._forms:
            sizes = range(min(self._longest, len(words) - at), 0, -1)
            size = next((size for size in sizes if tuple(words[at : at + size]) in self._forms), 0)
            if size:
                found.append((self._forms[tuple(words[at : at + size])], range(at, at + size)))
            at += size or 1
        return found
