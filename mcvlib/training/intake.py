"""Bringing new samples into the form of those that a model was fitted on."""

from dataclasses import replace

import numpy as np

from mcvlib.tables import matrix
from mcvlib.tables.table import Table
from mcvlib.tables.terms import coded_like
from mcvlib.training.filter import PERCENT_LIMIT, are_proportions, check_sign
from mcvlib.training.samples import Samples


class Intake:
    """The columns, units and covariates of fitted samples, without any of the samples."""

    def __init__(self, fitted: Samples) -> None:
        self._form, self._units = fitted.take(np.arange(0)).bare(), _units(fitted.table)
        self._covariates, self._terms = fitted.table.covariates, fitted.table.design().columns

    def __call__(self, table: Table) -> Samples:
        """Every sample of this table, unfiltered; or an error that says how it differs."""
        form = self._form
        if len(missing := form.columns.difference([*table.cells.columns, *table.variables])):
            raise ValueError(
                f"These data lack {len(missing)} of the taxa that the model was fitted on, such "
                f"as {missing[0]!r}. Add them as zeros if they were absent."
            )
        counts = table.values(table.cells.index, form.columns)
        if (is_reads := np.array([block.depth for block in form.blocks])[form.block]).any():
            check_sign(counts.loc[:, is_reads], form.recipe)
        before, now = self._units, _units(table)
        if form.recipe.needs_counts and {before, now} == {"reads", "proportions"}:
            raise ValueError(
                f"The model was fitted on {before}, but these are {now}. Give {before}."
            )
        factors = np.array([block.factor for block in form.blocks])[form.block]
        values, design = counts.to_numpy() * factors, self._design(table)
        return replace(
            form, ids=counts.index, values=values, design=design, groups=table.group_codes()
        )

    def _design(self, table: Table) -> np.ndarray:
        if set(table.covariates) != set(self._covariates):
            raise ValueError(
                f"The model was fitted with the covariates {list(self._covariates)}. "
                "Pass a Table with the same ones."
            )
        return coded_like(table.metadata, self._covariates, self._terms).to_numpy()


def _units(table: Table) -> str:
    values = matrix.array(table.cells)[:, table.is_reads()]
    values, totals = matrix.stored(values), values.sum(axis=1)
    if are_proportions(values, totals):
        return "proportions"
    return "reads" if totals.max() >= PERCENT_LIMIT and not (values % 1).any() else "unclear"
