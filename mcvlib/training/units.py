"""Proportions and log-ratios, turned back into something like reads."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.special import softmax

from mcvlib.tables import matrix

READS, PROPORTIONS, LOG_RATIOS = "reads", "proportions", "log-ratios"
PERCENT_LIMIT = 101  # Rounded percentages can sum to a little over 100.
CENTRED = 0.01  # of its spread; a sample's mean is nearer to zero only if it was subtracted
#: What uncounted samples are scaled to. Log-ratios have no zeros, so they get so many reads that
#: adding 1 before a logarithm is harmless.
TOTALS = {PROPORTIONS: 1e4, LOG_RATIOS: 1e6}
COUNTED_SHARE = 0.5  # of the samples must show whole reads; rounding blurs them in the deepest
LEAST_COUNTS = 30  # The smallest share of a sample is tried as 1 read, 2 reads, and so on to this.
SINGLETONS = (
    3  # So many taxa share the least value only if that is one read, however it was rounded.
)
BY_CHANCE = 1e-6  # how often, roughly, shares that are no multiples may pass for them
CLEAR_COUNT, WHOLE = 200, 0.05  # Up to this count, rounded shares stay this near a whole number.


def units_of(values: Any) -> str:
    """What samples x taxa values are.

    Example:
        >>> [units_of(np.array([row])) for row in ([3, 0, 1], [0.75, 0, 0.25], [1.5, -2, 0.5])]
        ['reads', 'proportions', 'log-ratios']
    """
    totals = values.sum(axis=1)
    if values.min() < 0 and not issparse(values):
        centred = abs(totals) <= CENTRED * values.std(axis=1) * values.shape[1]
        return LOG_RATIOS if centred.all() and values.shape[1] > 2 else READS
    is_shares = totals.max() < PERCENT_LIMIT and (matrix.stored(values) % 1).any()
    return PROPORTIONS if is_shares else READS


def as_reads(values: Any, units: str) -> Any:
    """The values on the scale of reads.

    Shares hide which zeros come from shallow samples, and so link the taxa that such samples lack.
    But where a sample's shares are multiples of one read, they give the counts back.

    Example:
        >>> as_reads(np.array([[0.2, 0.0, 0.3, 0.5]]), PROPORTIONS)
        array([[2., 0., 3., 5.]])
    """
    if units == READS:
        return values
    values = _shares(values) if units == LOG_RATIOS else values
    shares = csr_array(values, copy=True)
    shares.eliminate_zeros()
    rows = [row for row in np.split(shares.data, shares.indptr[1:-1]) if len(row)]
    reads = np.array([_one_read(row) for row in rows])
    known = reads[reads > 0]
    # Rounding also makes multiples, but of one unit for all samples, and one below their least.
    rounded = len(known) > 1 and np.ptp(np.quantile(known, [0.25, 0.75])) < 1e-3 * known.min()
    rounded = rounded and np.median(known) < np.median([row.min() for row in rows]) / 1.5
    if rounded or len(known) < COUNTED_SHARE * len(rows):
        return values * (TOTALS[units] / values.sum(axis=1).max())
    for row, read in zip(rows, reads, strict=True):
        row[:] = np.round(row / (read or row.min()))
    return shares if issparse(values) else shares.toarray()


def _shares(log_ratios: np.ndarray) -> np.ndarray:
    """Shares, less any pseudocount, which shows as a tie for the least value of most samples."""
    shares = softmax(log_ratios, axis=1)
    least = shares.min(axis=1, keepdims=True)
    return shares - least if np.median((shares == least).sum(axis=1)) > 1 else shares


def _one_read(shares: np.ndarray) -> float:
    """The share of which all of a sample's are multiples; 0 if there is none."""
    least = shares.min()
    ratios = shares[shares <= CLEAR_COUNT * least] / least
    counts = np.outer(np.arange(1, LEAST_COUNTS + 1), ratios)
    # A few shares lie near whole numbers by chance, unless they must lie very near.
    near = min(WHOLE, BY_CHANCE ** (1 / max(len(np.unique(ratios)) - 1, 1)))
    whole = abs(counts - counts.round()).max(axis=1) <= near
    if not whole[0] and np.sum(ratios == 1) >= SINGLETONS:
        return least
    return least / (whole.argmax() + 1) if whole.any() and len(ratios) > 1 else 0
