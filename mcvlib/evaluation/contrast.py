"""The conditions' correlations set against each other, for any labels on one table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mcvlib.evaluation.exchange import Cells
from mcvlib.kernels.disagreement import disagreement, influence

CONSTANT = 1e-4  # A standardised column of single precision that varies less holds only rounding.


class Measures(NamedTuple):
    """What one set of labels gives."""

    pairs: np.ndarray  #: each pair's disagreement; about 1 by chance
    degrees: np.ndarray  #: conditions x taxa

    @property
    def overall(self) -> float:
        """Squaring once more lets a few changed pairs be heard among thousands of the same."""
        return float(self.pairs @ self.pairs / len(self.pairs))


class Contrast:
    """Standardised samples, weighed by their cells, with all that does not depend on the labels.

    A pair's disagreement is Cochran's Q of the conditions' Fisher's z, over its degrees of freedom.
    If taxa j and k keep the shares s[j] and s[k] of their variance within a cell, a cell of m rows
    adds  m (1 + (m - 1) s[j] s[k])  to the variance of their product's sum. That allows for
    conditions with more repeats. Pairs of rare taxa are far noisier still, and the cells' pull on
    the pooled correlation shows by how much.
    """

    def __init__(self, z: np.ndarray, cells: Cells, seen: np.ndarray) -> None:
        repeats = (cells.size - 1)[cells.of_row]
        totals = pd.DataFrame(z).groupby(cells.of_row).sum().to_numpy()
        shared = (totals**2).sum(axis=0) - (z**2).sum(axis=0)
        self._lasting = (shared / max(repeats.sum(), 1)).clip(0, 1).astype("f4")
        weights = cells.weights(self._lasting.mean() ** 2)
        self._sums = np.column_stack([weights, weights**2, weights**2 * repeats]).astype("f4")
        self._root = np.sqrt(self._sums[:, 0])
        z = z - weights @ z / weights.sum()
        variance = weights @ z**2 / weights.sum()
        z *= self._root[:, None] / np.sqrt(np.where(variance > CONSTANT, variance, np.inf))
        self._z, self._conditions = z.astype("f4", order="C"), np.arange(cells.label.max() + 1)
        self._seen = None if seen.all() else seen * self._root[:, None]
        self._pooled = self._z.T @ self._z

        total, alone, together = self._sums.sum(axis=0)
        r, upper = self._pooled / total, ~np.tri(z.shape[1], dtype=bool)
        pull = influence(self._z[np.argsort(cells.of_row, kind="stable")], cells.size.cumsum(), r)
        usual = (alone + together * np.outer(self._lasting, self._lasting)) * (1 - r**2) ** 2
        noise = np.maximum(pull / (usual[upper] + CONSTANT), 1)
        self._scale = 1 / noise / np.float32(len(self._conditions) - 1)

    def error(self, labels: np.ndarray) -> float:
        """The standard error of a usual pair's Fisher's z, in the least certain condition."""
        variances = self._variances(labels == self._conditions[:, None])[1]
        return float(np.sqrt(np.max(variances @ [1, self._lasting.mean() ** 2])))

    def __call__(self, labels: np.ndarray, threshold: float) -> Measures:
        """The measures under these labels. A degree counts the correlations from ``threshold``."""
        members = labels == self._conditions[:, None]
        totals, variances = self._variances(members)
        products = np.empty((len(members), *self._pooled.shape), np.float32)
        rest = products[largest := totals.argmax()]
        rest[:] = self._pooled
        for k, rows in enumerate(members):
            if k != largest:
                part = self._z[rows]
                rest -= np.matmul(part.T, part, out=products[k])
        if self._seen is not None:  # A gap adds nothing to a product, and so must not count.
            for rows, product in zip(members, products, strict=True):
                both = self._seen[rows].T @ self._seen[rows] + CONSTANT
                product *= np.sqrt(np.outer(both.diagonal(), both.diagonal())) / both
        means = (members * self._root) @ self._z / np.sqrt(totals)
        squares = products.diagonal(axis1=1, axis2=2) - means**2
        scales = 1 / np.sqrt(np.where(squares > CONSTANT * totals, squares, np.inf))
        pairs, degrees = disagreement(
            products, means, scales, variances, self._lasting, np.float32(threshold)
        )
        pairs *= self._scale
        return Measures(pairs, degrees)

    def _variances(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums = members @ self._sums
        return sums[:, :1], sums[:, 1:] / sums[:, :1] ** 2
