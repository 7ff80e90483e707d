"""Short, readable labels for taxa."""

import hashlib
import re
from collections import Counter

import pandas as pd

from mcvlib.tables.taxonomy import (
    HASH,
    LEVELS,
    RANKS,
    SEPARATOR,
    SEQUENCE,
    binomial,
    is_lineage,
    is_unassigned,
    named_levels,
)

LABEL_WIDTH = 44
_VAGUE = re.compile(r"uncultured|unidentified|(.*[ _])?metagenome|ambiguous|incertae|sp\.?$", re.I)


def _label(taxon: str, names: dict[str, str], finest: str | None) -> str:
    names = {rank: name for rank, name in names.items() if not _VAGUE.match(name)}
    if species := binomial(names):
        names["species"] = species
    name = next(reversed(names.values()), "")
    name = name if name == taxon else name.replace("_", " ")
    if name and (is_lineage(taxon) or taxon.split(";")[-1] in names.values()):
        return name if finest in names or LEVELS[0] in names else f"{name} (unclassified)"
    if is_unassigned(taxon):
        return SEPARATOR.split(taxon)[0]
    if SEQUENCE.fullmatch(taxon):  # QIIME 2 and ampliseq know a sequence by its MD5
        taxon = hashlib.md5(taxon.encode(), usedforsecurity=False).hexdigest()
    if HASH.fullmatch(taxon):
        return f"{name[: LABEL_WIDTH - 7] or 'ASV'} {taxon[:6]}"
    if not name or name.casefold() in taxon.replace("_", " ").casefold():
        return taxon
    return f"{name[: max(LABEL_WIDTH - len(taxon) - 1, 20)]} {taxon}"


def _full_labels(taxonomy: pd.DataFrame, part: str) -> list[str]:
    finest = next((r for r in reversed(RANKS) if r in taxonomy and taxonomy[r].notna().any()), None)
    lineages = zip(taxonomy.index, named_levels(taxonomy), strict=True)
    return [_label(taxon.removesuffix(f" ({part})"), names, finest) for taxon, names in lineages]


def labels(taxonomy: pd.DataFrame, parts: pd.Series | None = None) -> pd.Series:
    """A short, unique label per taxon: its finest name, with enough of its id to trace it.

    A label that occurs in several of the ``parts`` of a joined table gets its part's name.
    """
    parts = pd.Series("", taxonomy.index) if parts is None else parts
    full = pd.Series("", taxonomy.index)
    for part in parts.unique():
        full[parts == part] = _full_labels(taxonomy[parts == part], part)
    if parts.nunique() > 1:
        full = full.mask(parts.groupby(full).transform("nunique") > 1, full + " (" + parts + ")")
    short = [text if len(text) <= LABEL_WIDTH else f"{text[:30]}…{text[-13:]}" for text in full]
    taken, repeats = set(short), Counter(short)
    numbers: Counter[str] = Counter()
    for position, text in enumerate(short):
        while repeats[text] > 1 and short[position] in taken:
            numbers[text] += 1
            short[position] = f"{text} #{numbers[text]}"
        taken.add(short[position])
    return pd.Series(short, index=taxonomy.index, name="label")
