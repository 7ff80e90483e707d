"""One network, tuned by cross-validation and fitted on all samples."""

import pandas as pd

from mcvlib._utils.cache import cache_folder
from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib._utils.parallel import workers
from mcvlib.evaluation.arguments import MethodLike, as_method, name_of
from mcvlib.evaluation.describe import describe, edge_table
from mcvlib.evaluation.limits import check_size
from mcvlib.methods import Method
from mcvlib.network import Network
from mcvlib.tables.table import Table
from mcvlib.training.filter import prepare
from mcvlib.training.folds import INNER_FOLDS, check_enough
from mcvlib.training.gradients import net_of
from mcvlib.training.recipe import Recipe
from mcvlib.training.sets import Training
from mcvlib.tuning.hidden import count_gradients
from mcvlib.tuning.tuner import Fit, fit


def infer(
    data: Table | pd.DataFrame,
    method: MethodLike = "lasso",
    *,
    recipe: str | Recipe = "adjusted",
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Network:
    """Infer a network, with its sparsity chosen by held-out error.

    Args:
        data: A table, or a DataFrame with samples in rows.
        method: ``"pearson"``, ``"spearman"``, ``"sparcc"``, ``"lasso"``, ``"ggm"``, ``"latent"``
            or ``"forest"``, or one with settings, such as ``mcvlib.methods.Pearson(level=0.3)``.
        recipe: ``"adjusted"``, ``"paper"``, ``"continuous"`` or a :class:`Recipe`.
        inner_folds: The folds that choose the level; fewer are used when samples are few.
        random_state: Seeds the folds and forests.
        n_jobs: The number of workers, or -1 for all. The result does not depend on it.

    Example:
        >>> import mcvlib as mcv
        >>> table, truth = mcv.simulate("band", samples=300, taxa=30)
        >>> float(mcv.recovery(infer(table, "lasso"), truth)["recall"])
        1.0
    """
    chosen = as_method(method)
    train, fitted = tuned(data, chosen, recipe, inner_folds, random_state, n_jobs)
    network = describe(name_of(chosen), chosen, fitted, train.samples)
    return network.made_with(train.recipe, train.seed)


def tuned(
    data: Table | pd.DataFrame,
    method: Method,
    recipe: str | Recipe,
    inner_folds: int,
    random_state: Seed,
    n_jobs: int | None,
) -> tuple[Training, Fit]:
    """Check the arguments, filter the table, and fit."""
    check_count("inner_folds", inner_folds, 2)
    samples = prepare(data, recipe=recipe)
    check_enough(samples.groups)
    check_size(samples, [method], n_jobs)
    train = Training(samples, as_seed(random_state), inner_folds)
    with workers(n_jobs):
        return train, fit(method, train, cache_folder(), rated=True)


def network_path(
    data: Table | pd.DataFrame,
    method: MethodLike = "lasso",
    *,
    recipe: str | Recipe = "adjusted",
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> dict[float, pd.DataFrame]:
    """The edges at every level of a method's path, on all samples and without tuning."""
    chosen, samples = as_method(method), prepare(data, recipe=recipe)
    check_enough(samples.groups)
    if type(chosen).path is Method.path:
        raise ValueError(f"{name_of(chosen)} has no path of levels.")
    with workers(n_jobs):
        train = Training(samples, as_seed(random_state))
        train = net_of(train, count_gradients(chosen, train))
        steps = chosen.path(train, chosen.levels(train), {})
        return {step.level: edge_table(step, samples.taxa) for step in steps}
