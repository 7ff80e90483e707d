"""Proportions and log-ratios, turned back into something like reads."""

from typing import Any, NamedTuple, Self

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
SINGLETONS = 3  # Where rounding blurs the multiples, so many ties for the least show one read.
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


class Reading(NamedTuple):
    """How a table's values become reads. It is learnt once, and then takes each sample by itself.

    Shares hide which zeros come from shallow samples, and so link the taxa that such samples lack.
    But where a sample's shares are multiples of one read, they give the counts back.

    Example:
        >>> shares = np.array([[0.2, 0.0, 0.3, 0.5]])
        >>> Reading.of(shares).reads(shares)
        array([[2., 0., 3., 5.]])
    """

    units: str = READS
    pseudocount: bool = False  #: whether the least log-ratio of each sample stands for zero
    scale: float = 0.0  #: what shares are multiplied by, if they do not show whole reads

    @classmethod
    def of(cls, values: Any) -> Self:
        """The reading that suits samples x taxa values."""
        if (units := units_of(values)) == READS:
            return cls()
        # A pseudocount shows as a tie for the least value of most samples.
        tied = units == LOG_RATIOS and np.median(np.sum(values.min(1) == values.T, axis=0)) > 1
        reading = cls(units, bool(tied))
        values = reading._shares(values)
        rows = _rows(csr_array(values, copy=True))
        reads = np.array([_one_read(row) for row in rows])
        known = reads[reads > 0]
        # Rounding also makes multiples, but of one unit for all samples, and one below their least.
        rounded = len(known) > 1 and np.ptp(np.quantile(known, [0.25, 0.75])) < 1e-3 * known.min()
        rounded = rounded and np.median(known) < np.median([row.min() for row in rows]) / 1.5
        if rounded or len(known) < COUNTED_SHARE * len(rows):
            return reading._replace(scale=float(TOTALS[units] / values.sum(axis=1).max()))
        return reading

    def reads(self, values: Any) -> Any:
        """The values on the scale of reads."""
        if self.units == READS:
            return values
        values = self._shares(values)
        if self.scale:
            return values * self.scale
        shares = csr_array(values, copy=True)
        for row in _rows(shares):
            row[:] = np.round(row / (_one_read(row) or row.min()))
        return shares if issparse(values) else shares.toarray()

    def _shares(self, values: Any) -> Any:
        if self.units != LOG_RATIOS:
            return values
        shares = softmax(values, axis=1)
        return shares - shares.min(axis=1, keepdims=True) if self.pseudocount else shares


def _rows(shares: csr_array) -> list[np.ndarray]:
    """Views of the values above zero, for each sample that has any."""
    shares.eliminate_zeros()
    return [row for row in np.split(shares.data, shares.indptr[1:-1]) if len(row)]


def _one_read(shares: np.ndarray) -> float:
    """The share of which all of a sample's are multiples; 0 if there is none."""
    least = shares.min()
    ratios = shares[shares <= CLEAR_COUNT * least] / least
    counts = np.outer(np.arange(1, LEAST_COUNTS + 1), ratios)
    # A few shares lie near whole numbers by chance, unless they must lie very near.
    near = min(WHOLE, BY_CHANCE ** (1 / max(len(np.unique(ratios)) - 1, 1)))
    whole = abs(counts - counts.round()).max(axis=1) <= near
    unit = least / (whole.argmax() + 1) if whole.any() and len(ratios) > 1 else 0
    decimal = not unit or abs((np.log10(unit) + 0.5) % 1 - 0.5) < 1e-6  # as rounding leaves it
    return least if decimal and np.sum(ratios == 1) >= SINGLETONS else unit
