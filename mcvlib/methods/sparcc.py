"""SparCC: correlations between the abundances behind a composition."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import digamma, polygamma

from mcvlib.methods.correlation import Pearson
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE, regress_out
from mcvlib.training.units import Reading

#: Up to so many pairs are excluded from the assumption of sparsity, while one is stronger than
#: this. Both are the usual settings of SparCC.
EXCLUSIONS, STRONG = 10, 0.1
#: Only the strongest pairs compete for that. Among more, an exclusion hardly moves a correlation.
CONTENDERS = 2000
LEAST_VARIANCE = 1e-4  # of a log abundance, where a broken assumption of sparsity gives less


@dataclass(frozen=True)
class SparCC(Pearson):
    """An edge wherever  |r| > level,  for SparCC's r (Friedman and Alm 2012).

    The variance of the log-ratio of two taxa is the same for shares as for the abundances behind
    them, the basis:  t[j, k] = v[j] + v[k] - 2 r[j, k] sqrt(v[j] v[k]).  If a taxon's correlations
    cancel, then  sum(t[j, k]) = sum(v[j] + v[k])  over its partners k. That gives the variances v,
    and so r. The strongest pair is then left out of those sums, and they are solved again.

    The paper draws shares from their Dirichlet posterior, and averages. Here t is its exact mean
    over such draws, so no seed plays a part. Log shares are taken net of covariates and kinship,
    and of the number of reads if the recipe takes out depth. Each table of reads is a composition
    of its own. Between tables, centred log-ratios stand in for the basis, and measurements and
    variables stand for themselves. Data without any reads are refused.

    Example:
        >>> import mcvlib as mcv
        >>> table, truth = mcv.simulate("band", taxa=30)
        >>> bool(mcv.recovery(mcv.infer(table, "sparcc"), truth)["recall"] > 0.8)
        True
    """

    name, title, style = "sparcc", "SparCC", ("#999933", "<")
    algorithm = "thresholding SparCC correlations (Friedman and Alm 2012)"
    weight, scale, matrices = "SparCC's correlation", "log-ratios of the reads", 3

    @classmethod
    def suits(cls, samples: Samples) -> bool:
        return samples.recipe.needs_counts and any(block.depth for block in samples.blocks)

    def correlation(self, train: Training) -> tuple[np.ndarray, np.ndarray]:
        if not self.suits(train.samples):
            raise ValueError(
                "SparCC is for reads or their shares, and these data are taken as measurements. "
                "Use pearson, which is its counterpart for those."
            )
        return train.keep("sparcc", lambda: _correlations(train), square=True), np.ones(train.taxa)


def _correlations(train: Training) -> np.ndarray:
    samples, covariates = train.samples, train.adjustment.covariates
    even, left, compositions = train.adjustment.evener(), np.empty((train.n, train.taxa)), []

    def net(values: np.ndarray, *terms: np.ndarray) -> np.ndarray:
        inputs = even(np.column_stack([np.ones(train.n), covariates, *terms]))
        return regress_out(even(values), inputs) / np.sqrt(train.n)

    for k, block in enumerate(samples.blocks):
        nodes = np.flatnonzero(samples.block[: train.taxa] == k)
        if not block.depth:
            left[:, nodes] = net(train.rows.z[:, nodes])
            continue
        reads, terms = samples.values[:, samples.block == k], []
        if train.recipe.depth:  # A zero says less in a shallow sample, which would link rare taxa.
            depth = np.log1p(reads.sum(axis=1))
            terms = [depth - depth.mean(), (depth - depth.mean()) ** 2]
        else:
            reads = Reading.of(reads).reads(reads)
        # The mean and variance of each log share, but for a part that cancels in every ratio.
        distinct, place = np.unique(reads[:, : len(nodes)] + 1, return_inverse=True)
        logs, doubt = digamma(distinct)[place], polygamma(1, distinct)[place].mean(axis=0)
        left[:, nodes] = net(logs - logs.mean(axis=1, keepdims=True), *terms)
        compositions.append((nodes, doubt))

    covariance = left.T @ left
    for nodes, doubt in compositions:
        inside = np.ix_(nodes, nodes) if len(nodes) < train.taxa else np.s_[:, :]
        covariance[nodes, nodes] += doubt
        covariance[inside] = basis_covariance(covariance[inside])
    spread = np.sqrt(np.diag(covariance) + NEGLIGIBLE)
    covariance /= np.outer(spread, spread)
    np.fill_diagonal(covariance, 1)
    return covariance.clip(-1, 1, out=covariance)


def basis_covariance(covariance: np.ndarray) -> np.ndarray:
    """The covariances of log abundances, from those of log shares or of centred log-ratios.

    Example:
        >>> centring = np.eye(4) - 1 / 4
        >>> basis_covariance(centring @ np.diag([1, 2, 3, 4]) @ centring).diagonal().round(6)
        array([1., 2., 3., 4.])
    """
    taxa, own = len(covariance), np.diag(covariance)
    totals = taxa * own + own.sum() - 2 * covariance.sum(axis=1)  # of t, for each taxon
    excluded = np.zeros((taxa, 0))  # a column for each pair, with 1 at its ends

    def solve() -> np.ndarray:
        def sums(v: np.ndarray) -> np.ndarray:
            return (taxa - 2) * v + v.sum() - excluded @ (v @ excluded)

        system = LinearOperator((taxa, taxa), sums, dtype=float)
        return cg(system, totals, rtol=1e-10)[0].clip(min=LEAST_VARIANCE)

    def basis(variances: np.ndarray) -> np.ndarray:
        half = (variances - own) / 2
        return covariance + half + half[:, None]

    variances = solve()
    a, b = _strongest(basis(variances))
    t, is_open = own[a] + own[b] - 2 * covariance[a, b], np.ones(len(a), dtype=bool)
    for _ in range(EXCLUSIONS):
        # While each taxon keeps over half of all as partners, the sums have one solution.
        spare = taxa - 2 - excluded.sum(axis=1) > taxa / 2
        r = abs(variances[a] + variances[b] - t) / (2 * np.sqrt(variances[a] * variances[b]))
        r *= is_open & spare[a] & spare[b]
        if r.max(initial=0) <= STRONG:
            break
        ends = np.isin(np.arange(taxa), (a[best := r.argmax()], b[best]))
        excluded, totals = np.column_stack([excluded, ends]), totals - t[best] * ends
        variances, is_open[best] = solve(), False
    return basis(variances)


def _strongest(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the ``CONTENDERS`` pairs with the strongest correlations."""
    spread = np.sqrt(np.diag(covariance))
    size = np.triu(abs(covariance), 1) / np.outer(spread, spread)
    a, b = np.nonzero(size > STRONG / 2)
    best = np.argpartition(-size[a, b], CONTENDERS)[:CONTENDERS] if len(a) > CONTENDERS else ...
    return a[best], b[best]
