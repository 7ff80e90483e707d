"""Column transforms that are fitted on some rows and applied to others."""

import numpy as np
from scipy.special import ndtri

from mcvlib.kernels.power import best_powers
from mcvlib.kernels.ranks import midranks

#: A variance or a difference in error below this, between standardised columns, is rounding.
NEGLIGIBLE = 1e-12


class Scaler:
    """A transform of each column, then z-scores. Gaps and constant columns map to zero.

    The transform is ``"yeo-johnson"``, ``"log"``, ``"normal"`` (normal scores, for values of any
    sign and shape) or ``"scale"`` (none). Under the first and third, new values are clipped to the
    fitted range: a power fitted on a rare taxon can send an unseen count to any size.

    >>> scaler = Scaler(np.array([[1.0], [3.0]]), "scale")
    >>> scaler(np.array([[4.0]]))
    array([[2.]])
    """

    def __init__(self, values: np.ndarray, transform: str = "scale") -> None:
        self.transform = transform
        self.low, self.high = np.fmin.reduce(values), np.fmax.reduce(values)
        if transform == "yeo-johnson":
            ordered = np.array(values.T, order="C")
            ordered.sort()
            self.powers = best_powers(ordered).astype(ordered.dtype)
        elif transform == "normal":
            self.ladders = [_ladder(column) for column in values.T]
        shaped = self._shape(values)
        if np.isnan(mean := shaped.mean(axis=0)).any():
            mean = np.nansum(shaped, axis=0) / np.isfinite(shaped).sum(axis=0).clip(min=1)
            shaped = np.where(np.isnan(shaped), mean, shaped)
        self.mean, spread = mean, shaped.std(axis=0)
        varies = (self.high > self.low) & (spread > 0)
        self.factor = np.divide(1, spread, out=np.zeros_like(spread), where=varies)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        z = self._shape(values) - self.mean
        z *= self.factor
        return np.nan_to_num(z, copy=False) if np.isnan(z.sum()) else z

    def _shape(self, values: np.ndarray) -> np.ndarray:
        if self.transform == "scale":
            return values
        if self.transform == "normal":
            columns = zip(values.T, self.ladders, strict=True)
            return np.column_stack([np.interp(column, *ladder) for column, ladder in columns])
        if self.transform == "log":
            return np.log1p(values)
        # Measuring from the least value changes only the scale, and keeps large counts
        # apart under a negative power.
        logs = np.clip(values, self.low, self.high)
        logs = np.log1p(logs, out=logs)
        logs -= np.log1p(self.low)
        return yeo_johnson(logs, self.powers)


def _ladder(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A column's distinct values, and the normal score of each."""
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    if not len(values):
        return np.zeros(1), np.zeros(1)
    return values, ndtri((counts.cumsum() - counts / 2) / counts.sum())


def yeo_johnson(logs: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """((1 + x)^power - 1) / power for each column, given log(1 + x), which is its limit at 0."""
    powers = np.where(powers == 0, 1e-20, powers)
    shaped = logs * powers
    return np.divide(np.expm1(shaped, out=shaped), powers, out=shaped)


def rank(values: np.ndarray) -> np.ndarray:
    """Each column's ranks less their mean; tied values share one."""
    return _scored(values, np.arange(1 - len(values), len(values)) / 2)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Each column's ranks as quantiles of a normal distribution, with mean 0 and variance 1."""
    quantiles = ndtri(np.arange(1, 2 * len(values)) / (2 * len(values)))
    scores = _scored(values, quantiles)
    scores -= scores.mean(axis=0)
    variance = mean_squares(scores)
    scores /= np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.inf))
    return scores


def _scored(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    by_taxon = np.ascontiguousarray(values.T)
    return midranks(by_taxon, np.sort(by_taxon), scores).T


def correlate(centred: np.ndarray, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlations of centred columns, and their spread. A column of zeros is linked to none.

    ``shared`` has a few rows, and  shared'shared  is added to the covariances.
    """
    variance = mean_squares(centred)
    varies = variance > NEGLIGIBLE
    spread = np.sqrt(np.where(varies, variance + (shared**2).sum(axis=0), 1))
    scaled = np.vstack([centred, shared * np.sqrt(len(centred))], dtype=centred.dtype)
    scaled *= (varies / spread / np.sqrt(len(centred))).astype(scaled.dtype)
    matrix = np.asarray(scaled.T @ scaled, dtype=float)
    np.fill_diagonal(matrix, 1)
    return matrix, spread


def mean_squares(values: np.ndarray) -> np.ndarray:
    """Of each column; the variance, if they are centred."""
    return np.einsum("ij,ij->j", values, values).astype(float) / len(values)


def standardise(values: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and variance 1; a constant column becomes zeros."""
    return Scaler(values)(values)


def regress_out(values: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Centred columns, less their least-squares fit on centred inputs."""
    return less(values, inputs, slopes_on(inputs, values)) if inputs.size else values


def less(values: np.ndarray, terms: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """values - terms @ slopes,  in the precision of the values and with no spare copy."""
    fitted = terms.astype(values.dtype) @ slopes.astype(values.dtype)
    return np.subtract(values, fitted, out=fitted)


def slopes_on(inputs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least-squares coefficients, a row for each input. Inputs may repeat each other."""
    basis, sizes, back = np.linalg.svd(inputs, full_matrices=False)
    kept = sizes > NEGLIGIBLE**0.5
    return (back[kept].T / sizes[kept] @ basis[:, kept].T).astype(values.dtype) @ values


def curves(nuisance: np.ndarray) -> np.ndarray:
    """The columns, and a cubic that levels off in each one with over two values; all centred.

    A straight line is not enough for a forest. The zeros of a rare taxon bend its relation with
    depth, and a forest would read depth off any other taxon to predict that bend.
    """
    graded = (nuisance > nuisance.min(axis=0)) & (nuisance < nuisance.max(axis=0))
    curved = nuisance[:, graded.any(axis=0)]
    squashed = np.tanh(curved / (2 * curved.std(axis=0)))
    basis = np.hstack([nuisance, squashed, squashed**2, squashed**3])
    return basis - basis.mean(axis=0)
