"""Text to stressed phones: the user's lexicon, then CMUdict, then word parts, then a guess."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from l2sim.phonology import dictionary
from l2sim.phonology.articulation import is_voiced
from l2sim.phonology.homographs import reading_in_context
from l2sim.phonology.normalise import Token, entry_key, tokens
from l2sim.phonology.phones import VOWELS, Stressed, parse_phones
from l2sim.phonology.words import Utterance, Word
from l2sim.runtime.errors import InputError

Lexicon = Mapping[str, Stressed]
"""Pronunciations under their `entry_key`."""

MAX_CHARACTERS = 20_000
MAX_WORD_LETTERS = 100
CONTEXT_WORDS = 8
_SIBILANTS = {"s", "z", "ʃ", "ʒ", "tʃ", "dʒ"}
_CLITICS = {"ll": ("l",), "d": ("d",), "ve": ("v",), "re": ("ɝ",), "m": ("m",)}
# Words that CMUdict lacks, or lists first in a rare reading.
_CORRECTIONS = {"miz": "M IH1 Z", "celsius": "S EH1 L S IY0 AH0 S", "re": "R IY1", "won": "W AH1 N"}
# In capitals among lower-case words, these are letters and not the words that they spell.
_INITIALISMS = {"US", "IT", "WHO", "UN", "AI", "ID", "ER", "LA", "AM", "PM", "OS", "UM"}


def pronounce(text: str, lexicon: Lexicon | None = None) -> Utterance:
    """Raises `InputError` for text with nothing to say, or with any part that cannot be said."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    lexicon = lexicon or {}
    spoken = [part for token in tokens(text, lexicon) for part in _split(token, lexicon)]
    if not spoken:
        raise InputError(f"Nothing to pronounce in {text[:40]!r}.")
    lowered = [token.text.lower() for token in spoken]
    shouted = text.isupper() and len(spoken) > 1
    words = []
    for at, token in enumerate(spoken):
        before, after = _clause(spoken, lowered, at)
        written = lowered[at] if shouted else token.text
        word = _word(written, before, after, lexicon, only=len(spoken) == 1)
        words.append(replace(word, text=token.text, pause=token.pause))
    for at, (word, following) in enumerate(zip(words, words[1:], strict=False)):  # noqa: RUF007
        if lowered[at] == "the" and "the" not in lexicon and following.phones[0] in VOWELS:
            words[at] = replace(word, phones=("ð", "i"))
    return Utterance(text, tuple(words))


def _clause(spoken: Sequence[Token], lowered: Sequence[str], at: int) -> tuple[Sequence[str], Sequence[str]]:
    start = stop = at
    while start > max(0, at - CONTEXT_WORDS) and not spoken[start - 1].pause:
        start -= 1
    while stop < min(len(spoken) - 1, at + CONTEXT_WORDS) and not spoken[stop].pause:
        stop += 1
    return lowered[start:at], lowered[at + 1 : stop + 1]


def _split(token: Token, lexicon: Lexicon) -> list[Token]:
    """Breaks up a hyphenated or camel-case word that no dictionary has whole."""
    if entry_key(token.text) in lexicon or dictionary.look_up(token.text.lower()):
        return [token]
    parts = re.split("-" if token.text.startswith("Mac") else r"-|(?<=[a-z]{2})(?=[A-Z])", token.text)
    return [*map(Token, parts[:-1]), Token(parts[-1], token.pause)]


def _word(written: str, before: Sequence[str], after: Sequence[str], lexicon: Lexicon, only: bool) -> Word:
    word = written.lower()
    reading = lexicon.get(entry_key(written))
    # An entry that spells out IT or US is not meant for "it" and "us".
    is_plain_word = len(word) > 1 and not written.isupper() and word.isascii() and dictionary.look_up(word)
    if reading and not (is_plain_word and reading[0] == _letter_names(word)[0]):
        return Word(written, *reading)
    is_letter_a = word == "a" and not only and (not after or (written == "A" and bool(before)))
    if is_letter_a or "." in word or (written in _INITIALISMS and not only):
        return Word(written, *_letter_names(word))
    if word in _CORRECTIONS:
        return Word(written, *parse_phones(_CORRECTIONS[word]))
    stem, _, ending = written.rpartition("'")
    reading = reading_in_context(word, before, after) or dictionary.look_up(word)
    if reading and entry_key(stem) not in lexicon:
        return Word(written, *reading)
    if stem and ending.lower() in ("s", *_CLITICS):
        return _with_ending(_word(stem, before, after, lexicon, only), ending.lower())
    if word.endswith("s") and (word[:-1] in lexicon or (written[:-1].isupper() and written[-1] == "s")):
        return _with_ending(_word(written[:-1], before, after, lexicon, only), "s")
    letters = word.replace("'", "")
    if len(letters) > MAX_WORD_LETTERS:
        raise InputError(f"The word {written[:20]!r}… has over {MAX_WORD_LETTERS} letters.")
    is_initialism = not re.search("[aeiouy]", letters) or (written.isupper() and len(letters) <= 3)
    return Word(written, *(_letter_names(letters) if is_initialism else guess(letters)), guessed=True)


def _with_ending(word: Word, ending: str) -> Word:
    last = word.phones[-1]
    if ending == "s":
        added: tuple[str, ...] = ("ɪ", "z") if last in _SIBILANTS else ("z",) if is_voiced(last) else ("s",)
    else:
        added = ("ə",) * (last not in VOWELS and ending != "re") + _CLITICS[ending]
    return replace(word, phones=word.phones + added, stress=word.stress + (0,) * len(added))


def _letter_names(word: str) -> Stressed:
    names = [dictionary.variants(f"{letter}.")[0] for letter in word if letter.isalpha()]
    stress = [2 * bool(level) for _, levels in names[:-1] for level in levels] + list(names[-1][1])
    return tuple(phone for phones, _ in names for phone in phones), tuple(stress)


@lru_cache(maxsize=10_000)
def guess(letters: str) -> Stressed:
    from l2sim.phonology.guesser import default_guesser

    reading = default_guesser().guess(letters)
    return reading if VOWELS.intersection(reading[0]) else _letter_names(letters)
