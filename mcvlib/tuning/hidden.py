"""How many hidden gradients a table holds, and what they look like."""

from typing import NamedTuple

import numpy as np

from mcvlib._utils.parallel import spread
from mcvlib.methods.base import Method
from mcvlib.methods.matrices import pair_mean
from mcvlib.methods.predictors import Refit
from mcvlib.training.gradients import find_gradients
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.training.transform import regress_out, standardise
from mcvlib.tuning.paired import paired_difference

#: Each gradient must take this share off the error. A guild of linked taxa that is passed off as
#: one takes off less, and would cost its edges.
LEAST_GAIN = 0.01
#: In a small table a guild takes off more, since few of its edges are found. So all the gradients
#: together must also take off the error of this many cells, with related samples counted once.
CELLS_GAINED = 200
#: So many more gradients are tried than are kept. One gains little while another is still left in.
AHEAD = 2
VARIMAX_STEPS = 200  # It settles in a few dozen.


class Axes(NamedTuple):
    """The gradients of a fit, as they are shown."""

    loadings: np.ndarray  #: taxa x gradients
    scores: np.ndarray  #: the training set's rows x gradients


def count_gradients(method: Method, train: Training) -> int:
    """The number of gradients, chosen by the validation error of one rough network for each."""
    counts = method.gradient_counts(train)
    if len(counts) == 1:
        return counts[0]
    folds = [(part, train.samples.take(rows)) for part, rows in train.inner]
    rows = np.searchsorted(train.validated, np.concatenate([rows for _, rows in train.inner]))
    errors: list[np.ndarray] = []
    best = 0
    while untried := counts[len(errors) : best + AHEAD + 1]:
        found = np.hstack(spread(_errors, [(*fold, untried) for fold in folds]))
        for count, each in zip(untried, found, strict=True):
            errors.append(np.bincount(rows, each) / np.bincount(rows))
            gain = paired_difference(errors[best], errors[count], train.groups[train.validated])
            if gain.clear and gain.mean > LEAST_GAIN * (count - best) * errors[best].mean():
                best = count
    least = CELLS_GAINED / (len(np.unique(train.groups)) * train.taxa)
    return best if errors[best].mean() <= (1 - least) * errors[0].mean() else 0


def _errors(train: Training, held_out: Samples, counts: range) -> np.ndarray:
    """Counts x held-out samples."""
    rows, even = train.validation(held_out)
    moments, errors = train.moments(), []
    for found in (find_gradients(train, count) for count in counts):
        predictor = Refit(moments.with_sums(found.weights), pair_mean(found.network))
        errors.append(np.mean(even(rows.z - predictor(rows.with_sums(found.weights))) ** 2, axis=1))
    return np.array(errors)


def axes(train: Training, count: int) -> Axes:
    """The gradients, largest first, each turned so that its taxa mostly rise along it.

    The fit knows only the space that they span. Within it, they are turned so that each moves as
    few taxa as it can (varimax; Kaiser 1958), which tends to set separate causes apart.
    """
    found, turn = find_gradients(train, count), np.eye(count)
    for _ in range(VARIMAX_STEPS):
        turned = found.slopes @ turn
        left, _, right = np.linalg.svd(
            found.slopes.T @ (turned**3 - turned * np.mean(turned**2, axis=0))
        )
        turn = left @ right
    turn *= np.where(np.sum((found.slopes @ turn) ** 3, axis=0) < 0, -1, 1)
    turn = turn[:, np.argsort(-np.sum((found.slopes @ turn) ** 2, axis=0))]
    scores = regress_out(train.rows.z @ found.weights, train.rows.nuisance) @ turn
    return Axes(found.slopes @ turn, standardise(scores))
