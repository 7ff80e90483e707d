"""What the filter keeps of a table, as arrays."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pandas as pd
from scipy.sparse import find

from mcvlib.tables.table import Table
from mcvlib.training.kinship import Kin
from mcvlib.training.recipe import Recipe
from mcvlib.training.transform import Scaler
from mcvlib.training.units import READS, Reading


class Block(NamedTuple):
    """Columns that were measured together, such as the taxa of one table."""

    name: str
    transform: str  #: one that :class:`Scaler` knows
    depth: bool  #: whether the columns share a sequencing depth
    reading: Reading = Reading()  #: how its values were brought to the scale of reads

    @property
    def units(self) -> str:
        """What the table held."""
        return self.reading.units


@dataclass(frozen=True, eq=False)
class Samples:
    """A filtered table as arrays, or some of its rows.

    Attributes:
        table: The table as it was given.
        recipe: The recipe that filtered it.
        taxa: The nodes of the network.
        columns: The nodes, then the unassigned bins.
        ids: The samples.
        values: Samples x columns, with abundances on the scale of reads.
        design: Samples x covariate terms.
        groups: For each sample, the number of the relatives that stay together in every split.
        blocks: The tables that the columns came from.
        block: Each column's block, as a position in ``blocks``.
        lineage: Ranks x columns, from the block downwards. Two columns have the same number as far
            down as they have the same names.
        set_aside: One row for each sample or taxon left out: kind, id, reason.
        scalers: Each block's transform, where the recipe fits it before splitting.
        kin: What relates the samples; None if nothing does.
        on_kin: The same in sentences.
    """

    table: Table
    recipe: Recipe
    taxa: pd.Index
    columns: pd.Index
    ids: pd.Index
    values: np.ndarray
    design: np.ndarray
    groups: np.ndarray
    blocks: tuple[Block, ...]
    block: np.ndarray
    lineage: np.ndarray
    set_aside: pd.DataFrame
    scalers: tuple[Scaler, ...] = ()
    kin: Kin | None = None
    on_kin: tuple[str, ...] = ()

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
            kin=self.kin and self.kin.take(rows),
        )

    def only(self, columns: np.ndarray) -> Self:
        """The columns in this mask, with transforms that are still to be fitted."""
        used, block = np.unique(self.block[columns], return_inverse=True)
        return replace(
            self,
            taxa=self.taxa[columns[: len(self.taxa)]],
            columns=self.columns[columns],
            values=self.values[:, columns],
            blocks=tuple(self.blocks[k] for k in used),
            block=block,
            lineage=self.lineage[:, columns],
            scalers=(),
        )

    def order(self) -> np.ndarray:
        """The rows in an order that depends only on their values, and not on their names."""
        values = (
            np.nan_to_num(self.values) if not all(b.depth for b in self.blocks) else self.values
        )
        sums = [
            np.einsum("ij,j->i", values, np.sqrt(np.arange(values.shape[1], dtype=values.dtype)))
        ]
        return np.lexsort([*sums, np.einsum("ij,ij->i", values, values)])

    def bare(self) -> Self:
        """Without the table and the ids: all that a fit needs, to keep or to send to a worker."""
        return replace(
            self,
            table=cast(Table, None),
            ids=pd.RangeIndex(len(self)),
            set_aside=pd.DataFrame(),
            on_kin=(),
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
        # A sparse matrix notes what it has been asked, which would change its hash.
        kin = self.kin and (self.kin.series, self.kin.times, find(self.kin.found))
        arrays = self.values, self.design, self.groups, self.block, self.lineage, kin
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
        notes += [
            f"Read the values{f' of {block.name}' * (len(self.blocks) > 1)} as {block.units}, and "
            "brought them to the scale of reads."
            for block in self.blocks
            if block.units != READS
        ]
        notes += self.on_kin
        if self.table.groups and (largest := np.bincount(self.groups).max()) > len(self) / 2:
            notes.append(
                f"One group holds {largest:,} of the {len(self):,} samples, so they are predicted "
                f"from at most {len(self) - largest:,}. Consider {self.table.groups!r} as a "
                "covariate instead."
            )
        return tuple(notes)
