"""Shotgun profiles from MetaPhlAn, Kraken and Bracken, which may stack every rank in one table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib._utils.spelling import option
from mcvlib.tables import matrix, taxonomy
from mcvlib.tables.readers.content import Content
from mcvlib.tables.readers.numbers import is_number
from mcvlib.tables.readers.sheet import Sheet

_RANK_OF_CODE = dict(zip("DKPCOFGS", taxonomy.RANKS, strict=False))
_KRAKEN_CODE = re.compile(r"[URDKPCOFGS]\d*|-")


def read(sheet: Sheet, name: str) -> Content | None:
    """The profile in a sheet, or None if it is laid out as a plain table."""
    header, keys = sheet.header, sheet.keys
    if keys[:3] == ["name", "taxonomyid", "taxonomylvl"]:
        return _bracken(sheet, name)
    if keys[:2] == ["perc", "totall"]:
        return _kraken(sheet, _by_suffix(sheet, "_all", first=3))
    if len(header) in (6, 8) and is_number(header[0]) and _KRAKEN_CODE.fullmatch(header[-3]):
        return _kraken(Sheet(sheet.grid, headed=False), {1: name})
    if keys[0] == "cladename" and "relativeabundance" in keys:
        counts = _samples(sheet, {keys.index("relativeabundance"): name}, sheet.text(0))
        return Content(counts, "a MetaPhlAn profile")
    if len(header) == 2 and re.fullmatch(r"metaphlan\d?analysis", keys[1]):
        return Content(_samples(sheet, {1: name}, sheet.text(0)), "a MetaPhlAn profile")
    if len(header) == 2 and taxonomy.is_clade(header[0]) and is_number(header[1]):
        sheet = Sheet(sheet.grid, headed=False)
        return Content(_samples(sheet, {1: name}, sheet.text(0)), "a profile in MetaPhlAn's style")
    return None


def _by_suffix(sheet: Sheet, suffix: str, first: int) -> dict[int, str]:
    headings = list(enumerate(sheet.header))[first:]
    return {c: heading.removesuffix(suffix) for c, heading in headings if heading.endswith(suffix)}


def _samples(sheet: Sheet, names: dict[int, str], taxa: list[str]) -> pd.DataFrame:
    sheet.check_shape()
    return sheet.values(list(names), taxa).T.set_axis(list(names.values()))


def _bracken(sheet: Sheet, name: str) -> Content:
    sheet.check_shape()
    if "newestreads" in sheet.keys:
        samples = {sheet.keys.index("newestreads"): name}
    else:
        samples = _by_suffix(sheet, "_num", first=3) or _by_suffix(sheet, "_frac", first=3)
    levels = set(sheet.text(2))
    if len(levels) > 1:
        raise ValueError(f"It mixes the ranks {listing(sorted(levels))}. Keep the rows of one.")
    names = pd.Series(sheet.text(0))
    # NCBI has namesakes, such as the bacterium and the stick insect Bacillus.
    ids = names.mask(names.duplicated(keep=False), names + " " + pd.Series(sheet.text(1)))
    counts = _samples(sheet, samples or dict(list(enumerate(sheet.header))[3:]), ids.tolist())
    level = levels.pop()
    ranks = pd.DataFrame({_RANK_OF_CODE.get(level, "strain"): names}).set_axis(ids)
    return Content(counts, f"a Bracken table at the level {level}", taxonomy=ranks)


def _kraken(sheet: Sheet, samples: dict[int, str]) -> Content:
    """Reads per clade, under lineages that are rebuilt from the report's indented tree."""
    ancestors: list[tuple[int, str]] = []
    lineages = []
    for code, name, indent in zip(sheet.text(-3), sheet.text(-1), sheet.indents(-1), strict=True):
        ancestors = [each for each in ancestors if each[0] < indent]
        if code == "R2" and name in ("Bacteria", "Archaea", "Eukaryota"):
            code = "D"  # databases built since NCBI renamed its top rank
        if code in _RANK_OF_CODE:
            ancestors.append((indent, f"{code.lower()}__{name}"))
            lineages.append("|".join(level for _, level in ancestors))
        else:
            lineages.append("unclassified" if code == "U" else "")
    sheet.keep([bool(lineage) for lineage in lineages])
    if len(sheet.rows) > 1 and not any(sheet.indents(-1)):
        raise ValueError("This Kraken report has no indented clades. Give it as Kraken wrote it.")
    return Content(_samples(sheet, samples, list(filter(None, lineages))), "a Kraken report")


def is_stacked(content: Content) -> bool:
    """Whether clades stand beside their own members, so that reads are counted many times.

    QIIME's `Bacteria;Firmicutes` may stand beside its classes too, but holds only the reads that
    got no further. A clade that includes its members is never the smaller.
    """
    counts = content.counts
    position = {taxon: place for place, taxon in enumerate(counts.columns.tolist())}
    for separator, least_share in (("|", 0.0), (";", 0.9)):
        parents = {t: t.rpartition(separator)[0] for t in position if separator in t}
        pairs = [(position[t], position[p]) for t, p in parents.items() if p in position]
        if len(pairs) > least_share * len(parents):
            members, clades = (
                matrix.dense(matrix.array(counts)[:, list(side)])
                for side in zip(*pairs, strict=True)
            )
            if (members <= clades * 1.001 + 1e-4).all(axis=0).mean() > 0.9:
                return True
    # With lineages cut to their last names, the broadest rank still covers each of the others.
    names = [t for t in position if "|" not in t and ";" not in t and taxonomy.is_lineage(t)]
    ranks = np.array(taxonomy.last_ranks(names))
    if content.ranks is not None:
        names, ranks = list(position), content.ranks.reindex(counts.columns).to_numpy()
    places, values = np.array([position[name] for name in names]), matrix.array(counts)
    sums = [values[:, places[ranks == r]].sum(axis=1) for r in taxonomy.ORDER if r in set(ranks)]
    return len(sums) > 2 and all((each <= sums[0] * 1.001).all() for each in sums)


def one_rank(content: Content, rank: str | None) -> Content:
    """One rank of a stacked table (species, or else the finest), with its unassigned bin."""
    taxa = content.counts.columns
    if any("|g__" in taxon and not taxonomy.is_lineage(taxon) for taxon in taxa):
        raise ValueError(
            "The table holds functions beside their shares by species, as HUMAnN writes them. "
            "Keep only the rows without '|', or only those with it."
        )
    ranks = np.array(taxonomy.last_ranks(taxa))
    if content.ranks is not None:
        ranks = content.ranks.reindex(taxa).to_numpy()
    unassigned = np.array([taxonomy.is_unassigned(t) or t in content.unassigned for t in taxa])
    present = [each for each in taxonomy.ORDER if each in ranks[~unassigned]]
    if present[-1] in taxonomy.LEVELS and str(rank).lower() not in taxonomy.LEVELS:
        raise ValueError(
            "The table stacks clades beside their members, and its lineages have no prefixes and "
            "over seven levels. Say which level to take, as in " + option("rank='level6'") + "."
        )
    rank = rank.lower() if rank else "species" if "species" in present else present[-1]
    if rank not in present:
        raise ValueError(
            f"The table has no rows at the rank {rank!r}, only at {listing(present, 10)}."
        )
    counts = matrix.cut(
        content.counts, columns=(unassigned & ~taxa.str.contains("[|;]")) | (ranks == rank)
    )
    note = f"Ranks are stacked in the file: took the rank of {rank}, and left out the others."
    return replace(content, counts=counts, stacked=True, notes=[*content.notes, note])
