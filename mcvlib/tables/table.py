"""The count table, with what is known about its samples and its taxa."""

import copy
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_list_like

from mcvlib._utils.checks import counted, listing, text_ids
from mcvlib._utils.views import COLUMNS, ROWS, view
from mcvlib.tables import headings, ids, matrix, terms
from mcvlib.tables import metadata as samples
from mcvlib.tables import taxonomy as lineages
from mcvlib.tables.nicknames import labels
from mcvlib.tables.orientation import Hints, has_reference_rows, orient_frame
from mcvlib.tables.times import as_numbers

KINDS = ("reads", "measurements")
#: The name under which variables stand beside the parts of a table.
VARIABLES = "variables"


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """One name or several, as a tuple without repeats."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return () if names in (None, "") else (str(names),)
    return tuple(dict.fromkeys(map(str, names)))


class Table:
    """Counts, samples x taxa, as they were given: nothing is filtered yet.

    Args:
        counts: Samples in rows and taxa in columns. It is copied, and its ids become text.
            AnnData and ``biom.Table`` are taken too.
        taxonomy: A column per rank, indexed by taxon. By default, what the ids spell out.
        metadata: Indexed by sample, in any order. It may hold further samples, or lack some.
        groups: The metadata column whose samples stay together in every split, such as the subject.
        covariates: Metadata columns that every fit adjusts for.
        time: The metadata column that orders the samples of each group: numbers or dates.
        variables: Metadata columns that become nodes. Each is numeric, or has two levels.
        kind: ``"reads"``, or ``"measurements"``, which may be negative or missing and have no
            depth. With ``parts``, the kind of each part by its name.
        taxa: ``"rows"`` or ``"columns"``. By default columns, unless the ids show otherwise;
            then, too, a column such as ``Richness`` among plain taxa becomes metadata.
        parts: The table that each taxon came from, as :func:`join` gives it.
        unassigned: Taxa that count towards depth but are not nodes. By default, those with ids
            such as ``Unassigned`` or ``Other``.
        name: What titles and reports call the table.
        notes: Sentences on what was read and what was left out.

    Attributes:
        parts: For each taxon id, the name of its table. A table that was not joined has one.
        kinds: The kind of each part, by its name.
        cells: The values as they are held: ``counts``, or a labelled sparse matrix.

    Example:
        >>> counts = pd.DataFrame({"Blautia": [3, 0, 8], "Dorea": [1, 5, 2]}, index=["a", "b", "c"])
        >>> sites = pd.DataFrame({"site": ["skin", "gut", "gut"]}, index=["c", "b", "a"])
        >>> Table(counts, metadata=sites).select("site=gut")
        <Table 'table': 2 samples x 2 taxa>
    """

    def __init__(
        self,
        counts: matrix.Cells,
        *,
        taxonomy: pd.DataFrame | None = None,
        metadata: pd.DataFrame | None = None,
        groups: str | None = None,
        covariates: str | Iterable[str] = (),
        time: str | None = None,
        variables: str | Iterable[str] = (),
        kind: str | Mapping[str, str] = "reads",
        taxa: str | None = None,
        parts: pd.Series | None = None,
        unassigned: str | Iterable[str] | None = None,
        name: str = "table",
        notes: Iterable[str] = (),
    ) -> None:
        for role, frame in (("taxonomy", taxonomy), ("metadata", metadata)):
            if frame is not None and not isinstance(frame, pd.DataFrame):
                raise ValueError(f"The {role} must be a DataFrame. For a file, use mcv.load.")
        if not isinstance(counts, pd.DataFrame | matrix.Sparse) and (held := _loaded(counts, kind)):
            counts, taxa, notes = held.cells, "columns", [*held.notes, *as_names(notes)]
            taxonomy = held.taxonomy if taxonomy is None else taxonomy
            metadata = held.metadata if metadata is None else metadata
        notes, facts = list(as_names(notes)), None
        is_settled = parts is not None or Hints(taxa).taxa == "columns"
        if not is_settled or not isinstance(counts, pd.DataFrame | matrix.Sparse):
            counts, on_axes = _oriented(counts, taxa, metadata, taxonomy)
            counts, facts, on_facts = headings.split_facts(counts, kind == "reads")
            notes += on_axes + on_facts
        self.name = name
        self.parts, self.kinds = _parts(counts.columns, parts, kind, name)
        self.cells = matrix.checked(counts, gaps=~self.is_reads())
        if unassigned is None:
            unassigned = filter(lineages.is_unassigned, self.parts.index[self.is_reads()].tolist())
        self.unassigned = as_names(unassigned)
        if absent := [taxon for taxon in self.unassigned if taxon not in self.parts.index]:
            raise ValueError(f"unassigned names {listing(absent)}, which the table lacks.")

        self.taxonomy, on_taxa = _joined_taxonomy(taxonomy, self.cells.columns)
        if metadata is None:
            metadata = pd.DataFrame(index=self.cells.index)
        self.metadata, on_samples = samples.join(metadata, self.cells.index)
        for column, values in () if facts is None else facts.items():
            if column not in self.metadata:
                self.metadata[column] = values.to_numpy()
        self.notes = as_names([*notes, *on_taxa, *on_samples, *self._on_units()])
        self._role_notes: list[str] = []
        self._set_roles(groups, covariates, time, variables)

    def _on_units(self) -> list[str]:
        values = matrix.stored(matrix.array(self.cells))
        if len(self.kinds) > 1 or not self.is_reads().all() or values.max(initial=0) != 1:
            return []
        if np.count_nonzero(values) != np.count_nonzero(values == 1):
            return []
        return [
            "The table holds only zeros and ones, so these are presences, not reads: an edge says "
            "that two taxa occur together, and the number of taxa in a sample stands for its depth."
        ]

    def _set_roles(
        self,
        groups: str | None,
        covariates: str | Iterable[str],
        time: str | None,
        variables: str | Iterable[str],
    ) -> None:
        """Check and code the metadata columns that the analysis uses."""
        for role, column in (("groups", groups), ("time", time)):
            if column is not False and not isinstance(column, str | None):
                raise ValueError(f"{role} must be the name of one metadata column.")
        self.groups, self.covariates = groups or None, as_names(covariates)
        self.time, self.variables = time or None, as_names(variables)
        for name in self.variables:
            if name in self.covariates:
                raise ValueError(
                    f"{name!r} is both a variable and a covariate, and adjusting would leave "
                    "nothing of it. Choose one role."
                )
            if name in self.parts.index:
                raise ValueError(f"The variable {name!r} is named like a taxon. Rename either.")
        if self.variables and VARIABLES in self.kinds:
            raise ValueError(
                f"A table that has variables cannot be called {VARIABLES!r}. Rename it."
            )
        if self.groups:
            samples.usable_column(self.metadata, self.groups, "groups")
        self._design, notes = terms.design(self.metadata, self.covariates)
        self._variables, on_variables = terms.variables(self.metadata, self.variables)
        self._times = None
        if self.time:
            self._times, how = as_numbers(samples.usable_column(self.metadata, self.time, "time"))
            notes.append(f"Time {self.time!r} is taken as {how}.")
        on_data = self.notes_on_data()
        self._role_notes = [*notes, *on_variables]
        self.notes = as_names([*on_data, *self._role_notes])

    def __repr__(self) -> str:
        rows, columns = self.shape
        size = counted(columns, *("taxon", "taxa") if self.is_reads().all() else ("column",))
        facts = [f"{counted(rows, 'sample')} x {size}"]
        if self.groups:
            facts.append(f"{counted(self.group_codes().max() + 1, 'group')} by {self.groups}")
        if self.time:
            facts.append(f"ordered by {self.time}")
        if self.covariates:
            facts.append(f"adjusted for {' and '.join(self.covariates)}")
        if self.variables:
            facts.append(f"with {counted(len(self.variables), 'variable')}")
        return f"<Table {self.name!r}: {', '.join(facts)}>"

    @property
    def counts(self) -> pd.DataFrame:
        """Samples x taxa, as floats. A large table that came sparse has pandas' sparse columns."""
        return self.cells.frame if isinstance(self.cells, matrix.Sparse) else self.cells

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of samples and of taxa."""
        return self.cells.shape

    def _repr_html_(self) -> str:
        return view(repr(self)[1:-1], self.corner(), self.notes, shape=self.shape)

    def corner(self, taxa: pd.Index | None = None) -> pd.DataFrame:
        """The first few samples and taxa, or the first of these taxa, under their labels."""
        taxa = self.cells.columns if taxa is None else taxa
        return self.values(self.cells.index[:ROWS], taxa[:COLUMNS]).rename(columns=self.labels)

    @cached_property
    def labels(self) -> pd.Series:
        """A short, unique and readable label for each taxon id."""
        return labels(self.taxonomy, self.parts)

    def is_reads(self) -> np.ndarray:
        """For each taxon, whether it is reads and not a measurement."""
        return self.parts.isin([p for p, kind in self.kinds.items() if kind == "reads"]).to_numpy()

    def depths(self, part: str | None = None) -> pd.Series:
        """Each sample's reads: in one part, or in all the parts that are reads."""
        inside = self.is_reads() if part is None else (self.parts == part).to_numpy()
        values = matrix.array(self.cells)
        return pd.Series(
            (values if inside.all() else values[:, inside]).sum(axis=1), self.cells.index
        )

    def prevalence(self, sample_ids: Iterable[str]) -> pd.Series:
        """For each taxon, the share of these samples in which it is neither zero nor missing."""
        values = matrix.array(self.cells)[self.cells.index.isin(list(sample_ids))]
        return pd.Series((abs(values) > 0).sum(axis=0) / values.shape[0], self.cells.columns)

    def values(self, sample_ids: Iterable[str], nodes: Iterable[str]) -> pd.DataFrame:
        """These samples x these taxa or variables, dense however the table is held."""
        wanted, rows = pd.Index(nodes), self.cells.index.get_indexer(pd.Index(sample_ids))
        taxa = wanted[~wanted.isin(self.variables)]
        columns = self.cells.columns.get_indexer(taxa)
        if (rows < 0).any() or (columns < 0).any():
            raise KeyError("The table lacks some of these samples or taxa.")
        values = matrix.dense(matrix.array(self.cells)[:, columns][rows])
        frame = pd.DataFrame(values, self.cells.index[rows], taxa, copy=False)
        return frame if len(taxa) == len(wanted) else frame.join(self._variables)[wanted]

    def group_codes(self) -> np.ndarray:
        """Each sample's group as 0, 1, ...; without groups, every sample is its own."""
        if self.groups is None:
            return np.arange(self.shape[0])
        return pd.factorize(self.metadata[self.groups])[0]

    def times(self) -> np.ndarray | None:
        """Each sample's time as a number (days, for dates), or None without ``time``."""
        return None if self._times is None else self._times.copy()

    def design(self) -> pd.DataFrame:
        """Samples x covariate terms: numbers, or a 0/1 column for each level; NaN for gaps."""
        return self._design.copy()

    def variable_values(self) -> pd.DataFrame:
        """Samples x variables, as floats with NaN for gaps. Two levels are 0 and 1."""
        return self._variables.copy()

    def using(
        self,
        *,
        groups: str | None = None,
        covariates: str | Iterable[str] = (),
        time: str | None = None,
        variables: str | Iterable[str] = (),
    ) -> Table:
        """The same data, not copied, with these four roles in place of all of its own."""
        other = copy.copy(self)
        other._set_roles(groups, covariates, time, variables)
        return other

    def take(self, rows: ArrayLike) -> Table:
        """The samples at these positions, unchecked. The design keeps all of its columns."""
        part, rows = copy.copy(self), np.asarray(rows)
        part.cells = matrix.cut(self.cells, rows)
        part.metadata = self.metadata.iloc[rows]
        part._design, part._variables = self._design.iloc[rows], self._variables.iloc[rows]
        part._times = None if self._times is None else self._times[rows]
        return part

    def select(self, /, *conditions: str, **values: object) -> Table:
        """The samples whose metadata meet every condition.

        A condition is text, such as `"site=gut,skin"`, `"site!=gut"`, `"age>=18"` or `"age!="`
        (age is known), or a keyword, such as `site="gut"` or `site=["gut", "skin"]`.
        """
        keep, wording = np.ones(self.shape[0], dtype=bool), list(conditions)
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
        part = self.take(np.flatnonzero(keep))
        part.notes = (*self.notes, note)
        part._set_roles(self.groups, self.covariates, self.time, self.variables)
        return part

    def matching(self, name: str) -> pd.Index:
        """The taxa that have this id, name at any rank, lineage or label."""
        found = lineages.matching(self.taxonomy, name)
        clashed = self.parts.index.intersection([f"{name} ({part})" for part in self.kinds])
        found = found.union(clashed, sort=False)
        return found if len(found) else self.labels.index[self.labels == name]

    def exclude(self, *taxa: str | Iterable[str]) -> Table:
        """Without the taxa that have one of these ids, names at any rank, or lineages.

        Names match whole and in any case. The excluded reads no longer count towards depth.
        """
        names = [name for each in taxa for name in as_names(each)]
        gone: set[str] = set()
        for name in names:
            if (found := self.matching(name)).empty:
                why = "" if len(self.taxonomy.columns) else " This table has no taxonomy."
                raise ValueError(f"Cannot exclude {name!r}: no taxon has that id or name.{why}")
            gone.update(found)
        if not names:
            return self
        keep = ~self.parts.index.isin(gone)
        if not keep.any():
            raise ValueError(f"Excluding {listing(names)} leaves no taxa.")
        return self._with_taxa(
            f"Excluded {counted(len(gone), 'taxon', 'taxa')} matching {listing(names, 20)}.",
            matrix.cut(self.cells, columns=keep),
            self.taxonomy[keep],
            self.parts[keep],
            [taxon for taxon in self.unassigned if taxon not in gone],
        )

    def collapse(self, rank: str) -> Table:
        """Counts summed over the taxa that share a lineage down to this rank.

        The new ids are those lineages, so namesakes in different families stay apart. Taxa with
        no name at the rank are pooled under their last name; those with none become `Unassigned`.
        Each part of a joined table is summed apart, and one with no taxonomy stays as it is.
        """
        rank = str(rank).lower()
        named = self.taxonomy.notna().any(axis=1).groupby(self.parts).transform("any").to_numpy()
        summed = named & self.is_reads() if (named & self.is_reads()).any() else np.ones_like(named)
        uppers = [
            lineages.down_to(each.dropna(axis=1, how="all") if len(self.kinds) > 1 else each, rank)
            for _, each in self.taxonomy[summed].groupby(self.parts[summed], sort=False)
        ]
        upper = lineages.in_order(pd.concat(uppers)).reindex(self.parts.index)
        is_bin = self.parts.index.isin(self.unassigned)
        upper.loc[is_bin] = None
        paths = pd.Index(
            [
                ";".join(f"{lineages.prefix(level)}__{name}" for level, name in names.items())
                for names in lineages.named_levels(upper)
            ]
        )
        is_bin = np.where(summed, paths == "", is_bin)
        new = apart(paths.where(~is_bin, "Unassigned").where(summed, self.parts.index), self.parts)
        first = ~new.duplicated()
        return self._with_taxa(
            f"Collapsed {summed.sum():,} taxa to {first[summed].sum():,} at the rank of {rank}.",
            matrix.summed(self.cells, new),
            upper.set_axis(new)[first],
            self.parts.set_axis(new)[first],
            new[is_bin],
        )

    def notes_on_data(self) -> tuple[str, ...]:
        """The notes, without those on how covariates, time and variables are taken."""
        return tuple(note for note in self.notes if note not in self._role_notes)

    def _with_taxa(
        self,
        note: str,
        cells: matrix.Cells,
        taxonomy: pd.DataFrame,
        parts: pd.Series,
        unassigned: Iterable[str],
    ) -> Table:
        other = copy.copy(self)
        vars(other).pop("labels", None)
        other.cells, other.taxonomy, other.parts = cells, taxonomy, parts
        other.kinds = {name: self.kinds[name] for name in parts.unique()}
        other.unassigned = as_names(unassigned)
        other.notes = (*self.notes_on_data(), note, *self._role_notes)
        return other


def as_table(data: Table | pd.DataFrame) -> Table:
    """A Table from a Table, or from a DataFrame."""
    return data if isinstance(data, Table) else Table(data)


def apart(taxa: pd.Index, parts: pd.Series) -> pd.Index:
    """The ids, with the part's name after each one that occurs in several parts."""
    pairs = pd.DataFrame({"id": taxa, "part": parts.to_numpy()})
    once = pairs.drop_duplicates()["id"]
    clashes = taxa.isin(once[once.duplicated()])
    return taxa.where(~clashes, pairs["id"] + " (" + pairs["part"] + ")")


def _loaded(source: Any, kind: Any) -> Any:
    """AnnData or a ``biom.Table``, as a Table; None for anything else."""
    from mcvlib.tables.readers import load, sources  # which import this module

    return load(source, kind=kind) if sources.is_object(source) else None


def _oriented(
    counts: matrix.Cells,
    taxa: str | None,
    metadata: pd.DataFrame | None,
    taxonomy: pd.DataFrame | None,
) -> tuple[matrix.Cells, list[str]]:
    if not isinstance(counts, pd.DataFrame | matrix.Sparse):
        raise ValueError(
            f"Expected a Table or a DataFrame with samples in rows, not {type(counts).__name__}. "
            "Read a file or a named data set with mcv.load, or wrap an array in pd.DataFrame."
        )
    if 0 in counts.shape:
        return counts, []
    samples, named = (
        set() if each is None else set(map(str, each.index)) for each in (metadata, taxonomy)
    )
    rows, columns = (list(map(str, axis.tolist())) for axis in (counts.index, counts.columns))
    sparse = isinstance(counts, pd.DataFrame) and matrix.has_sparse_columns(counts)
    as_biom = (sparse and counts.index.dtype.kind not in "iu") or has_reference_rows(counts)
    axis, reason = orient_frame(
        str(counts.index.name), rows, columns, as_biom, Hints(taxa, samples, named)
    )
    if axis == "columns":
        return counts, []
    turned = (matrix.from_sparse_columns(counts) if sparse else counts).T
    return turned, [f"Took the rows for taxa ({reason})."]


def _parts(
    taxa: pd.Index, parts: pd.Series | None, kind: str | Mapping[str, str], name: str
) -> tuple[pd.Series, dict[str, str]]:
    taxa = text_ids(taxa, "taxon", "the table")
    parts = pd.Series(name, taxa) if parts is None else parts.rename(index=str).reindex(taxa)
    kinds = {p: kind.get(p, "") if isinstance(kind, Mapping) else kind for p in parts.unique()}
    for each in kinds.values():
        if each not in KINDS:
            raise ValueError(f'kind must be "reads" or "measurements", not {each!r}.')
    return parts.rename("table"), kinds


def _joined_taxonomy(given: pd.DataFrame | None, taxa: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    if given is None or given.columns.empty:
        return lineages.from_ids(taxa), []
    given = given.set_axis(text_ids(given.index, "taxon", "the taxonomy"))
    respelt, notes = ids.matched(taxa.tolist(), given.index.tolist(), "the taxonomy", False)
    if respelt:
        given = given.rename(index={theirs: ours for ours, theirs in respelt.items()})
    lacking = taxa.difference(given.index, sort=False)
    if len(lacking) == len(taxa):
        raise ValueError(
            f"The taxonomy matches none of the table's taxa: it has {listing(given.index, 3)}, "
            f"and the table has {listing(taxa, 3)}. Index it by the table's taxon ids."
        )
    note = f"The taxonomy lacks {counted(len(lacking), 'taxon', 'taxa')}: {listing(lacking)}."
    return lineages.tidy(given.reindex(taxa)), notes + [note] * bool(len(lacking))
