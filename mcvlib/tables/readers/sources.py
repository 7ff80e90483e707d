"""From what `load` was given to its content: finding the files, and the reader for each."""

import difflib
import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mcvlib import datasets
from mcvlib._utils.checks import counted, listing, text_ids
from mcvlib._utils.spelling import option
from mcvlib.tables import headings, matrix
from mcvlib.tables.orientation import Hints, orient
from mcvlib.tables.readers import (
    annotated,
    biom,
    cells,
    companions,
    files,
    layouts,
    robjects,
    workbook,
)
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.content import Content
from mcvlib.tables.readers.sheet import Sheet

type PathLike = str | os.PathLike[str]
type Companion = PathLike | pd.DataFrame

_HDF5 = b"\x89HDF"


def is_object(source: Any) -> bool:
    """Whether this is a table that another library holds in memory."""
    return biom.is_table(source) or annotated.is_anndata(source) or isinstance(source, pd.DataFrame)


def locate(source: Any) -> tuple[str, list[Path], dict[str, Any]]:
    """The table's name, and either its files or its entry among the data sets."""
    known = datasets.registry()
    if is_object(source):
        return "table", [], {}
    if isinstance(source, list | tuple) and source:
        paths = [Path(each).expanduser() for each in source]
        return files.stem(paths[0]) if len(paths) == 1 else "profiles", paths, {}
    if not isinstance(source, str | os.PathLike) or source == "":
        raise ValueError(
            "load takes a data set's name, a path, a DataFrame, AnnData or biom.Table."
        )
    path = Path(source).expanduser()
    if isinstance(source, str) and source.lower() in known and not path.is_file():
        return source.lower(), [], known[source.lower()]
    if path.is_dir():
        paths = sorted(
            each for each in path.iterdir() if each.is_file() and not files.is_litter(each)
        )
        if not paths:
            raise ValueError(f"The folder {path} holds no files.")
        return path.resolve().name, paths, {}
    if not path.exists():
        close = difflib.get_close_matches(str(source).lower(), known, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else f"Those are {listing(known, 20)}."
        raise ValueError(f"{str(source)!r} is not a file, nor one of the data sets. {advice}")
    return files.stem(path), [path], {}


def is_same_file(source: object, path: Path) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_path and Path(str(source)).expanduser().resolve() == path.resolve()


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Have every message say which file it is about."""
    if not path.exists() or path.is_dir():
        raise ValueError(f"There is no file {str(path)!r}.")
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error.__cause__


def open_companion(
    source: Companion | None,
    as_sheet: Callable[[Grid], Sheet],
    notes: list[str],
    tables: Sequence[Path] = (),
) -> companions.Source:
    """A companion's sheets. The table's own file is searched anyway, so it gives none."""
    if source is None or isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | os.PathLike):
        raise ValueError(
            f"Give taxonomy and metadata as paths or DataFrames, not {type(source).__name__}."
        )
    path = Path(source).expanduser()
    if source == "" or any(is_same_file(path, each) for each in tables):
        return None
    with _about(path):
        data = files.unpack(path)
        held = robjects.read(data, None) if robjects.is_r(data) else None
        if (
            data.startswith(_HDF5)
            or biom.is_json(data)
            or isinstance(held, Content | matrix.Sparse)
        ):
            raise ValueError("This is a count table. Give it to load as the first argument.")
        grids = cells.read(data) if held is None else [cells.of_frame(held)]
        notes += [f"{path.name}: {note}" for note in grids[0].notes]
        return companions.sheets(grids, as_sheet) or [as_sheet(grids[0])]


def read_object(source: Any, name: str, hints: Hints) -> Content:
    """The content of an object. A DataFrame with any text is read as its file would be."""
    if biom.is_table(source):
        return biom.from_object(source)
    if annotated.is_anndata(source):
        return annotated.from_object(source)
    is_frame = isinstance(source, pd.DataFrame)
    if is_frame and not all(dtype.kind in "biuf" for dtype in set(source.dtypes)):
        return layouts.read(cells.of_frame(source), name, hints)
    if is_frame and matrix.has_sparse_columns(source):
        source = matrix.from_sparse_columns(source)
    rows, columns = (axis.map(str) for axis in (source.index, source.columns))
    axis, reason = orient(str(source.index.name), rows.tolist(), columns.tolist(), False, hints)
    counts, facts, notes = headings.split_facts(
        source.T if axis == "rows" else source, hints.kind == "reads"
    )
    kind = f"a matrix with taxa in {axis} ({reason})"
    return Content(
        matrix.checked(counts, hints.kind != "reads"), kind, axis, None, facts, notes=notes
    )


def read_files(paths: list[Path], hints: Hints, sheet: str | None) -> Content:
    """The content of one file, or of several that each hold a sample."""
    hints = replace(hints, is_profile=len(paths) > 1)
    contents = [_read(path, hints, sheet) for path in paths]
    return contents[0] if len(contents) == 1 else _merged(contents, paths)


def _read(path: Path, hints: Hints, sheet: str | None) -> Content:
    with _about(path):
        data, name = files.unpack(path), files.stem(path)
        if files.is_workbook(data):
            content = workbook.read(cells.read(data), name, hints, sheet)
        elif robjects.is_r(data):
            held = robjects.read(data, sheet)
            content = held if isinstance(held, Content) else read_object(held, name, hints)
        elif sheet:
            raise ValueError(f"It is not a workbook: leave out {option('sheet=')}.")
        elif data.startswith(_HDF5) or biom.is_json(data):
            content = _structured(data)
            content.notes += files.artifact_notes(path)
        else:
            content = layouts.read(cells.read(data)[0], name, hints)
        text_ids(content.counts.index, "sample", "the table")
        text_ids(content.counts.columns, "taxon", "the table")
        return content


def _structured(data: bytes) -> Content:
    import json

    import h5py
    from biom.exception import BiomException

    try:
        if not data.startswith(_HDF5):
            return biom.from_json(data)
        with h5py.File(io.BytesIO(data)) as file:
            return annotated.from_file(file) if "obs" in file else biom.from_file(file)
    except (BiomException, json.JSONDecodeError, LookupError, OSError, TypeError) as error:
        raise ValueError(f"It is damaged, or neither BIOM nor AnnData ({error!r}).") from error


def _merged(contents: list[Content], paths: list[Path]) -> Content:
    """One table from a profile per sample; a taxon that a profile does not list was not seen."""
    first, kinds = contents[0], [each.kind.partition(" (")[0] for each in contents]
    for content, path, kind in zip(contents, paths, kinds, strict=True):
        if (samples := content.counts.shape[0]) != 1:
            raise ValueError(
                f"{path.name} holds {counted(samples, 'sample')}, but several files "
                "are merged only when each is the profile of one. Name a single table."
            )
        if kind != kinds[0]:
            raise ValueError(
                f"{paths[0].name} and {path.name} differ in kind: {kinds[0]}, and {kind}. Give "
                "profiles from one tool, and of one rank."
            )
    counts = pd.concat([each.counts.iloc[0] for each in contents], axis=1, sort=False).T.fillna(0)
    if counts.index.nunique() == 1:  # The tool gave every sample the same name.
        counts.index = list(map(files.stem, paths))
    known = [each.taxonomy for each in contents if each.taxonomy is not None]
    stated = [each.ranks for each in contents if each.ranks is not None]
    return replace(
        first,
        counts=counts,
        kind=f"{len(contents):,} files, each {kinds[0]}",
        taxonomy=pd.concat(known).groupby(level=0).first() if known else None,
        metadata=None,
        ranks=pd.concat(stated).groupby(level=0).first() if stated else None,
        unassigned=tuple({taxon for each in contents for taxon in each.unassigned}),
    )
