"""Count tables in a grid: the layouts that tools write, and the plain table that most are."""

import re
from itertools import compress, takewhile

import pandas as pd

from mcvlib._utils.checks import key, listing
from mcvlib._utils.spelling import option
from mcvlib.tables import taxonomy
from mcvlib.tables.orientation import (
    Hints,
    is_taxon_id,
    names_samples,
    names_taxa,
    orient,
    share,
)
from mcvlib.tables.readers import profiles, strays
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.content import Annotations, Content
from mcvlib.tables.readers.numbers import is_number
from mcvlib.tables.readers.sheet import Sheet

_ABOUT_TAXA = re.compile(
    r"(rep|representative|asv|otu)?seq(uence)?|confidence|(ncbi|clade)?tax(on|onomy)?id"
    r"|(otu|asv|feature)(id)?|taxonomylvl|rank|speciesexact|database|repseqname|consensus"
    r"|(seq|sequence)?length|size|prevalence|p(ercent)?ident(ity)?|identity|evalue|(bit)?score"
)
_ABOUT_SAMPLES = re.compile(
    r"age|sex|gender|bmi|weight|ph|temperature|(read|sequencing)?depth|librarysize|(body)?site"
    r"|date|day|week|month|year|time(point)?|visit|batch|run|plate|replicate|cage|group|label"
    r"|class|treatment|condition|diagnosis|disease|(sample|subject|patient|host)(id)?"
)
_ID_HEADING = re.compile(
    r"|.*(id|ids|name|names|number|code)|index|no|x|unnamed0|samples?|subject|patient|group|site"
)
_MOTHUR_COUNT = re.compile(r"num(otu|asv|phylo)s")
#: Files that look like count tables, by the headings that they hold.
_LOOKALIKES = {
    ("taxlevel", "rankid"): "mothur's summary of every rank. Give the shared file, with the "
    "cons.taxonomy file as {taxonomy}.",
    ("sample", "abundance"): "in long form, as psmelt gives it. Save a table of taxa by samples: "
    "write.csv(otu_table(ps), ...).",
    ("taxreads", "kmers"): "a KrakenUniq report. Give Bracken's estimates from it.",
}


def read(grid: Grid, name: str, hints: Hints) -> Content:
    """The counts in a grid. `name` serves as the sample's id in a profile that states none."""
    sheet = Sheet(grid)
    keys = sheet.keys
    if grid.words[grid.codes[0, 0]].startswith("#Compressed Format"):
        raise ValueError("It is in mothur's compressed form. Expand it: count.seqs(compress=f).")
    for headings, advice in _LOOKALIKES.items():
        if set(headings) <= set(keys):
            raise ValueError(f"It is {advice.format(taxonomy=option('taxonomy='))}")
    content = profiles.read(sheet, name)
    if content is None:
        size = next((c for c, each in enumerate(keys[:4]) if _MOTHUR_COUNT.fullmatch(each)), 0)
        content = _mothur(sheet, size + 1) if size and "group" in keys else _plain(sheet, hints)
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


def _plain(sheet: Sheet, hints: Hints) -> Content:
    sheet.check_shape()
    notes = _drop_directives(sheet)
    ids, corner, columns = _row_ids(sheet, hints, notes)
    keys = sheet.keys
    ranks = [
        c
        for c in range(len(keys))
        if keys[c] in taxonomy.RANK_HEADINGS and not _has_counts(sheet, c)
    ]
    lineage = [
        c for c in columns if keys[c] in taxonomy.LINEAGE_HEADINGS and not _has_counts(sheet, c)
    ]
    named = [c for c in columns if c not in ranks + lineage and not _ABOUT_TAXA.fullmatch(keys[c])]
    is_reads = hints.kind == "reads"
    about_samples = (
        _metadata_columns(sheet, corner, columns)
        if is_reads
        else list(filter(sheet.is_text, columns))
    )
    headings = [sheet.header[c] for c in named if c not in about_samples]
    if not named and hints.taxa != "columns":
        raise ValueError(
            f"It holds no counts. Give a taxonomy as {option('taxonomy=')}, beside its table."
        )
    headings = headings or [sheet.header[c] for c in named]
    axis, reason = orient(corner, ids, headings, bool(lineage) or len(ranks) > 1, hints)

    kind = f"a table with taxa in {axis} ({reason})"
    content = Content(pd.DataFrame(), kind, axis, free_form=True, notes=notes)
    facts = sheet.words([], ids)
    if axis == "rows":
        if unused := [sheet.header[c] for c in columns if c not in {*named, *ranks, *lineage[:1]}]:
            notes.append(f"Left out columns that describe the taxa: {listing(unused)}.")
        columns, is_taxon = (
            named,
            [not (is_reads and _ABOUT_SAMPLES.fullmatch(key(each))) for each in ids],
        )
        if not all(is_taxon):
            facts = sheet.words(columns, ids)[[not each for each in is_taxon]].T
            sheet.keep(is_taxon)
            ids = list(compress(ids, is_taxon))
        if ranks or lineage:
            content.taxonomy = sheet.words(lineage[:1] or ranks, ids)
    else:
        facts = sheet.words(about_samples, ids)
        columns = [column for column in columns if column not in about_samples]
        if not columns:
            raise ValueError(
                f"It holds no counts. Give metadata as {option('metadata=')}, beside its table."
            )
    if not facts.empty:
        content.metadata = Annotations(facts, sheet.grid.delimiter)
        notes.append(f"Took {listing(facts, 20)} as metadata, not as taxa.")

    values = sheet.values(columns, ids, gaps=not is_reads)
    values = strays.without_summaries(values, notes) if is_reads else values
    content.counts = values.T if axis == "rows" else values
    return content


def _has_counts(sheet: Sheet, column: int) -> bool:
    return share(sheet.text(column), is_number) > 0.5


def _drop_directives(sheet: Sheet) -> list[str]:
    """Rows such as MicrobiomeAnalyst's #CLASS and MetaPhlAn 2's #SampleID hold no counts."""
    ids = sheet.text(0)
    skipped = [each for each in ids if re.match(r"#(CLASS|SampleID|q2:|\s)", each, re.I)]
    sheet.keep([each not in skipped for each in ids])
    return [f"Skipped the rows {listing(skipped)}."] if skipped else []


def _row_ids(sheet: Sheet, hints: Hints, notes: list[str]) -> tuple[list[str], str, list[int]]:
    """The ids of the rows, their heading, and the columns that remain."""
    header, first, columns = sheet.header, sheet.text(0), list(range(len(sheet.header)))
    if len(header) < 2:
        raise ValueError("It has ids but no counts.")
    corner, second = header[0], sheet.text(1)
    is_id_column = names_taxa(header[1]) or names_samples(header[1]) or sheet.is_text(1)
    if not corner and sheet.has_row_names() and is_id_column and len(set(second)) == len(second):
        return second, header[1], columns[2:]

    # Numbers in the first line or column may be ids, or counts in a table that has no ids.
    if not (names_taxa(corner) or _ID_HEADING.fullmatch(key(corner))):
        if all(map(is_number, header[1:])) and not _are_ids(header[1:], corner, first, hints):
            raise ValueError(
                f"Its first line ({listing(header, 4)}) looks like counts. Add a header of ids or, "
                "if these are the ids, write 'id' in the first cell."
            )
        if all(map(is_number, first)) and _in_series(corner, header[1]):
            notes.append("The rows have no ids, so they were numbered from 1.")
            return [str(row + 1) for row in range(len(first))], "", columns
        if all(map(is_number, first)) and not _are_ids(first, corner, header[1:], hints):
            raise ValueError(
                f"Its first column, {corner!r} ({listing(first, 3)}), looks like counts. Add a "
                "column of ids before it or, if these are the ids, head it 'id'."
            )
    ranks = [c for c, each in enumerate(sheet.keys) if each in taxonomy.RANK_HEADINGS]
    if ranks[:2] == [0, 1] and sheet.is_text(1):
        return [";".join(row) for row in sheet.words(ranks, first).to_numpy()], "", columns[1:]
    return first, corner, columns[1:]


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


def _metadata_columns(sheet: Sheet, corner: str, columns: list[int]) -> list[int]:
    """Columns about the samples: those after a QIIME 2 bar plot's lineages, or with usual names."""
    names = [sheet.header[column] for column in columns]
    taxa = len(list(takewhile(lambda name: taxonomy.is_clade(name) or ";" in name, names)))
    rest = columns[taxa:]
    is_bar_plot = taxa > 1 and not any(";" in name for name in names[taxa:])
    if is_bar_plot and (corner == "index" or any(map(sheet.is_text, rest))):
        return rest
    return [
        c for c, name in zip(columns, names, strict=True) if _ABOUT_SAMPLES.fullmatch(key(name))
    ]
