"""Which samples and taxa can take part in a comparison of conditions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from mcvlib._utils.checks import counted, listing
from mcvlib._utils.spelling import option
from mcvlib.evaluation.exchange import MIN_GROUPS
from mcvlib.evaluation.levelling import with_conditions
from mcvlib.tables import metadata
from mcvlib.tables.table import Table
from mcvlib.tables.terms import MOST_GAPS
from mcvlib.training.filter import prepare
from mcvlib.training.recipe import Recipe, as_recipe
from mcvlib.training.relatives import with_relatives
from mcvlib.training.samples import Samples

MIN_SAMPLES, MAX_CONDITIONS, MAX_TAXA = 15, 12, 4000


def usable_conditions(
    table: Table, column: str, recipe: str | Recipe
) -> tuple[Samples, pd.Series, list[str]]:
    """The usable samples in an order of their own, the condition of each, and notes on the rest."""
    values = metadata.column(table.metadata, column, "the conditions")
    if column == table.groups and not table.time:
        raise ValueError(
            f"{column!r} names the groups, so each condition would be a single group. Choose "
            "another column, or load the table without groups."
        )
    if is_numeric_dtype(values) and values.nunique() > MAX_CONDITIONS:
        raise ValueError(
            f"{column!r} holds {values.nunique():,} different numbers, not a few conditions. Cut "
            "it into classes, in a new column of the metadata (by hand, or with pandas.qcut), and "
            "compare those."
        )
    text = values.astype(str).str.strip()
    text = text.str.removesuffix(".0") if is_float_dtype(values) else text
    known = values.notna().to_numpy()
    metadata.refuse_respellings(text[known])
    if not known.any():
        raise ValueError(f"The column {column!r} is empty. Choose another.")
    notes = [f"Left out {counted((~known).sum(), 'sample')} with no {column}."] * (not known.all())

    recipe = as_recipe(recipe)
    if column in table.covariates:  # The comparison allows for the conditions anyway.
        others = [each for each in table.covariates if each != column]
        roles = {"groups": table.groups, "time": table.time}
        table = table.using(covariates=others, variables=table.variables, **roles)
    samples = prepare(table.take(np.flatnonzero(known)), recipe=replace(recipe, related=False))
    text = text[samples.ids]
    sizes = pd.Series(samples.groups).groupby(text.to_numpy()).agg(["size", "nunique"])
    in_time = bool(table.time and recipe.related)  # A series can be cut into stretches.
    fewest = MIN_GROUPS if table.groups and not in_time else 0
    small = sizes.index[(sizes["size"] < MIN_SAMPLES) | (sizes["nunique"] < fewest)]
    need = f"{MIN_SAMPLES} usable samples" + f" from {fewest} groups" * bool(fewest)
    if not 2 <= (count := len(sizes) - len(small)) <= MAX_CONDITIONS:
        fix = "Merge values, or choose another column."
        if len(np.unique(samples.groups)) < fewest:
            fix = f"With so few groups, give {table.groups!r} as a covariate instead."
        raise ValueError(
            f"A comparison takes 2 to {MAX_CONDITIONS} conditions with at least {need} each, and "
            f"{column!r} has {count}{f' (too small: {listing(small)})' * bool(len(small))}. {fix}"
        )
    if len(small):
        notes.append(f"Left out {listing(small)}: a condition needs {need}.")
    kept = np.flatnonzero(~text.isin(small))
    kept = kept[np.argsort(samples.ids[kept])]  # Ids order only the samples that are copies.
    samples = samples.take(kept[samples.take(kept).order()])
    samples, text = replace(samples, groups=pd.factorize(samples.groups)[0]), text[samples.ids]
    if recipe.related:
        # Samples that are alike only through their condition are not relatives.
        found = with_relatives(with_conditions(samples, pd.factorize(text, sort=True)[0]))
        samples = replace(
            found, design=samples.design, recipe=replace(samples.recipe, related=True)
        )
    return samples, text, notes


def shared_taxa(samples: Samples, labels: np.ndarray) -> Samples:
    """Only taxa that pass the filter in every condition stay nodes; the rest count as depth."""
    why = np.full(len(samples.columns), "", dtype=object)
    is_variable = samples.columns.isin(samples.table.variables)
    for k in range(labels.max() + 1):
        values = samples.values[labels == k]
        seen = np.isfinite(values)
        rare = (seen & (values != 0)).mean(axis=0) < samples.recipe.min_prevalence - 1e-9
        why[np.fmin.reduce(values) == np.fmax.reduce(values)] = "constant"
        why[rare & ~is_variable] = "too rare"
        why[(~seen).mean(axis=0) > MOST_GAPS] = "too often missing"
    is_node = np.arange(len(why)) < len(samples.taxa)
    shared, lost = is_node & (why == ""), is_node & (why != "")
    if shared.sum() < 2 or len(samples.taxa) > MAX_TAXA:
        raise ValueError(
            f"A comparison takes 2 to {MAX_TAXA:,} taxa; {len(samples.taxa):,} pass the filter, "
            f"{shared.sum():,} of them in every condition. Change {option('min_prevalence')}, or "
            "collapse the table to a higher rank."
        )
    taxa, order = samples.columns[shared], np.argsort(~shared, kind="stable")
    reason = why[lost] + " in one of the conditions"
    gone = pd.DataFrame({"kind": "taxon", "id": samples.columns[lost], "reason": reason})
    return replace(
        samples,
        taxa=taxa,
        columns=samples.columns[order],
        values=samples.values[:, order],
        block=samples.block[order],
        lineage=samples.lineage[:, order],
        set_aside=pd.concat([samples.set_aside, gone]).reset_index(drop=True),
    )
