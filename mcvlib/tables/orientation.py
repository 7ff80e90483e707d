"""Which axis holds the taxa. Only evidence decides, never the table's shape."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcvlib._utils.checks import key, listing
from mcvlib._utils.spelling import option
from mcvlib.tables import ids
from mcvlib.tables.taxonomy import HASH, RANKS, SEQUENCE, is_lineage, is_unassigned

_NUMBERED_TAXON = re.compile(
    r"([zs]?otu|[ae]?sv|denovo|phylo|cluster)[-_. ]?\d+|.*[-_.](otu|asv)_?\d+$", re.I
)
_NUMBERED_SAMPLE = re.compile(r"(sample|s|[sed]rr)[-_. ]?\d+", re.I)
_TAXON_HEADING = re.compile(
    r"([zm]?otu|asv|feature|observation|taxon|clade|genome|mag|pathway|function|genefamily|metabolite"
    r"|compound)s?(id|name)?|taxa?|(ncbi)?tax(onomy)?id|(consensus)?(taxonomy|lineage)|classification"
    r"|representativesequence|"
    + "|".join(rank for rank in RANKS if rank not in ("class", "strain"))
)
_SAMPLE_HEADING = re.compile(r"samples?(id|name)?")
#: A Latin name, by its ending; or an epithet after its genus's initial.
LATIN = re.compile(
    r"([A-Z][a-z]{3,}(aceae|ales|ota|ella|ium|[^r]ia|[^t]us|monas|bacter|oides|spira|vibrio)"
    r"|[A-Z][._ ]+[a-z]{2,}(us|a|um|is|des|i|ae|[ae]ns))(?![a-z])"
)
_OTHER = {"rows": "columns", "columns": "rows"}


@dataclass(frozen=True)
class Hints:
    """What is known before the table is read: what the user said, and ids from other files."""

    taxa: str | None = None
    sample_ids: Collection[str] = ()
    taxon_ids: Collection[str] = ()
    kind: str = "reads"
    is_profile: bool = False  # whether the file is one of several, each of which holds a sample

    def __post_init__(self) -> None:
        if self.taxa not in (None, "", *_OTHER):
            raise ValueError(f'taxa must be "rows" or "columns", not {self.taxa!r}.')


def is_taxon_id(text: str) -> bool:
    """Whether an id is a lineage, a sequence, a sequence's hash, or an OTU or ASV number."""
    return is_lineage(text) or bool(
        _NUMBERED_TAXON.match(text) or SEQUENCE.fullmatch(text) or HASH.fullmatch(text)
    )


def names_taxa(heading: str) -> bool:
    """Whether a heading is one that tools put above taxon ids; MicrobiomeAnalyst's is #NAME."""
    return heading.upper() == "#NAME" or bool(_TAXON_HEADING.fullmatch(key(heading)))


def names_samples(heading: str) -> bool:
    return bool(_SAMPLE_HEADING.fullmatch(key(heading)))


def share(names: Sequence[str], test: Callable[[str], object]) -> float:
    """The share of ids that pass a test, judged on up to a few thousand spread evenly."""
    some = names[:: len(names) // 2000 + 1]
    return sum(bool(test(each)) for each in some) / max(len(some), 1)


def orient(
    corner: str, rows: Sequence[str], columns: Sequence[str], annotated: bool, hints: Hints
) -> tuple[str, str]:
    """The axis that holds the taxa, and the reason. `annotated`: the rows carry a taxonomy."""
    if hints.taxa:
        return hints.taxa, "as stated"
    return _verdict(_votes(corner, rows, columns, annotated, hints), rows, columns)


def orient_frame(
    corner: str, rows: Sequence[str], columns: Sequence[str], as_biom: bool, hints: Hints
) -> tuple[str, str]:
    """As `orient`, but a DataFrame has samples in rows unless something suggests otherwise.

    ``as_biom``: it looks like what biom's ``to_dataframe`` gives, which has taxa in rows.
    """
    if hints.taxa:
        return hints.taxa, "as stated"
    votes = _votes(corner, rows, columns, False, hints)
    numbered = share(columns, _NUMBERED_SAMPLE.match) > 0.5 >= share(rows, _NUMBERED_SAMPLE.match)
    named = share(rows, LATIN.match) > 0.5 >= share(columns, LATIN.match)
    as_biom = as_biom and share(rows, _NUMBERED_SAMPLE.match) <= 0.5
    if votes or as_biom or named or (numbered and not _are_positions(rows)):
        return _verdict(votes, rows, columns)
    return "columns", "as usual"


def has_reference_rows(frame: object) -> bool:
    """Whether a DataFrame's rows may be taxa under the numbers of Greengenes, NCBI or the like.

    Samples may be numbered too, but their depths seldom differ as widely as the totals of taxa.
    """
    if not isinstance(frame, pd.DataFrame):
        return False
    rows, columns = (axis.map(str).tolist() for axis in frame.axes)
    if _are_positions(rows) or not share(rows, str.isdecimal) > 0.9 > share(columns, str.isdecimal):
        return False
    values = frame.select_dtypes("number")
    if (values < 0).any(axis=None):
        return False
    down, across = (np.log(t[t > 0]).std() for t in (values.sum(axis=1), values.sum(axis=0)))
    return bool(down > across and down > 1)


def _are_positions(rows: Sequence[str]) -> bool:
    return all(map(str.isdecimal, rows)) and max(map(int, rows), default=0) < 10 * len(rows)


def _votes(
    corner: str, rows: Sequence[str], columns: Sequence[str], annotated: bool, hints: Hints
) -> dict[str, str]:
    is_sample = ids.recogniser(hints.sample_ids) if hints.sample_ids else lambda _: False
    axes = {"rows": rows, "columns": columns}
    votes = {"rows": "the rows carry a taxonomy"} if annotated else {}
    for axis, other in _OTHER.items():
        here, there = axes[axis], axes[other]
        if share(here, lambda each: is_taxon_id(each) or is_unassigned(each)) > 0.5:
            votes[axis] = f"the {axis} have the ids of taxa"
        is_known = hints.taxon_ids.__contains__
        if share(here, is_known) > 0.5 >= share(there, is_known):
            votes[axis] = f"the {axis} match the taxonomy"
        if share(there, is_sample) > 2 * share(here, is_sample):
            votes[axis] = f"the {other} match the metadata"
    if not votes and (named := _axis_by_heading(corner, rows, columns)):
        votes[named] = f"the first column is headed {corner!r}"
    return votes


def _verdict(votes: dict[str, str], rows: Sequence[str], columns: Sequence[str]) -> tuple[str, str]:
    if len(votes) == 1:
        axis, reason = votes.popitem()
        return axis, f"since {reason}"
    doubt = f" ({', but '.join(votes.values())})" if votes else ""
    choices = " or ".join(map(option, ['taxa="rows"', 'taxa="columns"']))
    raise ValueError(
        f"Cannot tell which axis holds the taxa{doubt}. The rows are {listing(rows, 3)}; the "
        f"columns are {listing(columns, 3)}. Say which, with {choices}."
    )


def _axis_by_heading(corner: str, rows: Sequence[str], columns: Sequence[str]) -> str | None:
    """The corner cell usually names the ids below it, but may name those beside it."""
    if names_taxa(corner):
        numbered = (
            share(rows, _NUMBERED_SAMPLE.match) > 0.5 >= share(columns, _NUMBERED_SAMPLE.match)
        )
        return None if numbered else "rows"
    if names_samples(corner):
        has_digit = re.compile(r"\d").search
        names_below = share(rows, has_digit) < 0.5 < share(columns, has_digit)
        return None if names_below or share(columns, _NUMBERED_SAMPLE.match) > 0.5 else "columns"
    return None
