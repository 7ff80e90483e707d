"""The files that go with a table: sample metadata and taxonomy."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib.tables import metadata, taxonomy
from mcvlib.tables.readers import numbers
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.orientation import names_samples, names_taxa, share
from mcvlib.tables.readers.reading import Annotations
from mcvlib.tables.readers.sheet import Sheet

_NO_NUMBER = re.compile(
    r"|-+|\.|\?|#?n/?a|nan|null|none|unknown|unspecified|missing(:.*)?"
    r"|not[ _](applicable|available|collected|provided)|restricted access"
    r"|#(div/0!|name\?|null!|num!|ref!|value!)",
    re.I,
)
_ID_COLUMNS = 30

Source: TypeAlias = list[Sheet] | pd.DataFrame | None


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
    wanted, columns = set(ids), _id_columns(sheet)
    found = ((len(wanted.intersection(sheet.text(column))), column) for column in columns)
    return next((each for each in found if each[0]), (0, columns[0]))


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
    """The words about each sample. Rows that start with # are comments, or QIIME 2's types."""
    sheet = _with_header(_best(candidates, samples), samples)
    frame = _indexed(sheet, samples)
    types = frame[frame.index.str.lower() == "#q2:types"]
    categorical = frame.columns[(types.map(str.lower) == "categorical").any()]
    is_row = frame.index.isin(list(samples)) | ~frame.index.str.startswith("#")
    return Annotations(frame[is_row], sheet.grid.delimiter, tuple(categorical))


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
    sources: list[Source | Annotations],
    samples: pd.Index,
    covariates: Collection[str],
    notes: list[str],
) -> pd.DataFrame:
    """The columns of every source, side by side; of two with one name, the earlier is kept."""
    combined = pd.DataFrame(index=samples)
    for source in sources:
        if source is None:
            continue
        if isinstance(source, pd.DataFrame):
            frame, ignored = metadata.join(source, samples)
        else:
            about = read_metadata(source, samples) if isinstance(source, list) else source
            frame, ignored = _typed(about, samples, covariates)
        combined = combined.join(frame[frame.columns.difference(combined.columns, sort=False)])
        notes += ignored
    return combined


def _typed(
    about: Annotations, samples: pd.Index, covariates: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The samples' rows: numbers in columns of numbers and gaps, and otherwise text as typed."""
    frame, notes = metadata.join(about.words, samples)  # first, so that only they decide a type
    for name, column in frame.items():
        text = column.mask(column == "").infer_objects()
        if name in about.categorical:
            frame[name] = text.astype("category")
        else:
            values = _numbers(column, about.delimiter, name in covariates)
            frame[name] = text if values is None else values
    return frame, notes


def _numbers(column: pd.Series, delimiter: str, is_covariate: bool) -> pd.Series | None:
    words = np.array([w for w in column.unique() if not _NO_NUMBER.fullmatch(w)], dtype=object)
    if not len(words) or not all(numbers.is_number(w.lstrip("\u2212")) for w in words):
        return None
    try:
        values = numbers.parse(words, delimiter)
    except ValueError as error:
        if is_covariate:
            raise ValueError(f"In the column {column.name!r}: {error}") from None
        return None
    # Codes such as 007, or 1.10 beside 1.1, would not survive as numbers.
    padded = any(re.fullmatch(r"0\d+", word) for word in words)
    merged = len(set(values)) < len(words) or np.abs(values).max() >= 2**53
    if padded or np.isnan(values).any() or (merged and not is_covariate):
        return None
    result = column.map(dict(zip(words, values, strict=True))).astype(float)
    return result.astype(int) if (result % 1 == 0).all() else result
