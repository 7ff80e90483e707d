"""A training set: the samples that a method may learn from, with their inner folds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mcvlib.training.adjustment import Adjustment, Rows
from mcvlib.training.folds import INNER_FOLDS, assign_folds, inner_fold_count
from mcvlib.training.samples import Samples
from mcvlib.training.transform import correlate

T = TypeVar("T")

#: With more taxa, the matrices of six folds pass 400 MB, so they are computed again, not kept.
KEEP_MATRICES_UP_TO = 3000
#: A small study is dealt into folds several times, until about this many rows have been validated.
VALIDATED, MOST_ROUNDS = 200, 3


class Moments(NamedTuple):
    """What least squares needs, of the taxa and then the nuisance columns."""

    data: np.ndarray  #: a row for each, divided by the root of the number of samples
    covariance: np.ndarray
    home: np.ndarray

    @classmethod
    def of(cls, rows: Rows, even: Callable[[np.ndarray], np.ndarray]) -> "Moments":
        data = np.ascontiguousarray(even(np.hstack([rows.z, rows.nuisance])).T) / np.sqrt(
            len(rows.z)
        )
        return cls(data, data @ data.T, rows.home)

    def with_sums(self, weights: np.ndarray) -> "Moments":
        """The same for :meth:`Rows.with_sums`, without going through the samples again."""
        taxa = len(weights)
        across = weights.T @ self.covariance[:taxa]
        return Moments(
            np.vstack([self.data, weights.T @ self.data[:taxa]]),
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
        self._is_inner = inner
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
    def inner(self) -> list[tuple["Training", np.ndarray]]:
        """Each inner fold's subtrain set, and the positions of its validation rows."""

        def subtrain(held_out: np.ndarray, seed: int) -> tuple[Training, np.ndarray]:
            part = Training(self.samples.take(~held_out), seed, inner=True)
            return part, np.flatnonzero(held_out)

        def split() -> list[tuple[Training, np.ndarray]]:
            rounds = np.clip(VALIDATED // self.n, 1, MOST_ROUNDS)
            seeds = range(rounds) if self.recipe.steady else [self.seed]
            dealt = (assign_folds(self.groups, self.folds, seed) for seed in seeds)
            masks = [fold == k for fold in dealt for k in range(self.folds)]
            return [subtrain(mask, self.seed + k) for k, mask in enumerate(masks, 1)]

        return self.keep("inner", split)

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
        """What edges are found on. A subtrain set keeps them only in place of its correlations."""
        compute = partial(self.adjustment.residuals, ranked=ranked)
        kept = not self._is_inner or self.taxa > KEEP_MATRICES_UP_TO
        return self.keep(f"residuals {ranked}", compute) if kept else compute()

    def moments(self) -> Moments:
        """The covariances of the transformed rows, depth and all, with kinship taken out."""
        return self.keep(
            "moments", lambda: Moments.of(self.rows, self.adjustment.evener()), square=True
        )

    def keep(self, name: str, compute: Callable[[], T], *, square: bool = False) -> T:
        """Compute a result once, unless it is ``square``, taxa x taxa, and too large to keep."""
        if square and self.taxa > KEEP_MATRICES_UP_TO:
            return compute()
        if name not in self._kept:
            self._kept[name] = compute()
        return self._kept[name]


def _rank(columns: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(columns)) if columns.size else 0
