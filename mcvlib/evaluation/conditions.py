"""Does the network differ between conditions, such as health and disease?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from mcvlib._utils.cache import cache_folder, remember
from mcvlib._utils.checks import Seed, as_seed, check_count, counted, listing
from mcvlib._utils.parallel import workers
from mcvlib._utils.spelling import option
from mcvlib._utils.views import view
from mcvlib.evaluation.arguments import MethodLike, as_method, name_of
from mcvlib.evaluation.describe import describe
from mcvlib.evaluation.permutation import Outcome, permutation_test
from mcvlib.methods import Method
from mcvlib.network import Network
from mcvlib.result import Result
from mcvlib.tables import metadata
from mcvlib.tables.table import Table, as_table
from mcvlib.training.filter import prepare
from mcvlib.training.folds import INNER_FOLDS, check_enough, disjoint_subsamples
from mcvlib.training.recipe import Recipe
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.tuning.tuner import fit

ALPHA, CLOSEST = 0.05, 12
MIN_SAMPLES, MIN_GROUPS, MAX_CONDITIONS, MAX_TAXA = 15, 5, 12, 4000


@dataclass(frozen=True, eq=False)
class Conditions(Result):
    """The networks of several conditions, and a test of whether they differ.

    Attributes:
        column: The metadata column whose values are the conditions.
        networks: One for each condition, from equally many samples, on the same taxa, at one level.
        summary: One row a condition: its usable samples and groups, the samples in the test
            (tested) and in its network (drawn), and the edges of that network.
        edges: One row for each pair that is an edge somewhere, that differs, or that is among the
            twelve closest to differing, clearest difference first: source, target, found_in, the
            correlation ``r_<condition>`` in all of each condition's samples, p_value (adjusted for
            all pairs), and differs.
        p_value: The share of shuffles that differ at least as much as the real conditions.
        statistic: How much the real conditions differ.
        null: The same for each shuffle.
        notes: What was left out, and what limits this result.
    """

    column: str
    networks: dict[str, Network]
    summary: pd.DataFrame
    edges: pd.DataFrame
    p_value: float
    statistic: float
    null: np.ndarray
    notes: tuple[str, ...]

    @property
    def differing(self) -> pd.DataFrame:
        """The pairs whose association differs beyond chance, not just across a threshold."""
        return self.edges[self.edges["differs"]]

    @property
    def verdict(self) -> str:
        """The result in a sentence."""
        test = f"{self.column} (p = {self.p_value:.3g}, {len(self.null):,} permutations)"
        if self.p_value > ALPHA:
            return f"There is no clear evidence that the associations differ by {test}."
        pairs = counted(len(self.differing), "pair") if len(self.differing) else "no pair"
        return f"The associations differ by {test}; {pairs} of taxa can be singled out."

    def __repr__(self) -> str:
        notes = (f"- {note}" for note in self.notes)
        return "\n".join([self.verdict, self.summary.to_string(), *notes])

    def _repr_html_(self) -> str:
        return view(self.verdict, self.summary, self.notes, whole=True)


def compare_conditions(
    table: Table,
    column: str,
    method: MethodLike = "lasso",
    *,
    permutations: int = 999,
    recipe: str | Recipe = "adjusted",
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Conditions:
    """Infer a network for each value of a metadata column, and test whether they differ.

    More samples give more edges, so each network is drawn from as many samples as the smallest
    condition has. The test compares correlations net of depth and covariates, whatever the method,
    and is not limited to those samples. :func:`infer` explains the other arguments.
    """
    chosen, seed, cache = as_method(method), as_seed(random_state), cache_folder()
    check_count("permutations", permutations, 19)
    check_count("inner_folds", inner_folds, 2)
    samples, condition, notes = usable_conditions(as_table(table), column, recipe)
    labels, names = pd.factorize(condition, sort=True)
    samples = shared_taxa(samples, labels)
    with workers(n_jobs):
        found = _networks(chosen, samples, labels, inner_folds, seed)
        outcome = remember(
            cache,
            lambda: ("conditions", samples.key, labels, permutations, seed),
            lambda: permutation_test(samples, labels, permutations, seed),
        )

    networks = dict(zip(names, found, strict=True))
    summary = pd.Series(samples.groups).groupby(labels).agg(samples="size", groups="nunique")
    summary = summary.set_axis(pd.Index(names, name=column)).assign(
        tested=outcome.used,
        drawn=summary["samples"].min(),
        edges=[len(network.edges) for network in found],
    )
    return Conditions(
        column=column,
        networks=networks,
        summary=summary,
        edges=_edges(networks, outcome, samples, labels),
        p_value=outcome.p_value,
        statistic=outcome.statistic,
        null=outcome.null,
        notes=(*notes, *samples.notes, *_limits(summary, outcome)),
    ).made_with(samples.recipe, seed)


def usable_conditions(
    table: Table, column: str, recipe: str | Recipe
) -> tuple[Samples, pd.Series, list[str]]:
    """The usable samples, the condition of each, and notes on the others."""
    values = metadata.column(table.metadata, column, "the conditions")
    if column == table.groups:
        raise ValueError(
            f"{column!r} names the groups, so each condition would be a single group. Choose "
            "another column, or load the table without groups."
        )
    if is_numeric_dtype(values) and values.nunique() > MAX_CONDITIONS:
        raise ValueError(
            f"{column!r} holds {values.nunique():,} different numbers, not a few conditions. Cut "
            "it into classes, in a new column of the metadata (by hand, or with pandas.qcut), and "
            "compare those."
        )
    text = values.astype(str).str.strip()
    text = text.str.removesuffix(".0") if is_float_dtype(values) else text
    known = values.notna().to_numpy()
    metadata.refuse_respellings(text[known])
    if not known.any():
        raise ValueError(f"The column {column!r} is empty. Choose another.")
    notes = [f"Left out {counted((~known).sum(), 'sample')} with no {column}."] * (not known.all())

    samples = prepare(table.take(np.flatnonzero(known)), recipe=recipe)
    text = text[samples.ids]
    sizes = pd.Series(samples.groups).groupby(text.to_numpy()).agg(["size", "nunique"])
    small = sizes.index[(sizes["size"] < MIN_SAMPLES) | (sizes["nunique"] < MIN_GROUPS)]
    need = f"{MIN_SAMPLES} usable samples" + f" from {MIN_GROUPS} groups" * bool(table.groups)
    if not 2 <= (count := len(sizes) - len(small)) <= MAX_CONDITIONS:
        fix = "Merge values, or choose another column."
        if table.groups and len(np.unique(samples.groups)) < MIN_GROUPS:
            fix = f"With so few groups, give {table.groups!r} as a covariate instead."
        raise ValueError(
            f"A comparison takes 2 to {MAX_CONDITIONS} conditions with at least {need} each, and "
            f"{column!r} has {count}{f' (too small: {listing(small)})' * bool(len(small))}. {fix}"
        )
    if len(small):
        notes.append(f"Left out {listing(small)}: a condition needs {need}.")
    kept = ~text.isin(small).to_numpy()
    return samples.take(kept), text[kept], notes


def shared_taxa(samples: Samples, labels: np.ndarray) -> Samples:
    """Only taxa that pass the filter in every condition stay nodes; the rest count as depth."""
    shared = np.arange(len(samples.columns)) < len(samples.taxa)
    for k in range(labels.max() + 1):
        values = samples.values[labels == k]
        shared &= np.ptp(values, axis=0) > 0
        shared &= (values != 0).mean(axis=0) >= samples.recipe.min_prevalence - 1e-9
    if shared.sum() < 2 or len(samples.taxa) > MAX_TAXA:
        raise ValueError(
            f"A comparison takes 2 to {MAX_TAXA:,} taxa; {len(samples.taxa):,} pass the filter, "
            f"{shared.sum():,} of them in every condition. Change {option('min_prevalence')}, or "
            "collapse the table to a higher rank."
        )
    taxa, order = samples.columns[shared], np.argsort(~shared, kind="stable")
    reason = "too rare in one of the conditions"
    gone = pd.DataFrame({"kind": "taxon", "id": samples.taxa.difference(taxa), "reason": reason})
    return replace(
        samples,
        taxa=taxa,
        columns=samples.columns[order],
        values=samples.values[:, order],
        block=samples.block[order],
        lineage=samples.lineage[:, order],
        set_aside=pd.concat([samples.set_aside, gone]).reset_index(drop=True),
    )


def _networks(
    method: Method, samples: Samples, labels: np.ndarray, inner_folds: int, seed: int
) -> list[Network]:
    """A network for each condition, all from equally many samples and at one level."""
    rng, size, trains = np.random.default_rng(seed), np.bincount(labels).min(), []
    for k in range(labels.max() + 1):
        part = samples.take(labels == k)
        drawn = disjoint_subsamples(part.groups, size, rng)[0]
        part = part.take(np.sort(rng.choice(drawn, size, replace=False)))
        if len(np.unique(part.groups)) < MIN_GROUPS:  # A few large groups filled the draw.
            part = samples.take(np.sort(rng.choice(np.flatnonzero(labels == k), size, False)))
        check_enough(part.groups, what="A condition's subsample")
        if part.scalers:
            part = replace(part, scalers=part.fit_scalers())
        trains.append(Training(part, seed, inner_folds))
    fits = [fit(method, train, cache_folder()) for train in trains]
    # Tuned apart, the levels differ by chance, and so would the numbers of edges.
    if levels := [each.step.level for each in fits if np.isfinite(each.step.level)]:
        fixed = replace(method, level=float(np.median(levels)))
        fits = [fit(fixed, train, cache_folder()) for train in trains]
    return [
        describe(name_of(method), method, each, train.samples)
        for each, train in zip(fits, trains, strict=True)
    ]


def _edges(
    networks: dict[str, Network], outcome: Outcome, samples: Samples, labels: np.ndarray
) -> pd.DataFrame:
    taxa = samples.taxa
    source, target = np.triu_indices(len(taxa), 1)
    found = np.zeros((len(networks), len(taxa), len(taxa)), dtype=bool)
    for linked, network in zip(found, networks.values(), strict=True):
        linked[tuple(taxa.get_indexer(network.edges[end]) for end in ("source", "target"))] = True
    found, p_values = found[:, source, target], outcome.pair_p_values
    order = np.argsort(-outcome.disagreement, kind="stable")
    wanted = (found.any(axis=0) | (p_values <= ALPHA))[order]
    wanted[:CLOSEST] = True
    listed, names = order[wanted], np.array(list(networks))
    parts = (replace(samples.take(labels == k), scalers=()) for k in range(len(names)))
    correlations = [
        Training(part).correlation()[0][source[listed], target[listed]] for part in parts
    ]
    return pd.DataFrame(
        {
            "source": taxa[source[listed]].rename(None),
            "target": taxa[target[listed]].rename(None),
            "found_in": pd.Series([", ".join(names[found[:, k]]) for k in listed], dtype=str),
            **{f"r_{name}": r for name, r in zip(names, correlations, strict=True)},
            "p_value": p_values[listed],
            "differs": p_values[listed] <= ALPHA,
        }
    )


def _limits(summary: pd.DataFrame, outcome: Outcome) -> list[str]:
    sizes, notes = summary["samples"], []
    if sizes.max() > 2 * sizes.min():
        note = f"Each network is drawn from {sizes.min()} samples, all that {sizes.idxmin()!r} has."
        without = f" Without that condition, each would be drawn from {sizes.nsmallest(2).max()}."
        notes.append(note + without * (len(sizes) > 2))
    if not summary["edges"].any():
        notes.append(
            f"No edge stands out in {sizes.min()} samples, so every network is empty. The test "
            "does not depend on these networks."
        )
    if outcome.arrangements < min(2 / ALPHA, len(outcome.null) / 2):
        notes.append(
            f"The groups allow only {outcome.arrangements} different shuffles, which is too few "
            "for the test to show a difference."
        )
    return notes
