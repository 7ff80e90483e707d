"""The table within a grid: its header and its rows, without titles, comments and blanks."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcvlib._utils.checks import counted, faulty_cell, key, listing
from mcvlib.tables.metadata import GAP
from mcvlib.tables.orientation import names_samples, names_taxa
from mcvlib.tables.readers import numbers
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.taxonomy import is_unassigned

_ID_HEADING = re.compile(
    r"|#.*|((sample|otu|asv|feature)[-_ .]?)?id|samples?|otu|asv|taxon|taxa", re.I
)

_NO_FACT = re.compile(rf"(?!.*\d;\d)[\W\d_]*|n\.?d\.?|{GAP.pattern}", re.I)
#: Empty cells stand for zeros if there are this many, and this share, and no zero is written.
_LEAST_BLANKS, _LEAST_BLANK_SHARE = 3, 0.1
_ROWS_SAMPLED = 50

Positions = Sequence[int] | np.ndarray


class Sheet:
    """Rows under a `header`. With `headed=False`, the first row is data and names are blank."""

    def __init__(self, grid: Grid, headed: bool = True) -> None:
        self.grid, self.notes = grid, list(grid.notes)
        filled = grid.codes != 0
        if not filled.any():
            raise ValueError("It holds no table.")
        used = np.flatnonzero(filled.any(axis=0))
        extents = np.where(filled.any(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1), 0)
        rows = _without_margins(grid, filled.sum(axis=1), extents, used[0])
        if len(rows) and (below := int(np.count_nonzero(extents[rows[-1] + 1 :]))):
            self.notes.append(f"Skipped {counted(below, 'line')} of text below the table.")
        if not len(rows):
            raise ValueError(
                "It has only one column. Separate the cells with tabs, commas or semicolons."
            )
        self.rows = rows[1:] if headed else rows
        self.columns = np.flatnonzero(filled[rows].any(axis=0))
        self.header: list[str] = grid.words[grid.codes[rows[0], self.columns] * headed].tolist()
        self._is_checked = False
        self._top, self._extents = rows[0], extents

    def check_shape(self) -> None:
        """Align R's header, which is one name short, and refuse rows that outrun the header."""
        if not len(self.rows):
            raise ValueError("It has a header but no rows.")
        names, extents = self._extents[self._top], self._extents[self.rows]
        longer = extents > names
        if self._is_checked or not longer.any():
            return
        lengths = self.grid.lengths
        if (
            extents.max() == names + 1
            and (lengths[self.rows] > lengths[self._top]).all()
            and (not _ID_HEADING.fullmatch(self.header[0]) or self.has_row_names())
        ):
            self.header, self._is_checked = ["", *self.header[:-1]], True
            return
        row = longer.argmax()
        raise ValueError(
            f"Line {self.rows[row] + 1} ({listing([self.text(0)[row]])}) has {extents[row]} cells, "
            f"but the header ({listing(self.header, 3)}) names {names}. Name every column, and "
            "quote cells that hold the delimiter."
        )

    def under_lone_heading(self) -> Sheet | None:
        """The other reading of two columns below a title: R's ids, and one column that it names."""
        above = [word for word in self.grid.words[self.grid.codes[self._top - 1]] if word]
        if len(self.header) != 2 or not self._top or len(above) != 1:
            return None
        sheet = Sheet(self.grid, headed=False)
        sheet.header[1] = above[0]
        return sheet

    def has_row_names(self) -> bool:
        """Whether the first column only numbers the rows or repeats the next, as R's often does."""
        first = self.text(0)
        numbered = ([str(start + row) for row in range(len(first))] for start in (0, 1))
        return len(self.header) > 1 and (first == self.text(1) or first in numbered)

    @property
    def keys(self) -> list[str]:
        return [key(heading) for heading in self.header]

    def text(self, column: int) -> list[str]:
        """One column's words."""
        return self.grid.words[self._codes([column])[:, 0]].tolist()

    def indents(self, column: int) -> list[int]:
        """How many spaces lead each of one column's cells."""
        cells = [self.grid.words.padded[max(code, 0)] for code in self._codes([column])[:, 0]]
        return [len(cell) - len(cell.lstrip()) for cell in cells]

    def is_text(self, column: int) -> bool:
        """Whether a column holds words and no numbers."""
        words = set(self.text(column)) - {""}
        return bool(words) and not any(map(numbers.is_number, words))

    def described(self, columns: Positions) -> list[int]:
        """Those of the columns that hold words and hardly a number, so that no typo explains it."""
        codes = self._codes(columns)
        step = len(codes) // _ROWS_SAMPLED + 1
        some, place = np.unique(codes[::step], return_inverse=True)
        place = place.reshape(codes[::step].shape)
        is_number = np.array(
            [numbers.is_number(word) for word in self.grid.words[some]], dtype=bool
        )
        found = []
        for at in np.flatnonzero(is_number[place].sum(axis=0) < len(place) / 2):
            distinct, times = np.unique(codes[:, at][codes[:, at] != 0], return_counts=True)
            words = self.grid.words[distinct]
            numeric = np.array(list(map(numbers.is_number, words)), dtype=bool)
            worded = not all(map(_NO_FACT.fullmatch, words[~numeric]))
            if worded and times[numeric].sum() <= 0.1 * times.sum():
                found.append(columns[int(at)])
        return found

    def has_words(self) -> bool:
        """Whether any cell beside the ids is not a number."""
        words = self.grid.words[np.unique(self._codes(range(1, len(self.header))))]
        return not all(numbers.is_number(word) for word in words if word)

    def keep(self, rows: Sequence[bool] | np.ndarray) -> None:
        self.rows = self.rows[np.array(rows, dtype=bool)]

    def drop_empty_bins(self, columns: Positions, ids: Sequence[str]) -> list[bool]:
        """Drop the rows of unassigned reads that lack this measure, and say which rows remain."""
        usable = [
            not (is_unassigned(name) and all(map(GAP.fullmatch, self.grid.words[codes])))
            for name, codes in zip(ids, self._codes(columns), strict=True)
        ]
        self.keep(usable)
        return usable

    def words(
        self, columns: Positions, ids: Sequence[str], rows: Any = slice(None)
    ) -> pd.DataFrame:
        """These columns as text, indexed by the ids; ``rows`` picks some of them."""
        cells, ids = self.grid.words[self._codes(columns)[rows]], pd.Index(ids)[rows]
        return pd.DataFrame(cells, index=ids, columns=[self.header[c] for c in columns])

    def values(
        self, columns: Positions, ids: Sequence[str], gaps: bool = False, sparse: bool = False
    ) -> pd.DataFrame:
        """These columns as finite numbers or, if ``gaps`` are allowed, NaN, indexed by the ids.

        ``sparse`` says that the format leaves a cell empty for zero.
        """
        codes, names = self._codes(columns), [self.header[column] for column in columns]
        used = np.zeros(len(self.grid.words), dtype=bool)
        for block in _blocks(codes):
            used[codes[block].astype(np.intp)] = True
        has_blanks, used[0] = used[0], False
        words = self.grid.words.distinct
        short = used[: len(words)]  # a view, without the long decimals
        if gaps:
            short[short] = [not GAP.fullmatch(word) for word in words[short]]
        lookup = self._numbers(used)
        if has_blanks and not gaps:
            used[0] = True
            blank = codes == 0
            are_many = blank.sum() >= _LEAST_BLANKS and blank.mean() >= _LEAST_BLANK_SHARE
            is_cut = self.grid.lengths[self.rows].min() <= self.columns[columns[-1]]
            are_meant = sparse or (are_many and not (lookup == 0).any())
            if are_meant and not (is_cut and self.grid.delimiter):
                lookup[0] = 0
                self.notes.append("Took the empty cells for zeros.")
        if (faulty := used & ~np.isfinite(lookup)).any():
            fix = "Write 0 for a value below detection, and nothing for one that is unknown." * gaps
            if all(map(numbers.is_number, words[faulty[: len(words)]])):
                fix = "Other cells have another decimal mark; use one throughout."
            raise faulty_cell(self.words(columns, ids), faulty[codes], fix)
        values = np.empty(codes.shape)
        for block in _blocks(codes):
            lookup.take(codes[block], out=values[block], mode="wrap")
        return pd.DataFrame(values, index=ids, columns=names, copy=False)

    def _numbers(self, used: np.ndarray) -> np.ndarray:
        """For each code that is used, its number; NaN for all others."""
        words, lookup = self.grid.words.distinct, np.full(len(used), np.nan)
        short = np.flatnonzero(used[: len(words)])
        # One long decimal speaks for all in the choice of the decimal mark.
        witness = [-1] if used[len(words) :].any() else []
        parsed = numbers.parse(
            self.grid.words[np.r_[short, witness].astype(int)], self.grid.delimiter
        )
        lookup[short] = parsed[: len(short)]
        if witness and np.isfinite(parsed[-1]):
            lookup[len(words) :] = np.where(used[len(words) :], self.grid.words.decimals(), np.nan)
        return lookup

    def _codes(self, columns: Positions) -> np.ndarray:
        rows, wanted = _as_run(self.rows), _as_run(self.columns[np.asarray(columns, dtype=int)])
        return self.grid.codes[:, wanted][rows]


def _as_run(positions: np.ndarray) -> np.ndarray | slice:
    """Consecutive positions as a slice, which copies nothing."""
    is_run = len(positions) and (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if is_run else positions


def _blocks(cells: np.ndarray) -> list[slice]:
    """A few rows at a time, so that NumPy's temporary arrays stay in the processor's cache."""
    step = 50_000 // (cells.shape[1] + 1) + 1
    return [slice(start, start + step) for start in range(0, len(cells), step)]


def _without_margins(grid: Grid, filled: np.ndarray, extents: np.ndarray, left: int) -> np.ndarray:
    """The positions of the header and the rows under it."""
    rows = np.flatnonzero(filled)
    starts = grid.words[grid.codes[:, left]]
    hashed = np.array([start.startswith("#") for start in starts])
    plain = rows[~hashed[rows] & (extents[rows] > left + 1)]
    if not len(plain):
        return rows[extents[rows] > left + 1]
    width = np.sort(extents[plain])[len(plain) // 2]

    is_prose = hashed.copy()
    is_prose[hashed] = [bool(re.match(r"#(\s|#|$)", start)) for start in starts[hashed]]

    def has_numbers(row: int) -> bool:
        return any(map(numbers.is_number, grid.words[grid.codes[row, left + 1 :]]))

    def is_header(following: np.ndarray) -> bool:
        first = following[0]
        return bool(_ID_HEADING.fullmatch(starts[first])) or (
            len(following) > 1 and has_numbers(following[1]) and not has_numbers(first)
        )

    def is_title(row: int) -> bool:
        if hashed[row]:  # QIIME and MetaPhlAn start their headers with #, as they do comments
            if key(starts[row]) in ("otuid", "name") or (
                names_taxa(starts[row]) and extents[row] >= width
            ):
                return False
            if not _ID_HEADING.fullmatch(starts[row][1:].strip() or "?"):
                is_last = rows[rows > row][0] == plain[0] if row < plain[0] else True
                is_wider = extents[row] > extents[plain].max()
                if names_taxa(starts[plain[0]]) or names_samples(starts[plain[0]]):
                    return True
                is_doubted = grid.delimiter not in ("\t", "") or not is_last or is_wider
                if (is_prose[row] and is_doubted) or (
                    (is_prose[row] or is_wider) and is_header(plain)
                ):
                    return True
            return extents[row] < width
        if extents[row] == left + 1 or (filled[row] <= 2 and extents[row] < width - 1):
            return True
        following = plain[plain > row][:2]
        if len(following) < 2:
            return False
        own, next_start = starts[row], starts[following[0]]
        is_heading = next_start not in ("", starts[following[1]])  # mothur's labels repeat
        if is_heading and _ID_HEADING.fullmatch(next_start) and not _ID_HEADING.fullmatch(own):
            return True
        if extents[row] >= width:
            return False
        # A short line is a title, and not R's header, if the next one is a header itself.
        return is_header(following)

    top = next((row for row in rows.tolist() if not is_title(row)), rows[-1])
    rows = rows[rows >= top]
    is_comment = hashed & ((filled == 1) | is_prose | (extents > extents[top] + 1))
    rows = rows[(rows == top) | ~is_comment[rows]]
    # Lone cells at the end are a footnote if a blank line parts them from the table.
    last = np.flatnonzero(filled[rows] > 1).max(initial=0)
    if last + 1 < len(rows) and rows[last + 1] > rows[last] + 1 and rows[last] - rows[0] < 2 * last:
        rows = rows[: last + 1]
    return rows
