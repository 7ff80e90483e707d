"""`load`: find the files, read each, and join them by id."""

import difflib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from mcvlib import datasets
from mcvlib._utils.checks import counted, listing, text_ids
from mcvlib._utils.spelling import option
from mcvlib.tables.readers import (
    biom,
    cells,
    companions,
    files,
    layouts,
    profiles,
    strays,
    workbook,
)
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.orientation import Hints
from mcvlib.tables.readers.reading import Reading
from mcvlib.tables.readers.sheet import Sheet
from mcvlib.tables.table import Table, as_names
from mcvlib.tables.taxonomy import is_unassigned

PathLike = str | os.PathLike[str]


def load(
    source: PathLike | Sequence[PathLike],
    *,
    taxa: str | None = None,
    taxonomy: PathLike | pd.DataFrame | None = None,
    metadata: PathLike | pd.DataFrame | None = None,
    groups: str | Literal[False] | None = None,
    covariates: str | Iterable[str] = (),
    select: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    rank: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a named data set, or a count table as a pipeline wrote it.

    Parameters
    ----------
    source : a name from `datasets.catalogue()`, a file, or a folder or list of one-sample profiles.
    taxa : "rows" or "columns", for a table that does not show where its taxa are.
    taxonomy, metadata : files or DataFrames, joined to the table by id.
    groups : the metadata column whose samples stay together in every split. `False` switches off
        a data set's own grouping.
    covariates : metadata columns that every fit adjusts for.
    select : conditions for `Table.select`, applied before groups and covariates are checked.
    exclude : names for `Table.exclude`.
    rank : the rank to take from a profile that stacks them (default: species), or to collapse to.
    sheet : the worksheet that holds the counts (default: the first).

    Examples
    --------
    >>> load("twins")
    <Table 'twins': 278 samples x 130 taxa, 154 groups by subject>
    >>> load("twins", groups=False, select="weight_class=lean")
    <Table 'twins': 61 samples x 130 taxa>
    """
    if taxa not in (None, "", "rows", "columns"):
        raise ValueError(f'taxa must be "rows" or "columns", not {taxa!r}.')
    covariates = as_names(covariates)
    name, paths, entry = _locate(source)
    if len(paths) > 1:  # the metadata may lie among a folder's profiles
        paths = [path for path in paths if not _is_same_file(metadata, path)]
    own = datasets.fetch(name) if entry else {}
    about_taxa = _open(taxonomy, companions.taxonomy_sheet, paths)
    about_samples = _open(metadata, companions.metadata_sheet, paths)
    hints = Hints(entry.get("taxa_in", taxa), _ids(about_samples), _ids(about_taxa))

    readings = [_read(path, hints, sheet) for path in paths or [own["counts"]]]
    reading = readings[0] if len(readings) == 1 else _merged(readings, paths)
    if stacked := profiles.is_stacked(reading.counts):
        reading = profiles.one_rank(reading, rank)
    if taxa and taxa != reading.taxa_in:
        raise ValueError(
            f"{name} has its taxa in {reading.taxa_in}: leave out {option(f'taxa={taxa!r}')}."
        )
    counts, notes = reading.counts, [f"Read {reading.kind}.", *reading.notes]
    if entry:
        notes = [f"{entry['about']}. Credit: {entry['credit']}."]
    unassigned = entry.get("unassigned") or list(filter(is_unassigned, counts.columns.tolist()))
    if unassigned:
        notes.append(f"Unassigned reads ({listing(unassigned)}) count towards depth, not as nodes.")

    if about_taxa is None:
        about_taxa = _open(own.get("taxonomy"), companions.taxonomy_sheet)
    if isinstance(about_taxa, list):
        about_taxa = companions.read_taxonomy(about_taxa, counts.columns)
    own_samples = _open(own.get("metadata"), companions.metadata_sheet)
    facts = companions.all_metadata(
        [about_samples, own_samples, reading.metadata], counts.index, covariates, notes
    )
    doubted = reading.free_form and not entry
    table = Table(
        strays.without_metadata(counts, facts, notes) if doubted else counts,
        taxonomy=reading.taxonomy if about_taxa is None else about_taxa,
        metadata=facts,
        unassigned=unassigned,
        name=name,
        notes=notes,
    )
    table = table.select(*as_names(select)).exclude(*as_names(exclude))
    if doubted:
        strays.refuse(table)
    if rank and not stacked:
        table = table.collapse(rank)
    groups = entry.get("groups") if groups is None else groups
    return table.using(groups=groups or None, covariates=covariates)


def _locate(source: PathLike | Sequence[PathLike]) -> tuple[str, list[Path], dict[str, Any]]:
    """The table's name, and either its files or its entry among the data sets."""
    known = datasets.registry()
    if isinstance(source, list | tuple) and source:
        paths = [Path(each).expanduser() for each in source]
        return files.stem(paths[0]) if len(paths) == 1 else "profiles", paths, {}
    if not isinstance(source, str | os.PathLike) or source == "":
        raise ValueError("load takes a data set's name or a path. For a DataFrame, use mcv.Table.")
    path = Path(source).expanduser()
    if isinstance(source, str) and source.lower() in known and not path.is_file():
        return source.lower(), [], known[source.lower()]
    if path.is_dir():
        paths = sorted(each for each in path.glob("[!.]*") if each.is_file())
        if not paths:
            raise ValueError(f"The folder {path} holds no files.")
        return path.resolve().name, paths, {}
    if not path.exists():
        close = difflib.get_close_matches(str(source).lower(), known, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else f"Those are {listing(known, 20)}."
        raise ValueError(f"{str(source)!r} is not a file, nor one of the data sets. {advice}")
    return files.stem(path), [path], {}


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Have every message say which file it is about."""
    if not path.exists() or path.is_dir():
        raise ValueError(f"There is no file {str(path)!r}.")
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error.__cause__


def _open(
    source: PathLike | pd.DataFrame | None,
    as_sheet: Callable[[Grid], Sheet],
    tables: Sequence[Path] = (),
) -> companions.Source:
    """A companion's sheets. The table's own workbook is searched anyway, so it gives none."""
    if source is None or isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | os.PathLike):
        raise ValueError(
            f"Give taxonomy and metadata as paths or DataFrames, not {type(source).__name__}."
        )
    path = Path(source).expanduser()
    if source == "" or any(_is_same_file(path, each) for each in tables):
        return None
    with _about(path):
        data = files.unpack(path)
        if biom.is_biom(data):
            raise ValueError("This is a count table. Give it to load as the first argument.")
        grids = cells.read(data)
        return companions.sheets(grids, as_sheet) or [as_sheet(grids[0])]


def _is_same_file(source: object, path: Path) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_path and Path(str(source)).expanduser().resolve() == path.resolve()


def _ids(source: companions.Source) -> set[str]:
    if isinstance(source, list):
        return set().union(*map(companions.possible_ids, source))
    return set() if source is None else set(map(str, source.index))


def _read(path: Path, hints: Hints, sheet: str | None) -> Reading:
    with _about(path):
        data = files.unpack(path)
        if files.is_workbook(data):
            reading = workbook.read(cells.read(data), files.stem(path), hints, sheet)
        elif sheet:
            raise ValueError(f"It is not a workbook: leave out {option('sheet=')}.")
        elif biom.is_biom(data):
            reading = biom.read(data)
        else:
            reading = layouts.read(cells.read(data)[0], files.stem(path), hints)
        text_ids(reading.counts.index, "sample", "the table")
        text_ids(reading.counts.columns, "taxon", "the table")
        return reading


def _merged(readings: list[Reading], paths: list[Path]) -> Reading:
    """One table from a profile per sample; a taxon that a profile does not list was not seen."""
    first = readings[0]
    for reading, path in zip(readings, paths, strict=True):
        if len(reading.counts) != 1:
            raise ValueError(
                f"{path.name} holds {counted(len(reading.counts), 'sample')}, but several files "
                "are merged only when each is the profile of one. Name a single table."
            )
        if reading.kind != first.kind:
            raise ValueError(
                f"{paths[0].name} and {path.name} differ in kind: {first.kind}, and "
                f"{reading.kind}. Give profiles from one tool, and of one rank."
            )
    counts = pd.concat([each.counts.iloc[0] for each in readings], axis=1, sort=False).T.fillna(0)
    known = [each.taxonomy for each in readings if each.taxonomy is not None]
    ranks = pd.concat(known).groupby(level=0).first() if known else None
    kind = f"{len(readings):,} files, each {first.kind}"
    return replace(first, counts=counts, kind=kind, taxonomy=ranks, metadata=None)
