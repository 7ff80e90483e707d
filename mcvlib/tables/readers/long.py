"""Long tables, with a row for each sample and taxon, as psmelt and Kaiju write them."""

from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib.tables import headings, matrix, taxonomy
from mcvlib.tables.metadata import refuse_respellings
from mcvlib.tables.orientation import Hints, names_samples, names_taxa, orient
from mcvlib.tables.readers import files
from mcvlib.tables.readers.content import Annotations, Content
from mcvlib.tables.readers.sheet import Sheet


def read(sheet: Sheet, hints: Hints) -> Content | None:
    """The wide table, or None if the sheet is not a long one."""
    if not (roles := _roles(sheet, hints)):
        return None
    sample, names, value = roles
    samples, taxa = pd.Series(sheet.text(sample)), pd.Series(sheet.text(names[0]))
    if sheet.keys[sample].startswith("file"):
        short = {each: files.stem(PurePosixPath(each)) for each in samples.unique()}
        samples = samples.map(short) if len(set(short.values())) == len(short) else samples
    refuse_respellings(samples.rename(sheet.header[sample]))
    # Names that are nearly alike are two taxa if another id says so.
    in_doubt = taxa.groupby(np.array(sheet.text(names[1])) if names[1:] else np.zeros(len(taxa)))
    refuse_respellings(taxa[in_doubt.transform("nunique") > 1].rename(sheet.header[names[0]]))
    for column in [*names[1:], None]:  # Another id may tell namesakes apart.
        repeated = pd.concat([samples, taxa], axis=1).duplicated()
        if repeated.any() and column is not None:
            taxa = taxa.mask(taxa.isin(taxa[repeated]), taxa + " " + pd.Series(sheet.text(column)))
        elif repeated.any():
            name = sheet.text(names[0])[repeated.argmax()]
            raise ValueError(
                f"It is a long table, but the sample {samples[repeated].iloc[0]!r} has several "
                f"rows for {name!r}. Keep one row for each sample and taxon."
            )
    is_reads = hints.kind == "reads"
    usable = sheet.drop_empty_bins([value], taxa.tolist())
    samples, taxa = samples[usable], taxa[usable]
    values = sheet.values([value], samples + ", " + taxa, gaps=not is_reads).to_numpy()[:, 0]
    (rows, sample_ids), (columns, taxon_ids) = pd.factorize(samples), pd.factorize(taxa)
    if is_reads:
        from scipy.sparse import coo_array

        wide = coo_array((values, (rows, columns)))
    else:
        wide = np.full((len(sample_ids), len(taxon_ids)), np.nan)
        wide[rows, columns] = values

    used = listing(sheet.header[each] for each in (sample, names[0], value))
    content = Content(matrix.labelled(wide, sample_ids, taxon_ids), f"a long table ({used})", "")
    others = [c for c, name in enumerate(sheet.header) if name and c not in (sample, value)]
    ranks = [c for c in others if taxonomy.has_ranks([sheet.header[c]])]
    if ranks and (ranks != names[:1] or sheet.keys[ranks[0]] in taxonomy.RANK_HEADINGS):
        content.taxonomy = sheet.words(ranks, taxa).groupby(level=0).first()
    others = [
        c
        for c in others
        if c not in ranks + names and headings.measure_rank(sheet.header[c]) is None
    ]
    by_sample = sheet.words(others, samples).groupby(level=0)
    facts = by_sample.first().loc[:, by_sample.nunique().max() == 1]
    content.metadata = Annotations(facts, sheet.grid.delimiter)
    content.unassigned = taxonomy.bins_by_number(sheet.header[names[0]], taxon_ids)
    return content


def _roles(sheet: Sheet, hints: Hints) -> tuple[int, list[int], int] | None:
    """The column of samples, those that may name the taxa (the likeliest first), and the values."""
    header, keys = sheet.header, sheet.keys
    named = [c for c, heading in enumerate(header) if heading]
    samples = [c for c in named if names_samples(header[c]) or keys[c] in ("file", "filename")]
    if not samples and len(named) != 3:
        return None

    def repeats(column: int) -> bool:
        return len(set(sheet.text(column))) < len(sheet.rows)

    taxa = [c for c in named if names_taxa(header[c]) or keys[c] == "name"]
    finest = {rank: -place for place, rank in enumerate(taxonomy.ORDER, -len(taxonomy.ORDER))}
    taxa.sort(key=lambda c: (finest.get(keys[c], 0), taxonomy.names_ncbi_ids(header[c]), c))
    value = headings.best_measure(header)
    if value is None and len(named) == 3 and not sheet.is_text(named[2]):
        value = named[2] if all(map(sheet.is_text, named[:2])) else None
    if value is None and samples and taxa:
        value = _only_numbers(sheet, samples[0], taxa)
    if value is None:
        return None
    if samples and taxa and (repeats(samples[0]) or repeats(taxa[0])):
        return samples[0], taxa, value
    pair = [c for c in named if c != value]
    if len(pair) != 2 or not all(map(repeats, pair)):
        return None
    if samples or taxa:
        first_is_taxa = pair[0] in taxa or pair[1] in samples
    else:
        first, second = (list(dict.fromkeys(sheet.text(c))) for c in pair)
        first_is_taxa = orient("", first, second, False, hints)[0] == "rows"
    return (pair[1], pair[:1], value) if first_is_taxa else (pair[0], pair[1:], value)


def _only_numbers(sheet: Sheet, sample: int, taxa: list[int]) -> int | None:
    """If the samples have several taxa each, the one column of numbers that varies within them."""
    ids = pd.Series(sheet.text(sample))
    if ids.nunique() > 0.75 * len(ids) or len(set(sheet.text(taxa[0]))) == 1:
        return None
    others = [c for c, name in enumerate(sheet.header) if name and c not in (sample, *taxa)]
    found = [
        c
        for c in others
        if not sheet.is_text(c) and pd.Series(sheet.text(c)).groupby(ids).nunique().max() > 1
    ]
    if len(found) > 1:
        raise ValueError(
            f"The ids in {sheet.header[sample]!r} are repeated ({listing(ids[ids.duplicated()], 1)}"
            f"). If it is a long table, which of {listing(sheet.header[c] for c in found)} holds "
            "the counts? Head that column 'count'. Otherwise, rename or merge the repeats."
        )
    return found[0] if found else None
