"""A permutation test of whether taxa are associated in the same way under several conditions.

For each pair, it measures how far the conditions' correlations lie apart (Fisher's z, net of depth
and covariates). No network is fitted, so a shuffle is cheap. Pairs and taxa are set against the
largest of each shuffle, which allows for having looked at them all (Westfall and Young 1993).
"""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from mcvlib._utils.parallel import spread
from mcvlib.evaluation.contrast import Contrast
from mcvlib.evaluation.exchange import Cells, for_shuffling
from mcvlib.evaluation.levelling import levelled, thinnings
from mcvlib.training.samples import Samples

ALPHA = 0.05
#: Unless told how many, the test makes this many shuffles, and goes on to the next count while
#: chance could still change its answer.
COUNTS = (999, 2999, 9999)
#: A p-value is in doubt within this many standard errors of ALPHA, as this share of the differing
#: pairs may be.
DOUBT, DOUBTFUL_SHARE = 2.5, 0.1
MOST_WORK = 3e11  # shuffles x samples x taxa^2, past which none are added; some ten seconds
BATCH = 32  # shuffles in one task, which share a thinning
#: There is a thinning for each batch of the first count, within these bounds; fewer of a table so
#: large that together they would pass this many values.
FEWEST_DRAWS, MOST_DRAWS, MOST_VALUES = 4, 32, 2e7
#: A degree counts the correlations that are this many standard errors from 0 in the least certain
#: condition, which 1 unrelated pair in 370 is; but none that explain under 4% of the variance.
DEGREE_ERRORS, LEAST_CORRELATION = 3, 0.2


class Outcome(NamedTuple):
    """The test's result. Pairs are in the order of ``np.triu_indices(taxa, 1)``."""

    statistic: float
    null: np.ndarray  #: the statistic of each shuffle
    p_value: float
    disagreement: np.ndarray  #: of each pair; about 1 by chance
    pair_p_values: np.ndarray  #: adjusted for all pairs, and never below p_value
    degrees: np.ndarray  #: conditions x taxa
    degree_p_values: np.ndarray  #: adjusted for all taxa, and never below p_value
    threshold: float  #: the size of correlation that counts towards a degree
    arrangements: int  #: how many of the shuffles were distinct


def permutation_test(samples: Samples, labels: np.ndarray, count: int | None, seed: int) -> Outcome:
    """Compare the conditions, numbered from 0 in ``labels``, with ``count`` shuffles of them.

    A difference has to show twice, and the weaker result stands. The table as it is gives an exact
    test of one population, but mistakes abundance and depth for association. Levelling those out
    cures that, but looks at the labels, so alone it finds slightly too many differences.
    """
    rng, samples = np.random.default_rng(seed), for_shuffling(samples, labels)
    cells, (n, taxa) = Cells.of(samples.groups, labels), (len(samples), len(samples.taxa))
    counts = [count or COUNTS[0]]
    counts += [more for more in COUNTS[1:] if not count and more * n * taxa**2 <= MOST_WORK]
    draws = min(-(-counts[0] // BATCH), MOST_DRAWS, int(MOST_VALUES / (taxa * (n + taxa))))
    tables = [
        levelled(samples, np.zeros_like(labels)),
        *thinnings(samples, labels, max(draws, FEWEST_DRAWS), rng),
    ]
    seen = np.isfinite(samples.values[:, :taxa])
    as_is, *thinned = spread(Contrast, [(z, cells, seen) for z in tables])
    del tables
    threshold = max(round(np.tanh(DEGREE_ERRORS * as_is.error(labels)), 2), LEAST_CORRELATION)
    plain, level = _Run([as_is], labels, threshold), _Run(thinned, labels, threshold)

    arrangements: set[bytes] = set()
    for more in np.diff(counts, prepend=0):
        shuffles = cells.shuffles(int(more), rng)
        arrangements.update(map(bytes, shuffles))
        for run in (plain, level):
            run.add(shuffles)
        weaker = max(level, plain, key=lambda run: run.p_value)
        pair_p_values = _p_value(level.pairs, level.largest).clip(min=weaker.p_value)
        if _is_settled(weaker.p_value, pair_p_values, len(weaker.null)):
            break
    return Outcome(
        statistic=weaker.overall,
        null=weaker.null,
        p_value=weaker.p_value,
        disagreement=level.pairs,
        pair_p_values=pair_p_values,
        degrees=level.degrees,
        degree_p_values=_degree_p_values(level.degrees, level.shuffled).clip(min=weaker.p_value),
        threshold=float(threshold),
        arrangements=len(arrangements),
    )


class _Run:
    """The real labels' measures, as means over some draws, and those of the shuffles so far.

    Each shuffle is measured on one draw. A mean varies less than that, which errs on the safe side.
    """

    def __init__(self, draws: list[Contrast], labels: np.ndarray, threshold: float) -> None:
        self._draws, self._threshold = draws, threshold
        real = [draw(labels, threshold) for draw in draws]
        self.overall = float(np.mean([each.overall for each in real]))
        self.pairs = np.mean([each.pairs for each in real], axis=0)
        self.degrees = np.mean([each.degrees for each in real], axis=0).round().astype(int)
        self._batches: list[tuple[np.ndarray, ...]] = []

    def add(self, shuffles: np.ndarray) -> None:
        count = max(-(-len(shuffles) // BATCH), len(self._draws))
        batches = zip(cycle(self._draws), np.array_split(shuffles, count))
        tasks = [(draw, batch, self._threshold) for draw, batch in batches]
        self._batches += spread(_measure, tasks, "permutations")
        self.null, self.largest, self.shuffled = map(
            np.concatenate, zip(*self._batches, strict=True)
        )
        self.p_value = float(_p_value(self.overall, self.null))


def _measure(draw: Contrast, shuffles: np.ndarray, threshold: float) -> tuple[np.ndarray, ...]:
    """For each shuffle, the overall statistic, the largest of any pair, and the degrees."""
    found = (draw(labels, threshold) for labels in shuffles)
    kept = [(each.overall, each.pairs.max(), each.degrees) for each in found]
    return tuple(map(np.array, zip(*kept, strict=True)))


def _is_settled(p_value: float, pair_p_values: np.ndarray, count: int) -> bool:
    margin = DOUBT * np.sqrt(ALPHA * (1 - ALPHA) / count)
    doubtful, sure = abs(pair_p_values - ALPHA) <= margin, pair_p_values < ALPHA - margin
    return bool(abs(p_value - ALPHA) > margin and doubtful.sum() <= DOUBTFUL_SHARE * sure.sum())


def _degree_p_values(real: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """How far each taxon's degrees lie apart, beyond what the conditions' sizes lead to."""
    degrees = np.concatenate([real[None].astype("f4"), shuffled])
    degrees -= degrees.mean(axis=1, keepdims=True)
    degrees -= degrees.mean(axis=0)
    squares = (degrees**2).sum(axis=1)
    # Without the 1, a taxon that hardly ever has a partner would stand out by gaining one.
    squares /= squares.mean(axis=0) + 1
    return _p_value(squares[0], squares[1:].max(axis=1))


def _p_value(observed: float | np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of all arrangements, the real one included, that reach the observed value."""
    below = np.searchsorted(np.sort(null), observed * (1 - 1e-4) - 1e-6)  # Rounding keeps ties.
    return np.asarray((1 + len(null) - below) / (1 + len(null)))
