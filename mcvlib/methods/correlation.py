"""Pearson and Spearman networks: an edge wherever the correlation passes a threshold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mcvlib.kernels.ranks import interpolate
from mcvlib.kernels.sparse import entries_above
from mcvlib.methods.base import Method, Step, apply_coefficients
from mcvlib.methods.matrices import as_matrix, by_row, rescaled
from mcvlib.training.sets import Training
from mcvlib.training.transform import rank


@dataclass(frozen=True)
class Pearson(Method):
    """An edge wherever  |r| > level,  for Pearson's r net of depth and covariates.

    In the method's own predictor, each neighbour k predicts taxon j as  r sd(j) / sd(k) x[k],  and
    these are averaged (Agyapong, Propster, Marks and Hocking 2023).

    Example:
        >>> import mcvlib as mcv
        >>> edges = mcv.infer(mcv.load("twins"), Pearson(level=0.4)).edges
        >>> bool(edges["weight"].abs().min() > 0.4)
        True
    """

    name, title, style = "pearson", "Pearson correlation", ("#E69F00", "^")
    algorithm, weight, direct = "thresholding Pearson correlations", "Pearson's r", False
    linear = True

    def correlation(self, train: Training) -> tuple[np.ndarray, np.ndarray]:
        """The matrix that is thresholded, and the spread of each taxon."""
        return train.correlation(ranked=self.ranked)

    def path(
        self, train: Training, levels: Sequence[float], memory: dict[str, Any]
    ) -> Iterator[Step]:
        matrix, spread = self.correlation(train)
        for level in levels:
            strong = r, columns, offsets = entries_above(matrix, float(level))
            averaged = r / by_row(strong, np.diff(offsets)), columns, offsets
            yield Step(level, as_matrix(strong), as_matrix(rescaled(averaged, spread)))


@dataclass(frozen=True)
class Spearman(Pearson):
    """An edge wherever  |rho| > level,  where rho is Pearson's r between ranks (Spearman 1904).

    The method's own predictor ranks held-out values among the training values only.

    Example:
        >>> Spearman(level=0.3)
        Spearman(level=0.3)
    """

    name, title, style = "spearman", "Spearman correlation", ("#56B4E9", "v")
    algorithm, weight, ranked = "thresholding Spearman correlations", "Spearman's rho", True

    def own_predictor(
        self, train: Training, coefficients: csr_array
    ) -> Callable[[np.ndarray], np.ndarray]:
        def ladder() -> list[np.ndarray]:
            ordered = np.sort(train.rows.z, axis=0)
            return [np.ascontiguousarray(each.T) for each in (ordered, rank(ordered))]

        return _RankPredictor(coefficients, *train.keep("ranks", ladder))


@dataclass(frozen=True, eq=False)
class _RankPredictor:
    """Values to ranks, ranks to predicted ranks, and those back to values."""

    coefficients: csr_array
    values: np.ndarray
    ranks: np.ndarray

    def __call__(self, z: np.ndarray) -> np.ndarray:
        ranks = interpolate(np.array(z.T, order="C"), self.values, self.ranks).T
        predicted = np.array(apply_coefficients(self.coefficients, ranks).T, order="C")
        linked = np.diff(self.coefficients.indptr) > 0
        return interpolate(predicted, self.ranks, self.values).T * linked
