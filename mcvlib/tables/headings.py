"""What the heading of a row or column says that it holds, when it is not a taxon or a sample."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from mcvlib._utils.checks import key, listing
from mcvlib.tables import matrix
from mcvlib.tables.orientation import LATIN, is_taxon_id, share

_UNIT = re.compile(r"[(\[].*?[)\]]")


def _made_of(facts: str, qualifiers: str) -> Callable[[str], bool]:
    """A test for headings that name a fact and nothing else, but for qualifiers and a unit."""
    one = re.compile(f"({qualifiers})*({facts})({qualifiers}|s)*")
    several = re.compile(f"({qualifiers})*({facts})({qualifiers}|{facts}|s)*")

    def test(text: str) -> bool:  # A phage is not a pH and an age.
        if len(text) >= 50 or text[-2:].isdigit():  # Most ids need no closer look.
            return False
        pattern = one if text.isalpha() and text[1:].islower() else several
        return bool(pattern.fullmatch(key(_UNIT.sub("", text))))

    return test


#: `Age (years)`, `age_years`, `Shannon index`, `nReads`.
is_about_samples = _made_of(
    "age|sex|gender|bmi|weight|height|ph|temperature|latitude|longitude|moisture|salinity|site"
    "|date|day|week|month|year|time|visit|batch|run|plate|replicate|cage|group|label|class"
    "|treatment|condition|diagnosis|disease|sample|subject|patient|host|depth|librarysize|libsize"
    "|reads|readcount|richness|shannon|simpson|chao1?|evenness|pielou|diversity|observed|faith",
    "n|num|number|no|of|in|at|id|total|raw|read|sequencing|seq|body|soil|water|point|index|pd"
    "|yr|kg|cm|alpha|inv|inverse|otu|asv|species|feature|collection|sampling|type",
)
#: `Confidence`, `NCBI_tax_id`, `blast_perc_identity`.
is_about_taxa = _made_of(
    "seq|sequence|confidence|tax(on|onomy)?id|(otu|asv|feature)(id)?|taxonomylvl|rank|database"
    "|speciesexact|consensus|length|size|prevalence|ident|identity|evalue|score|bootstrap"
    "|querycoverage|completeness|contamination|gccontent",
    "rep|representative|name|ncbi|clade|p|perc|percent|bit|blast|aln|alignment|seed|genome|gene",
)
#: Headings of columns of text, which may be wholly empty.
is_remark = _made_of("species|clade|strain|comment|description|note|name", "sub|group")

#: What tools give for each sample, from the best to count with to the worst; the last never serves.
_MEASURES = tuple(
    map(
        re.compile,
        [
            r"(num|n|estimated|raw|mapped)?(reads?|counts?|readcounts?)|num",
            r"abundance|value|freq(uency)?",
            r"rel(ative)?abund(ance)?|percent(age)?|frac(tion)?|proportion",
            r"tpm|rpkm|(trimmed)?mean|readsperbase",
            r"covered(fraction|bases)|variance|length|anir|numuniquereads",
        ],
    )
)


def split_facts(
    counts: matrix.Cells, is_reads: bool
) -> tuple[matrix.Cells, pd.DataFrame | None, list[str]]:
    """The taxa, any columns about the samples, and a note.

    Unless most columns are plainly taxa, by their names or their values, ages and weights may be
    the very nodes that are wanted.
    """
    names = list(map(str, counts.columns.tolist()))
    if not isinstance(counts, pd.DataFrame) or not any(found := list(map(is_about_samples, names))):
        return counts, None, []
    facts, rest = counts.loc[:, found], counts.loc[:, np.logical_not(found)]
    are_named = share(names, lambda name: is_taxon_id(name) or LATIN.match(name)) > 0.5
    if not are_named and not (is_reads and 3 * sum(found) <= len(names) and _are_abundances(rest)):
        return counts, None, []
    note = f"Took {listing(facts, 20)} as metadata, not as taxa."
    return rest, facts, [note]


def _are_abundances(frame: pd.DataFrame) -> bool:
    """Whether the cells are counts, or shares of one total."""
    if not all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        return False
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    if not (np.isfinite(values) & (values >= 0)).all():
        return False
    totals = values.sum(axis=1)
    return not (values % 1).any() or np.allclose(totals, totals[:1], rtol=0.01)


def measure_rank(heading: str) -> int | None:
    """How well the measure of this name serves as counts, from 0; None if it is no measure."""
    return next((n for n, each in enumerate(_MEASURES) if each.fullmatch(key(heading))), None)


def best_measure(headings: Sequence[str]) -> int | None:
    """The position of the heading whose measure serves best as counts, if any does."""
    ranked = [
        (rank, place) for place, h in enumerate(headings) if (rank := measure_rank(h)) is not None
    ]
    return min(ranked)[1] if ranked and min(ranked)[0] < len(_MEASURES) - 1 else None


def one_measure(headings: Sequence[str]) -> tuple[str, dict[int, str]] | None:
    """Where each heading is a sample and a measure: the best measure, and its samples by position.

    The sample is blank in the profile of a single one.

    >>> one_measure(["a Mean", "a Read Count", "b Mean", "b Read Count"])
    ('Read Count', {1: 'a', 3: 'b'})
    """
    samples: dict[str, dict[int, str]] = {}
    for place, heading in enumerate(headings):
        cuts = [0, *(gap.end() for gap in re.finditer(r"[ _.]", heading))]
        cut = next((cut for cut in cuts if measure_rank(heading[cut:]) is not None), None)
        if cut is None:
            return None
        samples.setdefault(heading[cut:], {})[place] = heading[: max(cut - 1, 0)]
    names, best = list(samples), best_measure(list(samples))
    if best is None or len({frozenset(each.values()) for each in samples.values()}) > 1:
        return None
    # A lone suffix such as _count may be part of the ids.
    is_apart = len(names) > 1 or f" {headings[0]}".endswith(f" {names[0]}")
    return (names[best], samples[names[best]]) if is_apart else None
