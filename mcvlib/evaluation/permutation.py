"""A permutation test of whether taxa are associated in the same way under several conditions.

For each pair, it measures how far the conditions' correlations lie apart (Fisher's z, net of depth
and covariates). No network is fitted, so a shuffle is cheap, and no threshold can play a part.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcvlib._utils.parallel import spread
from mcvlib.training.adjustment import Adjustment
from mcvlib.training.samples import Samples
from mcvlib.training.transform import NEGLIGIBLE

PILOT = 100  # shuffles, which measure each pair's noise to about 15%
BATCH = 25  # shuffles in one task
THINNINGS = 6  # rounds, after which the conditions' mean log counts agree to about 0.01
CONSTANT = 1e-3  # A standardised column of single precision that is shorter holds only rounding.
LARGEST_R = (
    0.9  # Two rare taxa that meet in one sample reach 1 by chance, and would drown the rest.
)


class Outcome(NamedTuple):
    """The test's result. Pairs are in the order of ``np.triu_indices(taxa, 1)``."""

    statistic: float
    null: np.ndarray  #: the statistic of each shuffle
    p_value: float
    disagreement: np.ndarray  #: of each pair; about 1 by chance
    pair_p_values: np.ndarray  #: adjusted for all pairs, and never below p_value
    used: np.ndarray  #: how many samples of each condition took part
    arrangements: int  #: how many of the shuffles were distinct


def permutation_test(samples: Samples, labels: np.ndarray, count: int, seed: int) -> Outcome:
    """Compare the conditions, numbered from 0 in ``labels``, with ``count`` shuffles of them.

    A difference has to show twice, and the weaker result stands. The table as it is gives an exact
    test of one population, but mistakes abundance and depth for association. Levelling those out
    cures that, but looks at the labels, so alone it finds slightly too many differences.
    """
    rng = np.random.default_rng(seed)
    rows, cell, block = exchangeable(samples.groups, labels, rng)
    samples, labels = samples.take(rows), labels[rows]
    of_cell, by_block = labels[np.unique(cell, return_index=True)[1]], np.argsort(block)
    shuffles = np.empty((PILOT + count, len(block)), dtype=np.int16)
    for each in shuffles:
        each[by_block] = of_cell[np.lexsort((rng.random(len(block)), block))]
    shuffles = shuffles[:, cell]

    plain = _shuffled(_levelled(samples, np.zeros_like(labels), rng), labels, shuffles)
    levelled = _shuffled(_levelled(samples, labels, rng), labels, shuffles)
    weaker = max(levelled, plain, key=lambda each: each.p_value)
    return Outcome(
        statistic=_overall(weaker.disagreement),
        null=weaker.overall,
        p_value=weaker.p_value,
        disagreement=levelled.disagreement,
        pair_p_values=_p_value(levelled.disagreement, levelled.largest).clip(min=weaker.p_value),
        used=np.bincount(labels),
        arrangements=len(np.unique(shuffles[PILOT:], axis=0)),
    )


class _Shuffled(NamedTuple):
    disagreement: np.ndarray  #: of each pair, under the real labels
    overall: np.ndarray  #: for each shuffle
    largest: np.ndarray  #: of any pair, for each shuffle

    @property
    def p_value(self) -> float:
        return float(_p_value(_overall(self.disagreement), self.overall))


def _shuffled(z: np.ndarray, labels: np.ndarray, shuffles: np.ndarray) -> _Shuffled:
    # Pairs of rare taxa are far noisier than the rest; the first shuffles measure by how much.
    noise = sum(spread(_total, [(z, batch) for batch in _batches(shuffles[:PILOT])]))
    scale = 1 / np.maximum(noise / PILOT, int(labels.max()))
    tasks = [(z, batch, scale) for batch in _batches(shuffles[PILOT:])]
    overall, largest = np.concatenate(spread(_extremes, tasks, "permutations")).T
    return _Shuffled(_disagreement(z, labels) * scale, overall, largest)


def exchangeable(
    groups: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows to use, the cell of each, and the block within which each cell may swap its label.

    A cell is one group's samples under one condition. A group seen under several conditions is a
    block of its own; the other groups form blocks by size. Cells of a block are cut to one size,
    or else a condition with more repeats would differ just by being measured more precisely.
    """
    keys, cell, sizes = np.unique(
        np.column_stack([groups, labels]), axis=0, return_inverse=True, return_counts=True
    )
    cell, (group, label), size = cell.ravel(), keys.T, pd.Series(sizes)
    usual = size.groupby(label).quantile(0.75, interpolation="higher").min()
    halvings = np.log2(usual / np.minimum(sizes, usual)).astype(int)
    crossed = np.bincount(group)[group] > 1
    block = np.where(crossed, group, -1 - halvings)
    allowed = size.groupby(block).transform("min").to_numpy()
    turn = pd.Series(cell).sample(frac=1, random_state=rng).pipe(lambda s: s.groupby(s).cumcount())
    rows = np.flatnonzero(turn.sort_index().to_numpy() < allowed[cell])
    return rows, cell[rows], block


def thinned(counts: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Drop reads at random until each taxon has the same mean log count in every condition.

    Counting noise weakens the correlations of a scarce taxon, which no rescaling can undo. So a
    condition with more reads, of one taxon or of all, would seem to have another network.
    """
    counts = counts.astype(np.int64)
    members = [labels == k for k in range(labels.max() + 1)]
    target = np.min([np.log1p(counts[rows]).mean(axis=0) for rows in members], axis=0)
    for rows in members * THINNINGS:
        excess = np.log1p(counts[rows]).mean(axis=0) - target
        counts[rows] = rng.binomial(counts[rows], np.exp(-excess.clip(min=0)))
    return counts.astype(float)


def _levelled(samples: Samples, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The taxa net of depth, the covariates, and each condition's own mean and spread."""
    values, recipe = samples.values, samples.recipe
    values = values.round() if recipe.depth else values
    if recipe.needs_counts and not (values % 1).any():
        values = thinned(values, labels, rng)
    conditions = np.eye(labels.max() + 1)[labels]
    design = np.hstack([samples.design, conditions[:, 1:]])
    z = Adjustment(
        replace(samples, values=values, design=design, scalers=(), kin=None)
    ).residuals()[0]
    variance = conditions.T @ z**2 / conditions.sum(axis=0)[:, None]
    return (z / np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.inf))[labels]).astype("f4")


def _correlations(z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Conditions x pairs."""
    upper, found = ~np.tri(z.shape[1], dtype=bool), []
    for k in range(labels.max() + 1):
        part = z[labels == k]
        part -= part.mean(axis=0)
        length = np.linalg.norm(part, axis=0)
        part /= np.where(length > CONSTANT, length, np.inf)
        found.append((part.T @ part)[upper])
    return np.array(found)


def _disagreement(z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each pair, the conditions' sum of squares about their common Fisher's z."""
    sizes = np.bincount(labels).astype(np.float32)
    fisher = np.arctanh(_correlations(z, labels).clip(-LARGEST_R, LARGEST_R))
    fisher -= sizes @ fisher / len(labels)
    return sizes @ fisher**2


def _overall(disagreement: np.ndarray) -> float:
    """Squaring once more lets a few changed pairs be heard among thousands of unchanged ones."""
    return float(np.mean(disagreement**2))


def _total(z: np.ndarray, shuffles: np.ndarray) -> np.ndarray:
    return np.asarray(sum(_disagreement(z, labels) for labels in shuffles))


def _extremes(z: np.ndarray, shuffles: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """For each shuffle, the overall statistic and the largest of any pair."""
    scaled = (_disagreement(z, labels) * scale for labels in shuffles)
    return np.array([(_overall(each), each.max()) for each in scaled])


def _batches(shuffles: np.ndarray) -> list[np.ndarray]:
    return np.split(shuffles, range(BATCH, len(shuffles), BATCH))


def _p_value(observed: float | np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of all arrangements, the real one included, that reach the observed value."""
    below = np.searchsorted(np.sort(null), observed * (1 - 1e-4) - 1e-6)  # Rounding keeps ties.
    return np.asarray((1 + len(null) - below) / (1 + len(null)))
