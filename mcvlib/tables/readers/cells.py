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
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib.tables.readers import files
from mcvlib.tables.readers.numbers import is_number
from mcvlib.tables.readers.vocabulary import Vocabulary

_LINES_SAMPLED = 40
#: With more cells, the compiled splitter repays the time that it takes to load.
_MANY_CELLS = 1_000_000
#: What it holds at once: copies of the text, at the most, and bytes for each distinct cell.
_TEXT_COPIES, _WORD_BYTES = 5, 100
#: With more candidates, the few accents of a Western file are often taken for another script.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "gb18030",
)

type _Coded = tuple[np.ndarray, np.ndarray, Vocabulary]


class Grid:
    """Every cell of a file as it was typed.

    A count table has millions of cells but few distinct words, so the cells are `codes` into
    `words`, and each word is cleaned and parsed once. The code 0 is the empty cell.
    """

    def __init__(
        self,
        codes: np.ndarray,
        lengths: np.ndarray,
        words: Vocabulary,
        delimiter: str = "",
        title: str = "",
    ) -> None:
        """``codes`` has the rows end to end, and ``lengths`` the number of cells in each."""
        self.delimiter, self.title, self.lengths = delimiter, title, lengths
        self.notes: list[str] = []
        shape = len(lengths), int(lengths.max(initial=0))
        files.check_cells(shape[0] * shape[1])
        if len(codes) == shape[0] * shape[1]:
            self.codes = codes.reshape(shape)
        else:
            self.codes = np.zeros(shape, dtype=np.int32)
            edges = np.flatnonzero(np.diff(lengths, prepend=-1, append=-1))
            starts = np.concatenate([[0], lengths.cumsum()])
            for top, end in itertools.pairwise(edges):  # Rows of one length are copied together.
                run = codes[starts[top] : starts[end]]
                self.codes[top:end, : lengths[top]] = run.reshape(end - top, lengths[top])
        self.words = words
        if (blank := words.distinct == "")[1:].any():  # Only the code 0 is to mean an empty cell.
            self.codes[np.pad(blank, (0, len(words) - len(blank)))[self.codes]] = 0


def _coded(rows: Iterable[Sequence[str]]) -> _Coded:
    code_of: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
    coded = [np.fromiter(map(code_of.__getitem__, row), np.int32, len(row)) for row in rows]
    lengths = np.array([len(row) for row in coded], dtype=int)
    return np.concatenate([np.empty(0, np.int32), *coded]), lengths, Vocabulary(list(code_of))


def _coded_quickly(text: str, delimiter: str, cells: int) -> _Coded:
    """As `_coded` on the split lines. Quotes come off afterwards, once for each distinct cell."""
    from mcvlib.kernels.tokens import number_cells

    data, codes = np.frombuffer(text.encode(), np.uint8), np.empty(cells, np.int32)
    for most in (2**power for power in itertools.count(17, 3)):
        files.check_memory(_TEXT_COPIES * len(data) + _WORD_BYTES * min(most, cells))
        ends, typed, decimals, count = number_cells(data, ord(delimiter), codes, most)
        if len(ends):
            break
    words = typed[:-1].tobytes().decode().split("\0")
    if '"' in text:
        words = [next(_split([word], delimiter))[0] if '"' in word else word for word in words]
    return codes[: ends[-1]], np.diff(ends, prepend=0), Vocabulary(words, decimals.tobytes(), count)


def of_frame(frame: pd.DataFrame) -> Grid:
    """The grid of a DataFrame's CSV file, without row numbers."""
    return _delimited(
        frame.to_csv(index=not isinstance(frame.index, pd.RangeIndex), lineterminator="\n"), ","
    )


def read(data: bytes) -> list[Grid]:
    """The grid of a text file, or one for each visible worksheet of a workbook."""
    if files.is_workbook(data):
        return _worksheets(data)
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    text = data.decode(encoding, errors="replace") if encoding else "\0"
    if "\0" in text or re.match(r"\s*(>[^\n]*\n[ACGTN]{20}|@[^\n]*\n[ACGTN]{20})", text):
        raise ValueError(
            "It is not a table in a known format. Export it (from .xls, .ods or elsewhere) as CSV "
            "in UTF-8, or as .xlsx or BIOM."
        )
    grid = _delimited(text)
    if not text.isascii() and not str(encoding).lower().startswith("utf"):
        example = next((word for word in grid.words.distinct if not word.isascii()), "")
        grid.notes.append(
            f"The text is not Unicode, and was read as {encoding}. If {listing([example])} looks "
            "wrong, save it as UTF-8."
        )
    return [grid]


def _delimited(text: str, delimiter: str = "") -> Grid:
    text = _composed(text).rstrip("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text = text if text.endswith("\n") else f"{text}\n"
    try:
        delimiter = delimiter or _delimiter(line[0] for line in re.finditer(".+", text))
        cells = 0 if delimiter == " " else text.count(delimiter) + text.count("\n")
        files.check_cells(cells)
        if cells > _MANY_CELLS:
            grid = Grid(*_coded_quickly(text, delimiter, cells), delimiter)
        else:
            grid = Grid(*_coded(_split(text.split("\n"), delimiter)), delimiter)
    except csv.Error as error:
        raise ValueError(
            f"A quotation mark is never closed, or it is no table ({error})."
        ) from None
    for word in grid.words.distinct if '"' in text else ():
        if word.partition("\n")[2].count(delimiter) >= max(grid.codes.shape[1] - 1, 1):
            raise ValueError(
                f"The quotation mark before {listing([word])} is not closed on its line."
            )
    return grid


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    lines = ((line.strip() if delimiter == " " else line) + "\n" for line in lines)
    # After a tab, spaces are kept: they are the tree in a Kraken report.
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")


def _delimiter(lines: Iterable[str]) -> str:
    """The delimiter that gives the most lines the same number of cells, and then most numbers."""
    filled = (line for line in lines if line.strip("\t,; "))
    start = list(itertools.islice(filled, 10 * _LINES_SAMPLED))
    sample = ([line for line in start if not line.startswith("#")] or start)[:_LINES_SAMPLED]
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
                    grids.append(Grid(*_coded(rows), title=sheet.title))
        except (KeyError, OSError, SyntaxError, TypeError) as error:
            raise ValueError(f"The workbook is damaged ({error}). Save it again.") from error
    return [grid for grid in grids if grid.codes.any()] or [Grid(*_coded([]))]


def _word(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else _composed(str(value))


def _composed(text: str) -> str:
    """Ids that look alike must match across files, however their accents and spaces are stored."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")
