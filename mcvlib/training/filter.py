"""The filter: from a table to the samples and taxa that a recipe can use."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcvlib._utils.spelling import option
from mcvlib.tables.table import Table, as_table
from mcvlib.training.recipe import Recipe, as_recipe
from mcvlib.training.samples import PROPORTION_TOTAL, Block, Samples

PERCENT_LIMIT = 101  # Rounded percentages can sum to a little over 100.


def prepare(data: Table | pd.DataFrame, *, recipe: str | Recipe = "adjusted") -> Samples:
    """Apply a recipe's filter, as every fit does first. ``set_aside`` says what went, and why.

    Example:
        >>> import mcvlib as mcv
        >>> prepare(mcv.load("twins"))
        <Samples: 277 samples x 55 taxa>
    """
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
    is_proportion = recipe.depth and are_proportions(values, reads)
    factor = PROPORTION_TOTAL / reads.max() if is_proportion else 1.0
    values *= factor
    listed = pd.DataFrame(
        {
            "kind": ["sample"] * len(ids) + ["taxon"] * len(columns),
            "id": [*ids, *columns],
            "reason": [*why_sample, *why_taxon],
        }
    )
    samples = Samples(
        table=table,
        recipe=recipe,
        taxa=columns[nodes],
        columns=columns[order],
        ids=ids[rows],
        values=values,
        design=table.design().to_numpy(dtype=float)[rows],
        groups=table.group_codes()[rows],
        factor=factor,
        blocks=(Block(table.name, recipe.transform, depth=True),),
        block=np.zeros(len(order), dtype=int),
        set_aside=listed[listed["reason"] != ""].reset_index(drop=True),
    )
    return samples if recipe.inside_folds else replace(samples, scalers=samples.fit_scalers())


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


def are_proportions(values: np.ndarray, totals: np.ndarray) -> bool:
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
