"""Hidden gradients: a few unmeasured causes, each of which moves many taxa at once.

The residuals of a sample are  x = B f + e,  where f holds its place on each gradient, B the
loadings, and e has a sparse precision matrix P, which is the network (Chandrasekaran, Parrilo and
Willsky 2012). The two parts are fitted in turn:

1. Given P, the likeliest scores are the leading eigenvectors u of  X P X',  for the samples x taxa
   matrix X whose X'X holds the correlations. Plain principal components would have P = I, and
   would take any guild of linked taxa for a gradient.
2. Given the scores, with slopes  L = X'u  and eigenvalues v, the correlations lose  LL'(1 - 1/v).
   The share 1/v stays because a score is measured from the taxa, so that much of it is their own
   variation, just as with depth. A rough LASSO network of what is left gives P.

A network that was fitted without a gradient has edges that imitate it, and hide it from step 1. So
the search for one more gradient starts from the diagonal of P alone.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from mcvlib.kernels.descent import lasso
from mcvlib.kernels.sparse import SparseRows, no_rows, pair_means
from mcvlib.training.adjustment import Adjustment, Rows
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Moments, Training
from mcvlib.training.transform import NEGLIGIBLE

MOST_GRADIENTS = 8  #: more could not be told apart, named or drawn
SPARE = 4  # further eigenvectors are carried along, so that the wanted ones settle sooner
ROUNDS, POWER_STEPS = 2, 3  # for each new gradient; more recover hardly more edges
#: The rough network's penalty, in noise levels and at least. It is near the one that tuning picks.
STRICT, LEAST_PENALTY = 1.1, 0.12
REWEIGHTINGS, EASING, TOLERANCE = 2, 3, 1e-3  # as in the method `lasso`


class Gradients(NamedTuple):
    """Some gradients, and the rough network that was fitted with them."""

    weights: np.ndarray  #: taxa x gradients; the residuals times these are the scores
    slopes: np.ndarray  #: taxa x gradients; the correlation of each taxon with each score
    chance: np.ndarray  #: the share of each score's variance that is the taxa's own variation
    network: SparseRows  #: row j predicts taxon j, net of the gradients
    precision: csr_array
    basis: np.ndarray  #: the leading eigenvectors, where the search for one more starts


class NetOfGradients(Training):
    """A training set whose edges are found net of some gradients, and whose predictors have them.

    A score is a weighted sum of the taxa, so it is made blind to each taxon just as depth is.
    Every inner fold finds its own gradients.
    """

    def __init__(self, plain: Training, count: int) -> None:
        vars(self).update(vars(plain), _kept={})
        self.plain, self.count = plain, count

    @property
    def gradients(self) -> Gradients:
        return find_gradients(self.plain, self.count)

    @property
    def adjustment(self) -> Adjustment:
        return self.plain.adjustment

    @property
    def rows(self) -> Rows:
        return self.plain.rows.with_sums(self.gradients.weights)

    @property
    def inner(self) -> list[tuple[Training, np.ndarray]]:
        parts = self.plain.inner
        return self.keep("inner", lambda: [(NetOfGradients(p, self.count), v) for p, v in parts])

    def residuals(self, *, ranked: bool = False) -> tuple[np.ndarray, np.ndarray]:
        (data, spread), found = _data(self.plain), self.gradients
        data, slopes = data * spread, found.slopes.T * spread
        data -= data @ found.weights @ slopes
        own = np.sqrt(found.chance)[:, None] * slopes
        return data[: self.n] * np.sqrt(self.n), np.vstack([data[self.n :], own])

    def validation(self, held_out: Samples) -> tuple[Rows, Callable[[np.ndarray], np.ndarray]]:
        return self.plain.validation(held_out)

    def moments(self) -> Moments:
        return self.keep(
            "moments", lambda: self.plain.moments().with_sums(self.gradients.weights), square=True
        )


def net_of(train: Training, count: int) -> Training:
    """The training set, net of this many gradients."""
    if not count or isinstance(train, NetOfGradients):
        return train
    return train.keep(f"net of {count}", lambda: NetOfGradients(train, count))


def find_gradients(train: Training, count: int) -> Gradients:
    """This many gradients. They are added one at a time, and all are fitted again each time."""

    def compute() -> Gradients:
        if count:
            return _one_more(find_gradients(train, count - 1), train)
        none, rows = np.empty((train.taxa, 0)), np.arange(1, len(_data(train)[0]) + 1)
        # Any start will do that is not orthogonal to the answer.
        basis = np.cos(np.outer(rows**2, np.arange(1, MOST_GRADIENTS + SPARE + 1)))
        network = _rough(train, train.correlation()[0], none, no_rows(train.taxa))
        return Gradients(none, none, np.empty(0), *network, basis)

    return train.keep(f"gradients {count}", compute)


def _data(train: Training) -> tuple[np.ndarray, np.ndarray]:
    """X, and the spread that each taxon was divided by."""

    def compute() -> tuple[np.ndarray, np.ndarray]:
        (left, own), spread = train.residuals(), train.correlation()[1]
        return np.vstack([left / np.sqrt(train.n), own]) / spread, spread

    return train.keep("standardised", compute)


def _one_more(fewer: Gradients, train: Training) -> Gradients:
    (data, spread), correlation = _data(train), train.correlation()[0]
    count, (network, precision, basis) = len(fewer.chance) + 1, fewer[3:]
    precision = csr_array(diags_array(precision.diagonal()))
    for _ in range(ROUNDS):
        for _ in range(POWER_STEPS):
            basis = np.linalg.qr(data @ (precision @ (data.T @ basis)))[0]
        slopes = data.T @ basis
        sizes, turn = (each[..., ::-1] for each in np.linalg.eigh(slopes.T @ (precision @ slopes)))
        basis, chance = basis @ turn, 1 / sizes[:count].clip(min=1)
        weights = precision @ (slopes @ turn[:, :count])
        # The scores are made exactly orthonormal, so that taking them out leaves a covariance.
        weights = weights @ np.linalg.pinv(np.linalg.qr(data @ weights, mode="r"), NEGLIGIBLE**0.5)
        slopes = data.T @ (data @ weights)
        network, precision = _rough(train, correlation, slopes * np.sqrt(1 - chance), network)
    return Gradients(weights / spread[:, None], slopes, chance, network, precision, basis)


def _rough(
    train: Training, correlation: np.ndarray, loadings: np.ndarray, start: SparseRows
) -> tuple[SparseRows, csr_array]:
    """A reweighted LASSO network net of the loadings, and its precision matrix."""
    taxa, level = train.taxa, max(STRICT * train.noise, LEAST_PENALTY)
    scale = 1 / np.sqrt((1 - (loadings**2).sum(axis=1)).clip(min=NEGLIGIBLE))
    gram = loadings @ -loadings.T
    gram += correlation
    gram *= scale
    gram *= scale[:, None]
    np.fill_diagonal(gram, 1)
    rows = lasso(gram, level, no_rows(taxa), start, TOLERANCE)[0]
    for _ in range(REWEIGHTINGS):
        size, columns, offsets = pair_means(abs(rows[0]), *rows[1:])
        eased = level / (1 + EASING * size / level), columns, offsets
        rows = lasso(gram, level, eased, rows, TOLERANCE)[0]
    row = np.repeat(np.arange(taxa), np.diff(rows[2]))
    unexplained = 1 - np.bincount(row, rows[0] * gram[row, rows[1]], taxa)
    # Half of  (I - coefficients) / unexplained,  unscaled, and then its mirror image.
    a, b = (np.concatenate([each, np.arange(taxa)]) for each in (row, rows[1]))
    half = np.concatenate([-rows[0], np.ones(taxa)]) * scale[a] * scale[b] / unexplained[a] / 2
    ends = np.concatenate([a, b]), np.concatenate([b, a])
    return rows, csr_array((np.tile(half, 2), ends), shape=gram.shape)
