"""The filter: from a table to the samples and taxa that a recipe can use."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mcvlib._utils.spelling import option
from mcvlib.tables.table import Table, as_table
from mcvlib.training.recipe import Recipe, as_recipe
from mcvlib.training.transform import Scaler

PROPORTION_TOTAL = 10_000
PERCENT_LIMIT = 101  # Rounded percentages can sum to a little over 100.


@dataclass(frozen=True, eq=False)
class Samples:
    """A filtered table as arrays, or some of its rows.

    Attributes:
        table: The table as it was given.
        recipe: The recipe that filtered it.
        taxa: The nodes of the network.
        columns: The nodes, then the unassigned bins.
        ids: The samples.
        values: Samples x columns, multiplied by ``factor``.
        design: Samples x covariate terms.
        groups: Each sample's group, as a number.
        factor: What brought proportions up to the size of counts; 1 for counts.
        scaler: The transform, where the recipe fits it before splitting.
        set_aside: One row for each sample or taxon left out: kind, id, reason.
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
    scaler: Scaler | None
    set_aside: pd.DataFrame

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

    @property
    def counts(self) -> pd.DataFrame:
        """The kept samples and taxa, in the table's own units."""
        return self.table.counts.loc[self.ids, self.taxa]

    @property
    def notes(self) -> tuple[str, ...]:
        """What the filter did, and whether the groups allow even folds, in sentences."""
        nouns = {"sample": ("sample", "samples"), "taxon": ("taxon", "taxa")}
        sizes = self.set_aside.groupby(["kind", "reason"], sort=False).size()
        notes = [
            f"Set aside {n:,} {nouns[kind][n > 1]}: {reason}."
            for (kind, reason), n in sizes.items()
        ]
        if self.factor != 1:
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


def prepare(data: Table | pd.DataFrame, *, recipe: str | Recipe = "adjusted") -> Samples:
    """Apply a recipe's filter, as every fit does first. ``set_aside`` says what went, and why."""
    table, recipe = as_table(data), as_recipe(recipe)
    values, ids, columns = table.counts.to_numpy(), table.counts.index, table.counts.columns
    check_sign(table.counts, recipe)

    reads = values.sum(axis=1)
    why_sample = np.full(len(ids), "", dtype=object)
    if recipe.depth or recipe.min_depth:
        if not reads.any():
            raise ValueError("The table holds no reads: every value is zero.")
        shallow = reads < recipe.min_depth * np.median(reads[reads > 0])
        why_sample[shallow] = f"under {100 * recipe.min_depth:g}% of the median depth"
        why_sample[reads == 0] = "no reads"
    rows = why_sample == ""
    values = values if rows.all() else values[rows]

    why_taxon = np.full(len(columns), "", dtype=object)
    why_taxon[values.min(axis=0) == values.max(axis=0)] = "constant"
    rare = np.count_nonzero(values, axis=0) < recipe.min_prevalence * len(values) - 1e-9
    why_taxon[rare] = f"present in under {100 * recipe.min_prevalence:g}% of samples"
    nodes = why_taxon == ""
    bins = nodes & columns.isin(table.unassigned)
    nodes &= ~bins
    why_taxon[bins] = "an unassigned bin, which counts only towards depth"
    if nodes.sum() < 2:
        raise ValueError(_too_few_taxa(len(values), why_taxon))

    order = np.concatenate([np.flatnonzero(nodes), np.flatnonzero(bins)])
    values = np.ascontiguousarray(values[:, order])
    is_proportion = recipe.depth and _are_proportions(values, reads)
    factor = PROPORTION_TOTAL / reads.max() if is_proportion else 1.0
    values *= factor
    listed = pd.DataFrame(
        {
            "kind": ["sample"] * len(ids) + ["taxon"] * len(columns),
            "id": [*ids, *columns],
            "reason": [*why_sample, *why_taxon],
        }
    )
    return Samples(
        table=table,
        recipe=recipe,
        taxa=columns[nodes],
        columns=columns[order],
        ids=ids[rows],
        values=values,
        design=table.design().to_numpy(dtype=float)[rows],
        groups=table.group_codes()[rows],
        factor=factor,
        scaler=None if recipe.inside_folds else Scaler(values, recipe.transform),
        set_aside=listed[listed["reason"] != ""].reset_index(drop=True),
    )


def check_sign(counts: pd.DataFrame, recipe: Recipe) -> None:
    """Refuse negative values where the recipe takes them for abundances."""
    values = counts.to_numpy()
    if recipe.needs_counts and values.min() < 0:
        row, column = np.argwhere(values < 0)[0]
        raise ValueError(
            f"Sample {counts.index[row]!r} has a negative value for {counts.columns[column]!r}, "
            "so these are not abundances. For real-valued measurements use "
            + option('recipe="continuous"')
            + "."
        )


def check_units(counts: pd.DataFrame, fitted: Samples) -> None:
    """Refuse proportions for a model that was fitted on reads, and the reverse."""
    before, now = _units(fitted.table.counts.to_numpy()), _units(counts.to_numpy())
    if fitted.recipe.needs_counts and {before, now} == {"reads", "proportions"}:
        raise ValueError(f"The model was fitted on {before}, but these are {now}. Give {before}.")


def _units(values: np.ndarray) -> str:
    totals = values.sum(axis=1)
    if _are_proportions(values, totals):
        return "proportions"
    return "reads" if totals.max() >= PERCENT_LIMIT and not (values % 1).any() else "unclear"


def _are_proportions(values: np.ndarray, totals: np.ndarray) -> bool:
    return totals.max() < PERCENT_LIMIT and (values % 1).any()


def _too_few_taxa(samples: int, reasons: np.ndarray) -> str:
    if samples == 1:
        return "The table has 1 usable sample; a network needs many."
    kept = np.count_nonzero(reasons == "")
    gone = "; ".join(f"{n} {why}" for why, n in pd.Series(reasons).value_counts().items() if why)
    return f"A network needs at least 2 taxa, and this table leaves {kept}" + (
        f" (set aside: {gone}). Check the table, or lower {option('min_prevalence')}."
        if gone
        else "."
    )
