"""Which method predicts best? All of them on the same folds, with paired differences."""

from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mcvlib._utils.cache import cache_folder
from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib._utils.parallel import workers
from mcvlib._utils.views import view
from mcvlib.evaluation.arguments import MethodsLike, as_methods
from mcvlib.evaluation.describe import describe
from mcvlib.evaluation.limits import check_size
from mcvlib.evaluation.outer import Tested, cross_validate
from mcvlib.methods import BASELINES, METHODS, Lasso, Method, Step, title
from mcvlib.methods.custom import Custom
from mcvlib.network import Network
from mcvlib.result import Result
from mcvlib.tables.table import Table
from mcvlib.training.filter import prepare
from mcvlib.training.folds import INNER_FOLDS, OUTER_FOLDS, check_enough
from mcvlib.training.recipe import Recipe
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE
from mcvlib.tuning.paired import paired_difference
from mcvlib.tuning.tuner import Fit, fit, gain_over

#: Errors that differ by less than this share are equal in practice, however surely they differ.
#: Methods with much the same edges lie this far apart.
MARGIN = 0.01


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """Test errors of several methods on the same folds.

    Attributes:
        summary: One row a method: mse; behind, its excess over the best, with the standard error
            se of that; gain, the share of the baseline's error (depth, or else featureless) that
            is gone; and the edges, positive and negative edges of its network.
        differences: One row for each ordered pair of methods: the difference in error (method
            less other), its se, and the 95% interval from low to high.
        errors: Mean squared test error by method, fold and taxon.
        folds: One row for each method and fold: mse, level, edges, at_path_end.
        sample_errors: Mean squared test error of each sample (rows) under each method (columns).
        assignment: The test fold of each sample.
        networks: For each method, the network that :func:`infer` gives on all the samples. A
            function of your own is not run again for that, and has its consensus here.
        notes: What was set aside, and which levels were chosen at the end of their path.
        consensus: For each method, the median of its fold networks.
    """

    summary: pd.DataFrame
    differences: pd.DataFrame
    errors: pd.DataFrame
    folds: pd.DataFrame
    sample_errors: pd.DataFrame
    assignment: pd.Series
    networks: dict[str, Network]
    notes: tuple[str, ...]
    consensus: dict[str, Network] = field(default_factory=dict)

    @property
    def best(self) -> str:
        """The method with the least error. Of equals, the first."""
        return _least(self.summary["mse"])

    @property
    def contenders(self) -> list[str]:
        """The best method, and those that it does not beat both clearly and by over 1%."""
        others = self.summary.index.drop(self.best)
        return [self.best, *(name for name in others if not self._beats(self.best, name))]

    def _beats(self, method: str, other: str) -> bool:
        """A baseline gets no margin, because a few true edges among many taxa gain little."""
        pair = self.differences.set_index(["method", "other"]).loc[(other, method)]
        margin = MARGIN * self.summary.loc[other, "mse"] * (other not in BASELINES)
        return bool(pair["low"] > NEGLIGIBLE and pair["difference"] > margin)

    @property
    def choice(self) -> str:
        """The method whose network to report, as ``mcv run`` picks it.

        It is the LASSO, unless other methods for direct links beat that, clearly and by over 1%,
        with edges of their own: then the best of those. Correlations compete only if nothing else
        does, since an indirect edge costs them almost no error. Without the LASSO, the first leads.
        """
        usual = self._eligible[0]
        edges = {name: each.edges for name, each in self.networks.items()}
        own = [n for n in self._ahead if len(edges[n]) and not edges[n].equals(edges[usual])]
        return _least(self.summary["mse"][own]) if own else usual

    @property
    def _ahead(self) -> list[str]:
        """The eligible methods that beat the first of them."""
        usual, *others = self._eligible
        return [name for name in others if self._beats(name, usual)]

    @property
    def _eligible(self) -> list[str]:
        networks = [name for name in self.summary.index if name not in BASELINES]
        direct = [name for name in networks if METHODS.get(name, Method).direct]
        return sorted(direct or networks or [self.best], key=lambda name: name != Lasso.name)

    @property
    def reason(self) -> str:
        """Why :attr:`choice` is the choice, in a sentence."""
        choice, (usual, *others), mse = self.choice, self._eligible, self.summary["mse"]
        chosen = f"The choice is {title(choice)}"
        if choice != usual:
            less = 1 - mse[choice] / mse[usual]
            return f"{chosen}, which clearly has less error than {title(usual)} ({less:.1%} less)."
        if not others:
            return f"{chosen}, as no other method of its kind was compared."
        if ahead := self._ahead:
            rival = title(_least(mse[ahead]))
            return f"{chosen}: {rival} predicts better, but has no edges of its own to show."
        kind = "direct links" if METHODS.get(choice, Method).direct else "correlations"
        beats = f"beats it clearly and by over {MARGIN:.0%}"
        return f"{chosen}, as no other network of {kind} {beats}."

    @property
    def winner(self) -> str | None:
        """The method that clearly beats every other, if there is one."""
        return self.best if len(self.contenders) == 1 else None

    @property
    def verdict(self) -> str:
        """The result in a sentence."""
        best, *tied = self.contenders
        error = f"test MSE {self.summary.loc[best, 'mse']:.3f}"
        if len(self.summary) == 1:
            return f"Only {best} was scored ({error})."
        if not tied:
            return f"The clear winner is {best} ({error})."
        return (
            f"There is no clear winner: {best} has the least error ({error}), but "
            f"{', '.join(tied)} {'is' if len(tied) == 1 else 'are'} tied with it."
        )

    def __repr__(self) -> str:
        table = self.summary.round(3).to_string()
        return "\n".join([self.verdict, table, *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return view(self.verdict, self.summary, self.notes, whole=True)


def compare(
    data: Table | pd.DataFrame,
    methods: MethodsLike = None,
    *,
    recipe: str | Recipe = "adjusted",
    outer_folds: int = OUTER_FOLDS,
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Comparison:
    """Compare methods by how well their networks predict held-out samples.

    ``methods`` is a list (all by default), or a dict that names its entries. An entry is a name,
    a method with settings, or a function from training counts to an edge table or adjacency
    matrix. ``outer_folds`` is the number of test sets; :func:`infer` explains the rest.

    Example:
        >>> import mcvlib as mcv
        >>> compare(mcv.simulate("band", taxa=20).table, ["depth", "lasso"]).winner
        'lasso'
    """
    check_count("outer_folds", outer_folds, 2)
    check_count("inner_folds", inner_folds, 2)
    samples = prepare(data, recipe=recipe)
    named = as_methods(methods, samples)
    check_enough(samples.groups, outer_folds)
    check_size(samples, named.values(), n_jobs, fits=outer_folds + 1)
    with workers(n_jobs):
        seed, cache = as_seed(random_state), cache_folder()
        tested = cross_validate(samples, named, outer_folds, inner_folds, seed, cache)
        train = Training(samples, seed, inner_folds)
        fits = {
            name: fit(each, train, cache, rated=True)
            for name, each in named.items()
            if not isinstance(each, Custom)
        }

    first = next(iter(tested.values()))
    restore = np.argsort(np.concatenate([each.positions for each in first]))
    sample_errors = pd.DataFrame(
        {
            name: np.concatenate([each.by_sample for each in folds])[restore]
            for name, folds in tested.items()
        },
        index=samples.ids,
    )
    fold_of = np.repeat(np.arange(outer_folds), [len(each.positions) for each in first])[restore]
    consensus = {
        name: describe(name, named[name], _consensus(folds), samples)
        for name, folds in tested.items()
    }
    networks = consensus | {name: describe(name, named[name], fits[name], samples) for name in fits}
    differences = _differences(sample_errors, samples.groups)
    fold_table = fold_rows(tested)
    at_end = fold_table[fold_table["at_path_end"]].groupby("method", sort=False).size()
    return Comparison(
        summary=_summary(sample_errors.mean(), differences, networks),
        differences=differences,
        errors=pd.concat(
            pd.DataFrame({"method": name, "fold": k, "taxon": samples.taxa, "mse": each.by_taxon})
            for name, folds in tested.items()
            for k, each in enumerate(folds)
        ).reset_index(drop=True),
        folds=fold_table,
        sample_errors=sample_errors,
        assignment=pd.Series(fold_of, index=samples.ids, name="fold"),
        networks=networks,
        consensus=consensus,
        notes=samples.notes
        + tuple(
            f"{name} chose the last level that it tried in {count} of {outer_folds} folds, so a "
            "denser network might predict better."
            for name, count in at_end.items()
        ),
    ).made_with(samples.recipe, seed)


def fold_rows(tested: dict[str, list[Tested]]) -> pd.DataFrame:
    """One row for each method and fold."""
    return pd.DataFrame(
        [
            (name, k, t.by_sample.mean(), t.fit.step.level, t.fit.step.edges, t.fit.at_path_end)
            for name, folds in tested.items()
            for k, t in enumerate(folds)
        ],
        columns=["method", "fold", "mse", "level", "edges", "at_path_end"],
    )


def _least(errors: pd.Series) -> str:
    return str(errors.index[errors <= errors.min() + NEGLIGIBLE][0])


def _differences(errors: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    rows = []
    for method, other in permutations(errors.columns, 2):
        pair = errors[method].to_numpy(), errors[other].to_numpy()
        mean, se, margin = paired_difference(*pair, groups)
        rows.append((method, other, mean, se, mean - margin, mean + margin))
    return pd.DataFrame(rows, columns=["method", "other", "difference", "se", "low", "high"])


def _summary(
    mse: pd.Series, differences: pd.DataFrame, networks: dict[str, Network]
) -> pd.DataFrame:
    against = differences[differences["other"] == _least(mse)].set_index("method")
    signs = [network.edges["sign"] for network in networks.values()]
    return pd.DataFrame(
        {
            "mse": mse,
            "behind": mse - mse.min(),
            "se": against["se"].reindex(mse.index, fill_value=0).astype(float),
            "gain": 1 - mse / mse.get("depth", mse.get("featureless", np.nan)),
            "edges": [len(sign) for sign in signs],
            "positive": [(sign > 0).sum() for sign in signs],
            "negative": [(sign < 0).sum() for sign in signs],
        }
    ).rename_axis("method")


def _consensus(folds: list[Tested]) -> Fit:
    """The median network, with the mean tuning curve as far as every fold followed it."""
    fits = [each.fit for each in folds]
    steps = [each.step for each in fits]
    signs = None
    if any(step.signs is not None for step in steps):
        signs = _median([step.weights * 0 if step.signs is None else step.signs for step in steps])
    level = float(np.median([step.level for step in steps]))
    shared = min(len(each.tuning.get("level", ())) for each in fits)
    tuning = {
        column: np.mean([each.tuning[column][:shared] for each in fits], axis=0)
        for column in (fits[0].tuning if shared else ())
    }
    sizes = [len(each.positions) for each in folds]
    gain = gain_over(
        np.average([each.empty_by_taxon for each in folds], axis=0, weights=sizes),
        np.average([each.by_taxon for each in folds], axis=0, weights=sizes),
    )
    step = Step(level, _median([step.weights for step in steps]), signs=signs)
    return Fit(step, tuning, gain, sum(each.at_path_end for each in fits) > len(fits) / 2)


def _median(matrices: list[csr_array]) -> csr_array:
    """The median of each entry, an absent one counting as zero."""
    rows, columns = sum(map(abs, matrices[1:]), abs(matrices[0])).nonzero()
    if not len(rows):
        return csr_array(matrices[0].shape)
    values = np.median([matrix[rows, columns] for matrix in matrices], axis=0)
    median = csr_array((values, (rows, columns)), shape=matrices[0].shape)
    median.eliminate_zeros()
    return median
