"""Which samples move together when conditions are shuffled, and with which they may swap."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mcvlib.training.kinship import Kin, pieces
from mcvlib.training.samples import Samples

MIN_GROUPS = 5  # in each condition; 4 against 4 can be split in only 35 ways
#: With fewer, the smallest condition's series are cut into at least this many stretches. Longer
#: ones would allow few shuffles, and shorter ones would not hold what weighing leaves of kinship.
STRETCHES = 12


class Cells(NamedTuple):
    """A cell is one group's samples under one condition. It swaps labels within its block.

    A group seen under several conditions is a block of its own. The others form blocks by size.
    """

    of_row: np.ndarray
    label: np.ndarray
    size: np.ndarray
    block: np.ndarray  #: negative for the blocks by size

    @classmethod
    def of(cls, groups: np.ndarray, labels: np.ndarray) -> Self:
        keys, cell, sizes = np.unique(
            np.column_stack([groups, labels]), axis=0, return_inverse=True, return_counts=True
        )
        group, label = keys.T
        usual = pd.Series(sizes).groupby(label).quantile(0.75, interpolation="higher").min()
        halvings = np.log2(usual / np.minimum(sizes, usual)).astype(int)
        crossed = np.bincount(group)[group] > 1
        return cls(cell.ravel(), label, sizes, np.where(crossed, group, -1 - halvings))

    def shuffles(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Shuffles x rows: the labels."""
        order = np.argsort(self.block + rng.random((count, len(self.block))), axis=1)
        place = np.argsort(np.argsort(self.block, kind="stable"))
        return self.label.astype(np.int8)[order[:, place[self.of_row]]]

    def weights(self, likeness: float) -> np.ndarray:
        """Each row's weight, so that a cell counts for the independent samples that it is worth.

        A group's cells all count as its smallest, so that what is its own cancels between them.
        """
        worth = self.size / (1 + (self.size - 1) * likeness)
        least = pd.Series(worth).groupby(self.block).transform("min").to_numpy()
        return (np.where(self.block >= 0, least, worth) / self.size)[self.of_row]


def too_few(groups: np.ndarray, labels: np.ndarray) -> bool:
    """Whether some condition has too few groups to shuffle them whole."""
    return bool(pd.Series(groups).groupby(labels).nunique().min() < MIN_GROUPS)


def in_units(samples: Samples, labels: np.ndarray) -> tuple[Samples, bool]:
    """The samples with groups that can be shuffled, and whether those are stretches of series."""
    kin, table, groups, is_cut = samples.kin, samples.table, samples.groups, False
    if kin and (table.time or table.groups):
        is_cut = too_few(kin.series, labels)
        # Look-alikes that chain across the study are a gradient among subjects, not families.
        if too_few(groups, labels) or _crosses(kin.chain() + kin.found, groups):
            groups = kin.series
    elif kin:
        is_cut = too_few(groups, labels) or _crosses(kin.found, groups)
    if kin and is_cut:
        kin = _apart(kin, labels)
        groups = pieces([kin.chain(), kin.found], int(np.bincount(labels).min()) // STRETCHES)
    return replace(samples, groups=pd.factorize(groups)[0]), is_cut


def for_shuffling(samples: Samples, labels: np.ndarray) -> Samples:
    """The samples with only the kinship that has to be weighed before groups are shuffled.

    Visits that move together need none. Weighing them would also make a condition with more visits
    lean more on what varies within subjects, and so differ.
    """
    kin = samples.kin
    is_named = bool(samples.table.groups)
    if kin and (kin.times is not None or (not is_named and _crosses(kin.found, samples.groups))):
        return replace(samples, kin=_apart(kin, labels))
    return replace(samples, kin=None)


def _crosses(links: csr_array, groups: np.ndarray) -> bool:
    one, other = links.nonzero()
    return bool((groups[one] != groups[other]).any())


def _apart(kin: Kin, labels: np.ndarray) -> Kin:
    """Without the links between conditions."""
    found = kin.found.tocoo()
    within = labels[found.row] == labels[found.col]
    found = csr_array((found.data[within], (found.row[within], found.col[within])), found.shape)
    return Kin(pd.factorize(kin.series * (labels.max() + 1) + labels)[0], kin.times, found)
