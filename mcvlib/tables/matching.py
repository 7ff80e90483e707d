"""Finding the taxa of one study in another."""

import pandas as pd

from mcvlib._utils.checks import counted

#: If a larger share of the common ids name different lineages, each study numbered its own taxa.
MOST_CLASHES = 0.5


def counterparts(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """For each taxon of one taxonomy, its ``match`` in another and what it was found ``by``.

    Ids go first. The rest match if, at the ranks that both have, they are the only taxon of their
    lineage on either side. Notes say how it went.

    Example:
        >>> ours = pd.DataFrame({"genus": ["Blautia", "Dorea"]}, index=["ASV1", "ASV2"])
        >>> theirs = pd.DataFrame({"genus": ["Dorea", "Blautia"]}, index=["ASV1", "ASV2"])
        >>> counterparts(ours, theirs)[0]["match"].tolist()
        ['ASV2', 'ASV1']
    """
    ranks = ours.dropna(axis=1, how="all").columns.intersection(
        theirs.dropna(axis=1, how="all").columns, sort=False
    )
    ours, theirs = (each[ranks].map(_spelling, na_action="ignore") for each in (ours, theirs))
    common, notes = ours.index.intersection(theirs.index, sort=False), []
    # Higher ranks are often renamed, so the lowest one that both have is compared.
    same = ours.loc[common].eq(theirs.loc[common]).astype(float)
    same = same.where(ours.loc[common].notna() & theirs.loc[common].notna())
    lowest = same.ffill(axis=1).iloc[:, -1].dropna() if len(ranks) else pd.Series(dtype=float)
    if (lowest == 0).sum() > MOST_CLASHES * len(lowest):
        notes.append("The same ids name different taxa in the two tables, so they were not used.")
        common = common[:0]

    mine, yours = (_lineages(each).drop(common, errors="ignore") for each in (ours, theirs))
    sole = [each.drop_duplicates(keep=False) for each in (mine, yours)]
    by_lineage = sole[0].map(pd.Series(sole[1].index, sole[1].to_numpy())).dropna()
    found = pd.DataFrame(
        {
            "match": [*common, *by_lineage],
            "by": ["id"] * len(common) + ["lineage"] * len(by_lineage),
        },
        index=[*common, *by_lineage.index],
        dtype=str,
    )
    notes.append(
        f"Matched {len(found):,} of {counted(len(ours), 'taxon', 'taxa')}: {len(common):,} by id "
        f"and {len(by_lineage):,} by lineage."
    )
    if unclear := mine.isin(yours).sum() - len(by_lineage):
        notes.append(
            f"For {counted(unclear, 'taxon', 'taxa')}, several share the lineage. Collapse both "
            "tables to one rank to match those."
        )
    return found.reindex(ours.index), notes


def _spelling(name: object) -> str:
    return str(name).casefold().replace("_", " ")


def _lineages(taxonomy: pd.DataFrame) -> pd.Series:
    """The lineage as text, for the taxa that have any name."""
    named = taxonomy.dropna(how="all").astype(object).fillna("")
    return pd.Series([";".join(names) for names in named.to_numpy()], named.index, dtype=str)
