"""What the filter keeps of a table, as arrays."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pandas as pd

from mcvlib.tables.table import Table
from mcvlib.training.recipe import Recipe
from mcvlib.training.transform import Scaler

PROPORTION_TOTAL = 10_000


class Block(NamedTuple):
    """Columns that were measured together, such as the taxa of one table."""

    name: str
    transform: str  #: one that :class:`Scaler` knows
    depth: bool  #: whether the columns share a sequencing depth
    factor: float = 1.0  #: what brought proportions up to the size of counts


@dataclass(frozen=True, eq=False)
class Samples:
    """A filtered table as arrays, or some of its rows.

    Attributes:
        table: The table as it was given.
        recipe: The recipe that filtered it.
        taxa: The nodes of the network.
        columns: The nodes, then the unassigned bins.
        ids: The samples.
        values: Samples x columns, each multiplied by its block's ``factor``.
        design: Samples x covariate terms.
        groups: Each sample's group, as a number.
        factor: That of the first block.
        blocks: The tables that the columns came from.
        block: Each column's block, as a position in ``blocks``.
        set_aside: One row for each sample or taxon left out: kind, id, reason.
        scalers: Each block's transform, where the recipe fits it before splitting.
    """

    table: Table
    recipe: Recipe
    taxa: pd.Index
    columns: pd.Index
    ids: pd.Index
    values: np.ndarray
    design: np.ndarray
    groups: np.ndarray
    factor: float
    blocks: tuple[Block, ...]
    block: np.ndarray
    set_aside: pd.DataFrame
    scalers: tuple[Scaler, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Samples: {len(self)} samples x {len(self.taxa)} taxa>"

    def take(self, rows: np.ndarray) -> Self:
        """These rows, by position or mask."""
        return replace(
            self,
            ids=self.ids[rows],
            values=self.values[rows],
            design=self.design[rows],
            groups=self.groups[rows],
        )

    def bare(self) -> Self:
        """Without the table and the ids: all that a fit needs, to keep or to send to a worker."""
        return replace(
            self, table=cast(Table, None), ids=pd.RangeIndex(len(self)), set_aside=pd.DataFrame()
        )

    @property
    def block_columns(self) -> list[Any]:
        """What selects each block from the columns of ``values``."""
        if len(self.blocks) == 1:
            return [slice(None)]  # which copies nothing
        return [np.flatnonzero(self.block == k) for k in range(len(self.blocks))]

    def fit_scalers(self) -> tuple[Scaler, ...]:
        """Each block's transform, fitted on these rows."""
        blocks = zip(self.blocks, self.block_columns, strict=True)
        return tuple(Scaler(self.values[:, columns], block.transform) for block, columns in blocks)

    @property
    def key(self) -> tuple:
        """All that a fit depends on, for the cache."""
        arrays = self.values, self.design, self.groups, self.block
        return repr((self.recipe, self.blocks, len(self.taxa))), arrays, self.scalers

    @property
    def counts(self) -> pd.DataFrame:
        """The kept samples and taxa, in the table's own units."""
        return self.table.values(self.ids, self.taxa)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the filter did, and whether the groups allow even folds, in sentences."""
        nouns = {"sample": ("sample", "samples"), "taxon": ("taxon", "taxa")}
        sizes = self.set_aside.groupby(["kind", "reason"], sort=False).size()
        notes = [
            f"Set aside {n:,} {nouns[kind][n > 1]}: {reason}."
            for (kind, reason), n in sizes.items()
        ]
        if any(block.factor != 1 for block in self.blocks):
            notes.append(
                f"Read the values as proportions, scaled to {PROPORTION_TOTAL:,} a sample."
            )
        if self.table.groups and (largest := np.bincount(self.groups).max()) > len(self) / 2:
            notes.append(
                f"One group holds {largest:,} of the {len(self):,} samples, so they are predicted "
                f"from at most {len(self) - largest:,}. Consider {self.table.groups!r} as a "
                "covariate instead."
            )
        return tuple(notes)
