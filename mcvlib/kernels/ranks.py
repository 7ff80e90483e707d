"""Ranks with ties, and interpolation between values and ranks, for many taxa at once."""

import numpy as np
from numba import njit

SMALL = 4096  # Most counts are whole numbers below this, and are looked up without a search.


@njit(cache=True, nogil=True)
def midranks(values: np.ndarray, ordered: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each value's rank in its row, given the sorted rows, as one of 2n - 1 ``scores``.

    Tied values share their mean rank, so the scores stand for ranks 1, 1.5, 2 and so on.
    """
    taxa, n = values.shape
    result, distinct, shared = np.empty_like(values), np.empty(n), np.empty(n)
    of_small = np.empty(SMALL)
    for j in range(taxa):
        first = count = 0
        for i in range(n):
            if i == n - 1 or ordered[j, i + 1] != ordered[j, i]:
                distinct[count], shared[count] = ordered[j, i], scores[first + i]
                if _is_small(ordered[j, i]):
                    of_small[int(ordered[j, i])] = shared[count]
                first, count = i + 1, count + 1
        for i in range(n):
            if _is_small(values[j, i]):
                result[j, i] = of_small[int(values[j, i])]
                continue
            low, size = 0, count
            while size > 1:
                low += size // 2 * (distinct[low + size // 2] <= values[j, i])
                size -= size // 2
            result[j, i] = shared[low]
    return result


@njit(inline="always")
def _is_small(value: float) -> bool:
    return 0 <= value < SMALL and value == int(value)


@njit(cache=True, nogil=True)
def interpolate(points: np.ndarray, known: np.ndarray, mapped: np.ndarray) -> np.ndarray:
    """``numpy.interp`` along each row: linear between known points, and flat beyond them."""
    result = np.empty(points.shape)
    for j in range(len(points)):
        for i in range(points.shape[1]):
            low, high = 0, known.shape[1] - 1
            point = min(max(points[j, i], known[j, low]), known[j, high])
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if known[j, middle] <= point else (low, middle)
            width = known[j, high] - known[j, low]
            share = (point - known[j, low]) / width if width > 0 else 0.0
            result[j, i] = mapped[j, low] + share * (mapped[j, high] - mapped[j, low])
    return result
