"""Columns cut into ordered bins, once for all the forests that will split on them."""

import numpy as np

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
    array([[   0, 2015,    0, 1007, 2015]], dtype=uint16)
    """
    rows = train if held_out is None else np.vstack([train, held_out])
    bins = np.empty(rows.shape[::-1], dtype=np.uint16)
    for j, column in enumerate(rows.T):
        values = np.unique(column[: len(train)])
        position = np.linspace(0, 1, len(values))
        if len(values) >= N_SLOTS:
            position = (1 - BY_VALUE) * position + BY_VALUE * (values - values[0]) / np.ptp(values)
        nearest = np.searchsorted((values[:-1] + values[1:]) / 2, column)
        bins[j] = position[nearest] * (N_BINS - 1)
    return bins
