"""A training set, and everything that is fitted on it before any method sees it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mcvlib._utils.parallel import spread
from mcvlib.training.adjustment import net_of_depth, regress_out
from mcvlib.training.folds import assign_folds, inner_fold_count
from mcvlib.training.samples import Samples
from mcvlib.training.transform import Scaler, correlate, rank

T = TypeVar("T")

# With more taxa than this, taxa x taxa matrices are computed again rather than kept.
KEEP_MATRICES_UP_TO = 3000


class Rows(NamedTuple):
    """Samples on a training set's scale, centred on its means."""

    z: np.ndarray  #: samples x taxa, transformed
    covariates: np.ndarray  #: samples x terms, standardised
    total: np.ndarray  #: each sample's sum of z, unassigned bins included

    @property
    def others(self) -> np.ndarray:
        """Samples x taxa: the sum over all other taxa, a measure of depth blind to the cell."""
        return self.total[:, None] - self.z


class Moments(NamedTuple):
    """The taxa, then the covariates, then the total."""

    data: np.ndarray  #: a row for each, divided by the root of the number of samples
    covariance: np.ndarray


class Training:
    """The rows that a method may learn from. Nothing here has seen any other row."""

    def __init__(self, samples: Samples, seed: int = 0) -> None:
        self.recipe, self.groups, self.seed = samples.recipe, samples.groups, seed
        self.n, self.taxa = len(samples), len(samples.taxa)
        self._scaler = samples.scaler or Scaler(samples.values, self.recipe.transform)
        self._design_scaler = Scaler(samples.design)
        self._values = samples.values
        self._kept: dict[str, Any] = {}
        self._residuals: dict[bool, tuple[np.ndarray, np.ndarray]] = {}
        z = self._scaler(samples.values)
        self._centre = z.mean(axis=0)
        self.rows = self._rows(z, samples.design)
        self._z = z  # with the unassigned bins

    def view(self, values: np.ndarray, design: np.ndarray) -> Rows:
        """Other samples on this scale."""
        return self._rows(self._scaler(values), design)

    def _rows(self, z: np.ndarray, design: np.ndarray) -> Rows:
        z -= self._centre
        return Rows(z[:, : self.taxa], self._design_scaler(design), z.sum(axis=1))

    def residuals(self, *, ranked: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """What edges are found on: each taxon, or its ranks, net of depth and covariates.

        Also returns how much of each taxon's own variation went with depth.
        """
        if ranked in self._residuals:
            return self._residuals[ranked]
        z, covariates, _ = self.rows
        if self.recipe.depth:
            left, own = net_of_depth(self._values, self._z, covariates, ranked=ranked)
        else:
            left, own = regress_out(rank(z) if ranked else z, covariates), np.zeros(self.taxa)
        found = left[:, : self.taxa], own[: self.taxa]
        if self.taxa > KEEP_MATRICES_UP_TO:  # in place of their correlations
            self._residuals[ranked] = found
        return found

    def correlation(self, *, ranked: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The correlation matrix of the residuals, and their spread."""
        name = "rank correlation" if ranked else "correlation"
        return self.keep(name, lambda: correlate(*self.residuals(ranked=ranked)))

    def moments(self) -> Moments:
        """What least squares needs."""

        def compute() -> Moments:
            data = np.vstack([part.T for part in self.rows]) / np.sqrt(self.n)
            return Moments(np.ascontiguousarray(data), data @ data.T)

        return self.keep("moments", compute)

    def keep(self, name: str, compute: Callable[[], T]) -> T:
        """Compute a taxa x taxa result once, unless it is too large to keep."""
        if self.taxa > KEEP_MATRICES_UP_TO:
            return compute()
        if name not in self._kept:
            self._kept[name] = compute()
        return self._kept[name]


class Split(NamedTuple):
    """A training set, the rows held out from it, and their positions among the samples."""

    train: Training
    held_out: Rows
    positions: np.ndarray


class Nest:
    """Samples to fit on, with their inner folds. Methods share it, and it is built on demand."""

    def __init__(self, samples: Samples, inner_folds: int, seed: int) -> None:
        self.samples, self.seed = samples, seed
        self.folds = inner_fold_count(samples.groups, inner_folds)
        self._train: Training | None = None
        self._splits: list[Split] = []

    @property
    def train(self) -> Training:
        """All the samples."""
        self._train = self._train or Training(self.samples, self.seed)
        return self._train

    @property
    def splits(self) -> list[Split]:
        """The subtrain and validation rows of each inner fold."""
        if not self._splits:
            fold = assign_folds(self.samples.groups, self.folds, self.seed)
            tasks = [(self.samples, fold == k, self.seed + 1 + k) for k in range(self.folds)]
            self._splits = spread(_split, tasks)
        return self._splits


def _split(samples: Samples, held_out: np.ndarray, seed: int) -> Split:
    train = Training(samples.take(~held_out), seed)
    rows = train.view(samples.values[held_out], samples.design[held_out])
    return Split(train, rows, np.flatnonzero(held_out))
