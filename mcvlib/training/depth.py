"""Taking sequencing depth out of one block of reads. :class:`Adjustment` derives the method."""

import numpy as np
from scipy.sparse import csr_array

from mcvlib.kernels.descent import lasso
from mcvlib.kernels.sparse import no_rows
from mcvlib.training.transform import (
    NEGLIGIBLE,
    correlate,
    less,
    mean_squares,
    normal_scores,
    rank,
    regress_out,
    standardise,
)

DOMINANT_SHARE = 0.05  # of the reads, on average; such a taxon moves the total itself
WELL_COUNTED = 0.98  # the mean of x / (x + 1/2), which is 1 for a taxon that is never near zero
OFTEN_ABSENT = 0.1  # the share of samples without a taxon, from which its zeros form a pile
SAMPLES_FOR_A_CURVE = 20  # fewer can afford only a straight line
ENOUGH_ROWS = 2000  # to weigh the taxa; of more samples, an even spread is used
STRONG = 0.2  # the least penalty of the rough network that weighs the taxa; weak links weigh little
FREEING = 10  # how much that network's penalty falls for chosen links, so that they are not shrunk
TOLERANCE = 1e-4  # of that network; a loose one would let the order of the taxa change the weights


def net_of_depth(
    counts: np.ndarray, z: np.ndarray, covariates: np.ndarray, *, ranked: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The transformed counts ``z``, less covariates and a fitted curve in depth.

    Returns the residuals, how much of each taxon's ``own`` variation went with depth, and depth.

    No power can spread out a pile of zeros, so a taxon that is often absent gets normal scores.
    A taxon that dominates the reads moves the total itself, so a fitted slope would link it to
    the other dominant ones. It goes on the log scale and has depth subtracted, as in a centred
    log-ratio.

    With ``ranked``, the curve is fitted to ranks: ranking afterwards would put every rare taxon's
    zeros in order of depth, and so link them all. Only the dominant taxa are ranked afterwards.
    """
    (n, taxa), dominant = z.shape, _dominant(counts)
    if ranked:
        z = rank(counts)
        z *= np.sqrt(12) / n  # to variance 1
    else:
        patchy = np.count_nonzero(counts, axis=0) < (1 - OFTEN_ABSENT) * n
        z = np.where(patchy, normal_scores(counts), z)
    z[:, dominant] = standardise(np.log1p(counts[:, dominant]))
    # How fast each column rises with log depth, if reads are Poisson draws.
    some = slice(None, None, 1 + n // ENOUGH_ROWS)
    spread = np.log1p(counts[some]).std(axis=0)
    slopes = _counted(counts[some]) * np.sqrt(mean_squares(z)) / np.where(spread, spread, np.inf)
    left = regress_out(z, covariates)
    total = mean_squares(left).sum() * n

    def curve(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Orthonormal terms in depth, the taxa's coefficients on them, and depth itself."""
        terms = _curve(np.asarray(z @ weights.astype(z.dtype), dtype=float), covariates)
        basis, triangle = np.linalg.qr(terms)
        basis = basis * np.sign(np.diag(triangle)) * (abs(np.diag(triangle)) > NEGLIGIBLE**0.5)
        found, expected = basis.T.astype(z.dtype) @ left, np.zeros((terms.shape[1], taxa))
        expected[0] = abs(triangle[0, 0]) * slopes / (slopes @ weights or 1)
        # Unexpected coefficients count only as far as chance does not explain them (James and
        # Stein). In a small study, that saves the freedom that a curve for every taxon would cost.
        chance = (total - np.sum(found**2)) / max(n - 1 - len(found), 1)
        size = np.sum((found - expected) ** 2, axis=1, keepdims=True) + NEGLIGIBLE
        believed = (1 - chance / size).clip(0, 1) * ~dominant
        return basis, expected + (found - expected) * believed, terms[:, 0]

    basis, fitted, _ = curve(np.full(taxa, 1 / taxa))
    weights, chance = _weigh(less(left[some], basis[some], fitted))
    basis, fitted, depth = curve(weights)
    residuals, rises = less(left, basis, fitted), fitted[0] / (np.linalg.norm(depth) or 1)
    if ranked and dominant.any():
        subtracted = residuals[:, dominant]
        residuals[:, dominant] = standardise(rank(subtracted)) * subtracted.std(axis=0)
    return residuals, rises * np.sqrt(min(chance, depth.var())), depth


def _curve(depth: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """Depth, then as many bends as the samples can afford; all net of the covariates."""
    line = regress_out(depth, covariates)
    terms = [line, depth**2] if len(depth) >= SAMPLES_FOR_A_CURVE else [line]
    if len(depth) >= SAMPLES_FOR_A_CURVE * (1 + covariates.shape[1]):
        # Where a covariate makes a taxon scarce, its zeros do not rise with depth.
        terms.extend(covariates.T * line)
    return regress_out(np.column_stack([term - term.mean() for term in terms]), covariates)


def _weigh(left: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights for the mean of the taxa that varies least by chance, and that variance.

    In a plain mean, a guild of linked taxa outvotes the rest, and its links pass for depth. The
    best weights are the row sums of the precision matrix. A rough LASSO network supplies them,
    from what the plain mean has ``left``.
    """
    (n, taxa), nothing = left.shape, no_rows(left.shape[1])
    variance = mean_squares(left).sum() / (taxa - 1)
    gram = correlate(left, np.full((1, taxa), np.sqrt(variance / taxa)))[0]
    level = max(STRONG, np.sqrt(2 * np.log(taxa) / n))
    rows = lasso(gram, level, nothing, nothing, TOLERANCE)[0]
    eased = np.maximum(level - FREEING * abs(rows[0]), level / FREEING), *rows[1:]
    rows, explained = lasso(gram, level, eased, rows, TOLERANCE)
    weights = (1 - csr_array(rows, shape=gram.shape).sum(axis=1)).clip(min=NEGLIGIBLE) / (
        1 - explained
    )
    return weights / weights.sum(), float(variance / weights.sum())


def _dominant(counts: np.ndarray) -> np.ndarray:
    reads = counts.sum(axis=1)
    dominant = (1 / np.where(reads > 0, reads, 1)).astype(
        counts.dtype
    ) @ counts >= DOMINANT_SHARE * len(counts)
    dominant[dominant] = _counted(counts[:, dominant]) >= WELL_COUNTED
    return dominant


def _counted(counts: np.ndarray) -> np.ndarray:
    return (counts / (counts + 0.5)).mean(axis=0)
