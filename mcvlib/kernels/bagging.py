"""A regression forest (Breiman 2001), with out-of-bag error and permutation importance.

Each tree is grown from its own seed, used and dropped, so memory does not grow with the forest.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

from mcvlib.kernels.tree import MAX_ROWS, NODE, RESOLUTION, draw, grow, permute, predict

WORK_PER_CALL = 10_000_000  # trees x rows x mtry: about half a second, so Ctrl-C gets through


class Forest(NamedTuple):
    """What a forest found. `importance` and `standard_error` have one entry per input."""

    out_of_bag: np.ndarray  # of each training row, by the trees without it; NaN if there are none
    held_out: np.ndarray  # of each held-out row, by all trees
    importance: np.ndarray  # mean over trees of the increase in out-of-bag MSE
    standard_error: np.ndarray


def regression_forest(
    bins: np.ndarray,
    y: np.ndarray,
    inputs: np.ndarray,
    *,
    n_trees: int,
    mtry: int,
    node_size: int,
    seed: int | tuple[int, ...],
    groups: np.ndarray | None = None,
    importance: bool = True,
) -> Forest:
    """Regress y on the columns `inputs` of `bins`, which come from `bin_columns`.

    Rows of `bins` beyond `len(y)` are held out. As in ranger, a node is split only if it holds
    more than `node_size` rows, repeats included. The bootstrap draws whole `groups`, so a row is
    out of bag only together with the rest of its group.
    """
    n = len(y)
    labels, groups = np.unique(np.arange(n) if groups is None else groups, return_inverse=True)
    if len(labels) * np.bincount(groups).max() > MAX_ROWS:
        raise ValueError(
            f"A forest's bootstrap takes at most {MAX_ROWS:,} samples (the number of groups times "
            "the largest group). Use a subsample of the table."
        )
    y, inputs = np.array(y, dtype=np.float64), np.array(inputs, dtype=np.uint32)
    rounded = ((y - y.min()) / (np.ptp(y) or 1.0) * RESOLUTION).astype(np.int64)
    seeds = np.random.SeedSequence(seed).generate_state(n_trees, np.uint64)
    mtry = min(mtry, len(inputs))
    votes, moments = np.zeros((2, bins.shape[1])), np.zeros((3, len(inputs)))
    block = max(1, WORK_PER_CALL // (n * (mtry + 1)))
    for first in range(0, n_trees, block):
        _add_trees(
            bins, y, rounded, groups, len(labels), inputs, seeds[first : first + block],
            mtry, node_size, importance, votes, moments,
        )  # fmt: skip
    predicted = votes[1] / np.where(votes[0], votes[0], np.nan)
    scored = np.maximum(moments[0], 1)
    mean, mean_square = moments[1:] / scored
    variance = np.maximum(mean_square - mean**2, 0)
    return Forest(predicted[:n], predicted[n:], mean, np.sqrt(variance / scored))


@njit(cache=True, nogil=True, error_model="numpy")
def _add_trees(
    bins: np.ndarray,
    y: np.ndarray,
    rounded: np.ndarray,
    groups: np.ndarray,
    n_groups: int,
    inputs: np.ndarray,
    seeds: np.ndarray,
    mtry: int,
    node_size: int,
    importance: bool,
    votes: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Grow a tree per seed, and add it to two running totals.

    `votes` holds the count and sum of each row's predictions, and `moments` the count, sum and
    sum of squares of each input's importances.
    """
    n, n_columns, n_rows = len(y), bins.shape[0], bins.shape[1]
    nodes, weight, predicted = np.empty(2 * n, NODE), np.empty(n, np.int64), np.zeros(n_rows)
    bag, unseen = np.empty(n, np.uint32), np.empty(n_rows, np.uint32)
    shift, increase = np.empty(n_columns, np.uint32), np.zeros(n_columns)
    for state in seeds:
        drawn = np.zeros(n_groups, np.int64)
        for _ in range(n_groups):
            state, group = draw(state, uint64(n_groups))
            drawn[group] += 1
        n_in = n_out = 0
        for row in range(n):
            weight[row] = drawn[groups[row]]
            bag[n_in] = unseen[n_out] = row
            n_in += weight[row] > 0
            n_out += weight[row] == 0
        for row in range(n, n_rows):
            unseen[n_out + row - n] = row

        pool = inputs.copy()
        state = grow(bins, y, rounded, weight, bag[:n_in], pool, mtry, node_size, state, nodes)
        predict(bins, nodes, unseen[: n_rows - n_in], predicted)
        for row in unseen[: n_rows - n_in]:
            votes[0, row] += 1
            votes[1, row] += predicted[row]
        if not (importance and n_out):
            continue

        for i in range(1, n_out):
            state, other = draw(state, uint64(i + 1))
            unseen[i], unseen[other] = unseen[other], unseen[i]
        for column in inputs:
            state, shift[column] = draw(state, uint64(n_out))
            increase[column] = 0.0
        permute(bins, y, nodes, unseen[:n_out], predicted, shift, increase)
        for k, column in enumerate(inputs):
            moments[0, k] += 1
            moments[1, k] += increase[column] / n_out
            moments[2, k] += (increase[column] / n_out) ** 2
