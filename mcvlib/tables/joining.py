"""Several tables of the same samples, as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mcvlib._utils.checks import counted, listing
from mcvlib.tables import ids, matrix
from mcvlib.tables import metadata as samples
from mcvlib.tables import taxonomy as lineages
from mcvlib.tables.table import VARIABLES, Table, apart, as_table


def join(tables: Mapping[str, Table | pd.DataFrame]) -> Table:
    """One table from several of the same samples, such as bacteria, fungi and metabolites.

    Samples are matched by id, and a note names those that some table lacks, which are dropped.
    Each table keeps its own filter, transform and depth. An id that occurs in several tables gets
    its table's name, as in ``ASV1 (fungi)``. Metadata and its roles are merged, and must agree.

    Args:
        tables: Tables or DataFrames, by the names that results will use for them.

    Returns:
        A table whose ``parts`` and ``kinds`` tell where each taxon came from.

    Example:
        >>> bacteria = pd.DataFrame({"ASV1": [3, 0, 8], "Dorea": [1, 5, 2]}, index=["a", "b", "c"])
        >>> fungi = pd.DataFrame({"ASV1": [7, 2]}, index=["c", "a"])
        >>> join({"bacteria": bacteria, "fungi": fungi}).counts
           ASV1 (bacteria)  Dorea  ASV1 (fungi)
        a              3.0    1.0           2.0
        c              8.0    2.0           7.0
    """
    if not isinstance(tables, Mapping) or not tables:
        raise ValueError('join takes tables by name, as in {"bacteria": table, "fungi": other}.')
    if odd := [n for n in tables if not isinstance(n, str) or n in ("", VARIABLES)]:
        raise ValueError(f"A table cannot be named {odd[0]!r}. Give it another name, as text.")
    given = {}
    for name, each in tables.items():
        try:
            given[name] = as_table(each)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    notes = [f"{name}: {note}" for name, each in given.items() for note in each.notes_on_data()]
    shared, given = _same_samples(given, notes)

    # A table that was itself joined keeps its parts.
    own = [
        each.parts if len(each.kinds) > 1 else pd.Series(name, each.parts.index)
        for name, each in given.items()
    ]
    names = [name for each in own for name in each.unique()]
    if len(set(names)) < len(names):
        raise ValueError(f"The tables' names repeat: {listing(names, 20)}. Give each its own.")
    parts = pd.concat(own)
    taxa = apart(parts.index, parts)
    is_bin = np.concatenate([each.parts.index.isin(each.unassigned) for each in given.values()])
    cells = matrix.side_by_side([each.cells for each in given.values()], taxa)
    return Table(
        matrix.labelled(matrix.array(cells), shared, taxa),
        taxonomy=lineages.in_order(pd.concat(t.taxonomy for t in given.values())).set_axis(taxa),
        metadata=samples.merged({name: t.metadata.set_axis(shared) for name, t in given.items()}),
        groups=_one_column(given, "groups"),
        covariates=[name for each in given.values() for name in each.covariates],
        time=_one_column(given, "time"),
        variables=[name for each in given.values() for name in each.variables],
        kind=dict(zip(names, (k for t in given.values() for k in t.kinds.values()), strict=True)),
        parts=parts.set_axis(taxa),
        unassigned=taxa[is_bin],
        name=" + ".join(given),
        notes=notes,
    )


def _same_samples(tables: dict[str, Table], notes: list[str]) -> tuple[pd.Index, dict[str, Table]]:
    """The samples that every table has, in the first one's order and spelling."""
    (first, lead), *_ = tables.items()
    shared, spelt = lead.cells.index, {}
    for name, table in tables.items():
        own, theirs = table.cells.index, lead.cells.index
        respelt, on_ids = ids.matched(own.tolist(), theirs.tolist(), repr(first))
        spelt[name] = own = pd.Index([respelt.get(each, each) for each in own])
        ids.refuse_lookalikes(own.difference(theirs), theirs.difference(own), repr(first))
        notes += [f"{name}: {note}" for note in on_ids]
        shared = shared[shared.isin(own)]
    if shared.empty:
        found = "; ".join(f"{name} has {listing(each, 3)}" for name, each in spelt.items())
        raise ValueError(f"The tables share no sample: {found}. Give them the same sample ids.")
    for name, own in spelt.items():
        if len(gone := own.difference(shared, sort=False)):
            notes.append(
                f"Dropped {counted(len(gone), 'sample')} of {name} that another table lacks: "
                f"{listing(gone, 10)}."
            )
    return shared, {name: tables[name].take(own.get_indexer(shared)) for name, own in spelt.items()}


def _one_column(tables: dict[str, Table], role: str) -> str | None:
    named = dict.fromkeys(filter(None, (getattr(table, role) for table in tables.values())))
    if len(named) > 1:
        raise ValueError(f"The tables have different {role}: {listing(named)}. Name one column.")
    return next(iter(named), None)
