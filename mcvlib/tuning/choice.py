"""Choosing a level from validation errors. These are pure functions of arrays."""

from collections.abc import Sequence

import numpy as np

from mcvlib.training.transform import NEGLIGIBLE
from mcvlib.tuning.paired import paired_difference

#: The share of the best gain that a sparser level must keep, to be preferred. The last sliver
#: comes mostly from indirect and false edges.
GAIN_KEPT = 0.97
#: How much worse than the best a level must be, to end the walk. Curves waver by less.
STOP_MARGIN = 0.02


def choose(errors: Sequence[np.ndarray], groups: np.ndarray, *, cautious: bool) -> int:
    """The position of the chosen level, given each level's validation error by sample.

    The first level is the empty network. The least error wins, unless ``cautious``: then the
    sparsest level that keeps most of the largest clear gain does.

    Example:
        >>> errors = [np.full(4, each) for each in (1.0, 0.61, 0.6, 0.7)]
        >>> [choose(errors, np.arange(4), cautious=each) for each in (False, True)]
        [2, 1]
    """
    gains = [paired_difference(errors[0], each, groups) for each in errors]
    enough = max(gain.mean for gain in gains) - NEGLIGIBLE
    if cautious:
        enough = GAIN_KEPT * max((gain.mean for gain in gains if gain.clear), default=0)
    return next(k for k, gain in enumerate(gains) if gain.mean >= enough)


def has_turned(errors: Sequence[np.ndarray], groups: np.ndarray) -> bool:
    """Whether the last level is clearly worse than the best so far."""
    best = min(errors, key=np.mean)
    excess = paired_difference(errors[-1], best, groups)
    return excess.clear and excess.mean > STOP_MARGIN * abs(best.mean())
