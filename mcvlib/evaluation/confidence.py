"""How far each edge can be trusted: does it come back in subsamples, and under other methods?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcvlib._utils.cache import cache_folder, remember
from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib._utils.parallel import progress, spread, workers
from mcvlib.evaluation.arguments import MethodLike, MethodsLike, as_method, as_methods, name_of
from mcvlib.evaluation.describe import describe
from mcvlib.evaluation.explanation import explained_by
from mcvlib.evaluation.inference import tuned
from mcvlib.methods import Latent, Method, Step
from mcvlib.network import Network
from mcvlib.tables.table import Table
from mcvlib.training.folds import INNER_FOLDS
from mcvlib.training.gradients import net_of
from mcvlib.training.recipe import Recipe
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.tuning.tuner import fit, refit_at

SHARE = 0.8  #: of the groups, in each subsample
WITNESSES = ("pearson", "spearman", "lasso", "ggm")


def edge_confidence(
    data: Table | pd.DataFrame,
    method: MethodLike = "lasso",
    *,
    subsamples: int = 50,
    others: MethodsLike = WITNESSES,
    recipe: str | Recipe = "adjusted",
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Network:
    """The network of :func:`infer`, with four more columns on its edges.

    ``frequency`` is the share of the subsamples that select the edge again. ``sign_agreement`` is
    the share of those that give it the same sign (NaN if none selects it). ``found_by`` lists the
    methods whose tuned network has the pair: this one, then any of ``others``.
    ``explained_by`` names the metadata column, or else the hidden gradient, that both taxa follow
    and that accounts for their correlation; it is empty if there is none.

    The first three rank edges by how reproducible they are within this table. None is a p-value.
    """
    chosen, seed, cache = as_method(method), as_seed(random_state), cache_folder()
    name = name_of(chosen)
    witnesses = {} if others in ((), []) else as_methods(others)
    check_count("subsamples", subsamples, 2)
    train, fitted = tuned(data, chosen, recipe, inner_folds, seed, n_jobs)
    samples = train.samples
    network = describe(name, chosen, fitted, samples)
    edges = network.edges
    pairs = tuple(samples.taxa.get_indexer(edges[end]) for end in ("source", "target"))

    signs, found_by = np.empty((subsamples, 0)), [[name] for _ in range(len(edges))]
    causes = np.empty(0, dtype=str)
    if len(edges):
        arrays = samples.key, pairs
        settings = repr(chosen), network.level, subsamples, train.folds, seed
        with workers(n_jobs):
            signs = remember(
                cache if chosen.cacheable else None,
                lambda: ("confidence", arrays, settings),
                lambda: _resample(chosen, fitted.step, train, pairs, subsamples),
            )
            for other, witness in witnesses.items():
                if other != name:
                    for k in np.flatnonzero(fit(witness, train, cache).step.weights[pairs]):
                        found_by[k].append(other)
            taken_out = fitted.step.gradients if isinstance(chosen, Latent) else None
            causes = explained_by(train, pairs, taken_out)

    selected = np.isfinite(signs).sum(axis=0)
    agreeing = (signs == edges["sign"].to_numpy()).sum(axis=0)
    edges = edges.assign(
        frequency=selected / subsamples,
        sign_agreement=agreeing / np.where(selected, selected, np.nan),
        found_by=pd.Series([", ".join(names) for names in found_by], dtype=str),
        explained_by=pd.Series(causes, dtype=str),
    )
    return replace(network, edges=edges).made_with(samples.recipe, seed)


def _resample(method: Method, step: Step, train: Training, pairs: tuple, count: int) -> np.ndarray:
    """Subsamples x pairs: the sign of each edge, or NaN where it was not selected."""
    groups, rng = train.samples.groups, np.random.default_rng(train.seed)
    units = np.unique(groups)
    size = int(SHARE * len(units))
    tuned = method.level is None and np.isfinite(step.level)
    level = method.on_subsample(step.level, size / len(units), train.recipe) if tuned else np.nan
    draws = [np.isin(groups, rng.choice(units, size, replace=False)) for _ in range(count)]
    whole = train.samples, train.folds, train.seed
    tasks = [(method, level, step.gradients, *whole, rows, pairs) for rows in draws]
    if method.heavy:
        return np.array([_signs(*task) for task in progress(tasks, "subsamples")])
    return np.array(spread(_signs, tasks, "subsamples"))


def _signs(
    method: Method,
    level: float,
    gradients: int,
    samples: Samples,
    folds: int,
    seed: int,
    rows: np.ndarray,
    pairs: tuple,
) -> np.ndarray:
    train = Training(samples.take(rows), seed, folds)
    if np.isfinite(level):
        step = refit_at(method, net_of(train, gradients), level)
    else:
        step = fit(method, train).step
    signed = step.weights if step.signs is None else step.signs
    return np.where(step.weights[pairs] != 0, np.sign(signed[pairs]), np.nan)
