"""A rule reads one kind of written thing, such as a date, given the text around it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from l2sim.phonology.text.numbers import NUMBER_WORDS
from l2sim.phonology.text.vocabulary import table

CONTEXT = 60
WORD_END = r"(?![A-Za-z]|'[A-Za-z])"
# An abbreviation's full stop, unless it also ends the sentence.
STOP = r"(?:\.(?=\s*(?-i:[a-z\d,;:()/&$£€–-]|[A-Z]{2}|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Eastern|Pacific|Central)))?"


class Guess(str):
    """A pattern whose first reading could well be wrong."""


@dataclass(frozen=True, slots=True)
class Place:
    """A rule's match. Its context is searched in any letter case, unless the pattern says otherwise."""

    match: re.Match[str]

    def __getitem__(self, group: int | str) -> str:
        return self.match[group] or ""

    def follows(self, pattern: str) -> re.Match[str] | None:
        start = self.match.start()
        return re.search(f"(?i)(?:{pattern})$", self.match.string[max(0, start - CONTEXT) : start])

    def precedes(self, pattern: str) -> re.Match[str] | None:
        end = self.match.end()
        return re.match(f"(?i){pattern}", self.match.string[end : end + CONTEXT])

    def after_one_of(self, words: str, between: str = r"[.:#\s]*") -> bool:
        """Whether the word before is in one of the vocabulary's lists."""
        before = self.follows(rf"\b([a-z]+){between}")
        return before is not None and before[1].lower() in table(words)

    @property
    def next_word(self) -> str:
        return word[1].lower() if (word := self.precedes(r" ([a-z]+)")) else ""

    @property
    def follows_number(self) -> bool:
        word = self.follows(r"\b([a-z]+)[ -]")
        return bool(self.follows(r"\d[ -]?")) or (word is not None and word[1].lower() in NUMBER_WORDS)


@dataclass(frozen=True)
class Rule:
    starts: str
    """Any of `0` for a digit, `a` for a letter and `$` for a symbol."""
    source: Callable[[], str]
    read: Callable[[Place], str | None]
    """Gives a pattern (`lattice`), or None to leave the text to later rules."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source())


def rule(starts: str, pattern: str | Callable[[], str]) -> Callable[[Callable[[Place], str | None]], Rule]:
    return lambda read: Rule(starts, (lambda: pattern) if isinstance(pattern, str) else pattern, read)


def any_of(names: str) -> str:
    """A regular expression for one of the vocabulary's tables."""
    return "|".join(map(re.escape, sorted(table(names), key=lambda name: (-len(name), name))))
