"""What a reader found in a file, before it is joined with other files and checked."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mcvlib.tables import matrix
from mcvlib.tables import taxonomy as lineages


@dataclass
class Annotations:
    """Sample metadata while it is still text, with what is needed to read its numbers."""

    words: pd.DataFrame
    delimiter: str = ""
    categorical: tuple[str, ...] = ()
    as_typed: tuple[str, ...] = ()  # columns in which a word such as `missing` is a real value


@dataclass
class Content:
    """`counts` is samples x taxa; `taxa_in` is the axis that held the taxa in the file, if any."""

    counts: Any  # a DataFrame or, from a sparse format, any Cells
    kind: str
    taxa_in: str = "rows"
    taxonomy: pd.DataFrame | None = None
    metadata: Annotations | pd.DataFrame | None = None
    free_form: bool = False  # whether people may have added rows and columns of their own
    ranks: pd.Series | None = None  # each taxon's rank, where a column states it
    stacked: bool = False  # whether one rank was taken from among others
    unassigned: tuple[str, ...] = ()  # bins that their ids alone do not show
    notes: list[str] = field(default_factory=list)

    @classmethod
    def annotated(
        cls, counts: Any, kind: str, taxa_in: str, taxa: pd.DataFrame | None, samples: Any
    ) -> Content:
        """From a format that has places for facts about taxa, which may hold no taxonomy."""
        counts = matrix.labelled(
            matrix.array(counts), counts.index.map(str), counts.columns.map(str)
        )
        ranks = None if taxa is None else lineages.within(taxa)
        return cls(counts, kind, taxa_in, ranks, samples)
