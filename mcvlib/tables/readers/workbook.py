"""An Excel workbook: counts on one sheet, and perhaps taxonomy and metadata on others."""

from dataclasses import replace

from mcvlib._utils.checks import listing
from mcvlib._utils.spelling import option
from mcvlib.tables.orientation import Hints, is_taxon_id, names_samples, share
from mcvlib.tables.readers import companions, layouts
from mcvlib.tables.readers.cells import Grid
from mcvlib.tables.readers.content import Content
from mcvlib.tables.readers.sheet import Sheet
from mcvlib.tables.taxonomy import has_ranks


def read(grids: list[Grid], name: str, hints: Hints, title: str | None) -> Content:
    """The counts on the sheet with this title, or on the first that holds a table."""
    titles = [grid.title for grid in grids]
    if title and title not in titles:
        raise ValueError(f"It has no sheet {title!r}. Its sheets are {listing(titles, 20)}.")
    tables = companions.sheets(grids, Sheet)
    chosen = grids[titles.index(title)] if title else tables[0].grid if tables else grids[0]
    others = companions.sheets([g for g in grids if g is not chosen], companions.metadata_sheet)
    by_taxon = [s for s in others if has_ranks(s.header[1:]) and not names_samples(s.header[0])]
    # A sheet of numbers alone may be another table of counts, whichever way round.
    by_sample = [each for each in others if names_samples(each.header[0]) and each.has_words()]
    hints = replace(
        hints, sample_ids=hints.sample_ids or {id_ for each in by_sample for id_ in each.text(0)}
    )
    try:
        content = layouts.read(chosen, name, hints)
        if not title:
            _refuse_doubt(content, others)
    except ValueError as error:
        if len(grids) == 1:
            raise
        choice = f"Choose from {listing(titles, 20)} with {option('sheet=')}."
        raise ValueError(f"{error} This is the sheet {chosen.title!r}. {choice}") from None

    samples, taxa = content.counts.axes
    content.notes.append(f"Took the counts from the sheet {chosen.title!r}.")
    by_taxon = [each for each in by_taxon if companions.overlap(each, taxa)[0] > len(taxa) / 2]
    if by_taxon and content.taxonomy is None and not hints.taxon_ids:
        content.taxonomy = companions.read_taxonomy(by_taxon[:1], taxa)
        content.notes.append(f"Took the taxonomy from the sheet {by_taxon[0].grid.title!r}.")
    complete = [each for each in others if companions.overlap(each, samples)[0] == len(samples)]
    complete = [each for each in complete if not taxa.isin(each.header).any()]
    if complete and content.metadata is None:
        content.metadata = companions.read_metadata(complete[:1], samples)
        content.notes.append(f"Took metadata from the sheet {complete[0].grid.title!r}.")
    return content


def _refuse_doubt(content: Content, others: list[Sheet]) -> None:
    """A first sheet of numbers by sample may be the metadata of a later sheet's counts."""
    samples, taxa = content.counts.axes
    if content.taxa_in == "rows" or share(taxa.tolist(), is_taxon_id) > 0.5:
        return
    for each in others:
        if samples.isin(each.header).mean() > 0.5 or share(each.header, is_taxon_id) > 0.5:
            raise ValueError(f"The counts may be here, or on the sheet {each.grid.title!r}.")
