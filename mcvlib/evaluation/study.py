"""How test error falls as a study grows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcvlib._utils.cache import cache_folder
from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib._utils.parallel import spread, workers
from mcvlib._utils.views import view
from mcvlib.evaluation.arguments import MethodsLike, as_methods
from mcvlib.evaluation.comparison import fold_rows
from mcvlib.evaluation.limits import check_size
from mcvlib.evaluation.outer import cross_validate
from mcvlib.result import Result
from mcvlib.tables.table import Table
from mcvlib.training.filter import prepare
from mcvlib.training.folds import (
    INNER_FOLDS,
    MIN_GROUPS,
    OUTER_FOLDS,
    SAMPLES_PER_FOLD,
    check_enough,
    disjoint_subsamples,
)
from mcvlib.training.recipe import Recipe

SMALLEST_SIZE = 10


@dataclass(frozen=True, eq=False)
class Study(Result):
    """Comparisons on subsamples of several sizes.

    Attributes:
        errors: One row for each size, subsample, method and fold: mse, level, edges, at_path_end,
            and samples, which exceeds the size where whole groups overshoot it.
        notes: What was set aside.
    """

    errors: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def summary(self) -> pd.DataFrame:
        """One row a size and method: mean mse, its sd over subsamples, edges, subsamples."""
        keys = ["size", "method"]
        means = self.errors.groupby([*keys, "subsample"], sort=False)[["mse", "edges"]].mean()
        return means.groupby(keys, sort=False).agg(
            mse=("mse", "mean"), sd=("mse", "std"), edges=("edges", "mean"), subsamples=("mse", len)
        ).reset_index()  # fmt: skip

    @property
    def mse(self) -> pd.DataFrame:
        """The mean test error at each size (rows) of each method (columns)."""
        return self.summary.pivot_table(index="size", columns="method", values="mse", sort=False)

    def __repr__(self) -> str:
        return f"Test MSE by sample size\n{self.mse.round(3).to_string()}"

    def _repr_html_(self) -> str:
        return view("Test MSE by sample size", self.mse, self.notes, whole=True)


def sample_size_study(
    data: Table | pd.DataFrame,
    sizes: int | Iterable[int] | None = None,
    methods: MethodsLike = None,
    *,
    subsamples: int = 10,
    recipe: str | Recipe = "adjusted",
    outer_folds: int = OUTER_FOLDS,
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Study:
    """Run :func:`compare` on disjoint subsamples, at most ``subsamples`` of each size.

    The table is filtered once, so every size predicts the same taxa. By default the sizes double
    from 10, or from the least that holds enough groups, up to the whole table.
    """
    check_count("subsamples", subsamples, 1)
    check_count("outer_folds", outer_folds, 2)
    check_count("inner_folds", inner_folds, 2)
    samples = prepare(data, recipe=recipe)
    named, seed = as_methods(methods, samples), as_seed(random_state)
    check_enough(samples.groups, outer_folds)
    if sizes is None:
        sizes = default_sizes(samples.groups, outer_folds)
    sizes = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    if not sizes:
        raise ValueError("No sizes were given.")

    drawn = []
    for size in sorted(set(sizes), reverse=True):  # Largest first evens out the work.
        check_count("Each size", size, 1)
        if size > len(samples):
            raise ValueError(f"Size {size} exceeds the {len(samples)} usable samples.")
        rng = np.random.default_rng([seed, size])
        for number, rows in enumerate(disjoint_subsamples(samples.groups, size, rng, subsamples)):
            check_enough(samples.groups[rows], outer_folds, f"A subsample of size {size}")
            drawn.append((size, number, rows))
    tables = sum(len(rows) for *_, rows in drawn) / len(samples)
    check_size(samples, named.values(), n_jobs, fits=outer_folds * tables)
    settings = named, outer_folds, inner_folds, seed, cache_folder()
    with workers(n_jobs):
        tasks = [(samples.take(rows), *settings) for *_, rows in drawn]
        results = spread(_score, tasks, "sample sizes")
    errors = pd.concat(
        table.assign(size=size, subsample=number, samples=len(rows))
        for (size, number, rows), table in zip(drawn, results, strict=True)
    )
    columns = ["size", "subsample", "samples", *results[0].columns]
    return Study(
        errors.sort_values("size", kind="stable", ignore_index=True)[columns], samples.notes
    ).made_with(samples.recipe, seed)


def default_sizes(groups: np.ndarray, outer_folds: int = OUTER_FOLDS) -> list[int]:
    """10, 20, 40, ... where any draw has enough groups, and the whole table."""
    largest = np.sort(np.bincount(groups))[::-1]
    least = max(
        SAMPLES_PER_FOLD * outer_folds, largest[: max(outer_folds, MIN_GROUPS) - 1].sum() + 1
    )
    doubling = (SMALLEST_SIZE * 2**k for k in range(len(groups).bit_length()))
    return [size for size in doubling if least <= size < 0.8 * len(groups)] + [len(groups)]


def _score(*task: object) -> pd.DataFrame:
    return fold_rows(cross_validate(*task))  # type: ignore[arg-type]
