"""Predictors of each taxon from the others. None of them looks at the cell that it predicts."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from mcvlib.kernels.linear import refit
from mcvlib.methods.matrices import as_rows
from mcvlib.training.adjustment import Rows
from mcvlib.training.sets import Moments, Training
from mcvlib.training.transform import slopes_on


class Predictor(Protocol):
    """Turns rows into samples x taxa predictions, and knows its mean squared training error."""

    training_error: float

    def __call__(self, rows: Rows) -> np.ndarray: ...


class Refit:
    """Least squares (ridge 1/n) of each taxon on its neighbours, the covariates and depth.

    It uses only which edges exist, so the same edges earn the same score from any method.
    """

    def __init__(self, moments: Moments, edges: csr_array) -> None:
        _, columns, offsets = as_rows(edges)
        slopes, self.nuisance, errors = refit(*moments, columns, offsets)
        self.slopes = csr_array((slopes, columns, offsets), shape=edges.shape)
        self.training_error = float(errors.mean())

    def __call__(self, rows: Rows) -> np.ndarray:
        return (self.slopes.astype(rows.z.dtype, copy=False) @ rows.z.T).T + rows.baseline(
            self.nuisance
        )


class Own:
    """A method's own predictor, with depth and covariates fitted to what it leaves over."""

    def __init__(self, train: Training, predict: Callable[[np.ndarray], np.ndarray]) -> None:
        self.predict, rows = predict, train.rows
        left = rows.z - predict(rows.z)
        self.nuisance = slopes_on(rows.nuisance, left).T
        for j in np.flatnonzero(rows.home.any(axis=1)).tolist():
            self.nuisance[j] = slopes_on(rows.blind(j), left[:, [j]])[:, 0]
        self.training_error = float(np.mean((left - rows.baseline(self.nuisance)) ** 2))

    def __call__(self, rows: Rows) -> np.ndarray:
        return self.predict(rows.z) + rows.baseline(self.nuisance)
