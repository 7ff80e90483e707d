"""A training set: the samples that a method may learn from, with their inner folds."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mcvlib.training.adjustment import Adjustment, Rows
from mcvlib.training.folds import INNER_FOLDS, assign_folds, inner_fold_count
from mcvlib.training.samples import Samples
from mcvlib.training.transform import correlate

#: Taxa x taxa matrices of more taxa are kept only if they are no more than a few times the size of
#: the samples. Otherwise they are quick to compute again, and the folds' would fill the memory.
KEPT_TAXA, KEPT_TAXA_A_SAMPLE = 2000, 3
#: A small study is dealt into folds up to three times, until about this many rows are validated.
VALIDATED, MOST_ROUNDS = 200, 3
#: A large one stops at the first folds that hold this many rows and groups: more change no choice.
ENOUGH_ROWS, ENOUGH_GROUPS = 400, 30


class Moments(NamedTuple):
    """What least squares needs, of the taxa and then the nuisance columns."""

    data: np.ndarray  #: a row for each, divided by the root of the number of samples
    covariance: np.ndarray
    home: np.ndarray

    @classmethod
    def of(cls, rows: Rows, even: Callable[[np.ndarray], np.ndarray]) -> Moments:
        data = even(np.hstack([rows.z, rows.nuisance], dtype=rows.z.dtype))
        data /= np.sqrt(len(data))
        return cls(data.T, np.asarray(data.T @ data, dtype=float), rows.home)

    def with_sums(self, weights: np.ndarray) -> Moments:
        """The same for :meth:`Rows.with_sums`, without going through the samples again."""
        taxa = len(weights)
        across = weights.T @ self.covariance[:taxa]
        return Moments(
            np.vstack([self.data, weights.T.astype(self.data.dtype) @ self.data[:taxa]]),
            np.block([[self.covariance, across.T], [across, across[:, :taxa] @ weights]]),
            np.hstack([self.home, weights]),
        )


class Training:
    """The rows that a method may learn from. Nothing here has seen any other row.

    Methods share it, and each part is computed when it is first needed.

    Example:
        >>> import mcvlib as mcv
        >>> train = Training(mcv.prepare(mcv.simulate(samples=50, taxa=10).table))
        >>> train.rows.z.shape, train.correlation()[0].shape
        ((50, 10), (10, 10))
    """

    def __init__(
        self, samples: Samples, seed: int = 0, folds: int = INNER_FOLDS, *, inner: bool = False
    ) -> None:
        if samples.recipe.steady and not inner:
            samples = samples.take(samples.order())
        if samples.recipe.steady:
            samples = replace(samples, groups=pd.factorize(samples.groups)[0])
        self.samples, self.recipe, self.groups = samples, samples.recipe, samples.groups
        self.n, self.taxa, self.seed = len(samples), len(samples.taxa), seed
        self.folds = inner_fold_count(self.groups, folds)
        self._kept: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A worker is sent the rows, and computes the rest."""
        return vars(self) | {"samples": self.samples.bare(), "_kept": {}}

    def forget_table(self) -> None:
        """Drop the table and the folds, which a fitted model should not carry."""
        self.samples = self.samples.bare()
        self._kept.pop("inner", None)

    @property
    def adjustment(self) -> Adjustment:
        """The transforms, depth and covariates, fitted on these rows."""
        return self.keep("adjustment", lambda: Adjustment(self.samples))

    @property
    def rows(self) -> Rows:
        """These rows, transformed."""
        return self.adjustment.rows

    @property
    def inner(self) -> list[tuple[Training, np.ndarray]]:
        """Each inner fold's subtrain set, and the positions of its validation rows."""

        def subtrain(held_out: np.ndarray, seed: int) -> tuple[Training, np.ndarray]:
            part = Training(self.samples.take(~held_out), seed, inner=True)
            return part, np.flatnonzero(held_out)

        def split() -> list[tuple[Training, np.ndarray]]:
            # With thousands of taxa, each error is a mean over so many that one round is steady.
            rounds = np.clip(VALIDATED // self.n, 1, MOST_ROUNDS if self.keeps_matrices else 1)
            seeds = range(rounds) if self.recipe.steady else [self.seed]
            dealt = (assign_folds(self.groups, self.folds, seed) for seed in seeds)
            masks = [fold == k for fold in dealt for k in range(self.folds)]
            if self.recipe.steady:
                groups = np.cumsum([len(np.unique(self.groups[mask])) for mask in masks])
                rows = np.cumsum(np.sum(masks, axis=1))
                masks = masks[: 1 + np.sum((rows < ENOUGH_ROWS) | (groups < ENOUGH_GROUPS))]
            return [subtrain(mask, self.seed + k) for k, mask in enumerate(masks, 1)]

        return self.keep("inner", split)

    @property
    def validated(self) -> np.ndarray:
        """The positions of the rows that some inner fold holds out."""
        return np.unique(np.concatenate([rows for _, rows in self.inner]))

    def validation(self, held_out: Samples) -> tuple[Rows, Callable[[np.ndarray], np.ndarray]]:
        """An inner fold's own validation rows on its scale, and what takes their kinship out."""
        fitted = self.adjustment
        return self.keep("validation", lambda: (fitted.view(held_out), fitted.evener(held_out)))

    @property
    def keeps_matrices(self) -> bool:
        """Whether taxa x taxa results are kept."""
        return self.taxa <= max(KEPT_TAXA, KEPT_TAXA_A_SAMPLE * self.n)

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a correlation: n - 2, less covariates and depths."""
        return self.keep("freedom", lambda: max(self.n - 2 - _rank(self.rows.nuisance), 1))

    @property
    def noise(self) -> float:
        """About the largest correlation that chance gives a taxon:  sqrt(2 ln(taxa) / freedom)."""
        return float(np.sqrt(2 * np.log(self.taxa) / self.freedom))

    def correlation(self, *, ranked: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The taxa's correlations net of depth and covariates, and the spread of each taxon."""

        def compute() -> tuple[np.ndarray, np.ndarray]:
            return correlate(*self.residuals(ranked=ranked))

        return self.keep(f"correlation {ranked}", compute, square=True)

    def residuals(self, *, ranked: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """What edges are found on: see :meth:`Adjustment.residuals`."""
        return self.adjustment.residuals(ranked=ranked)

    def moments(self) -> Moments:
        """The covariances of the transformed rows, depth and all, with kinship taken out."""
        return self.keep(
            "moments", lambda: Moments.of(self.rows, self.adjustment.evener()), square=True
        )

    def keep[T](self, name: str, compute: Callable[[], T], *, square: bool = False) -> T:
        """Compute a result once, unless it is ``square``, taxa x taxa, and too large to keep."""
        if square and not self.keeps_matrices:
            return compute()
        if name not in self._kept:
            self._kept[name] = compute()
        return self._kept[name]


def _rank(columns: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(columns)) if columns.size else 0
