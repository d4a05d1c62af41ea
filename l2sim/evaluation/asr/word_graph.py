"""A stretch of text as a graph, with one path for each way of saying it."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from l2sim.evaluation.asr.normaliser import Part
from l2sim.phonology import dictionary
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.text.lattice import Wording
from l2sim.runtime.errors import InputError

LITERAL = -1
"""The looseness of words that were written out: they can match any reading."""
START = 0
LONGEST_COMPOUND = 30
# Within a compound one sound may change, as a vowel weakens, but none may come or go.
_EDITS = (2, 2, 1)


class Edge(NamedTuple):
    word: str
    """Empty where a reading leaves something out."""
    target: int
    looseness: int
    is_first: bool


class WordGraph:
    def __init__(self, words: Sequence[str], choices: Sequence[tuple[int, Part]]) -> None:
        self.edges: list[list[Edge]] = []
        self.looseness: list[int] = []
        self.position: list[int] = []
        """For each node, the number of words before it in the first reading."""
        self.is_first: list[bool] = []
        self.end, at = self._node(LITERAL, 0, True), 0
        for start, part in [*choices, (len(words), Part(()))]:
            self._append(tuple(words[at:start]), LITERAL)
            self._append(part.wording or (), LITERAL if part.is_literal else 0)
            at = start + len(part.words)

    def _node(self, looseness: int, position: int, is_first: bool) -> int:
        self.edges.append([])
        self.looseness.append(looseness)
        self.position.append(position)
        self.is_first.append(is_first)
        return len(self.edges) - 1

    def _append(self, wording: Wording, looseness: int) -> None:
        if wording:
            start, self.end = self.end, self._node(looseness, 0, True)
            self.looseness[start] = max(self.looseness[start], looseness)
            self._link(wording, start, self.end, looseness, True)

    def _link(self, wording: Wording, node: int, end: int, looseness: int, is_first: bool) -> None:
        for number, part in enumerate(wording or ("",), 1):
            target = end if number >= len(wording) else self._node(looseness, self.position[node], is_first)
            if isinstance(part, str):
                self.edges[node].append(Edge(part, target, looseness, is_first))
                if is_first:
                    self.position[target] = self.position[node] + bool(part)
            else:
                for at, (branch, own) in enumerate(zip(part.wordings, part.looseness, strict=True)):
                    self._link(
                        branch, node, target, max(looseness, own) if own and at else looseness, is_first and not at
                    )
            node = target

    @property
    def vocabulary(self) -> set[str]:
        return {edge.word for edges in self.edges for edge in edges if edge.word}

    def add_compounds(self, vocabulary: Collection[str]) -> None:
        """Adds the readings in which words are run together, or taken apart, into those of the other text."""
        listed = " " + " ".join(vocabulary)
        joins = [(node, join) for node in range(len(self.edges)) for join in self._joins(node, (), LITERAL, listed)]
        for node, edge in [(node, edge) for node, edges in enumerate(self.edges) for edge in edges]:
            for pieces in _splits(edge.word, vocabulary):
                if len(pieces) > 1 and is_compound(pieces):
                    self._link(pieces, node, edge.target, edge.looseness, False)
        for node, (pieces, edge) in joins:
            if edge.word in vocabulary and is_compound(pieces):
                self.edges[node].append(edge)

    def _joins(
        self, node: int, before: tuple[str, ...], looseness: int, listed: str
    ) -> Iterator[tuple[tuple[str, ...], Edge]]:
        for edge in self.edges[node]:
            pieces, own = (*before, edge.word), max(looseness, edge.looseness)
            if edge.word and len(word := "".join(pieces)) <= LONGEST_COMPOUND and f" {word}" in listed:
                yield from [(pieces, Edge(word, edge.target, own, False))] if before else ()
                yield from self._joins(edge.target, pieces, own, listed)


def _splits(word: str, vocabulary: Collection[str]) -> list[tuple[str, ...]]:
    ways: dict[int, list[tuple[str, ...]]] = {0: [()]}
    for start in range(len(word) if len(word) <= LONGEST_COMPOUND else 0):
        for stop in range(start + 1, len(word) + 1) if start in ways else ():
            if word[start:stop] in vocabulary:
                ways.setdefault(stop, []).extend((*way, word[start:stop]) for way in ways[start][:3])
    return ways.get(len(word), [])


@lru_cache(20_000)
def is_compound(pieces: tuple[str, ...]) -> bool:
    """Whether they sound the same as one word: `e mail` does, and `re sign` does not."""
    whole = dictionary.look_up("".join(pieces))
    if not whole or all(len(piece) == 1 for piece in pieces):
        return True
    try:
        apart = pronounce("-".join(pieces)).phones
    except InputError:
        return False
    # A sound that ends one piece and begins the next is said once.
    first, second = ([phone for phone, _ in groupby(phones)] for phones in (whole[0], apart))
    return Levenshtein.distance(first, second, weights=_EDITS) <= 1
