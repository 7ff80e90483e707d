"""Which modules follow which metadata?"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from scipy.special import fdtrc
from scipy.stats import false_discovery_control

from mcvlib._utils.checks import check_count
from mcvlib.network import Network
from mcvlib.tables.metadata import column
from mcvlib.tables.table import Table, as_names
from mcvlib.training.adjustment import Adjustment
from mcvlib.training.filter import prepare
from mcvlib.training.kinship import Modes
from mcvlib.training.samples import Samples
from mcvlib.training.transform import NEGLIGIBLE, normal_scores, regress_out, standardise

SMALLEST_MODULE = 3  #: taxa; two are only an edge
MOST_LEVELS, SAMPLES_PER_LEVEL = 10, 3  # Text that is more varied names samples, not conditions.
COLUMNS = ["module", "taxa", "column", "level", "r", "samples", "units", "p"]


def module_abundance(
    network: Network, table: Table, *, smallest: int = SMALLEST_MODULE
) -> pd.DataFrame:
    """Samples x modules: the mean of each module's taxa, as a z score.

    Each taxon is transformed, taken net of depth and covariates, and standardised, so that no
    abundant one speaks for all. Variables are left out.

    Args:
        network: The network, whose recipe is used.
        table: The table that it came from.
        smallest: Modules with fewer taxa are left out.

    Example:
        >>> import mcvlib as mcv
        >>> table = mcv.load("twins")
        >>> len(module_abundance(mcv.infer(table), table))
        277
    """
    return _scores(network, table, smallest)[0]


def module_traits(
    network: Network,
    table: Table,
    columns: str | Iterable[str] | None = None,
    *,
    smallest: int = SMALLEST_MODULE,
) -> pd.DataFrame:
    """Test the :func:`module_abundance` of each module against each metadata column.

    Each is an F test beyond the covariates, on the samples that have a value. Numbers go in as
    normal scores. A column that never varies among related samples, such as a subject's sex, is
    tested on their means. For any other, relatives are weighed as in a mixed model.

    Args:
        network: The network.
        table: The table that it came from, with metadata.
        columns: By default, all with numbers or up to 10 levels, but groups and covariates.
        smallest: Modules with fewer taxa are left out.

    Returns:
        One row a test, best first: module, its number of taxa, and the column; the correlation
        ``r``, which for text is that with being in ``level`` (of several, the most distinct one);
        the ``samples`` and the independent ``units`` used; ``p``; and ``q``, which adjusts for all
        the rows (Benjamini and Hochberg 1995).

    Example:
        >>> import mcvlib as mcv
        >>> table = mcv.simulate("empty", gradients=1).table
        >>> module_traits(mcv.infer(table), table)["column"].iloc[0]
        'gradient1'
    """
    scores, sizes, samples = _scores(network, table, smallest)
    metadata, rows = table.metadata.loc[samples.ids], []
    names = metadata.columns.difference([table.groups, *table.covariates], sort=False)
    for name in names if columns is None else as_names(columns):
        values = column(metadata, name, "columns")
        known, terms = values.notna().to_numpy(), _terms(values.dropna())
        if terms is None and columns is not None:
            raise ValueError(
                f"The column {name!r} cannot be tested. It needs numbers that vary, or 2 to "
                f"{MOST_LEVELS} levels with {SAMPLES_PER_LEVEL} samples each on average."
            )
        if terms is not None and len(sizes):
            found = _tests(scores.to_numpy()[known], terms, samples.take(known))
            rows.append(found.assign(module=sizes.index, taxa=sizes.to_numpy(), column=name))
    tests = pd.concat(rows)[COLUMNS] if rows else pd.DataFrame(columns=COLUMNS)
    tests = tests.astype({"p": float, "r": float}).sort_values(
        "p", kind="stable", ignore_index=True
    )
    p = tests["p"].dropna()
    return tests.assign(q=pd.Series(false_discovery_control(p) if len(p) else [], p.index, float))


def _scores(
    network: Network, table: Table, smallest: int
) -> tuple[pd.DataFrame, pd.Series, Samples]:
    check_count("smallest", smallest, 1)
    samples = prepare(table, recipe=network.recipe or "adjusted")
    module = network.nodes["module"].drop(list(samples.table.variables), errors="ignore")
    if len(lacking := module.index[module > 0].difference(samples.taxa)):
        raise ValueError(
            f"The table lacks the network's taxon {lacking[0]!r}, or its filter sets that aside. "
            "Give the table that the network came from."
        )
    sizes = module[module > 0].value_counts().sort_index().loc[lambda each: each >= smallest]
    member = module.reindex(samples.taxa).to_numpy()[:, None] == sizes.index.to_numpy()
    left = standardise(Adjustment(replace(samples, kin=None)).residuals()[0])
    return pd.DataFrame(standardise(left @ member), samples.ids, sizes.index), sizes, samples


def _terms(values: pd.Series) -> pd.DataFrame | None:
    """A column for a number, or one for each level; None if there is nothing to test."""
    if values.nunique() < 2:
        return None
    if values.dtype.kind == "M" or (is_numeric_dtype(values) and not is_bool_dtype(values)):
        return pd.DataFrame(normal_scores(values.rank().to_numpy(float)[:, None]), columns=[""])
    if values.nunique() > min(MOST_LEVELS, len(values) / SAMPLES_PER_LEVEL):
        return None
    levels = pd.get_dummies(values.astype(str), dtype=float)
    return levels.iloc[:, 1:] if levels.shape[1] == 2 else levels


def _tests(scores: np.ndarray, terms: pd.DataFrame, samples: Samples) -> pd.DataFrame:
    """A row for each module."""
    n, modules = scores.shape
    base = np.column_stack([np.ones(n), standardise(samples.design)])
    parts = scores, terms.to_numpy(), base
    for unit in (samples.kin.series, samples.groups) if samples.kin else ():
        means = [pd.DataFrame(each).groupby(unit).mean().to_numpy() for each in parts]
        if len(means[0]) < n and (terms.groupby(unit).nunique() == 1).all(axis=None):
            (r, p), units = _f_tests(*means), len(means[0])
            break
    else:
        (r, p), units = _f_tests(*parts), n
        if modes := samples.kin and Modes(samples.kin):
            models, mix = modes.fit(regress_out(scores, base))
            for model in np.unique(models):
                alone, own = np.arange(len(mix)) == model, models == model
                evened = [modes.evened(each, alone) for each in (scores[:, own], *parts[1:])]
                r[:, own], p[own] = _f_tests(*evened)
    best = abs(r).round(9).argmax(axis=0)
    found = {"level": terms.columns[best], "r": r[best, np.arange(modules)], "p": p}
    return pd.DataFrame(found).assign(samples=n, units=units)


def _f_tests(scores: np.ndarray, terms: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, ...]:
    """Terms x modules, the partial correlations; and each module's p, or NaN with no freedom."""
    scores, terms = regress_out(scores, base), regress_out(terms, base)
    used, added = (np.linalg.matrix_rank(each, NEGLIGIBLE**0.5) for each in (base, terms))
    before, after, sizes = (
        np.sum(each**2, axis=0) + NEGLIGIBLE for each in (scores, regress_out(scores, terms), terms)
    )
    r, freedom = terms.T @ scores / np.sqrt(np.outer(sizes, before)), len(scores) - used - added
    if not added or freedom < 1:
        return r, np.full(len(before), np.nan)
    return r, fdtrc(added, freedom, (before / after - 1).clip(min=0) * freedom / added)
