"""What taking out depth and covariates does to the correlations between taxa."""

import numpy as np
import pandas as pd

from mcvlib._utils.checks import check_count
from mcvlib.tables.table import Table
from mcvlib.training import Training
from mcvlib.training.filter import prepare
from mcvlib.training.recipe import Recipe


def pair_correlations(
    data: Table | pd.DataFrame, *, recipe: str | Recipe = "adjusted", most: int = 200
) -> pd.DataFrame:
    """Each pair's Pearson correlation, before and after depth and covariates are taken out.

    Args:
        data: A table, or a DataFrame with samples in rows.
        recipe: How to filter, transform and adjust it.
        most: Only this many taxa, the most prevalent, are paired. Depth still comes from all.

    Returns:
        One row a pair, in the table's order: source, target, transformed and adjusted.

    Example:
        >>> import mcvlib as mcv
        >>> independent = mcv.simulate("empty", depth_spread=1, abundance_spread=0.5).table
        >>> means = pair_correlations(independent)[["transformed", "adjusted"]].mean()
        >>> bool(means["transformed"] > 0.3), bool(abs(means["adjusted"]) < 0.01)
        (True, True)
    """
    check_count("most", most, 2)
    samples = prepare(data, recipe=recipe)
    training = Training(samples)
    kept = np.sort(np.argsort(-(samples.counts != 0).sum().to_numpy(), kind="stable")[:most])
    one, other = np.triu_indices(len(kept), 1)
    return pd.DataFrame(
        {
            "source": samples.taxa[kept[one]].rename(None),
            "target": samples.taxa[kept[other]].rename(None),
            "transformed": np.corrcoef(training.rows.z[:, kept].T)[one, other],
            "adjusted": training.correlation()[0][kept[one], kept[other]],
        }
    )
