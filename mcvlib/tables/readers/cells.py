"""The one reader of delimited text and of worksheets: from bytes to a grid of words."""

import csv
import datetime
import io
import itertools
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mcvlib._utils.checks import listing
from mcvlib.tables.readers import files
from mcvlib.tables.readers.numbers import is_number

_LINES_SAMPLED = 40
_PADDING = " \t\n\u2009\u200b\u202f\u3000\ufeff"


class Grid:
    """Every cell of a file as it was typed.

    A count table has millions of cells but few distinct words, so the cells are `codes` into
    `words`, and each word is cleaned and parsed once.
    """

    def __init__(self, rows: Iterable[Sequence[str]], delimiter: str = "", title: str = "") -> None:
        code_of: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
        coded = [np.fromiter(map(code_of.__getitem__, row), np.int32, len(row)) for row in rows]
        self.delimiter, self.title = delimiter, title
        self.notes: list[str] = []
        self.lengths = np.array([len(row) for row in coded], dtype=int)
        width = max(self.lengths, default=0)
        files.check_cells(len(coded) * int(width))
        self.codes = np.zeros((len(coded), width), dtype=np.int32)
        for target, row in zip(self.codes, coded, strict=True):
            target[: len(row)] = row
        self.padded_words = list(code_of)
        self.words = np.array([word.strip(_PADDING) for word in code_of], dtype=object)


def read(data: bytes) -> list[Grid]:
    """The grid of a text file, or one for each visible worksheet of a workbook."""
    return _worksheets(data) if files.is_workbook(data) else [_delimited(data)]


def _delimited(data: bytes) -> Grid:
    from bs4 import UnicodeDammit

    # A byte-order mark decides; without one, the encodings are tried in order, never guessed.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text or re.match(r"\s*(>[^\n]*\n[ACGTN]{20}|@[^\n]*\n[ACGTN]{20})", text):
        raise ValueError(
            "It is not a table in a known format. Export it (from R, .xls or elsewhere) as CSV "
            "in UTF-8, or as .xlsx or BIOM."
        )
    text = _composed(text).rstrip("\x1a")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    try:
        delimiter = _delimiter(lines)
        if delimiter != " ":
            files.check_cells(text.count(delimiter))
        grid = Grid(_split(lines, delimiter), delimiter)
    except csv.Error as error:
        raise ValueError(
            f"A quotation mark is never closed, or it is no table ({error})."
        ) from None
    for word in grid.words if '"' in text else ():
        if word.partition("\n")[2].count(delimiter) >= max(grid.codes.shape[1] - 1, 1):
            raise ValueError(
                f"The quotation mark before {listing([word])} is not closed on its line."
            )
    return grid


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    lines = ((line.strip() if delimiter == " " else line) + "\n" for line in lines)
    # After a tab, spaces are kept: they are the tree in a Kraken report.
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")


def _delimiter(lines: list[str]) -> str:
    """The delimiter that gives the most lines the same number of cells, and then most numbers."""
    filled = (line for line in lines if line.strip("\t,; "))
    sample = list(itertools.islice(filled, _LINES_SAMPLED))
    if 2 * sum("\t" in line.strip() for line in sample) > len(sample):
        return "\t"

    def fit(delimiter: str) -> tuple[int, int]:
        try:
            rows = [row for row in _split(sample, delimiter) if len(row) > 1]
        except csv.Error:
            return 0, 0
        if not rows:
            return 0, 0
        width, alike = Counter(len(row) for row in reversed(rows)).most_common(1)[0]
        alike += len(rows[0]) == width - 1  # R leaves the first column without a name
        numbers = sum(is_number(cell.strip()) for row in rows for cell in row[:50])
        return alike, numbers

    fits = {delimiter: fit(delimiter) for delimiter in "\t;,| "}
    most = max(numbers for _, numbers in fits.values())
    # A broken line must not hand a table of numbers to the semicolons of its lineages.
    return max(fits, key=lambda delimiter: (4 * fits[delimiter][1] >= most, fits[delimiter]))


def _worksheets(data: bytes) -> list[Grid]:
    import openpyxl

    grids = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which go unused
        try:
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some writers state them wrongly
                    rows = ([_word(value) for value in row] for row in sheet.values)
                    grids.append(Grid(rows, title=sheet.title))
        except (KeyError, OSError, SyntaxError, TypeError) as error:
            raise ValueError(f"The workbook is damaged ({error}). Save it again.") from error
    return [grid for grid in grids if grid.codes.any()] or [Grid([])]


def _word(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else _composed(str(value))


def _composed(text: str) -> str:
    """Ids that look alike must match across files, however their accents and spaces are stored."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")
