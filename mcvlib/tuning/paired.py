"""Paired differences between two sets of held-out errors, with their uncertainty."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from mcvlib.training.transform import NEGLIGIBLE

CONFIDENCE = 0.95  #: of every interval, by convention


class Difference(NamedTuple):
    """A mean difference, its standard error, and the half-width of its 95% interval."""

    mean: float
    se: float
    margin: float

    @property
    def clear(self) -> bool:
        """Whether the interval lies above zero, by more than rounding could explain."""
        return self.mean > self.margin + NEGLIGIBLE


def paired_difference(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> Difference:
    """The mean of ``first - second`` over samples, with groups as the independent units.

    The margin is about two standard errors, and more when groups are few (Student's t).

    >>> paired_difference(np.array([3.0, 5.0]), np.array([2.0, 2.0]), np.array([0, 1]))[:2]
    (2.0, 1.0)
    """
    differences = first - second
    mean = differences.mean()
    count = np.count_nonzero(np.bincount(groups))
    totals = np.bincount(groups, weights=differences - mean)
    se = np.sqrt(totals @ totals * count / (count - 1)) / len(differences)
    return Difference(float(mean), float(se), float(se * stdtrit(count - 1, (1 + CONFIDENCE) / 2)))
