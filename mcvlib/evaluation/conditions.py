"""Does the network differ between conditions, such as health and disease?"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from mcvlib._utils.cache import cache_folder, remember
from mcvlib._utils.checks import Seed, as_seed, check_count, counted, listing
from mcvlib._utils.parallel import workers
from mcvlib._utils.views import view
from mcvlib.evaluation.arguments import MethodLike, as_method, name_of
from mcvlib.evaluation.describe import describe
from mcvlib.evaluation.eligibility import shared_taxa, usable_conditions
from mcvlib.evaluation.exchange import in_units
from mcvlib.evaluation.permutation import ALPHA, Outcome, permutation_test
from mcvlib.methods import Method
from mcvlib.network import Network
from mcvlib.result import Result
from mcvlib.tables.table import Table, as_table
from mcvlib.training.folds import INNER_FOLDS
from mcvlib.training.recipe import Recipe
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.tuning.tuner import Fit, fit

CLOSEST = 12


@dataclass(frozen=True, eq=False)
class Conditions(Result):
    """The networks of several conditions, and a test of whether they differ.

    Attributes:
        column: The metadata column whose values are the conditions.
        networks: One for each condition, from all its samples, on the same taxa, at one level.
            None has an edge that its own tuning left out.
        summary: One row a condition: its usable samples, the groups that are shuffled, the samples
            in the test (tested) and in its network (drawn), and the edges of that network.
        edges: One row for each pair that is an edge somewhere, that differs, or that is among the
            twelve closest to differing, clearest difference first: source, target, found_in, the
            correlation ``r_<condition>`` in all of each condition's samples, p_value (adjusted for
            all pairs), and differs.
        p_value: The share of shuffles that differ at least as much as the real conditions.
        statistic: How much the real conditions differ.
        null: The same for each shuffle.
        notes: What was left out, and what limits this result.
        degrees: One row a taxon, clearest difference first: label, ``degree_<condition>``, p_value
            (adjusted for all taxa), and differs. This degree is the number of taxa with which it
            has a correlation of at least ``degree_threshold`` in size, once depth and abundance
            are levelled. It counts indirect partners too, so it is not its degree in ``networks``.
        degree_threshold: Three standard errors in the least certain condition, and at least 0.2.
    """

    column: str
    networks: dict[str, Network]
    summary: pd.DataFrame
    edges: pd.DataFrame
    p_value: float
    statistic: float
    null: np.ndarray
    notes: tuple[str, ...]
    degrees: pd.DataFrame = field(default_factory=pd.DataFrame)
    degree_threshold: float = np.nan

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
    permutations: int | None = None,
    recipe: str | Recipe = "adjusted",
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Conditions:
    """Infer a network for each value of a metadata column, and test whether they differ.

    More samples give more edges, so all networks are drawn at one level, which the smallest
    condition can afford. The test compares correlations net of depth and covariates, whatever the
    method. :func:`infer` explains the other arguments.

    Args:
        table: A table with metadata.
        column: The metadata column whose values are the conditions.
        permutations: The number of shuffles. By default 999, and up to 9,999 while chance could
            still change the answer.

    Example:
        >>> import mcvlib as mcv
        >>> table = mcv.simulate(samples=80, taxa=20, batches=2).table
        >>> result = compare_conditions(table, "batch", permutations=99)
        >>> list(result.networks), len(result.differing)
        (['batch1', 'batch2'], 0)
    """
    chosen, seed, cache = as_method(method), as_seed(random_state), cache_folder()
    if permutations is not None:
        check_count("permutations", permutations, 19)
    check_count("inner_folds", inner_folds, 2)
    with workers(n_jobs):
        samples, condition, notes = usable_conditions(as_table(table), column, recipe)
        labels, names = pd.factorize(condition, sort=True)
        samples, is_cut = in_units(shared_taxa(samples, labels), labels)
        trains = [
            _training(samples.take(labels == k), seed, inner_folds) for k in range(len(names))
        ]
        fits = _at_one_level(chosen, trains)
        outcome = remember(
            cache,
            lambda: ("conditions", samples.key, labels, permutations, seed),
            lambda: permutation_test(samples, labels, permutations, seed),
        )

    networks = {
        name: describe(name_of(chosen), chosen, fitted, train.samples)
        for name, fitted, train in zip(names, fits, trains, strict=True)
    }
    summary = pd.Series(samples.groups).groupby(labels).agg(samples="size", groups="nunique")
    summary = summary.assign(
        tested=summary["samples"],
        drawn=summary["samples"],
        edges=[len(network.edges) for network in networks.values()],
    ).set_axis(pd.Index(names, name=column))
    return Conditions(
        column=column,
        networks=networks,
        summary=summary,
        edges=_edges(networks, outcome, trains),
        p_value=outcome.p_value,
        statistic=outcome.statistic,
        null=outcome.null,
        notes=(*notes, *samples.notes, *_on_networks(summary, fits), *_on_test(outcome, is_cut)),
        degrees=_degrees(networks, outcome),
        degree_threshold=outcome.threshold,
    ).made_with(samples.recipe, seed)


def _training(part: Samples, seed: int, inner_folds: int) -> Training:
    if part.scalers:
        part = replace(part, scalers=part.fit_scalers())
    return Training(part, seed, inner_folds)


def _at_one_level(method: Method, trains: list[Training]) -> list[Fit]:
    """Each condition's tuned network, less the edges that are too weak for a level they all share.

    Tuned apart, levels differ by chance and with size, and so would the numbers of edges. The one
    level is their median, or where chance sets in for the smallest condition if that is stricter.
    """
    fits = [fit(method, train, cache_folder(), rated=True) for train in trains]
    levels = [each.step.level for each in fits if each.step.edges and np.isfinite(each.step.level)]
    if not levels or method.level is not None:
        return fits
    floors = [method.levels(train)[-1] for train in trains if method.ends_in_noise(train)]
    fixed = replace(method, level=float(max([np.median(levels), *floors])))
    for k, (own, train) in enumerate(zip(fits, trains, strict=True)):
        if own.step.edges:
            step = fit(fixed, train, cache_folder()).step.only(abs(own.step.weights).sign())
            fits[k] = Fit(step, {}, evidence=own.evidence)
    return fits


def _edges(networks: dict[str, Network], outcome: Outcome, trains: list[Training]) -> pd.DataFrame:
    taxa = trains[0].samples.taxa
    source, target = np.triu_indices(len(taxa), 1)
    found = np.zeros((len(networks), len(taxa), len(taxa)), dtype=bool)
    for linked, network in zip(found, networks.values(), strict=True):
        linked[tuple(taxa.get_indexer(network.edges[end]) for end in ("source", "target"))] = True
    found, p_values = found[:, source, target], outcome.pair_p_values
    order = np.argsort(-outcome.disagreement, kind="stable")
    wanted = (found.any(axis=0) | (p_values <= ALPHA))[order]
    wanted[:CLOSEST] = True
    listed, names = order[wanted], np.array(list(networks))
    correlations = [train.correlation()[0][source[listed], target[listed]] for train in trains]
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


def _degrees(networks: dict[str, Network], outcome: Outcome) -> pd.DataFrame:
    degrees, p_values = outcome.degrees, outcome.degree_p_values
    table = next(iter(networks.values())).taxa[["label"]]
    table = table.assign(
        **{f"degree_{name}": each for name, each in zip(networks, degrees, strict=True)},
        p_value=p_values,
        differs=p_values <= ALPHA,
    )
    return table.iloc[np.lexsort((-np.ptp(degrees, axis=0), p_values))]


def _on_networks(summary: pd.DataFrame, fits: list[Fit]) -> list[str]:
    sizes, notes = summary["samples"], []
    if not summary["edges"].any():
        return ["Every network is empty. The test does not depend on these networks."]
    if empty := [
        n for n, f in zip(sizes.index, fits, strict=True) if f.tuning and not f.step.edges
    ]:
        notes.append(
            f"No network is drawn for {listing(empty)}: none clearly predicted better than having "
            "no edges. That alone is no evidence of a difference."
        )
    if any(np.isnan(each.step.level) for each in fits):
        if sizes.nunique() > 1:
            notes.append(
                "This method has no level that the conditions could share, so one with more "
                "samples may have more edges for that reason alone."
            )
    elif sizes.max() > 2 * sizes.min():
        notes.append(
            f"The networks share one level, which has to suit the {sizes.min()} samples of "
            f"{sizes.idxmin()!r}. On its own, a larger condition may show more edges."
        )
    return notes


def _on_test(outcome: Outcome, is_cut: bool) -> list[str]:
    notes = [
        "There are too few unrelated sets of samples to shuffle them whole, so the test shuffles "
        "stretches of them. Its answer holds for these subjects or series, and not for others."
    ] * is_cut
    if outcome.arrangements < min(2 / ALPHA, len(outcome.null) / 2):
        notes.append(
            f"The groups allow only {outcome.arrangements} different shuffles, which is too few "
            "for the test to show a difference."
        )
    return notes
