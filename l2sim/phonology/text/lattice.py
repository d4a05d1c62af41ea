"""The ways of saying something, written as a pattern such as `(one|a) hundred (|and) five|~one oh five`.

The first branch of each choice is the likeliest. `~` marks a loose branch, which leaves out something that was
written, such as a decimal point. `~~` marks one that takes the writing in another sense.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True, slots=True, eq=False)
class Branches:
    wordings: tuple["Wording", ...]
    looseness: tuple[int, ...]


Wording = tuple[str | Branches, ...]
PAUSE = ","


@lru_cache(20_000)
def parse(pattern: str) -> Wording:
    return _group(iter(re.findall(r"[(|)]|~+|[^\s(|)~]+", pattern)))


def _group(symbols: Iterator[str]) -> Wording:
    wordings: list[list[str | Branches]] = [[]]
    looseness = [0]
    for symbol in symbols:
        if symbol == ")":
            break
        if symbol == "|":
            wordings.append([])
            looseness.append(0)
        elif symbol[0] == "~":
            looseness[-1] = len(symbol)
        else:
            wordings[-1] += _group(symbols) if symbol == "(" else [symbol]
    return tuple(wordings[0]) if len(wordings) == 1 else (Branches(tuple(map(tuple, wordings)), tuple(looseness)),)


def first_words(wording: Wording) -> list[str]:
    return [word for part in wording for word in ([part] if isinstance(part, str) else first_words(part.wordings[0]))]


@lru_cache(20_000)
def all_words(wording: Wording) -> frozenset[str]:
    branches = (own for part in wording if isinstance(part, Branches) for own in part.wordings)
    return frozenset(part for part in wording if isinstance(part, str)).union(*map(all_words, branches))


def either(*patterns: str | None) -> str:
    """Leaves out those that are None, and repeats."""
    return f"({'|'.join(dict.fromkeys(pattern for pattern in patterns if pattern is not None))})"


def spelt(letters: str) -> str:
    """Full stops tell G2P to say the letters' names."""
    return "".join(f"{letter}." for letter in letters)
