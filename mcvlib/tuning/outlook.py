"""Roughly what a larger study would find, from the z scores of this one."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from mcvlib.training.sets import Training
from mcvlib.tuning.evidence import FOUND_Q, Evidence

SMALL_STUDY = 70  #: samples; with fewer, most links of a typical network are missed
#: The true z scores that pairs may have. Weaker links cannot be told from none, so the outlook
#: leaves them out and errs low.
EFFECTS = np.array([0, 2, 2.5, 3, 4, 5, 7, 10])
BOUNDS = np.r_[0, np.arange(2, 12, 0.1), np.inf]
ROUNDS = 200  # of expectation-maximisation


class Outlook(NamedTuple):
    """What a small study shows, and what one of twice the size would."""

    visible: float  #: the correlation that a pair needs, to be found by itself
    visible_if_doubled: float
    found: int
    found_if_doubled: float


def outlook(evidence: Evidence, train: Training) -> Outlook | None:
    """None if the study is not small."""
    if train.n > SMALL_STUDY:
        return None
    pairs, found = train.taxa * (train.taxa - 1) // 2, evidence.found
    now, then = (visible_correlation(train.freedom + more, pairs) for more in (0, train.n))
    return Outlook(now, then, found, max(expected_pairs(evidence.z, pairs, 2), found))


def expected_pairs(z: np.ndarray, pairs: int, growth: float) -> float:
    """How many of ``pairs`` would have q <= 0.1 with ``growth`` times the samples.

    ``z`` holds at least the scores above 2 in size. They are taken as true scores plus standard
    normal noise, and a true score grows with the root of the number of samples.
    """
    counts = np.histogram(abs(z), BOUNDS)[0]
    counts[0] += pairs - len(z)
    chances, mix = -np.diff(_beyond(EFFECTS), axis=1), np.ones(len(EFFECTS)) / len(EFFECTS)
    for _ in range(ROUNDS):
        mix = mix * (chances @ (counts / (mix @ chances).clip(min=1e-300))) / pairs
    tails = _beyond(EFFECTS * np.sqrt(growth))
    found = mix @ tails
    return float(pairs * found[tails[0] <= FOUND_Q * found].max(initial=0))


def visible_correlation(freedom: float, pairs: int) -> float:
    """The correlation that one pair among so many needs, to reach q <= 0.1 by itself."""
    z = ndtri(FOUND_Q / pairs / 2)
    return float(np.sqrt(-np.expm1(-(z**2) / freedom)))


def _beyond(effects: np.ndarray) -> np.ndarray:
    """Effects x bounds: the chance of a score that is larger in size."""
    return ndtr(effects[:, None] - BOUNDS) + ndtr(-effects[:, None] - BOUNDS)
