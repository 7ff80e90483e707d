"""Rows and columns of numbers that stand among the counts but are not counts."""

import re
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from mcvlib._utils.checks import counted, key, listing
from mcvlib._utils.spelling import option
from mcvlib.tables import matrix, taxonomy
from mcvlib.tables.orientation import LATIN, is_taxon_id
from mcvlib.tables.table import Table

_TOTAL = re.compile(r"(grand|row|column|observation)?(total|sum)s?(reads|counts?)?")
_STATISTIC = re.compile(r"(row|column)?(mean|average|median|stdev|stddev)s?(reads|abundance)?")
_WORD = re.compile(r"[^\W\d_][\w .%/()-]+")
_ENOUGH = 3  # With fewer lines or cells, a pattern may be chance.


def without_summaries(values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Without a spreadsheet's rows and columns of sums or means."""
    for line in ("row", "column"):
        names = values.index.tolist()
        gone = np.array([not n[-1:].isdigit() and _is_summary(n) for n in names], dtype=bool)
        cells = values.to_numpy()
        sums = cells.sum(axis=0, where=~gone[:, None] if gone.any() else True)
        for place in np.flatnonzero(gone):
            is_total = _TOTAL.fullmatch(key(names[place]))
            if is_total and not np.allclose(cells[place], sums, rtol=0.01):
                raise ValueError(
                    f"{values.index[place]!r} is named like a total, but is not the sum of the "
                    f"other {counted(int((~gone).sum()), line)}. Remove or rename it."
                )
        if (~gone).sum() > _ENOUGH:  # Under any other name, a total is half of the whole.
            place = np.where(gone, -np.inf, cells.sum(axis=1)).argmax()
            if np.count_nonzero(sums) >= _ENOUGH and not is_taxon_id(values.index[place]):
                gone[place] = np.allclose(2 * cells[place], sums, rtol=0.001)
        for end in {0, len(cells) - 2, len(cells) - 1} if len(cells) > _ENOUGH else ():
            own = cells[end]  # Under any name, richness is the number of the others present.
            if (
                _WORD.fullmatch(values.index[end])
                and len(set(own)) >= _ENOUGH
                and own.min() > 0
                and own.max() < len(cells)
            ):
                gone[end] |= (own == (cells > 0).sum(axis=0, where=~gone[:, None]) - 1).all()
        if gone.any():
            notes.append(f"Left out {line}s that sum up the others: {listing(values.index[gone])}.")
            values = values[~gone]
        values = values.T
    return values


def without_named_summaries(values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Without the samples called Total, Mean or the like. A measurement may well be a total."""
    gone = list(filter(_is_summary, values.index))
    if gone:
        notes.append(f"Left out what sums up the samples: {listing(gone)}.")
    return values.drop(index=gone)


def _is_summary(name: str) -> bool:
    return bool(_TOTAL.fullmatch(plain := key(name)) or _STATISTIC.fullmatch(plain))


def without_metadata(counts: Any, metadata: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Without the columns that the metadata holds too, by name and by value."""
    numbers = {key(name): column for name, column in metadata.select_dtypes("number").items()}
    copies = [
        name
        for name in counts.columns.tolist()
        if numbers
        and key(name) in numbers
        and not is_taxon_id(name)
        and np.allclose(
            counts[name], numbers[key(name)].astype(float).fillna(counts[name]), rtol=0.001
        )
    ]
    if not 0 < len(copies) < counts.shape[1] / 2:  # Else it is the metadata that holds the taxa.
        return counts
    notes.append(f"Took {listing(copies, 20)} as metadata, which has the same values, not as taxa.")
    return counts.drop(columns=copies)


def refuse(table: Table, part: str | None = None) -> None:
    """Stop at a first or last row or column that is unlike the rest, as added facts are."""
    cells = (
        table.cells
        if part is None
        else matrix.cut(table.cells, columns=(table.parts == part).to_numpy())
    )
    if odd := _words_beside_ids(table, cells.columns.tolist()):
        raise ValueError(
            f"Beside ids that are plainly those of taxa, {listing(odd)} may be something else. "
            f"Leave out what is no taxon, with {option(f'exclude={odd[0]!r}')}. To keep a taxon, "
            "name it like the others or give its taxonomy."
        )
    for counts in (cells, cells.T):
        if odd := _fractions_beside_counts(counts):
            raise ValueError(
                f"The table holds whole numbers, but for the fractions of {listing(odd)}. Remove "
                "what is not counts, or move it to the metadata. If it is counts, round it."
            )


def _words_beside_ids(table: Table, taxa: list[str]) -> list[str]:
    """Plain words with no taxonomy, if they all stand before or after the ids of taxa."""
    if is_taxon_id(taxa[0]) and is_taxon_id(taxa[-1]):
        return []
    inner = [place for place, taxon in enumerate(taxa) if is_taxon_id(taxon)]
    if 2 * len(inner) <= len(taxa):
        return []
    known = {*table.taxonomy.dropna(how="all").index, *table.unassigned, *(taxa[p] for p in inner)}
    odd = {
        place: taxon
        for place, taxon in enumerate(taxa)
        if taxon not in known
        and _WORD.fullmatch(taxon)
        and not (taxonomy.is_nameless(taxon) or LATIN.match(taxon))
    }
    return [] if any(inner[0] < place < inner[-1] for place in odd) else list(odd.values())


def _fractions_beside_counts(counts: matrix.Cells) -> list[str]:
    """The outermost rows that are mostly fractions, if they are few and no other row has any."""
    cells, places = matrix.array(counts), range(counts.shape[0])
    if cells.shape[1] < _ENOUGH:
        return []
    if (cells[len(cells) // 2] % 1).any():  # A few rows at the edges would not reach the middle.
        return []
    odd = [
        place
        for side in (places, places[::-1])
        for place in takewhile(lambda each: (cells[each] % 1 > 0).mean() > 0.5, side)
    ]
    if not 0 < _ENOUGH * len(odd) <= len(cells) - len(odd):
        return []
    return [] if (np.delete(cells, odd, axis=0) % 1).any() else counts.index[odd].tolist()
