"""How much each taxon matters to the forest of each other taxon, and with what sign."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.sparse import csr_array

from mcvlib._utils.parallel import spread
from mcvlib.kernels.bagging import regression_forest
from mcvlib.kernels.bins import bin_columns
from mcvlib.methods.matrices import as_rows, pair_mean
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE, curves, regress_out

TAXA_PER_TASK = 8  # Enough to repay sending the arrays, and few enough to share out evenly.
SLICES = 6  # Enough to show two turns, with many samples in each.
#: A turn must pass chance, over all pairs of slices and many edges, and be more than a wobble.
REVERSAL_ERRORS, REVERSAL_SHARE = 3.5, 0.2


class Ranking(NamedTuple):
    """A forest for each taxon. The matrices have predictors in rows and targets in columns."""

    importance: np.ndarray
    standard_error: np.ndarray
    out_of_bag_error: np.ndarray  #: too low, unless all other taxa were candidates


def rank(train: Training, n_candidates: int, **settings: Any) -> Ranking:
    """Grow a forest for each taxon on its candidates, net of depth and covariates."""
    values = residuals(train)
    bins, inputs = bin_columns(values), screen(values, n_candidates)
    settings["groups"] = train.groups
    tasks = [(bins, y, inputs[j], (train.seed, j), settings) for j, y in enumerate(values.T)]
    forests = for_each_taxon(_rank_one, tasks, "forests")
    found, errors, out_of_bag = map(np.array, zip(*forests, strict=True))
    importance, error = np.zeros((2, train.taxa, train.taxa))
    places = inputs, np.arange(train.taxa)[:, None]
    importance[places], error[places] = found, errors
    return Ranking(importance, error, out_of_bag)


def _rank_one(
    bins: np.ndarray, y: np.ndarray, inputs: np.ndarray, seed: tuple, settings: dict
) -> tuple:
    forest = regression_forest(bins, y, inputs, seed=seed, **settings)
    error = np.mean((y - np.nan_to_num(forest.out_of_bag)) ** 2)
    return forest.importance, forest.standard_error, error


def screen(values: np.ndarray, count: int) -> np.ndarray:
    """In a row for each taxon, the ``count`` others that best predict it alone, by a curve.

    A curve sees a U or a threshold as well as a line.
    """
    explained = np.empty((values.shape[1],) * 2)
    for k, x in enumerate(values.T):
        explained[:, k] = np.sum((orth(curves(x[:, None])).T @ values) ** 2, axis=0)
    np.fill_diagonal(explained, -1)
    return np.sort(np.argsort(-explained, kind="stable")[:, :count])


def for_each_taxon[T](
    function: Callable[..., T], tasks: Sequence[tuple], title: str = ""
) -> list[T]:
    """Spread tasks in small blocks, which share their arrays and can stop after any taxon."""
    blocks = [(function, tasks[k : k + TAXA_PER_TASK]) for k in range(0, len(tasks), TAXA_PER_TASK)]
    return list(chain.from_iterable(spread(spread, blocks, title)))


def residuals(train: Training) -> np.ndarray:
    """The training set's residuals, less their curves in the covariates too, with variance 1."""
    left = regress_out(train.adjustment.residuals()[0], curves(train.adjustment.covariates))
    spread = left.std(axis=0)
    # Rounding keeps tied values tied, so that no tree splits on floating-point error.
    return (left / np.where(spread > NEGLIGIBLE**0.5, spread, np.inf)).round(9)


def monotone_signs(values: np.ndarray, edges: csr_array, units: int) -> csr_array:
    """The sign of each edge's correlation, where the relation is monotone; no entry elsewhere.

    The samples are sorted by one taxon into six slices. The relation is not monotone if the
    other taxon's mean turns against the trend by over 3.5 standard errors and over a fifth of
    its range, seen from either end, or if the correlation is within two standard errors of zero.
    ``values`` are standardised, and ``units`` is the number of independent groups.
    """
    signs, n = np.zeros(edges.nnz), len(values)
    for j in np.flatnonzero(np.diff(edges.indptr)):
        entries = slice(*edges.indptr[j : j + 2])
        x, others = values[:, j], values[:, edges.indices[entries]]
        r = x @ others / n
        slices = np.searchsorted(np.sort(x), x) * SLICES // n
        member = slices == np.unique(slices)[:, None]
        means = member @ others / member.sum(axis=1, keepdims=True) * np.sign(r)
        reversal = (np.maximum.accumulate(means) - means).max(axis=0)
        noise = np.sqrt(2 * SLICES / units * np.maximum(1 - means.var(axis=0), 0))
        turns = reversal > np.maximum(
            REVERSAL_ERRORS * noise, REVERSAL_SHARE * np.ptp(means, axis=0)
        )
        signs[entries] = np.sign(r) * (~turns & (r**2 * units > 4))
    both = pair_mean((np.asarray(signs, dtype=float), *as_rows(edges)[1:]))
    both.data = np.trunc(both.data)
    both.eliminate_zeros()
    return both
