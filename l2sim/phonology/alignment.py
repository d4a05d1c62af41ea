"""The one sequence aligner: least-cost edits under any costs."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from l2sim.phonology.articulation import distance
from l2sim.phonology.phones import phoneme

GAP = -1
Pair = tuple[int | None, int | None]


# Loading numba takes as long as plain Python needs for about this many cells.
PLAIN_CELLS = 300_000
OFTEN = PLAIN_CELLS
"""The `repeats` of a caller that aligns on every turn."""
PAIRED, DELETED, INSERTED = range(3)


def _partners(substitution: np.ndarray, kinds: np.ndarray, deletion: np.ndarray, insertion: np.ndarray) -> np.ndarray:
    """The first axis of each array but `kinds` is a batch. It is written so that numba can compile it."""
    rows, columns = deletion.shape[1], insertion.shape[1]
    partners, moves = np.full(deletion.shape, GAP), np.empty((rows, columns), np.int8)
    cost = np.empty(columns + 1)
    for item in range(len(partners)):
        cost[0] = 0
        for column in range(columns):
            cost[column + 1] = cost[column] + insertion[item, column]
        for row in range(rows):
            diagonal, dropping, kind = cost[0], deletion[item, row], kinds[row]
            cost[0] = left = diagonal + dropping
            for column in range(columns):
                paired = diagonal + substitution[item, kind, column]
                diagonal = cost[column + 1]
                deleted, inserted = diagonal + dropping, left + insertion[item, column]
                # Ties go to the earlier pairing, so that doubled items always align the same way.
                if deleted <= min(paired, inserted) + 1e-9:
                    moves[row, column], left = DELETED, deleted
                elif inserted <= paired + 1e-9:
                    moves[row, column], left = INSERTED, inserted
                else:
                    moves[row, column], left = PAIRED, paired
                cost[column + 1] = left
        row, column = rows - 1, columns - 1
        while row >= 0 and column >= 0:
            move = int(moves[row, column])
            if move == PAIRED:
                partners[item, row] = column
            row -= move != INSERTED
            column -= move != DELETED
    return partners


@cache
def _compiled() -> Callable[..., np.ndarray]:
    import numba

    return numba.njit(cache=True, nogil=True)(_partners)


def _aligner(cells: int) -> Callable[..., np.ndarray]:
    return _partners if cells < PLAIN_CELLS else _compiled()


def match(substitution: np.ndarray, deletion: np.ndarray, insertion: np.ndarray, repeats: int = 1) -> np.ndarray:
    """For each row, the column that it is paired with, or `GAP`. Leading axes are a batch.

    `repeats` is about how many such calls the job makes. It changes only the speed.
    """
    *batch, rows, columns = substitution.shape
    count = int(np.prod(batch))

    def stacked(costs: np.ndarray, *shape: int) -> np.ndarray:
        return np.array(np.broadcast_to(costs, (*batch, *shape)), np.float64, order="C").reshape(count, *shape)

    gaps = stacked(deletion, rows), stacked(insertion, columns)
    aligner = _aligner(repeats * substitution.size)
    return aligner(stacked(substitution, rows, columns), np.arange(rows), *gaps).reshape(*batch, rows)


def match_kinds(
    table: np.ndarray, kinds: Sequence[int], deletion: np.ndarray, insertion: np.ndarray, repeats: int = 1
) -> np.ndarray:
    """`match` for one pair of long sequences, where each row's costs are `table[kind]`."""
    table, deletion, insertion = (np.ascontiguousarray(costs, np.float64) for costs in (table, deletion, insertion))
    aligner = _aligner(repeats * deletion.size * insertion.size)
    return aligner(table[None], np.array(kinds, np.int64), deletion[None], insertion[None])[0]


def pairs(partners: np.ndarray, columns: int) -> list[Pair]:
    """A match as (row, column) pairs in order, with None opposite a deletion or an insertion."""
    result: list[Pair] = []
    following = 0
    for row, column in enumerate(partners.tolist()):
        if column == GAP:
            result.append((row, None))
            continue
        result += [*((None, skipped) for skipped in range(following, column)), (row, column)]
        following = column + 1
    return result + [(None, skipped) for skipped in range(following, columns)]


@cache
def _cost(first: str, second: str) -> float:
    return 0.0 if phoneme(first) == phoneme(second) else 1 + 1e-4 * distance(first, second)


def align_phones(first: Sequence[str], second: Sequence[str], repeats: int = 1) -> list[Pair]:
    """The fewest edits and, among those, the ones that pair the most similar phones."""
    if list(first) == list(second):
        return [(at, at) for at in range(len(first))]
    kinds = {phone: index for index, phone in enumerate(dict.fromkeys([*first, *second]))}
    table = np.array([[_cost(a, b) for b in kinds] for a in kinds]).reshape(len(kinds), len(kinds))
    rows, columns = ([kinds[phone] for phone in phones] for phones in (first, second))
    deletion, insertion = (np.full(len(phones), 1 + 1e-4) for phones in (first, second))
    return pairs(match_kinds(table[:, columns], rows, deletion, insertion, repeats), len(second))


def edit_count(first: Sequence[str], second: Sequence[str]) -> int:
    aligned = align_phones(first, second)
    return sum(a is None or b is None or phoneme(first[a]) != phoneme(second[b]) for a, b in aligned)
