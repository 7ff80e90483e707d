"""The count table, with what is known about its samples and its taxa."""

import copy
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_list_like

from mcvlib._utils.checks import counted, finite_values, listing, text_ids
from mcvlib.tables import metadata as samples
from mcvlib.tables import taxonomy as lineages


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, as a tuple without repeats."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return () if names in (None, "") else (str(names),)
    return tuple(dict.fromkeys(map(str, names)))


class Table:
    """Counts, samples x taxa, as they were given: nothing is filtered yet.

    Parameters
    ----------
    counts : samples in rows and taxa in columns. It is copied, and its ids become text.
    taxonomy : a column per rank, indexed by taxon. By default, what the ids spell out.
    metadata : indexed by sample, in any order; it may hold further samples.
    groups : the metadata column whose samples stay together in every split, such as the subject.
    covariates : metadata columns that every fit adjusts for. Text is categorical.
    unassigned : taxa that count towards depth but are not nodes. By default, those with ids such
        as `Unassigned` or `Other`.
    name : what titles and reports call the table.
    notes : sentences on what was read and what was left out.

    Examples
    --------
    >>> counts = pd.DataFrame({"Blautia": [3, 0, 8], "Dorea": [1, 5, 2]}, index=["a", "b", "c"])
    >>> sites = pd.DataFrame({"site": ["skin", "gut", "gut"]}, index=["c", "b", "a"])
    >>> Table(counts, metadata=sites).select("site=gut")
    <Table 'table': 2 samples x 2 taxa>
    """

    def __init__(
        self,
        counts: pd.DataFrame,
        *,
        taxonomy: pd.DataFrame | None = None,
        metadata: pd.DataFrame | None = None,
        groups: str | None = None,
        covariates: str | Iterable[str] = (),
        unassigned: str | Iterable[str] | None = None,
        name: str = "table",
        notes: Iterable[str] = (),
    ) -> None:
        self.counts = _checked_counts(counts)
        for role, frame in (("taxonomy", taxonomy), ("metadata", metadata)):
            if frame is not None and not isinstance(frame, pd.DataFrame):
                raise ValueError(f"The {role} must be a DataFrame. For a file, use mcv.load.")
        self.name = name
        if unassigned is None:
            unassigned = filter(lineages.is_unassigned, self.counts.columns.tolist())
        self.unassigned = as_names(unassigned)
        if absent := [taxon for taxon in self.unassigned if taxon not in self.counts.columns]:
            raise ValueError(f"unassigned names {listing(absent)}, which the table lacks.")

        self.taxonomy, on_taxa = _joined_taxonomy(taxonomy, self.counts.columns)
        self.metadata, on_samples = samples.join(
            self.counts[[]] if metadata is None else metadata, self.counts.index
        )
        self.notes = as_names([*as_names(notes), *on_taxa, *on_samples])
        self._set_design(groups, covariates)

    def _set_design(self, groups: str | None, covariates: str | Iterable[str]) -> None:
        if groups is not False and not isinstance(groups, str | None):
            raise ValueError("groups must be the name of one metadata column.")
        self.groups, self.covariates = groups or None, as_names(covariates)
        if self.groups:
            samples.complete_column(self.metadata, self.groups, "groups")
        self._design, self._design_notes = samples.design(self.metadata, self.covariates)
        self.notes = as_names([*self.notes, *self._design_notes])

    def __repr__(self) -> str:
        rows, columns = self.counts.shape
        facts = [f"{counted(rows, 'sample')} x {counted(columns, 'taxon', 'taxa')}"]
        if self.groups:
            facts.append(f"{counted(self.group_codes().max() + 1, 'group')} by {self.groups}")
        if self.covariates:
            facts.append(f"adjusted for {' and '.join(self.covariates)}")
        return f"<Table {self.name!r}: {', '.join(facts)}>"

    @cached_property
    def labels(self) -> pd.Series:
        """A short, unique and readable label for each taxon id."""
        return lineages.labels(self.taxonomy)

    def group_codes(self) -> np.ndarray:
        """Each sample's group as 0, 1, ...; without groups, every sample is its own."""
        if self.groups is None:
            return np.arange(len(self.counts))
        return pd.factorize(self.metadata[self.groups])[0]

    def design(self) -> pd.DataFrame:
        """Samples x covariate terms: numbers as they are, and a 0/1 column for every level."""
        return self._design.copy()

    def using(self, *, groups: str | None = None, covariates: str | Iterable[str] = ()) -> "Table":
        """The same data, not copied, with these groups and covariates in place of its own."""
        other = copy.copy(self)
        other.notes = self._notes_on_data()
        other._set_design(groups, covariates)
        return other

    def take(self, rows: ArrayLike) -> "Table":
        """The samples at these positions, unchecked. The design keeps all of its columns."""
        part, rows = copy.copy(self), np.asarray(rows)
        part.counts = self.counts.iloc[rows]
        part.metadata = self.metadata.iloc[rows]
        part._design = self._design.iloc[rows]
        return part

    def select(self, /, *conditions: str, **values: object) -> "Table":
        """The samples whose metadata meet every condition.

        A condition is text, such as `"site=gut,skin"`, `"site!=gut"`, `"age>=18"` or `"age!="`
        (age is known), or a keyword, such as `site="gut"` or `site=["gut", "skin"]`.
        """
        keep, wording = np.ones(len(self.counts), dtype=bool), list(conditions)
        for condition in conditions:
            keep &= samples.satisfying(self.metadata, str(condition)).to_numpy(dtype=bool)
        for name, value in values.items():
            wanted: Any = value if is_list_like(value) else [value]
            column = samples.column(self.metadata, name, "the selection")
            keep &= samples.among(column, wanted).to_numpy(dtype=bool)
            wording.append(f"{name}={','.join(map(str, wanted))}")
        if not wording:
            return self
        if not keep.any():
            raise ValueError(f"No sample has {' and '.join(wording)}. Widen the selection.")
        note = f"Selected {keep.sum():,} of {len(keep):,} samples: {' and '.join(wording)}."
        return self._derived(note, self.counts[keep], metadata=self.metadata[keep])

    def exclude(self, *taxa: str | Iterable[str]) -> "Table":
        """Without the taxa that have one of these ids, names at any rank, or lineages.

        Names match whole and in any case. The excluded reads no longer count towards depth.
        """
        names = [name for each in taxa for name in as_names(each)]
        gone: set[str] = set()
        for name in names:
            found = lineages.matching(self.taxonomy, name)
            if found.empty:
                found = self.labels.index[self.labels == name]
            if found.empty:
                why = "" if len(self.taxonomy.columns) else " This table has no taxonomy."
                raise ValueError(f"Cannot exclude {name!r}: no taxon has that id or name.{why}")
            gone.update(found)
        if not names:
            return self
        keep = ~self.counts.columns.isin(gone)
        if not keep.any():
            raise ValueError(f"Excluding {listing(names)} leaves no taxa.")
        return self._derived(
            f"Excluded {counted(len(gone), 'taxon', 'taxa')} matching {listing(names, 20)}.",
            self.counts.loc[:, keep],
            unassigned=[taxon for taxon in self.unassigned if taxon not in gone],
        )

    def collapse(self, rank: str) -> "Table":
        """Counts summed over the taxa that share a lineage down to this rank.

        The new ids are those lineages, so namesakes in different families stay apart. Taxa with
        no name at the rank are pooled under their last name; those with none become `Unassigned`.
        """
        rank = str(rank).lower()
        upper = lineages.down_to(self.taxonomy, rank)
        upper.loc[list(self.unassigned)] = None
        paths = [
            ";".join(f"{lineages.prefix(level)}__{name}" for level, name in names.items())
            for names in lineages.named_levels(upper)
        ]
        ids = pd.Index([path or "Unassigned" for path in paths])
        counts = self.counts.T.groupby(ids, sort=False).sum().T
        return self._derived(
            f"Collapsed {len(ids):,} taxa to {counts.shape[1]:,} at the rank of {rank}.",
            counts,
            taxonomy=upper.set_axis(ids)[~ids.duplicated()],
            unassigned=["Unassigned"] if "" in paths else [],
        )

    def _notes_on_data(self) -> tuple[str, ...]:
        return tuple(note for note in self.notes if note not in self._design_notes)

    def _derived(self, note: str, counts: pd.DataFrame, **changes: Any) -> "Table":
        kept: dict[str, Any] = {
            "taxonomy": self.taxonomy,
            "metadata": self.metadata,
            "groups": self.groups,
            "covariates": self.covariates,
            "unassigned": self.unassigned,
            "name": self.name,
            "notes": [*self._notes_on_data(), note],
        }
        return Table(counts, **kept | changes)


def as_table(data: Table | pd.DataFrame) -> Table:
    """A Table from a Table, or from a DataFrame with samples in rows."""
    return data if isinstance(data, Table) else Table(data)


def _checked_counts(counts: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(counts, pd.DataFrame):
        raise ValueError(
            f"Expected a Table or a DataFrame with samples in rows, not {type(counts).__name__}. "
            "Read a file or a named data set with mcv.load, or wrap an array in pd.DataFrame."
        )
    if counts.empty:
        raise ValueError("The table is empty: it has {} samples and {} taxa.".format(*counts.shape))
    index = text_ids(counts.index, "sample", "the table")
    columns = text_ids(counts.columns, "taxon", "the table")
    return pd.DataFrame(finite_values(counts), index=index, columns=columns, copy=False)


def _joined_taxonomy(given: pd.DataFrame | None, taxa: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    if given is None or given.columns.empty:
        return lineages.from_ids(taxa), []
    given = given.set_axis(text_ids(given.index, "taxon", "the taxonomy"))
    lacking = taxa.difference(given.index, sort=False)
    if len(lacking) == len(taxa):
        raise ValueError(
            f"The taxonomy matches none of the table's taxa: it has {listing(given.index, 3)}, "
            f"and the table has {listing(taxa, 3)}. Index it by the table's taxon ids."
        )
    note = f"The taxonomy lacks {counted(len(lacking), 'taxon', 'taxa')}: {listing(lacking)}."
    return lineages.tidy(given.reindex(taxa)), [note] if len(lacking) else []
