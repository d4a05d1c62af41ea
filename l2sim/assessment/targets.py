"""What a reader was meant to say: each word, with every pronunciation that counts as right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from l2sim.phonology import dictionary
from l2sim.phonology.g2p import Lexicon, tokens_of, utterance_of
from l2sim.phonology.phones import Stressed, parse_phones
from l2sim.phonology.text.folding import entry_key
from l2sim.phonology.text.lattice import Wording
from l2sim.phonology.text.reader import Token, likeliest
from l2sim.runtime.errors import InputError


@dataclass(frozen=True)
class Target:
    text: str
    readings: tuple[Stressed, ...]
    """The usual one first."""
    pause: str = ""
    guessed: bool = False


Chooser = Callable[[Sequence[Wording], Callable[[str], Sequence[str]]], list[list[str]]]
"""Given each token's wording and any word's phones, it gives the words that were said."""


def _readings(tokens: Sequence[Token], lexicon: Lexicon, choose: Chooser | None) -> list[list[str]]:
    if choose is None or all(token.wording is None for token in tokens):
        return [likeliest(token) for token in tokens]
    phones_of = cache(lambda word: utterance_of(word, [Token(word, 0)], [[word]], lexicon).phones)
    return choose([(token.written,) if token.wording is None else token.wording for token in tokens], phones_of)


def targets_of(
    text: str, phones: str = "", lexicon: Lexicon | None = None, choose: Chooser | None = None
) -> list[Target]:
    """`phones` has the words split by `|`. It and the lexicon each rule out the dictionary's variants."""
    if phones:
        groups = [group.strip() for group in phones.split("|") if group.strip()]
        words = [word for word in text.split() if any(map(str.isalnum, word))] if len(groups) > 1 else [text]
        if len(words) != len(groups):
            raise InputError(f"the text has {len(words)} words, but the phones have {len(groups)}.")
        pauses = [word[-1] if word.endswith(tuple(",.?!")) else "" for word in words]
        return list(map(Target, words, [(parse_phones(group),) for group in groups], pauses))
    targets, lexicon = [], lexicon or {}
    tokens = tokens_of(text, lexicon)
    for word in utterance_of(text, tokens, _readings(tokens, lexicon, choose), lexicon).words:
        others = [] if entry_key(word.text) in lexicon else dictionary.variants(word.text.lower())
        readings = {word.phones: word.stress} | {each[0]: each[1] for each in others if each[0] != word.phones}
        targets.append(Target(word.text, tuple(readings.items()), word.pause, word.guessed))
    return targets
