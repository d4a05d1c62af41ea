"""Lays out a phone confusion matrix under its dendrogram, as Masson and Carson-Berndsen draw them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from l2sim.evaluation.asr.scored import NO_PHONE

CELL = 14
TREE_HEIGHT = 70


@dataclass(frozen=True)
class Matrix:
    phones: list[str]
    """Rows and columns in the tree's order; the last is no phone."""
    cells: list[tuple[int, int, float, int]]
    """Row, column, share of the row and count."""
    branches: list[list[tuple[float, float]]]
    cell: int = CELL
    tree_height: int = TREE_HEIGHT


def confusion_matrix(confusions: Mapping[str, Mapping[str, int]]) -> Matrix | None:
    """Phones are clustered by Ward's method on their rows, so those that are mistaken alike lie together."""
    from scipy.cluster import hierarchy

    meant = sorted(set(confusions) - {NO_PHONE})
    if len(meant) < 2:
        return None
    others = sorted({phone for row in confusions.values() for phone in row} - {*meant, NO_PHONE})
    counts = np.array([[confusions[row].get(column, 0) for column in [*meant, *others, NO_PHONE]] for row in meant])
    tree = hierarchy.dendrogram(hierarchy.linkage(np.sqrt(counts / counts.sum(1, keepdims=True)), "ward"), no_plot=True)
    phones = [*(meant[leaf] for leaf in tree["leaves"]), *others, NO_PHONE]
    top = np.max(tree["dcoord"]) or 1
    # SciPy puts leaves ten apart.
    branches = [
        [(round(x * CELL / 10, 1), round(TREE_HEIGHT * (1 - y / top), 1)) for x, y in zip(xs, ys, strict=True)]
        for xs, ys in zip(tree["icoord"], tree["dcoord"], strict=True)
    ]
    cells = [
        (phones.index(row), phones.index(column), count / sum(written.values()), count)
        for row, written in confusions.items()
        for column, count in written.items()
    ]
    return Matrix(phones, cells, branches)
