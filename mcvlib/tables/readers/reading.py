"""What a reader found in a file, before it is joined with other files and checked."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Annotations:
    """Sample metadata while it is still text, with what is needed to read its numbers."""

    words: pd.DataFrame
    delimiter: str = ""
    categorical: tuple[str, ...] = ()


@dataclass
class Reading:
    """`counts` is samples x taxa; `taxa_in` is the axis that held the taxa in the file."""

    counts: pd.DataFrame
    kind: str
    taxa_in: str = "rows"
    taxonomy: pd.DataFrame | None = None
    metadata: Annotations | None = None
    free_form: bool = False  # whether people may have added rows and columns of their own
    notes: list[str] = field(default_factory=list)
