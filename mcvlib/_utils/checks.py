"""Checks on arguments, ids and cells, and the wording of their messages."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

type Seed = int | np.random.RandomState | np.random.Generator | None

_PUNCTUATION = re.compile(r"[\W_]")


def listing(items: Iterable[object], limit: int = 5) -> str:
    """The first few items, for a message.

    >>> listing("abcdefg", limit=2)
    "'a', 'b' and 5 more"
    """
    texts = [str(item) for item in items]
    shown = ", ".join(repr(t if len(t) <= 60 else f"{t[:28]}…{t[-28:]}") for t in texts[:limit])
    return f"{shown} and {len(texts) - limit:,} more" if len(texts) > limit else shown or "none"


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def key(heading: object) -> str:
    """A heading without its case and punctuation, so that `#OTU ID` and `otu_id` are alike."""
    return (text if (text := str(heading)).isalnum() else _PUNCTUATION.sub("", text)).lower()


def text_ids(ids: Iterable[object], kind: str, where: str) -> pd.Index:
    """Ids as text; each must be present and unique."""
    index = pd.Index(list(map(str, ids.tolist() if isinstance(ids, pd.Index) else ids)), dtype=str)
    if (index == "").any():
        position = int(np.argmax(index == "")) + 1
        raise ValueError(f"In {where}, {kind} number {position} has no id. Name it or remove it.")
    if index.has_duplicates:
        raise ValueError(
            f"In {where}, these {kind} ids are repeated: "
            f"{listing(index[index.duplicated()].unique())}. Rename or merge the repeats."
        )
    return index


def finite_values(frame: pd.DataFrame, gaps: Any = False) -> np.ndarray:
    """A float64 copy of the cells, or an error that names the first one that is no number.

    ``gaps`` says which columns, or whether all, may have empty cells.
    """
    if all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        values = frame.to_numpy(dtype=float, na_value=np.nan, copy=True)
    else:
        cells = frame.to_numpy(dtype=object)
        numbers = pd.to_numeric(pd.Series(cells.ravel(), dtype=object), errors="coerce")
        values = numbers.to_numpy(dtype=float, na_value=np.nan, copy=True).reshape(cells.shape)
    finite = np.isfinite(values)
    if not finite.all() and (faulty := ~finite & ~(frame.isna().to_numpy() & gaps)).any():
        raise faulty_cell(frame, faulty)
    return values


def faulty_cell(frame: pd.DataFrame, faulty: np.ndarray, fix: str = "") -> ValueError:
    """The error for cells that are not finite numbers."""
    row, column = np.unravel_index(faulty.argmax(), faulty.shape)
    cell = frame.iat[row, column]
    state = "is empty" if pd.isna(cell) or cell == "" else f"holds {listing([cell])}"
    if not fix and faulty[:, column].all() and len(frame) > 1:
        fix = "That column has no numbers: remove it, or move it to the metadata or taxonomy."
    elif not fix and faulty[row].all() and frame.shape[1] > 1:
        fix = "That row has no numbers: remove it, or fill it in."
    fix = fix or "Every cell needs a finite number; write 0 where a taxon was not seen."
    return ValueError(
        f"The cell in row {listing([frame.index[row]])}, column {listing([frame.columns[column]])} "
        f"{state} ({counted(int(faulty.sum()), 'such cell')} in all). {fix}"
    )


def as_seed(random_state: Seed) -> int:
    """A number that seeds every random choice of a call; a fresh one for None."""
    if isinstance(random_state, Integral) and random_state >= 0:
        return int(random_state)
    if random_state is None:
        random_state = np.random.default_rng()
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    raise ValueError(f"random_state must be a whole number from 0 upwards, not {random_state!r}.")


def check_count(name: str, value: int, least: int) -> None:
    """Refuse anything but a whole number of at least ``least``."""
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
