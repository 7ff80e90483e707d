"""Bringing new samples into the form of those that a model was fitted on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcvlib.tables import matrix
from mcvlib.tables.table import Table
from mcvlib.tables.terms import coded_like
from mcvlib.training.filter import check_sign
from mcvlib.training.samples import Block, Samples
from mcvlib.training.units import LOG_RATIOS, PERCENT_LIMIT, READS, TOTALS, units_of

APART = 30  # Totals that differ by this factor are percentages against fractions.


class Intake:
    """The columns, units and covariates of fitted samples, without any of the samples."""

    def __init__(self, fitted: Samples) -> None:
        self._form = replace(fitted, kin=None).take(np.arange(0)).bare()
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
        values, design = counts.to_numpy(copy=True), self._design(table)
        for block, columns in zip(form.blocks, form.block_columns, strict=True):
            if block.depth and form.recipe.needs_counts:
                values[:, columns] = self._reads(table, block, form.columns[columns])
        return replace(
            form, ids=counts.index, values=values, design=design, groups=table.group_codes()
        )

    def _reads(self, table: Table, block: Block, taxa: pd.Index) -> np.ndarray:
        """Units show in all the taxa of a part, so the fitted ones are picked afterwards."""
        cells = matrix.cut(table.cells, columns=(table.parts == table.parts[taxa[0]]).to_numpy())
        values = matrix.array(cells)
        if block.units != LOG_RATIOS:
            check_sign(cells, self._form.recipe)
        now = units_of(values)
        clear = now != READS or values.sum(axis=1).max() >= PERCENT_LIMIT
        if self._form.recipe.depth and clear and now != block.units:
            raise ValueError(
                f"The model was fitted on {block.units}, but these are {now}. Give {block.units}."
            )
        reads = block.reading.reads(values)
        if block.reading.scale and not 1 / APART < reads.sum(1).max() / TOTALS[block.units] < APART:
            raise ValueError(
                "These shares have other totals than those that the model was fitted on. Give "
                "both as percentages, or both as fractions."
            )
        return matrix.dense(reads[:, cells.columns.get_indexer(taxa)])

    def _design(self, table: Table) -> np.ndarray:
        if set(table.covariates) != set(self._covariates):
            raise ValueError(
                f"The model was fitted with the covariates {list(self._covariates)}. "
                "Pass a Table with the same ones."
            )
        return coded_like(table.metadata, self._covariates, self._terms).to_numpy()
