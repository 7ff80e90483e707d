"""What a gradient follows, and what accounts for an edge: the metadata as possible causes."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from mcvlib.tables.terms import as_cause
from mcvlib.training.samples import Samples
from mcvlib.training.transform import NEGLIGIBLE, Scaler, regress_out
from mcvlib.tuning.hidden import Axes

#: A gradient follows a column from this correlation, if chance would give some column as much
#: less often than this.
FOLLOWS_FROM, FOLLOWS_BY_CHANCE = 0.5, 0.01
LEAST_LEFT = 0.01  # of a column's variance; with less, it only repeats the covariates


def gradient_tables(found: Axes | None, samples: Samples) -> dict[str, pd.DataFrame]:
    """A network's ``loadings``, ``scores`` and ``gradients``."""
    if samples.recipe.steady:  # as the training set holds them
        samples = samples.take(samples.order())
    loadings, scores = found or (np.empty((len(samples.taxa), 0)), np.empty((len(samples), 0)))
    names = pd.Index([f"gradient {k + 1}" for k in range(scores.shape[1])], dtype=str)
    follows, correlation = _followed(scores, samples) if found else ([], [])
    ids = samples.table.cells.index
    columns = {
        "share": np.mean(loadings**2, axis=0),
        "follows": pd.array(follows, dtype=str),
        "correlation": np.array(correlation, dtype=float),
    }
    return {
        "loadings": pd.DataFrame(loadings, samples.taxa.rename("taxon"), names),
        "scores": pd.DataFrame(scores, samples.ids, names).loc[ids[ids.isin(samples.ids)]],
        "gradients": pd.DataFrame(columns, names.rename("gradient")),
    }


def _causes(samples: Samples, known: np.ndarray) -> dict[str, np.ndarray]:
    """The metadata columns that could explain something, each as orthonormal terms.

    They are net of the ``known`` terms. A number has one term, which rises with it.
    """
    found = {}
    for name, values in samples.table.metadata.loc[samples.ids].items():
        if name in samples.table.covariates or (terms := as_cause(values)) is None:
            continue
        terms = regress_out(Scaler(terms, "normal")(terms), known)
        basis, sizes, _ = np.linalg.svd(terms, full_matrices=False)
        basis = basis[:, sizes**2 > LEAST_LEFT * len(terms)]
        if basis.size:
            found[str(name)] = basis * np.where(terms[:, 0] @ basis < 0, -1, 1)
    return found


def _followed(scores: np.ndarray, samples: Samples) -> tuple[list[str], list[float]]:
    """For each gradient, the column that it follows most closely, and their correlation."""
    causes = _causes(samples, Scaler(samples.design)(samples.design))
    units, count = len(np.unique(samples.groups)), scores.shape[1]
    follows, correlations, best = [""] * count, [np.nan] * count, np.full(count, FOLLOWS_FROM**2)
    for name, basis in causes.items():
        slopes, terms = basis.T @ scores / np.sqrt(len(scores)), basis.shape[1]
        share = (slopes**2).sum(axis=0).clip(max=1 - NEGLIGIBLE)
        # Related samples count once, unless the column varies among them.
        within = np.bincount(samples.groups, basis[:, 0]) / np.bincount(samples.groups).clip(min=1)
        n = units if np.allclose(within[samples.groups], basis[:, 0]) else len(scores)
        freedom = max(n - 1 - terms, 1)
        p = fdtrc(terms, freedom, share / (1 - share) * freedom / terms)
        adjusted = 1 - (1 - share) * (n - 1) / freedom
        for k in np.flatnonzero((adjusted > best) & (p * len(causes) <= FOLLOWS_BY_CHANCE)):
            follows[k], best[k] = name, adjusted[k]
            correlations[k] = slopes[0, k] if terms == 1 else np.sqrt(share[k])
    return follows, correlations
