"""The filter: from a table to the samples and taxa that a recipe can use."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mcvlib._utils.spelling import option
from mcvlib.tables import matrix
from mcvlib.tables.table import VARIABLES, Table, as_table
from mcvlib.tables.terms import MOST_GAPS
from mcvlib.training.recipe import Recipe, as_recipe
from mcvlib.training.relatives import with_relatives
from mcvlib.training.samples import Block, Samples
from mcvlib.training.units import LOG_RATIOS, READS, Reading, units_of

#: Reads with more cells are held in single precision, which halves their time and memory. Its
#: error in a correlation is a millionth.
SINGLE_FROM = 1_000_000
_FOR_READS = ("min_prevalence", "min_depth", "transform", "depth", "floor")
_BIN = "an unassigned bin, which counts only towards depth"


class _Part(NamedTuple):
    """One table, or the variables, before the filter."""

    name: str
    is_reads: bool
    cells: matrix.Cells
    values: Any  #: the cells as an array; abundances are on the scale of reads
    reading: Reading = Reading()


def prepare(data: Table | pd.DataFrame, *, recipe: str | Recipe = "adjusted") -> Samples:
    """Apply a recipe's filter, as every fit does first. ``set_aside`` says what went, and why.

    Each part of a joined table is filtered by its own rules, and a sample must pass in all.

    Example:
        >>> import mcvlib as mcv
        >>> prepare(mcv.load("twins"))
        <Samples: 277 samples x 55 taxa>
    """
    table, recipe = as_table(data), as_recipe(recipe)
    parts, ids = _parts(table, recipe), table.cells.index
    if any(part.reading.units == LOG_RATIOS for part in parts) and not recipe.depth:
        usual = Recipe()  # They are reads in disguise.
        recipe = replace(recipe, **{name: getattr(usual, name) for name in _FOR_READS})
    where = [f" ({part.name})" * (len(parts) > 1) for part in parts]

    why_sample = np.full(len(ids), "", dtype=object)
    for part, suffix in zip(parts, where, strict=True):
        why = _why_sample(part, recipe, suffix)
        why_sample = np.where((why_sample == "") & (why != ""), why + suffix, why_sample)
    rows = why_sample == ""
    if not rows.any():
        raise ValueError(f"No sample passes in every table. Lower {option('min_depth')}.")

    blocks: list[Block] = []
    kept, why_taxon, is_bin = [], [], []
    for part, suffix in zip(parts, where, strict=True):
        why = _why_taxon(part, rows, recipe)
        why[(why == "") & part.cells.columns.isin(table.unassigned)] = _BIN
        why_taxon += [each and each + suffix for each in why]
        if np.count_nonzero(why == "") < (2 if part.is_reads or len(parts) == 1 else 1):
            if part.name == VARIABLES and table.variables:
                continue
            raise ValueError(_too_few_taxa(rows.sum(), why, suffix))
        used = (why == "") | (why == _BIN)
        large = rows.sum() * used.sum() > SINGLE_FROM and recipe.depth and part.is_reads
        values = part.values if used.all() else part.values[:, used]
        values = matrix.dense(values.astype("f4" if large else "f8"))
        values = values if rows.all() else values[rows]
        transform = recipe.transform if part.is_reads else "normal"
        blocks.append(Block(part.name, transform, part.is_reads, part.reading))
        kept.append(pd.DataFrame(values, columns=part.cells.columns[used], copy=False))
        is_bin += list(why[used] == _BIN)

    order = np.argsort(is_bin, kind="stable")  # the nodes, then the bins
    whole = pd.concat(kept, axis=1)
    whole = whole.iloc[:, order] if any(is_bin) else whole
    names = [name for part in parts for name in part.cells.columns.tolist()]
    listed = pd.DataFrame(
        {
            "kind": ["sample"] * len(ids) + ["taxon"] * len(names),
            "id": [*ids, *names],
            "reason": [*why_sample, *why_taxon],
        }
    )
    block = np.repeat(np.arange(len(kept)), [each.shape[1] for each in kept])[order]
    samples = Samples(
        table=table,
        recipe=recipe,
        taxa=whole.columns[: is_bin.count(False)],
        columns=whole.columns,
        ids=ids[rows],
        values=np.require(whole.to_numpy(), requirements=["C", "W"]),
        design=table.design().to_numpy(dtype=float)[rows],
        groups=table.group_codes()[rows],
        blocks=tuple(blocks),
        block=block,
        lineage=_lineage(block, table.taxonomy.reindex(whole.columns)),
        set_aside=listed[listed["reason"] != ""].reset_index(drop=True),
    )
    samples = with_relatives(samples) if recipe.related else samples
    if recipe.steady:  # Numbered by id, groups fall into the same folds in any order of the rows.
        by_id = np.argsort(samples.ids)
        samples = replace(samples, groups=pd.factorize(samples.groups[by_id])[0][np.argsort(by_id)])
    return samples if recipe.inside_folds else replace(samples, scalers=samples.fit_scalers())


def _parts(table: Table, recipe: Recipe) -> list[_Part]:
    parts = []
    for name, kind in table.kinds.items():
        inside = (table.parts == name).to_numpy()
        cells = table.cells if inside.all() else matrix.cut(table.cells, columns=inside)
        values = matrix.array(cells)
        units = units_of(values)
        # Log-ratios sum to zero, so they need depth taken out whatever they were called.
        is_reads = kind == "reads" or units == LOG_RATIOS
        converted = (recipe.depth and is_reads) or (units == LOG_RATIOS and recipe.refit)
        reading = Reading.of(values) if converted and units != READS else Reading()
        if is_reads and reading.units == READS:
            check_sign(cells, recipe)
        parts.append(_Part(name, is_reads, cells, reading.reads(values), reading))
    if table.variables:
        cells = table.variable_values()
        parts.append(_Part(VARIABLES, False, cells, cells.to_numpy()))
    return parts


def _why_sample(part: _Part, recipe: Recipe, suffix: str) -> np.ndarray:
    """For each sample, why this part cannot use it; or nothing."""
    values = part.values
    why = np.full(values.shape[0], "", dtype=object)
    if not part.is_reads:
        if part.name != VARIABLES:
            why[np.isnan(matrix.dense(values)).all(axis=1)] = "no values"
        return why
    if recipe.depth or recipe.min_depth:
        reads = values.sum(axis=1)
        if not reads.any():
            raise ValueError(f"The table{suffix} holds no reads: every value is zero.")
        shallow = reads < recipe.min_depth * np.median(reads[reads > 0])
        why[shallow] = f"under {100 * recipe.min_depth:g}% of the median depth"
        why[reads == 0] = "no reads"
    return why


def _why_taxon(part: _Part, rows: np.ndarray, recipe: Recipe) -> np.ndarray:
    """For each column, why it cannot be a node; or nothing. A zero is below detection."""
    values = part.values if rows.all() else part.values[rows]
    samples, present = values.shape[0], (values != 0).sum(axis=0)
    if part.is_reads:
        gaps = np.zeros_like(present)
        low, high = (matrix.dense(each(axis=0)) for each in (values.min, values.max))
    else:
        values = matrix.dense(values)
        gaps = np.isnan(values).sum(axis=0)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    why = np.where(np.ravel(low == high), "constant", "").astype(object)
    if part.name != VARIABLES or part.is_reads:  # Whoever names a variable wants it.
        rare = present - gaps < recipe.min_prevalence * samples - 1e-9
        why[rare] = f"present in under {100 * recipe.min_prevalence:g}% of samples"
        why[gaps > MOST_GAPS * samples] = f"missing in over {MOST_GAPS:.0%} of samples"
    return why


def _lineage(block: np.ndarray, taxonomy: pd.DataFrame) -> np.ndarray:
    ranks, alone = [block], -1 - np.arange(len(block))
    for _, names in taxonomy.items():
        codes = pd.factorize(names)[0]
        ranks.append(pd.factorize(np.where(codes < 0, alone, ranks[-1] * len(block) + codes))[0])
    return np.array(ranks)


def check_sign(counts: matrix.Cells, recipe: Recipe) -> None:
    """Refuse negative values where the recipe takes them for abundances."""
    values = matrix.array(counts)
    if recipe.needs_counts and values.min() < 0:
        row, column = (each[0] for each in (values < 0).nonzero())
        raise ValueError(
            f"Sample {counts.index[row]!r} has a negative value for {counts.columns[column]!r}, "
            "so these are not abundances. For real-valued measurements use "
            + option('recipe="continuous"')
            + "."
        )


def _too_few_taxa(samples: int, reasons: np.ndarray, suffix: str) -> str:
    if samples == 1:
        return "The table has 1 usable sample; a network needs many."
    kept = np.count_nonzero(reasons == "")
    gone = "; ".join(f"{n} {why}" for why, n in pd.Series(reasons).value_counts().items() if why)
    return f"A network needs at least 2 taxa, and this table{suffix} leaves {kept}" + (
        f" (set aside: {gone}). Check the table, or lower {option('min_prevalence')}."
        if gone
        else "."
    )
