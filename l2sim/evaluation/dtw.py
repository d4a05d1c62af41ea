"""The one dynamic time warp: exact, Euclidean, and in memory that grows only with the inputs."""

import numba
import numpy as np

BLOCK_CELLS = 500_000
FEWEST_BLOCK_ROWS = 64
# A squared distance under this share of the frames' squared lengths has lost too many digits in float32.
CLOSE = np.float32(1e-3)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _to_distances(products: np.ndarray, first: np.ndarray, second: np.ndarray, second_norms: np.ndarray) -> None:
    for row in range(len(products)):
        values, frame, close = products[row], first[row], 0
        norm = np.sum(frame * frame)
        for column in range(len(values)):
            both = norm + second_norms[column]
            squared = both - values[column] - values[column]
            close += squared < CLOSE * both
            values[column] = np.float32(-1) if squared < CLOSE * both else np.sqrt(squared)
        for column in range(len(values) if close else 0):
            if values[column] < 0:
                squared = np.float32(0)
                for at in range(len(frame)):
                    squared += (frame[at] - second[column, at]) ** 2
                values[column] = np.sqrt(squared)


@numba.njit(cache=True, nogil=True)
def _advance(distances: np.ndarray, cost: np.ndarray, steps: np.ndarray) -> None:
    """Moves the best paths' costs and lengths down through a block of rows."""
    for row in distances:
        diagonal, diagonal_steps, cost[0] = cost[0], steps[0], np.inf
        for column in range(len(row)):
            above, above_steps = cost[column + 1], steps[column + 1]
            best, best_steps = (diagonal, diagonal_steps) if diagonal <= above else (above, above_steps)
            best, best_steps = (cost[column], steps[column]) if cost[column] < best else (best, best_steps)
            cost[column + 1], steps[column + 1] = best + row[column], best_steps + 1
            diagonal, diagonal_steps = above, above_steps


def warp(first: np.ndarray, second: np.ndarray) -> tuple[float, int]:
    """The least summed distance between two (frames, width) arrays, and the frames on that path."""
    centre = second.mean(0)
    first, second = (np.ascontiguousarray(frames - centre, np.float32) for frames in (first, second))
    cost, steps = np.full(len(second) + 1, np.inf), np.zeros(len(second) + 1, np.int64)
    cost[0] = 0
    norms, size = np.einsum("ij,ij->i", second, second), max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // len(second))
    for rows in (first[start : start + size] for start in range(0, len(first), size)):
        _to_distances(block := rows @ second.T, rows, second, norms)
        _advance(block, cost, steps)
    return float(cost[-1]), int(steps[-1])


def mean_distance(first: np.ndarray, second: np.ndarray) -> float:
    total, steps = warp(first, second)
    return total / steps
