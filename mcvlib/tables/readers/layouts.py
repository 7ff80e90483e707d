"""Count tables in a grid: the layouts that tools write, and the plain table that most are."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import compress, takewhile

import numpy as np
import pandas as pd

from mcvlib._utils.checks import key, listing
from mcvlib._utils.spelling import option
from mcvlib.tables import headings, taxonomy
from mcvlib.tables.orientation import (
    Hints,
    is_taxon_id,
    names_samples,
    names_taxa,
    orient,
    share,
)
from mcvlib.tables.readers import long, profiles, strays
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.content import Annotations, Content
from mcvlib.tables.readers.numbers import is_number
from mcvlib.tables.readers.sheet import Sheet

_ID_HEADING = re.compile(
    r"|.*(id|ids|name|names|number|code)|index|no|x|unnamed0|samples?|subject|patient|group|site"
)
_MOTHUR_COUNT = re.compile(r"num(otu|asv|phylo)s")
#: Files that look like count tables, by the headings that they hold.
_LOOKALIKES = {
    ("taxlevel", "rankid"): "mothur's summary of every rank. Give the shared file, with the "
    "cons.taxonomy file as {taxonomy}.",
    ("taxreads", "kmers"): "a KrakenUniq report. Give Bracken's estimates from it.",
}


def read(grid: Grid, name: str, hints: Hints) -> Content:
    """The counts in a grid. `name` serves as the sample's id in a profile that states none."""
    sheet = Sheet(grid)
    keys = sheet.keys
    if grid.words[grid.codes[0, 0]].startswith("#Compressed Format"):
        raise ValueError("It is in mothur's compressed form. Expand it: count.seqs(compress=f).")
    for marks, advice in _LOOKALIKES.items():
        if set(marks) <= set(keys):
            raise ValueError(f"It is {advice.format(taxonomy=option('taxonomy='))}")
    size = next((c for c, each in enumerate(keys[:4]) if _MOTHUR_COUNT.fullmatch(each)), 0)
    content = _mothur(sheet, size + 1) if size and "group" in keys else profiles.read(sheet, name)
    if content is None:
        sheet.check_shape()
        content = long.read(sheet, hints) or _plain(sheet, name, hints)
    content.notes += sheet.notes
    return content


def _mothur(sheet: Sheet, first_taxon: int) -> Content:
    """A shared file may repeat its samples for each label, which is a clustering distance."""
    if len(sheet.rows) and "label" in sheet.keys[:3]:
        labels = sheet.text(sheet.keys.index("label"))
        sheet.keep([label == labels[0] for label in labels])
    else:
        labels = [""]
    sheet.check_shape()
    keys = sheet.keys
    others = [label for label in dict.fromkeys(labels) if label not in (labels[0], "label")]
    notes = [f"Took mothur's first label, {labels[0]!r}, and left out {listing(others)}."]
    counts = sheet.values(range(first_taxon, len(keys)), sheet.text(keys.index("group")))
    return Content(counts, "a mothur shared file", "columns", notes=notes if others else [])


def _plain(sheet: Sheet, name: str, hints: Hints) -> Content:
    notes = _drop_directives(sheet, hints)
    ids, corner, columns = _row_ids(sheet, hints, notes)
    keys, text = sheet.keys, sheet.described(columns)
    ranks = [
        c
        for c, each in enumerate(keys)
        if each in taxonomy.RANK_HEADINGS and not _has_counts(sheet, c)
    ]
    lineage = _lineage_column(sheet, columns, text, len(ranks) > 1)
    taxon_facts = {*ranks, *lineage, *_taxon_facts(sheet, columns, text, hints)}
    named = [c for c in columns if c not in taxon_facts]
    sample_facts = _sample_facts(sheet, corner, columns) if hints.kind == "reads" else set()
    fact_rows = set(filter(headings.is_about_samples, ids if hints.kind == "reads" else ()))
    if not named and hints.taxa != "columns":
        raise ValueError(
            f"It holds no counts. Give a taxonomy as {option('taxonomy=')}, beside its table, and "
            f"metadata as {option('metadata=')}."
        )
    measured = headings.one_measure([sheet.header[c] for c in named]) if named else None
    if hints.taxa != "columns" and (measured or (hints.is_profile and len(named) == 1)):
        axis, reason = "rows", "since each column measures them in a sample"
    else:
        across = [sheet.header[c] for c in [c for c in named if c not in sample_facts] or named]
        down = [each for each in ids if each not in fact_rows] or ids
        axis, reason = orient(corner, down, across, bool(lineage) or len(ranks) > 1, hints)
    content = Content(
        None, f"a table with taxa in {axis} ({reason})", axis, free_form=True, notes=notes
    )

    if axis == "rows":
        if unused := [sheet.header[c] for c in columns if c in taxon_facts - {*ranks, *lineage}]:
            notes.append(f"Left out columns that describe the taxa: {listing(unused)}.")
        columns = named
        if measured:
            columns = [named[place] for place in measured[1]]
            notes.append(f"Took {measured[0]!r} as the counts.")
            for column, sample in zip(columns, measured[1].values(), strict=True):
                sheet.header[column] = sample or name
            ids = list(compress(ids, sheet.drop_empty_bins(columns, ids)))
        is_fact = np.array([each in fact_rows for each in ids], dtype=bool)
        facts = sheet.words(columns, ids, is_fact).T
        sheet.keep(~is_fact)
        ids = list(compress(ids, ~is_fact))
        if lineage:
            content.taxonomy = sheet.words(lineage, ids).set_axis(["taxonomy"], axis=1)
        elif ranks:
            content.taxonomy = sheet.words(ranks, ids)
        if stated := [c for c in text if keys[c] in ("rank", "taxrank")]:
            content.ranks = pd.Series(sheet.text(stated[0]), ids).str.lower()
            if "name" in keys and content.taxonomy is None:
                names = pd.Series(sheet.text(keys.index("name")), ids)
                by_rank = {r: names.where(content.ranks == r) for r in content.ranks.unique()}
                content.taxonomy = taxonomy.within(pd.DataFrame(by_rank))
        content.unassigned = taxonomy.bins_by_number(corner, ids)
    else:
        facts = sheet.words(sorted({*sample_facts, *text}), ids)
        columns = [c for c in columns if c not in sample_facts and c not in text]
        if not columns:
            raise ValueError(
                f"It holds no counts. Give metadata as {option('metadata=')}, beside its table."
            )
    if not facts.empty:
        content.metadata = Annotations(facts, sheet.grid.delimiter)
        notes.append(f"Took {listing(facts, 20)} as metadata, not as taxa.")

    values = sheet.values(
        columns, ids, hints.kind != "reads", sparse=_are_finest_first(keys, ranks)
    )
    if hints.kind == "reads":
        values = strays.without_summaries(values, notes)
    content.counts = values.T if axis == "rows" else values
    if hints.kind != "reads":
        content.counts = strays.without_named_summaries(content.counts, notes)
    return content


def _lineage_column(
    sheet: Sheet, columns: list[int], text: list[int], has_ranks: bool
) -> list[int]:
    """The column that is headed as lineages or, failing that and ranks, that holds them."""
    headed = [c for c in columns if key(sheet.header[c]) in taxonomy.LINEAGE_HEADINGS]
    found = [c for c in headed if not _has_counts(sheet, c)]
    if not found and not has_ranks:
        found = [c for c in text if share(sheet.text(c), taxonomy.is_lineage) > 0.5]
        found.sort(key=lambda c: "taxonomy" not in key(sheet.header[c]))
    return found[:1]


def _taxon_facts(sheet: Sheet, columns: list[int], text: list[int], hints: Hints) -> set[int]:
    """The columns that are no samples, if the rows are taxa: text, or numbers with such a name."""
    header = sheet.header
    return {*text} | {
        c
        for c in columns
        if header[c] not in hints.sample_ids
        and (
            headings.is_about_taxa(header[c])
            or (headings.is_remark(header[c]) and not any(map(is_number, sheet.text(c))))
        )
    }


def _are_finest_first(keys: list[str], ranks: list[int]) -> bool:
    """Whether columns of ranks go from species upwards, as Emu's do."""
    order = [taxonomy.ORDER.index(keys[c]) for c in ranks if keys[c] in taxonomy.ORDER]
    return len(order) > 1 and order == sorted(order, reverse=True)


def _has_counts(sheet: Sheet, column: int) -> bool:
    return share(sheet.text(column), is_number) > 0.5


def _drop_directives(sheet: Sheet, hints: Hints) -> list[str]:
    """Comments, and rows such as MicrobiomeAnalyst's #CLASS, hold no counts.

    A row of numbers is commented out, unless most ids start with # or another file has this one.
    """
    ids = sheet.text(0)
    skipped = np.array([each.startswith("#") for each in ids], dtype=bool)
    cells = sheet.words(range(1, len(sheet.header)), ids, skipped)
    are_ids = skipped.mean() > 0.5
    skipped[skipped] = [
        bool(re.match(r"#(CLASS|SampleID|q2:)", name, re.I))
        or share(list(row), is_number) < 0.5
        or not (are_ids or name in hints.sample_ids or name in hints.taxon_ids)
        for name, row in zip(cells.index, cells.to_numpy(), strict=True)
    ]
    sheet.keep(~skipped)
    return [f"Skipped the rows {listing(compress(ids, skipped))}."] if skipped.any() else []


def _row_ids(sheet: Sheet, hints: Hints, notes: list[str]) -> tuple[list[str], str, list[int]]:
    """The ids of the rows, their heading, and the columns that remain."""
    header, first, columns = sheet.header, sheet.text(0), list(range(len(sheet.header)))
    if len(header) < 2:
        raise ValueError("It has ids but no counts.")
    corner, second = header[0], sheet.text(1)
    is_id_column = names_taxa(header[1]) or names_samples(header[1]) or sheet.is_text(1)
    if not corner and sheet.has_row_names() and is_id_column and len(set(second)) == len(second):
        return second, header[1], columns[2:]
    if (
        len(set(first) - {""}) < len(first)
        and not names_taxa(corner)
        and (inner := _inner_ids(sheet, names_taxa))
    ):
        return inner

    # Numbers in the first line or column may be ids, or counts in a table that has no ids.
    if not (names_taxa(corner) or _ID_HEADING.fullmatch(key(corner))):
        if all(map(is_number, header[1:])) and not _are_ids(header[1:], corner, first, hints):
            raise ValueError(
                f"Its first line ({listing(header, 4)}) looks like counts. Add a header of ids or, "
                "if these are the ids, write 'id' in the first cell."
            )
        if all(map(is_number, first)) and not _are_ids(first, corner, header[1:], hints):
            if inner := _inner_ids(sheet, lambda each: names_taxa(each) or names_samples(each)):
                return inner
            if _in_series(corner, header[1]) and not sheet.described(columns):
                notes.append("The rows have no ids, so they were numbered from 1.")
                return [str(row + 1) for row in range(len(first))], "", columns
            raise ValueError(
                f"Its first column, {corner!r} ({listing(first, 3)}), looks like counts. Add a "
                "column of ids before it or, if these are the ids, head it 'id'."
            )
    ranks = [c for c, each in enumerate(sheet.keys) if each in taxonomy.RANK_HEADINGS]
    if ranks[:2] != [0, 1] or not sheet.is_text(1):
        return first, corner, columns[1:]
    levels = sheet.words(ranks, first).to_numpy()
    if not _are_finest_first(sheet.keys, ranks):
        return [";".join(row) if any(row) else "Unassigned" for row in levels], "", columns[1:]
    taken = Counter(first)
    ids = [r[0] if r[0] and taken[r[0]] == 1 else ";".join(filter(None, r[::-1])) for r in levels]
    return [each or "Unassigned" for each in ids], "", columns[1:]


def _inner_ids(
    sheet: Sheet, is_heading: Callable[[str], bool]
) -> tuple[list[str], str, list[int]] | None:
    """As `_row_ids`, from a later column with such a heading, and another word in each row."""
    for column, heading in enumerate(sheet.header):
        if is_heading(heading) and not taxonomy.has_ranks([heading]):
            words = sheet.text(column)
            if len(set(words)) == len(words):
                return words, heading, [c for c in range(len(sheet.header)) if c != column]
    return None


def _are_ids(numbers: list[str], corner: str, across: list[str], hints: Hints) -> bool:
    """Whether something shows that the numbers beside the corner cell are not its counts."""
    if is_number(corner) or _in_series(corner, across[0]):
        return False
    return (
        share(across, is_taxon_id) > 0.5
        or numbers == [str(number + 1) for number in range(len(numbers))]
        or any(re.match(r"0\d", number) for number in numbers)
        or all(number in hints.sample_ids or number in hints.taxon_ids for number in numbers)
    )


def _in_series(corner: str, following: str) -> bool:
    """Whether the corner cell is itself an id, as G1 is before G2."""
    pattern, other = (re.sub(r"\d+", "#", text) for text in (corner, following))
    return is_taxon_id(corner) or pattern == other != corner


def _sample_facts(sheet: Sheet, corner: str, columns: list[int]) -> set[int]:
    """Columns about the samples: those after a QIIME 2 bar plot's lineages, or with usual names."""
    names = [sheet.header[column] for column in columns]
    taxa = len(list(takewhile(lambda name: taxonomy.is_clade(name) or ";" in name, names)))
    rest = columns[taxa:]
    is_bar_plot = taxa > 1 and not any(";" in name for name in names[taxa:])
    if is_bar_plot and (corner == "index" or any(map(sheet.is_text, rest))):
        return set(rest)
    return {c for c, name in zip(columns, names, strict=True) if headings.is_about_samples(name)}
