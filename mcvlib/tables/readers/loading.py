"""`load`: find the files, read each, and join them by id."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from mcvlib import datasets
from mcvlib._utils.checks import listing
from mcvlib._utils.spelling import option
from mcvlib.tables import joining, matrix
from mcvlib.tables.orientation import Hints
from mcvlib.tables.readers import companions, profiles, sources, strays
from mcvlib.tables.readers.content import Content
from mcvlib.tables.readers.sources import Companion, PathLike, is_same_file, open_companion
from mcvlib.tables.table import Table, as_names
from mcvlib.tables.taxonomy import is_unassigned


def load(
    source: Any,
    *,
    taxa: str | None = None,
    taxonomy: Companion | None = None,
    metadata: Companion | Sequence[Companion] | None = None,
    groups: str | Literal[False] | None = None,
    covariates: str | Iterable[str] = (),
    time: str | None = None,
    variables: str | Iterable[str] = (),
    kind: str = "reads",
    select: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    rank: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a named data set, or a table as a pipeline wrote it.

    Args:
        source: A name from ``datasets.catalogue()``, a file, a folder or list of one-sample
            profiles, AnnData, a ``biom.Table``, or a DataFrame, such as a long table.
        taxa: ``"rows"`` or ``"columns"``, for a table that does not show where its taxa are.
        taxonomy: A file or DataFrame, joined to the table by taxon id.
        metadata: A file or DataFrame, or a list of them, joined by sample id.
        groups: The metadata column whose samples stay together in every split. ``False`` switches
            off a data set's own grouping.
        covariates: Metadata columns that every fit adjusts for.
        time: The metadata column that orders the samples of each group: numbers or dates.
        variables: Metadata columns that become nodes. Each is numeric, or has two levels.
        kind: ``"reads"``, or ``"measurements"``, which may be negative or missing.
        select: Conditions for :meth:`Table.select`, applied before the metadata is checked.
        exclude: Names for :meth:`Table.exclude`.
        rank: The rank to take from a profile that stacks them (by default species), or to
            collapse to.
        sheet: The worksheet that holds the counts (default: the first), or the R object.

    Returns:
        The table, unfiltered. Its ``notes`` say what was read and what was left out.

    Example:
        >>> load("twins")
        <Table 'twins': 278 samples x 130 taxa, 154 groups by subject>
        >>> load("twins", groups=False, select="weight_class=lean")
        <Table 'twins': 61 samples x 130 taxa>
    """
    covariates, variables = as_names(covariates), as_names(variables)
    numeric = (*covariates, *variables, *as_names(time))
    table, content = _table(
        source, Hints(taxa, kind=kind), taxonomy, metadata, numeric, rank, sheet
    )
    groups = table.groups if groups is None else groups
    table = table.using().select(*as_names(select)).exclude(*as_names(exclude))
    if content.free_form:
        strays.refuse(table)
    if rank and not content.stacked:
        table = table.collapse(rank)
    return table.using(groups=groups or None, covariates=covariates, time=time, variables=variables)


def load_joined(
    source: PathLike,
    *,
    join: Sequence[PathLike] = (),
    join_taxonomy: Sequence[PathLike] = (),
    measurements: Sequence[PathLike] = (),
    **options: Any,
) -> Table:
    """As `load`, but with further tables of reads or measurements, each named after its file.

    ``taxa``, ``sheet``, ``kind`` and ``taxonomy`` describe the first table, and the rest all.
    """
    if len(join_taxonomy) not in (0, len(join)):
        raise ValueError(
            f"Give {option('join_taxonomy')} once for each {option('join')}, in the same order."
        )
    if not join and not measurements:
        return load(source, **options)
    given = {**load.__kwdefaults__, **options}  # type: ignore[dict-item]
    roles = {name: given[name] for name in ("groups", "covariates", "time", "variables")}
    numeric = [name for each in roles.values() for name in as_names(each or None)]
    hints, rank = Hints(given["taxa"], kind=given["kind"]), given["rank"]
    found = [
        _table(source, hints, given["taxonomy"], given["metadata"], numeric, rank, given["sheet"])
    ]
    first = found[0][0]
    others = [(*each, "reads") for each in zip_longest(join, join_taxonomy)]
    for path, taxonomy, kind in [*others, *((path, None, "measurements") for path in measurements)]:
        hints = Hints(sample_ids=set(first.cells.index), kind=kind)
        found.append(_table(path, hints, taxonomy, None, numeric, rank, None))
    names = [table.name for table, _ in found]
    names = [
        f"{name} {place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)
    ]
    table = joining.join(
        {name: table.using() for name, (table, _) in zip(names, found, strict=True)}
    )
    table = table.select(*as_names(given["select"])).exclude(*as_names(given["exclude"]))
    for name, (_, content) in zip(names, found, strict=True):
        if content.free_form:
            strays.refuse(table, name)
    if rank and not all(content.stacked for each, content in found if each.is_reads().any()):
        table = table.collapse(rank)
    if roles["groups"] is None:
        roles["groups"] = first.groups
    return table.using(**roles)


def _table(
    source: Any,
    hints: Hints,
    taxonomy: Companion | None,
    metadata: Companion | Sequence[Companion] | None,
    numeric: Collection[str],
    rank: str | None,
    sheet: str | None,
) -> tuple[Table, Content]:
    """A source with its companions. ``numeric`` names the columns whose numbers will be used."""
    name, paths, entry = sources.locate(source)
    given = list(metadata) if isinstance(metadata, list | tuple) else [metadata]
    if len(paths) > 1:  # Companions may lie among a folder's profiles.
        paths = [p for p in paths if not any(is_same_file(each, p) for each in [taxonomy, *given])]
    own = datasets.fetch(name) if entry else {}
    notes: list[str] = []
    about_taxa = open_companion(taxonomy, companions.taxonomy_sheet, notes, paths)
    about_samples = {
        f"DataFrame {place}" if isinstance(each, pd.DataFrame) else _file_name(each, given): opened
        for place, each in enumerate(given, 1)
        if (opened := open_companion(each, companions.metadata_sheet, notes, paths)) is not None
    }
    stated, hints = (
        hints.taxa,
        replace(
            hints,
            taxa=entry.get("taxa_in", hints.taxa),
            sample_ids=set(hints.sample_ids).union(*map(_ids, about_samples.values())),
            taxon_ids=_ids(about_taxa),
        ),
    )

    if sources.is_object(source):
        content = sources.read_object(source, name, hints)
    else:
        content = sources.read_files(paths or [own["counts"]], hints, sheet)
    if hints.kind == "reads" and profiles.is_stacked(content):
        content = profiles.one_rank(content, rank)
    if stated and content.taxa_in not in ("", stated):
        raise ValueError(
            f"{name} has its taxa in {content.taxa_in}: leave out {option(f'taxa={stated!r}')}."
        )
    counts, notes = content.counts, [f"Read {content.kind}.", *content.notes, *notes]
    if entry:
        notes = [f"{entry['about']}. Credit: {entry['credit']}."]
    bins = [
        each
        for each in counts.columns.tolist()
        if each in content.unassigned or is_unassigned(each)
    ]
    if unassigned := (entry.get("unassigned") or bins) * (hints.kind == "reads"):
        notes.append(f"Unassigned reads ({listing(unassigned)}) count towards depth, not as nodes.")

    if about_taxa is None:
        about_taxa = open_companion(own.get("taxonomy"), companions.taxonomy_sheet, [])
    if isinstance(about_taxa, list):
        about_taxa = companions.read_taxonomy(about_taxa, counts.columns)
    built_in = [
        open_companion(own.get("metadata"), companions.metadata_sheet, []),
        content.metadata,
    ]
    facts = companions.all_metadata(about_samples, built_in, counts.index, numeric, notes)
    counts = matrix.labelled(matrix.array(counts), facts.index, counts.columns)
    content.free_form &= not entry and hints.kind == "reads"
    table = Table(
        strays.without_metadata(counts, facts, notes) if content.free_form else counts,
        taxonomy=content.taxonomy if about_taxa is None else about_taxa,
        metadata=facts,
        groups=entry.get("groups"),
        kind=hints.kind,
        taxa="columns",
        unassigned=unassigned,
        name=name,
        notes=notes,
    )
    return table, content


def _file_name(path: Any, among: list[Any]) -> str:
    """With its folder, if another file has the same name."""
    names = [Path(each).name for each in among if isinstance(each, str | os.PathLike)]
    return "/".join(Path(path).parts[-names.count(Path(path).name) :])


def _ids(source: companions.Source) -> set[str]:
    if isinstance(source, list):
        return set().union(*map(companions.possible_ids, source))
    return set() if source is None else set(map(str, source.index))
