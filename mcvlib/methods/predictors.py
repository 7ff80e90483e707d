"""Predictors of each taxon from the others. None of them looks at the cell that it predicts."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from mcvlib.kernels.linear import refit
from mcvlib.training.sets import Moments, Rows, Training


class Predictor(Protocol):
    """Turns rows into samples x taxa predictions, and knows its mean squared training error."""

    training_error: float

    def __call__(self, rows: Rows) -> np.ndarray: ...


class Refit:
    """Least squares (ridge 1/n) of each taxon on its neighbours, the covariates and depth.

    It uses only which edges exist, so the same edges earn the same score from any method.
    """

    def __init__(
        self, moments: Moments, edges: csr_array, *, depth: bool, covariates: bool = True
    ) -> None:
        terms = len(moments.data) - edges.shape[0] - 1 if covariates else 0
        columns, offsets = edges.indices.astype(np.int32), edges.indptr.astype(np.int32)
        slopes, self.nuisance, errors = refit(*moments, columns, offsets, terms, depth)
        self.slopes = csr_array((slopes, columns, offsets), shape=edges.shape)
        self.training_error = float(errors.mean())

    def __call__(self, rows: Rows) -> np.ndarray:
        return (self.slopes @ rows.z.T).T + _nuisance_part(rows, self.nuisance)


class Own:
    """A method's own predictor, with depth and covariates fitted to what it leaves over."""

    def __init__(self, train: Training, predict: Callable[[np.ndarray], np.ndarray]) -> None:
        self.predict, rows = predict, train.rows
        left = rows.z - predict(rows.z)
        inverse = np.linalg.pinv(rows.covariates, rcond=1e-8)
        depth = np.zeros(train.taxa)
        if train.recipe.depth:
            others = rows.others - rows.covariates @ (inverse @ rows.others)
            depth = (others * left).sum(axis=0) / ((others**2).sum(axis=0) + 1e-9)
        self.nuisance = np.column_stack([(inverse @ (left - rows.others * depth)).T, depth])
        self.training_error = float(np.mean((left - _nuisance_part(rows, self.nuisance)) ** 2))

    def __call__(self, rows: Rows) -> np.ndarray:
        return self.predict(rows.z) + _nuisance_part(rows, self.nuisance)


def _nuisance_part(rows: Rows, coefficients: np.ndarray) -> np.ndarray:
    terms = coefficients.shape[1] - 1
    part = rows.others * coefficients[:, terms]
    if terms:
        part += rows.covariates @ coefficients[:, :terms].T
    return part
