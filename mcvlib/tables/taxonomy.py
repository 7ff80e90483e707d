"""Lineages as the field's tools write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import pandas as pd

from mcvlib._utils.checks import key, listing
from mcvlib._utils.spelling import option

RANKS = ("domain", "kingdom", "phylum", "class", "order", "family", "genus", "species", "strain")
#: The places in a lineage whose ranks cannot be known.
LEVELS = tuple(f"level{number}" for number in range(1, 61))
#: Every rank, from the broadest to the finest.
ORDER = (
    *("superkingdom", "domain", "kingdom", "supergroup", "division", "subdivision", "phylum"),
    *("subphylum", *RANKS[3:], *LEVELS),
)
_PHYLOSEQ_HEADINGS = {f"{word}{number}" for word in ("rank", "ta") for number in range(1, 16)}
RANK_HEADINGS = {*ORDER, *_PHYLOSEQ_HEADINGS}
LINEAGE_HEADINGS = {
    *("taxonomy", "taxon", "lineage", "consensuslineage", "classification"),
    *("otucontaxonomy", "taxdetail", "consensustaxonomy"),
}
SEQUENCE = re.compile(r"[ACGTUN]{30,}", re.I)
HASH = re.compile(r"[0-9a-f]{32,64}")
UNRANKED = (
    "Lineages with no prefixes, and one level or over seven, do not say their ranks, which are "
    "called level1, level2 and so on. To name them, give a taxonomy with a column per rank."
)

_RANK_OF_PREFIX = dict(zip("dkpcofgst", RANKS, strict=True)) | {"sk": "domain", "x": "no rank"}
_PREFIX = re.compile(r"(sk|[dkpcofgstx])(?:__|:)|(?:D_|level)\d+__")
_MINOR_PREFIX = re.compile(r"[a-z]{2,3}__")  # such as UNITE's sh__ and RESCRIPt's cs__
_DOMAIN = re.compile(r"(Bacteria|Archaea|Eukaryota|Viruses|Fungi|Root|cellular organisms);")
SEPARATOR = re.compile(r"[;|]|,\s*(?=[dkpcofgst](?:__|:))")
_CONFIDENCE = re.compile(r"(\(\d+(\.\d+)?\)|\s*\[\d+(\.\d+)?%\])$")
_NO_NAME = (
    r"unassigned|unclassified|unknown|unidentified|unmapped|unintegrated|ungrouped"
    r"|no[ _]?(blast )?hits?|others?|root|\?+"
)
_UNASSIGNED = re.compile(
    rf"(\w+__)?({_NO_NAME})([;|]\s*(\w*__)?(\w*({_NO_NAME}|_none)|NA)?)*"
    r"|mapped_(unclassified|filtered)|reads_unmapped|motu\S*_unassigned"
    r"|(cannot be assigned|belong) to a .*",
    re.I,
)
_PLACEHOLDER = re.compile(
    rf"_*|NA|nan|none|no data|multi-affiliation|{_NO_NAME}|.*_(unclassified|none)|unclassified_.*"
    rf"|unknown[ _]({'|'.join(RANKS)})",
    re.I,
)
#: The codes of nomenclature give the names of these ranks their own endings.
_ENDING = re.compile(
    r"(?P<kingdom>[A-Z][a-z]+ati|Metazoa|Viridiplantae)|(?P<order>[A-Z][a-z]+ales)"
    r"|(?P<family>[A-Z][a-z]+aceae)"
)
_AGREEMENT = 0.8  # the share of a root's lineages that must agree on an unusual layout


def is_lineage(text: str) -> bool:
    """Whether an id spells out ranks, as `g__Blautia` and `Bacteria;Firmicutes;Bacilli` do."""
    marked = _PREFIX.match(text) or _DOMAIN.match(text)
    return bool(marked) or (text.count(";") >= 2 and "=" not in text)


def is_unassigned(taxon: str) -> bool:
    """Whether an id names the bin of reads that were assigned to nothing."""
    return bool(_UNASSIGNED.fullmatch(taxon))


def is_nameless(taxon: str) -> bool:
    """Whether an id is what tools write for want of a name, or names a whole domain."""
    return bool(_PLACEHOLDER.fullmatch(taxon) or _DOMAIN.match(f"{taxon};"))


def is_clade(text: str) -> bool:
    """Whether an id is what a classifier gives: a lineage, or its word for none."""
    return is_lineage(text) or is_unassigned(text)


def prefix(rank: str) -> str:
    """The letter that marks a rank in a lineage; a rank without one goes by its name."""
    if rank == "superkingdom":
        return "sk"
    return next((letter for letter, each in _RANK_OF_PREFIX.items() if each == rank), rank)


@lru_cache(maxsize=1 << 16)
def _read_level(text: str) -> tuple[str | None, str | None]:
    """The rank that one level of a lineage declares, and its name; either may be missing."""
    text = _CONFIDENCE.sub("", text.strip().strip('"'))
    marker = _PREFIX.match(text)
    name = text[marker.end() if marker else 0 :].strip('" ').removeprefix("__")
    rank = _RANK_OF_PREFIX.get(marker[1]) if marker else None
    return rank, None if _PLACEHOLDER.fullmatch(name) else name


def _levels(lineage: str) -> list[tuple[str | None, str | None]]:
    levels = SEPARATOR.split(re.sub(r"^Root[^;]*;", "", lineage.strip().rstrip(";")))
    return list(map(_major_level, levels))


@lru_cache(maxsize=1 << 16)
def _major_level(text: str) -> tuple[str | None, str | None]:
    is_minor = _MINOR_PREFIX.match(text.strip()) and not _PREFIX.match(text.strip())
    return (None, None) if is_minor else _read_level(text)


def _ranked(lineages: Iterable[str]) -> Iterator[list[tuple[str, str | None]]]:
    """Each lineage as pairs of rank and name. A prefix gives the rank; without one, the place does.

    Endings such as -ales and -aceae show which ranks the places have under each root: by default
    kingdom to species, but there may be a domain too, or no kingdom. Where lineages go deeper than
    that allows, or disagree, as NCBI's and SILVA's eukaryotes do, the ranks are unknown. So are
    those of names that all stand alone.
    """
    texts = list(lineages)
    split = list(map(_levels, texts))
    shifts: dict[str | None, Counter[int]] = defaultdict(Counter)
    depths: Counter[str | None] = Counter()
    for text, levels in zip(texts, split, strict=True):
        root = levels[0][1]
        if bare := [place for place, (rank, name) in enumerate(levels) if name and not rank]:
            depths[root] = max(depths[root], bare[-1] + 1)
            if anchors := _anchors(levels):
                place, rank = max(anchors.items())
                shifts[root][place - RANKS[1:].index(rank)] += 1
            elif re.match(r"[^;]*;\s*\w+_none\b", text):  # EPI2ME's word for no kingdom
                shifts[root][1] += 1
    overall = sum(shifts.values(), Counter())
    usual = {root: _usual_ranks(shifts[root] or overall, depth) for root, depth in depths.items()}
    are_lone = all(len(levels) == 1 and not levels[0][0] for levels in split)
    if are_lone and max(overall.values(), default=0) < _AGREEMENT * len(usual):
        usual = {root: RANKS[1:8] if _DOMAIN.match(f"{root};") else () for root in usual}
    for levels in split:
        root = levels[0][1]
        places = () if root == "cellular organisms" else usual.get(root, RANKS[1:8])
        places = _anchored(places, _anchors(levels)) if places else ()
        places = (*places, *LEVELS[len(places) :])
        yield [(rank or place, name) for (rank, name), place in zip(levels, places, strict=False)]


def _anchors(levels: list[tuple[str | None, str | None]]) -> dict[int, str]:
    """The first place at which a name has the ending of each rank."""
    found: dict[str, int] = {}
    for place, (rank, name) in enumerate(levels):
        ending = name and not rank and _ENDING.fullmatch(name)
        if ending and (ending.lastgroup != "kingdom" or place < 2):
            found.setdefault(str(ending.lastgroup), place)
    return {place: rank for rank, place in found.items()}


def _usual_ranks(shifts: Counter[int], depth: int) -> tuple[str, ...]:
    """The ranks of the places, given how far lineages put them from the usual; none if unknown."""
    shift, votes = shifts.most_common(1)[0] if shifts else (0, 0)
    if shift > 1 or (shift and votes < _AGREEMENT * shifts.total()) or depth > 7 + shift:
        return ()
    return RANKS[1 - shift : 8]


def _anchored(usual: tuple[str, ...], anchors: dict[int, str]) -> tuple[str, ...]:
    """The ranks of a lineage that skips one or adds one, and so differs from its relatives."""
    for place, rank in anchors.items():
        finer = RANKS[RANKS.index(rank) : 8]
        broader = [each if each not in finer else "no rank" for each in usual[:place]]
        usual = (*broader, *["no rank"] * (place - len(broader)), *finer)
    return usual


def from_lineages(lineages: pd.Series) -> pd.DataFrame:
    """A column per rank, from one lineage per taxon.

    >>> from_lineages(pd.Series(["k__Bacteria; p__Firmicutes; c__"])).to_dict("records")
    [{'kingdom': 'Bacteria', 'phylum': 'Firmicutes'}]
    """
    codes, distinct = pd.factorize(lineages.astype(object).fillna("").astype(str))
    rows = [
        # Below the top, d: is PR2's division and sk__ is SILVA's superkingdom.
        {rank: name for place, (rank, name) in enumerate(levels) if rank != "domain" or not place}
        for levels in _ranked(distinct)
    ]
    ranks = in_order(pd.DataFrame(rows, index=range(len(distinct))))
    return ranks.dropna(axis=1, how="all").iloc[codes].set_axis(lineages.index)


def in_order(names: pd.DataFrame) -> pd.DataFrame:
    return names[[rank for rank in ORDER if rank in names]]


def from_ids(taxa: pd.Index) -> pd.DataFrame:
    """The ranks that the ids themselves spell out; no columns when none does."""
    return from_lineages(pd.Series([t if is_lineage(t) else "" for t in taxa.tolist()], index=taxa))


def last_ranks(lineages: Iterable[str]) -> list[str]:
    """The rank at which each lineage ends, named or not; if any is unranked, each one's level."""
    ranked = list(_ranked(lineages))
    by_level = any(levels[0][0] in LEVELS for levels in ranked)
    return [LEVELS[len(levels) - 1] if by_level else levels[-1][0] for levels in ranked]


def has_ranks(headings: Iterable[object]) -> bool:
    """Whether some heading is that of a rank, or of a column of lineages."""
    return any(key(heading) in RANK_HEADINGS | LINEAGE_HEADINGS for heading in headings)


def within(facts: pd.DataFrame) -> pd.DataFrame | None:
    """The taxonomy among facts about taxa: ranks, or lineages under any heading; or None."""
    if has_ranks(facts.columns):
        return facts
    for name, column in facts.items():
        if _are_lineages(column):
            return facts[[name]].set_axis(["taxonomy"], axis=1)
    return None


def _are_lineages(column: pd.Series, test: Callable[[str], object] = is_lineage) -> bool:
    some = column.iloc[:: len(column) // 200 + 1]
    return 2 * sum(bool(test(str(each))) for each in some) > len(some)


def names_ncbi_ids(heading: str) -> bool:
    return bool(re.fullmatch(r"(ncbi)?tax(on|onomy)?id", key(heading)))


def bins_by_number(heading: str, taxa: Iterable[str]) -> tuple[str, ...]:
    """The ids that mean no taxon: mOTUs' -1 and, among NCBI's numbers, 0."""
    numbers = ("-1", "0") if names_ncbi_ids(heading) else ("-1",)
    return tuple(taxon for taxon in taxa if taxon in numbers)


def tidy(given: pd.DataFrame) -> pd.DataFrame:
    """A lower-case column per rank, and names without prefixes, confidences or placeholders.

    A column of whole lineages is split. Columns that are not ranks, such as scores, are left out.
    """
    keys = [key(column) for column in given.columns]
    ranks = [place for place, each in enumerate(keys) if each in RANK_HEADINGS]
    whole = [place for place, each in enumerate(keys) if each in LINEAGE_HEADINGS]
    if len(ranks) == 1 and not whole and _are_lineages(given.iloc[:, ranks[0]], SEPARATOR.search):
        whole = ranks  # LotuS heads them with their last rank.
    if whole and len(ranks) < 2:
        return from_lineages(given.iloc[:, whole[0]])
    if not ranks:
        raise ValueError(
            "The taxonomy needs a column of lineages named 'taxonomy', or columns named after "
            f"ranks ({', '.join(RANKS)}). Its columns are {listing(given.columns, 10)}."
        )
    names = given.iloc[:, ranks].set_axis([keys[place] for place in ranks], axis=1)
    names = names.loc[:, ~names.columns.duplicated()].astype(object)
    if set(names) <= _PHYLOSEQ_HEADINGS:  # a lineage, cut into columns
        return from_lineages(names.where(names.notna(), "").astype(str).agg(";".join, axis=1))
    return in_order(names).map(lambda name: _read_level(str(name))[1], na_action="ignore")


def down_to(taxonomy: pd.DataFrame, rank: str) -> pd.DataFrame:
    """A copy of the columns from the broadest rank to this one, which every lineage must allow."""
    ranks = list(taxonomy.columns)
    if rank not in ranks:
        known = f"its ranks are {listing(ranks, 20)}" if ranks else "give it a taxonomy"
        why = f" {UNRANKED}" if LEVELS[0] in ranks else ""
        raise ValueError(f"Cannot collapse the table to {rank!r}: {known}.{why}")
    alike = taxonomy.columns.isin(LEVELS) == (rank in LEVELS)
    others = taxonomy[taxonomy.loc[:, alike].isna().all(axis=1)].dropna(how="all")
    if len(others):
        roots = dict.fromkeys(next(iter(names.values())) for names in named_levels(others))
        raise ValueError(
            f"Cannot collapse the table to {rank!r}, which the lineages of {listing(roots)} lack. "
            f"Leave them out with {option(f'exclude={next(iter(roots))!r}')}. {UNRANKED}"
        )
    return taxonomy[ranks[: ranks.index(rank) + 1]].copy()


def named_levels(taxonomy: pd.DataFrame) -> list[dict[str, str]]:
    """For each taxon, the ranks that have a name, from the broadest to the finest."""
    ranks = list(taxonomy.columns)
    return [
        {rank: name for rank, name in zip(ranks, row, strict=True) if isinstance(name, str)}
        for row in taxonomy.to_numpy(dtype=object)
    ]


def matching(taxonomy: pd.DataFrame, query: str) -> pd.Index:
    """The taxa that have this id, or whose lineage holds each name in the query."""
    if query in taxonomy.index:
        return pd.Index([query])

    def plain(names: Iterable[str | None]) -> set[str]:
        return {name.replace("_", " ").strip("[]").casefold() for name in names if name}

    wanted = plain(name for _, name in _levels(query)) or plain([query])
    lineages = zip(taxonomy.index, named_levels(taxonomy), strict=True)
    return taxonomy.index[
        [wanted <= plain([taxon, *names.values(), binomial(names)]) for taxon, names in lineages]
    ]


def binomial(names: dict[str, str]) -> str | None:
    """The binomial, which Greengenes and DADA2 split over two ranks."""
    species, genus = names.get("species"), names.get("genus")
    return f"{genus} {species}" if species and genus and species[0].islower() else species
