"""The table within a grid: its header and its rows, without titles, comments and blanks."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcvlib._utils.checks import counted, faulty_cell, key, listing
from mcvlib.tables.metadata import GAP
from mcvlib.tables.readers import numbers
from mcvlib.tables.readers.cells import Grid

_ID_HEADING = re.compile(
    r"|#.*|((sample|otu|asv|feature)[-_ .]?)?id|samples?|otu|asv|taxon|taxa", re.I
)

Positions = Sequence[int] | np.ndarray


class Sheet:
    """Rows under a `header`. With `headed=False`, the first row is data and names are blank."""

    def __init__(self, grid: Grid, headed: bool = True) -> None:
        self.grid, self.notes = grid, []
        filled = (grid.words != "")[grid.codes]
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
        self._top, self._extents = rows[0], extents

    def check_shape(self) -> None:
        """Align R's header, which is one name short, and refuse rows that outrun the header."""
        if not len(self.rows):
            raise ValueError("It has a header but no rows.")
        names, extents = self._extents[self._top], self._extents[self.rows]
        longer = extents > names
        if not longer.any():
            return
        lengths = self.grid.lengths
        if (
            extents.max() == names + 1
            and (lengths[self.rows] > lengths[self._top]).all()
            and (not _ID_HEADING.fullmatch(self.header[0]) or self.has_row_names())
        ):
            self.header = ["", *self.header[:-1]]
            return
        row = longer.argmax()
        raise ValueError(
            f"Line {self.rows[row] + 1} ({listing([self.text(0)[row]])}) has {extents[row]} cells, "
            f"but the header ({listing(self.header, 3)}) names {names}. Name every column, and "
            "quote cells that hold the delimiter."
        )

    def under_lone_heading(self) -> "Sheet | None":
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
        cells = [self.grid.padded_words[code] for code in self._codes([column])[:, 0]]
        return [len(cell) - len(cell.lstrip()) for cell in cells]

    def is_text(self, column: int) -> bool:
        """Whether a column holds words and no numbers."""
        words = set(self.text(column)) - {""}
        return bool(words) and not any(map(numbers.is_number, words))

    def has_words(self) -> bool:
        """Whether any cell beside the ids is not a number."""
        words = self.grid.words[np.unique(self._codes(range(1, len(self.header))))]
        return not all(numbers.is_number(word) for word in words if word)

    def keep(self, rows: Sequence[bool]) -> None:
        self.rows = self.rows[np.array(rows, dtype=bool)]

    def words(self, columns: Positions, ids: Sequence[str]) -> pd.DataFrame:
        """These columns as text, indexed by the ids."""
        cells = self.grid.words[self._codes(columns)]
        return pd.DataFrame(cells, index=ids, columns=[self.header[c] for c in columns])

    def values(self, columns: Positions, ids: Sequence[str], gaps: bool = False) -> pd.DataFrame:
        """These columns as finite numbers or, if ``gaps`` are allowed, NaN, indexed by the ids."""
        codes, names = self._codes(columns), [self.header[column] for column in columns]
        used = np.zeros(len(self.grid.words), dtype=bool)
        used[codes] = True
        lookup = np.full(len(used), np.nan)
        if gaps:
            used[used] = [not GAP.fullmatch(word) for word in self.grid.words[used]]
        lookup[used] = numbers.parse(self.grid.words[used], self.grid.delimiter)
        if (faulty := used & ~np.isfinite(lookup)).any():
            fix = "Write 0 for a value below detection, and nothing for one that is unknown." * gaps
            if all(map(numbers.is_number, self.grid.words[faulty])):
                fix = "Other cells have another decimal mark; use one throughout."
            raise faulty_cell(self.words(columns, ids), faulty[codes], fix)
        return pd.DataFrame(lookup[codes], index=ids, columns=names, copy=False)

    def _codes(self, columns: Positions) -> np.ndarray:
        wanted = self.columns[np.asarray(columns, dtype=int)]
        return self.grid.codes.take(wanted, axis=1)[self.rows]


def _without_margins(grid: Grid, filled: np.ndarray, extents: np.ndarray, left: int) -> np.ndarray:
    """The positions of the header and the rows under it."""
    rows = np.flatnonzero(filled)
    starts = grid.words[grid.codes[:, left]]
    hashed = np.array([start.startswith("#") for start in starts])
    plain = rows[~hashed[rows] & (extents[rows] > left + 1)]
    if not len(plain):
        return rows[extents[rows] > left + 1]
    width = np.sort(extents[plain])[len(plain) // 2]

    def is_title(row: int) -> bool:
        if hashed[row]:  # QIIME and MetaPhlAn start their headers with #, as they do comments
            is_prose = starts[row].split()[0] == "#" and grid.delimiter not in ("\t", "")
            return (is_prose or extents[row] < width) and key(starts[row]) not in ("otuid", "name")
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
        second, third = (
            any(map(numbers.is_number, grid.words[grid.codes[each, left + 1 :]]))
            for each in following
        )
        return (third and not second) or not next_start

    top = next((row for row in rows.tolist() if not is_title(row)), rows[-1])
    rows = rows[rows >= top]
    rows = rows[~(hashed[rows] & (filled[rows] == 1))]
    # Lone cells at the end are a footnote if a blank line parts them from the table.
    last = np.flatnonzero(filled[rows] > 1).max(initial=0)
    if last + 1 < len(rows) and rows[last + 1] > rows[last] + 1 and rows[last] - rows[0] < 2 * last:
        rows = rows[: last + 1]
    return rows
