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


def choose_screened(errors: Sequence[np.ndarray], groups: np.ndarray) -> int:
    """The same, where there surely are links and q-values will weed the edges.

    It is the sparsest network that keeps most of the gain of every denser one, with a standard
    error to spare. With many samples that is the cautious choice. With few, the errors are large,
    and the path is followed to where chance sets in, which is steadier than a dip in a noisy curve.

    Example:
        >>> noise = np.array([0.2, -0.2, 0.2, -0.2])
        >>> errors = [np.full(4, 1.0), np.full(4, 0.6), np.full(4, 0.6)]
        >>> [choose_screened([*errors, 0.61 + each], np.arange(4)) for each in (0 * noise, noise)]
        [1, 3]
    """
    spare = (1 - GAIN_KEPT) * (errors[0].mean() - min(each.mean() for each in errors)) + NEGLIGIBLE
    for k in range(1, len(errors)):
        losses = (paired_difference(errors[k], denser, groups) for denser in errors[k + 1 :])
        if all(loss.mean + loss.se <= spare for loss in losses):
            return k
    return 0


def has_turned(errors: Sequence[np.ndarray], groups: np.ndarray) -> bool:
    """Whether the last level is clearly worse than the best so far."""
    best = min(errors, key=np.mean)
    excess = paired_difference(errors[-1], best, groups)
    return excess.clear and excess.mean > STOP_MARGIN * abs(best.mean())
