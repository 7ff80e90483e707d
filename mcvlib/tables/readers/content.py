"""What a reader found in a file, before it is joined with other files and checked."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass
class Annotations:
    """Sample metadata while it is still text, with what is needed to read its numbers."""

    words: pd.DataFrame
    delimiter: str = ""
    categorical: tuple[str, ...] = ()
    as_typed: tuple[str, ...] = ()  # columns in which a word such as `missing` is a real value


@dataclass
class Content:
    """`counts` is samples x taxa; `taxa_in` is the axis that held the taxa in the file."""

    counts: Any  # a DataFrame or, from a sparse format, any Cells
    kind: str
    taxa_in: str = "rows"
    taxonomy: pd.DataFrame | None = None
    metadata: Annotations | pd.DataFrame | None = None
    free_form: bool = False  # whether people may have added rows and columns of their own
    stacked: bool = False  # whether one rank was taken from among others
    unassigned: tuple[str, ...] = ()  # bins that their ids alone do not show
    notes: list[str] = field(default_factory=list)
