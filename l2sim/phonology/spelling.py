"""Which letters spell which phone."""

import json
import string
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from l2sim.phonology.alignment import GAP, match
from l2sim.phonology.dictionary import DATA
from l2sim.phonology.phones import NOTHING, indices

LETTERS = string.ascii_lowercase
NO_LETTER = len(LETTERS)
COSTS_FILE = DATA / "letter_costs.json"


@cache
def letter_costs() -> np.ndarray:
    """-log P(letter, phone) in CMUdict. The last row and column stand for no letter and no phone."""
    return np.array(json.loads(COSTS_FILE.read_text()))


def match_letters(letters: np.ndarray, phones: np.ndarray, costs: np.ndarray, repeats: int = 1) -> np.ndarray:
    """For each phone, its letter's position or `GAP`. Both are indices, with any leading batch axes."""
    paired = costs[letters[..., None, :], phones[..., :, None]]
    return match(paired, costs[NO_LETTER, phones], costs[letters, NOTHING], repeats)


def letter_indices(spelling: str) -> list[int]:
    return [LETTERS.index(letter) for letter in spelling.lower() if letter in LETTERS]


@lru_cache(maxsize=20_000)
def graphemes(spelling: str, phones: Sequence[str]) -> tuple[str, ...]:
    """The letters behind each phone, such as `th`, `ou` or `ll`; empty for a phone with none."""
    letters = letter_indices(spelling)
    text = "".join(LETTERS[letter] for letter in letters)
    positions = match_letters(np.array(letters, int), np.array(indices(phones), int), letter_costs()).tolist()
    free = set(range(len(text))) - set(positions)

    def joins(silent: int, sounded: int) -> bool:
        return silent in free and (text[silent] in "aeiouyw") == (text[sounded] in "aeiouyw")

    result = []
    for at in positions:
        if at == GAP:
            result.append("")
            continue
        span = [*([at - 1] if joins(at - 1, at) else []), at, *([at + 1] if joins(at + 1, at) else [])]
        free -= set(span)
        result.append("".join(text[index] for index in span))
    return tuple(result)
