"""An error rate for each pair of taxa.

1. Each pair gets a correlation. For the null "no direct link" it is the partial correlation of one
   end with the other, given that end's other neighbours in a strict LASSO network, averaged over
   the two ends (after Liu 2013). For the null "not correlated" it is the plain one.
2. That becomes a z score, with a wider null and a heavier tail for taxa that are rare.
3. For direct links, the bulk of all z scores shows how wide the null really is (Efron 2004).
4. Pairs are weighted by how often pairs with the same kinship and sign stand out in this table.
5. The weighted p-values become q-values (Benjamini and Hochberg 1995; Genovese et al. 2006).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.optimize import isotonic_regression
from scipy.sparse import csr_array
from scipy.special import gammaln, ndtr, ndtri, ndtri_exp, pdtrc

from mcvlib.kernels.descent import lasso
from mcvlib.kernels.partial import given_neighbours
from mcvlib.kernels.sparse import entries_above, no_rows
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE

#: Times the noise level: the penalty of the network that pairs are tested against. Its neighbours
#: must be real, because a chance neighbour takes away part of a true link.
STRICT = 1.25
LEAST_PENALTY = 0.08  # Weaker neighbours change no partial correlation by as much as 0.01.
TOLERANCE = 1e-4  # of that network; a loose one would let the order of the taxa matter
SKEW_MARGIN = 1.5  # Rare taxa have heavy tails beyond their skew; this covers shuffled real tables.
#: Only so many of the strongest pairs are rated, or so many for each taxon. The rest have q = 1.
RATED, RATED_EACH = 100_000, 50
BULK = 20_000  # pairs show the width of the null, to 1%
PRIOR_PAIRS = (
    2  # of each kind are imagined to stand out, so that a small kind keeps a weight near 1
)
FOUND_Q = 0.1  #: the q-value up to which a pair counts as found
#: A network may keep a pair with a q-value up to this, or one that chance matches in no more than
#: its allowance of pairs.
KEPT_Q = 0.2
#: The allowance lets a study of up to so many samples show its best pairs, although few can be
#: sure. In a larger one it shrinks, since real links would be.
ALLOWANCE, ALLOWED_SAMPLES = 25, 80
#: It grows by so many for each pair that is found beyond the first few. A table that is rich in
#: links is thus left to held-out error, which is reliable there.
EARNED, FIRST_FEW = 10, 15
#: The test of any network at all looks at this many of the best pairs, each at this level, which
#: passes a few tables of independent taxa in 100. Above so many samples a real link leaves less
#: doubt, and the level falls with the square of their number.
LEADERS, LEADER_LEVEL, LEADER_SAMPLES = 30, 0.005, 40


class Evidence(NamedTuple):
    """The strongest pairs, best first. Each array has an entry for each."""

    source: np.ndarray
    target: np.ndarray
    correlation: np.ndarray
    z: np.ndarray
    by_chance: np.ndarray  #: how many of all pairs would be as strong without any links
    q: np.ndarray
    doubt: np.ndarray  #: the chance that this very pair is false (the local false discovery rate)

    def where(self, kept: np.ndarray) -> Evidence:
        """Some of the pairs."""
        return Evidence(*(each[kept] for each in self))

    def among(self, edges: csr_array) -> np.ndarray:
        """Which pairs have an entry in this taxa x taxa matrix."""
        return edges[self.source, self.target] != 0 if len(self.q) else np.zeros(0, dtype=bool)

    @property
    def found(self) -> int:
        """How many pairs have a q-value of 0.1 or less."""
        return int(np.sum(self.q <= FOUND_Q))

    def credible(self, samples: int, taxa: int) -> csr_array:
        """Taxa x taxa: 1 for the pairs that a network may keep."""
        allowance = max(
            ALLOWANCE * min(1, ALLOWED_SAMPLES / samples), EARNED * (self.found - FIRST_FEW)
        )
        kept = (self.q <= KEPT_Q) | (self.by_chance <= allowance)
        ends = self.source[kept], self.target[kept]
        upper = csr_array((np.ones(kept.sum()), ends), shape=(taxa, taxa))
        return upper + upper.T

    def shows_links(self, samples: int) -> bool:
        """Whether the best pairs are more than chance gives (the test of Berk and Jones 1979)."""
        leaders = self.by_chance[:LEADERS]
        level = LEADER_LEVEL * min(1, LEADER_SAMPLES / samples) ** 2
        return bool((pdtrc(np.arange(len(leaders)), leaders) <= level).any())


def weigh(train: Training, *, direct: bool, ranked: bool = False) -> Evidence:
    """Test every pair for a direct link, or for any correlation."""
    # Ranks squeeze the visits of an extreme subject together, which kinship's model cannot follow.
    ranked = ranked and not train.samples.kin
    return train.keep(f"evidence {direct} {ranked}", lambda: _weigh(train, direct, ranked))


def scorer(
    train: Training, *, direct: bool, ranked: bool = False
) -> tuple[np.ndarray, Callable[[np.ndarray, np.ndarray], np.ndarray]]:
    """The correlation of every pair, and a function from sources and targets to their z scores."""
    matrix, taxa = train.correlation(ranked=ranked)[0], train.taxa
    nothing, given = no_rows(taxa), np.zeros(taxa)
    if direct:
        level = max(STRICT * train.noise, LEAST_PENALTY)
        _, columns, offsets = lasso(matrix, level, nothing, nothing, TOLERANCE)[0]
        matrix, given = given_neighbours(matrix, columns, offsets), np.diff(offsets)

    def z_scores(source: np.ndarray, target: np.ndarray) -> np.ndarray:
        r = matrix[source, target].astype(float)
        freedom = np.maximum(train.freedom - (given[source] + given[target]) / 2, 1)
        variance = 1 + sum(each[source] * each[target] for each in unevenness)
        z = _normal(r, freedom) / np.sqrt(np.maximum(variance, 1))
        z = _skewed(z, skew[source] * skew[target] / np.sqrt(train.n))
        return np.sign(z) * np.minimum(abs(z), np.minimum(most[source], most[target]))

    (skew, unevenness), most = _shapes(train, ranked), _most_telling(train)
    width = _width(z_scores(*_some_pairs(taxa))) if direct else 1
    return matrix, lambda source, target: z_scores(source, target) / width


def _weigh(train: Training, direct: bool, ranked: bool) -> Evidence:
    (matrix, z_scores), taxa = scorer(train, direct=direct, ranked=ranked), train.taxa
    bulk, pairs = _some_pairs(taxa), taxa * (taxa - 1) // 2
    share = max(RATED, RATED_EACH * taxa) / pairs
    least = np.quantile(abs(matrix[bulk]), 1 - share) if share < 1 else -1.0
    _, target, offsets = entries_above(matrix, float(least))
    source = np.repeat(np.arange(taxa, dtype=np.int32), np.diff(offsets))
    source, target = source[source < target], target[source < target]
    z = z_scores(source, target)

    weights = _weights(train.samples.lineage[:, :taxa], source, target, z)
    by_chance = (2 * ndtr(-abs(z)) / weights).clip(max=1) * pairs
    order = np.lexsort((-abs(z), by_chance))
    source, target, by_chance = source[order], target[order], by_chance[order]
    q = np.minimum.accumulate((by_chance / np.arange(1, len(z) + 1))[::-1])[::-1]
    doubt = isotonic_regression(np.diff(by_chance, prepend=0)).x if len(z) else z
    r = matrix[source, target].astype(float)
    return Evidence(source, target, r, z[order], by_chance, q.clip(max=1), doubt.clip(max=1))


def _shapes(train: Training, ranked: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each taxon's skewness, and terms x taxa: how its variance follows depth and covariates.

    Taxa that can vary only in the deep samples have fewer samples to meet in. The variance of
    their correlation is higher by the product of those terms.
    """
    left = train.residuals(ranked=ranked)[0]
    squares = left**2
    variance = squares.mean(axis=0) + NEGLIGIBLE
    skew = np.einsum("ij,ij->j", squares, left) / train.n / variance**1.5
    basis = (
        orth(train.rows.nuisance, NEGLIGIBLE**0.5)
        if train.rows.nuisance.size
        else np.empty((train.n, 0))
    )
    terms = basis.T.astype(left.dtype) @ squares / variance / np.sqrt(train.n)
    # As far as chance alone would give such terms, they are shrunk away.
    chance = np.mean(np.einsum("ij,ij->j", squares, squares) / train.n / variance**2 - 1) / train.n
    size = np.mean(terms**2, axis=1, keepdims=True) + NEGLIGIBLE
    return skew, terms * np.sqrt((1 - chance / size).clip(0, 1))


def _most_telling(train: Training) -> np.ndarray:
    """The largest z that each taxon can give.

    One that is seen in a of n samples can be shuffled in only  n! / (n - a)!  ways, so no p-value
    lies below one over that. Two singletons meet in one sample once in n times.
    """
    seen = np.count_nonzero(train.samples.values[:, : train.taxa], axis=0).clip(min=1)
    return -ndtri_exp(gammaln(train.n - seen + 1) - gammaln(train.n + 1) - np.log(2))


def _normal(r: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The normal deviate of a correlation's t test (Wallace 1959)."""
    return np.sign(r) * np.sqrt(-(freedom - 0.5) * np.log1p(-(r**2).clip(max=1 - 1e-9)))


def _skewed(z: np.ndarray, skew: np.ndarray) -> np.ndarray:
    """Lower the deviates on the long side of a skewed null (Wilson and Hilferty 1931).

    Two taxa that are seen in three samples each can meet in all three by chance. Under shuffling,
    a correlation's skewness is the product of its columns' over the root of n.
    """
    skew = np.maximum(SKEW_MARGIN * skew * np.sign(z), 1e-6)
    return np.sign(z) * np.minimum(
        abs(z), 6 / skew * (np.cbrt(1 + skew * abs(z) / 2) - 1) + skew / 6
    )


def _width(z: np.ndarray) -> float:
    """The spread of the bulk, less two standard errors of a median's; never below 1."""
    return max(1.0, np.median(abs(z)) / ndtri(0.75) * (1 - 2.3 / np.sqrt(len(z))))


def _some_pairs(taxa: int) -> tuple[np.ndarray, np.ndarray]:
    """All pairs, or an even spread of about ``BULK`` of them."""
    if taxa * (taxa - 1) // 2 <= BULK:
        return np.triu_indices(taxa, 1)
    steps = np.linspace(1, taxa // 2, BULK // taxa + 3, dtype=int)[1:-1]
    source = np.tile(np.arange(taxa), len(steps))
    return source, (source + np.repeat(steps, taxa)) % taxa


def _weights(
    lineage: np.ndarray, source: np.ndarray, target: np.ndarray, z: np.ndarray
) -> np.ndarray:
    """How much likelier than usual each pair's kind is to be among the best; 1 on average.

    A kind is a sign and a number of shared ranks. The best are as many pairs as there are taxa.
    """
    taxa = lineage.shape[1]
    sharing = [taxa**2, *(np.sum(np.bincount(names) ** 2) for names in lineage), taxa]
    sizes = np.repeat(-np.diff(sharing), 2) / (2 * taxa * (taxa - 1))
    kind = 2 * sum(names[source] == names[target] for names in lineage) + (z > 0)
    best = np.argsort(-abs(z))[: min(taxa, len(z) // 10)]
    found = np.bincount(kind[best], minlength=len(sizes))
    weights = (found + PRIOR_PAIRS) / (sizes * len(best) + PRIOR_PAIRS)
    return weights[kind] / (weights @ sizes)
