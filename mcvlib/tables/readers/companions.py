"""The files that go with a table: sample metadata and taxonomy."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib.tables import ids as respelling
from mcvlib.tables import metadata, taxonomy
from mcvlib.tables.orientation import names_samples, names_taxa, share
from mcvlib.tables.readers import numbers
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.content import Annotations
from mcvlib.tables.readers.sheet import Sheet

_NO_NUMBER = re.compile(rf"-+|\.|none|{metadata.GAP.pattern}", re.I)
_ID_COLUMNS = 30

type Source = list[Sheet] | pd.DataFrame | None


def _id_columns(sheet: Sheet) -> list[int]:
    """The columns that could identify the rows, the likeliest first.

    Other columns of numbers never do: plate positions may match numbered samples by chance.
    """
    named, unnamed = [], []
    for column, heading in enumerate(sheet.header[1:_ID_COLUMNS], start=1):
        words = sheet.text(column)
        if len(set(words)) < len(words):
            continue
        if names_samples(heading) or names_taxa(heading) or heading.lower() == "id":
            named.append(column)
        elif sheet.is_text(column):
            unnamed.append(column)
    only_numbers_rows = not sheet.header[0] and sheet.has_row_names()
    return [*named, 0, *unnamed] if only_numbers_rows else [0, *named, *unnamed]


def possible_ids(sheet: Sheet) -> set[str]:
    return {word for column in _id_columns(sheet) for word in sheet.text(column)}


def overlap(sheet: Sheet, ids: Collection[str]) -> tuple[int, int]:
    """How many of the ids a sheet holds, and in which column: the likeliest that has any."""
    columns = _id_columns(sheet)
    for is_loose in (False, True):
        for column in columns:
            words = sheet.text(column)
            is_known = respelling.recogniser(words) if is_loose else set(words).__contains__
            if found := sum(map(is_known, ids)):
                return found, column
    return 0, columns[0]


def _best(candidates: list[Sheet], ids: Collection[str]) -> Sheet:
    return max(candidates, key=lambda sheet: (overlap(sheet, ids)[0], sheet.has_words()))


def _indexed(sheet: Sheet, ids: Collection[str]) -> pd.DataFrame:
    """The sheet's named columns, indexed by the one that holds the ids."""
    _, id_column = overlap(sheet, ids)
    others = [c for c, heading in enumerate(sheet.header) if heading and c != id_column]
    frame = sheet.words(others, sheet.text(id_column))
    return frame[frame.index != ""]


def sheets(grids: list[Grid], as_sheet: Callable[[Grid], Sheet]) -> list[Sheet]:
    """The grids that are tables; a workbook may also hold notes and charts."""
    found = []
    for grid in grids:
        with suppress(ValueError):
            found.append(as_sheet(grid))
    return found


def metadata_sheet(grid: Grid) -> Sheet:
    sheet = Sheet(grid)
    sheet.check_shape()
    return sheet


def taxonomy_sheet(grid: Grid) -> Sheet:
    """A sheet with columns named after ranks, or with one of lineages."""
    sheet = Sheet(grid)
    lone = sheet.under_lone_heading()
    if lone and taxonomy.has_ranks(lone.header) and not taxonomy.has_ranks(sheet.header):
        return lone
    if any(map(taxonomy.is_clade, sheet.header[1:2])):  # as Greengenes and SINTAX write it
        sheet = Sheet(grid, headed=False)
    else:
        sheet.check_shape()
    if taxonomy.has_ranks(sheet.header[1:]):
        return sheet
    columns = range(1, len(sheet.header))
    lineages = [
        column for column in columns if share(sheet.text(column), taxonomy.is_lineage) > 0.2
    ]
    if not lineages:
        raise ValueError(
            "A taxonomy needs a column of lineages, or columns named after ranks, but its "
            f"columns are {listing(sheet.header, 10)}."
        )
    sheet.header[lineages[-1]] = "taxonomy"  # SINTAX's last one has its cut-off applied
    return sheet


def read_taxonomy(candidates: list[Sheet], taxa: Collection[str]) -> pd.DataFrame:
    """The words about each taxon."""
    return _indexed(_best(candidates, taxa), taxa)


def read_metadata(candidates: list[Sheet], samples: Collection[str]) -> Annotations:
    """The words about each sample. Rows that start with # are comments, or QIIME 2's directives."""
    sheet = _with_header(_best(candidates, samples), samples)
    frame = _indexed(sheet, samples)

    def declared(directive: str, *words: str) -> tuple[str, ...]:
        row = frame[frame.index.str.lower() == directive].map(str.lower)
        return tuple(frame.columns[row.isin(words).any()])

    categorical = declared("#q2:types", "categorical")
    as_typed = declared("#q2:missing", "blank", "no-missing")
    is_row = frame.index.isin(list(samples)) | ~frame.index.str.startswith("#")
    return Annotations(frame[is_row], sheet.grid.delimiter, categorical, as_typed)


def _with_header(sheet: Sheet, samples: Collection[str]) -> Sheet:
    """A first line that starts with a sample's id is that sample's row, and no header."""
    first = sheet.header[0]
    if first not in samples or first in possible_ids(sheet):
        return sheet
    if lone := sheet.under_lone_heading():
        return lone
    raise ValueError(
        f"The metadata starts with the row of the sample {first!r}. Add a header above it that "
        "names every column."
    )


def all_metadata(
    given: Mapping[str, Source],
    built_in: list[Source | Annotations],
    samples: pd.Index,
    numeric: Collection[str],
    notes: list[str],
) -> pd.DataFrame:
    """The columns of every source, under the ids as the first of the ``given`` spells them.

    The given sources must agree with each other, and prevail over what the table itself holds.
    """
    spelling: dict[str, str] = {}

    def rows_of(source: Source | Annotations, is_first: bool = False) -> pd.DataFrame:
        about = read_metadata(source, samples) if isinstance(source, list) else source
        words: Any = about.words if isinstance(about, Annotations) else about
        if is_first:
            ids = words.index.map(str).unique().tolist()
            spelling.update(respelling.matched(samples.tolist(), ids, "the metadata")[0])
        frame, on_match = metadata.join(words, samples, as_typed=isinstance(about, Annotations))
        notes.extend(on_match)
        # Only the table's own samples decide a column's type.
        return _typed(frame, about, numeric) if isinstance(about, Annotations) else frame

    frames = {name: rows_of(each, not place) for place, (name, each) in enumerate(given.items())}
    for place, source in enumerate(built_in):
        if source is not None:
            taken = [name for frame in frames.values() for name in frame]
            frames[f"the table ({place})"] = rows_of(source).drop(columns=taken, errors="ignore")
    return metadata.merged(frames or {"": pd.DataFrame(index=samples)}).rename(index=spelling)


def _typed(frame: pd.DataFrame, about: Annotations, numeric: Collection[str]) -> pd.DataFrame:
    """Numbers in columns of numbers and gaps, and otherwise text as typed."""
    for name, column in frame.fillna("").items():
        text = column.mask(column == "" if name in about.as_typed else metadata.is_gap(column))
        if name in about.categorical:
            frame[name] = text.infer_objects().astype("category")
        else:
            values = _numbers(column, about.delimiter, name in numeric)
            frame[name] = text.infer_objects() if values is None else values
    if about.as_typed:
        frame.attrs[metadata.AS_TYPED] = about.as_typed
    return frame


def _numbers(column: pd.Series, delimiter: str, is_used: bool) -> pd.Series | None:
    words = np.array([w for w in column.unique() if not _NO_NUMBER.fullmatch(w)], dtype=object)
    if not len(words) or not all(numbers.is_number(w.lstrip("\u2212")) for w in words):
        return None
    try:
        values = numbers.parse(words, delimiter)
    except ValueError as error:
        if is_used:
            raise ValueError(f"In the column {column.name!r}: {error}") from None
        return None
    # Codes such as 007, or 1.10 beside 1.1, would not survive as numbers.
    padded = any(re.fullmatch(r"0\d+", word) for word in words)
    merged = len(set(values)) < len(words) or np.abs(values).max() >= 2**53
    if padded or np.isnan(values).any() or (merged and not is_used):
        return None
    result = column.map(dict(zip(words, values, strict=True))).astype(float)
    return result.astype(int) if (result % 1 == 0).all() else result
