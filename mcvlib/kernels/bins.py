"""Columns cut into ordered bins, once for all the forests that will split on them."""

import numpy as np
from numba import njit

# A node first compares columns in wide slots of 2**5 bins; a spare slot lets the edges shift.
N_SLOTS, SLOT_BITS = 64, 5
N_BINS = (N_SLOTS - 1) << SLOT_BITS
BY_VALUE = 0.25  # The share of bins placed by value, not by rank: enough to resolve a tail.


def bin_columns(train: np.ndarray, held_out: np.ndarray | None = None) -> np.ndarray:
    """Bin numbers, as columns x rows: the training rows first, then the held-out ones.

    Only training rows place the 2,016 bins, and a held-out value joins the nearest training value.
    Distinct values are spread over the bins by rank, and in a long column also by value, so that
    both a crowded middle and a long tail are resolved.

    >>> bin_columns(np.array([[0.0], [9.0], [0.0], [2.0]]), np.array([[6.0]]))
    array([[   0, 2015,    0, 1008, 2015]], dtype=uint16)
    """
    rows = train if held_out is None else np.vstack([train, held_out])
    columns = np.ascontiguousarray(rows.T, dtype=float)
    return _bin_sorted(columns, np.argsort(columns), len(train))


@njit(cache=True, nogil=True, error_model="numpy")
def _bin_sorted(columns: np.ndarray, orders: np.ndarray, n_train: int) -> np.ndarray:
    bins, values = np.empty(columns.shape, np.uint16), np.empty(n_train)
    for j in range(len(columns)):
        column, last = columns[j], -1
        for row in orders[j]:
            if row < n_train and (last < 0 or column[row] > values[last]):
                last += 1
                values[last] = column[row]
        nearest, share = 0, BY_VALUE if last + 1 >= N_SLOTS else 0.0
        by_rank = (1 - share) / max(last, 1)
        by_value = share / (values[last] - values[0]) if share else 0.0
        for row in orders[j]:
            while nearest < last and column[row] > (values[nearest] + values[nearest + 1]) / 2:
                nearest += 1
            position = by_rank * nearest + by_value * (values[nearest] - values[0])
            bins[j, row] = round(position * (N_BINS - 1))
    return bins
