"""What a gradient follows, and what accounts for an edge: the metadata as possible causes."""

from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from mcvlib.methods import Latent
from mcvlib.tables.terms import as_cause
from mcvlib.training.gradients import find_gradients, net_of
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE, Scaler, mean_squares, regress_out
from mcvlib.tuning.hidden import Axes, axes, count_gradients

#: A gradient follows a column from this correlation, if chance would give some column as much
#: less often than this.
FOLLOWS_FROM, FOLLOWS_BY_CHANCE = 0.5, 0.01
LEAST_LEFT = 0.01  # of a column's variance; with less, it only repeats the covariates
#: A column is a cause if two taxa follow it more closely than chance gives any taxon and column
#: this often.
CAUSE_BY_CHANCE = 0.05
#: An edge is accounted for if the causes give at least half of its correlation, and its partial
#: correlation given them is at most this share of that, or within so many standard errors of 0.
LITTLE, ERRORS = 0.25, 3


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


def explained_by(train: Training, pairs: tuple, gradients: int | None = None) -> np.ndarray:
    """For each pair, the metadata column or else the hidden gradient that accounts for it, or "".

    ``gradients`` is the number that the edges are net of already; None if none were looked for.
    They are then looked for net of the columns, so that no cause is named twice.
    """
    count = gradients or 0
    columns = _moving_columns(net_of(train, count))
    adjusted = _adjusted_for(train, columns)
    found = _accounted(net_of(train, count), net_of(adjusted, count), pairs, columns)
    if gradients is None and not all(found):
        hidden = _by_gradients(adjusted, pairs, _hidden_count(train, adjusted))
        found = np.where(found == "", hidden, found)
    # A variable that is a cause is a node too. Adjusted for itself, it would lose every edge.
    itself = train.samples.taxa.isin([*columns])
    return np.where(itself[pairs[0]] | itself[pairs[1]], "", found)


def _adjusted_for(train: Training, columns: Container[str]) -> Training:
    """The training set with these metadata columns as further covariates."""
    samples = train.samples
    facts = samples.table.metadata.loc[samples.ids]
    terms = [_terms(values) for name, values in facts.items() if str(name) in columns]
    if not terms:
        return train
    design = np.hstack([samples.design, *terms])  # type: ignore[list-item]
    return Training(replace(samples, design=design), train.seed, train.folds)


def _hidden_count(train: Training, adjusted: Training) -> int:
    """As many gradients as ``latent`` finds; they are counted again if a column stands for one."""
    count = count_gradients(Latent(), train)
    if (
        count
        and adjusted is not train
        and any(_followed(axes(train, count).scores, train.samples)[0])
    ):
        return count_gradients(Latent(), adjusted)
    return count


def _by_gradients(train: Training, pairs: tuple, count: int) -> np.ndarray:
    """For each pair, the hidden gradient that accounts for it, or ""."""
    causes = {}
    if count:
        shown, hidden = axes(train, count), find_gradients(train, count)
        # The share of a score that is the taxa's own variation explains nothing.
        turn = np.linalg.lstsq(hidden.slopes, shown.loadings)[0]
        loadings = (hidden.slopes * np.sqrt(1 - hidden.chance) @ turn).T
        causes = {f"gradient {k}": each[None] for k, each in enumerate(loadings, 1)}
    return _accounted(train, net_of(train, count), pairs, causes)


def _moving_columns(train: Training) -> dict[str, np.ndarray]:
    """The columns that move taxa, strongest first, as terms x taxa correlations.

    Each is net of those before it, so that their effects add up, and of two columns that say the
    same only the better is named.
    """
    samples, (left, own) = train.samples, train.residuals()
    left = left / np.sqrt(train.n * (mean_squares(left) + (own**2).sum(axis=0) + NEGLIGIBLE))
    causes = _causes(samples, train.rows.nuisance, train.adjustment.evener())
    level, freedom, found = CAUSE_BY_CHANCE / train.taxa / (len(causes) or 1), train.freedom + 1, {}
    while causes:
        sizes, slopes, variance = {}, {}, np.sum(left**2, axis=0) + NEGLIGIBLE
        for name, basis in causes.items():
            slopes[name], terms = basis.T.astype(left.dtype) @ left, basis.shape[1]
            if name in samples.table.variables:  # As a node, it would follow itself.
                slopes[name][:, samples.taxa == name] = 0
            shares = np.sum(slopes[name] ** 2, axis=0) / variance
            if _by_chance(np.sort(shares)[-2], terms, freedom) <= level:
                sizes[name] = np.sum(shares - terms / freedom) / terms**0.5
        if not sizes:
            break
        best = max(sizes, key=sizes.__getitem__)
        taken, found[best] = causes.pop(best), slopes[best]
        left, freedom = left - taken @ slopes[best], freedom - taken.shape[1]
        rest = {name: _orthonormal(regress_out(basis, taken)) for name, basis in causes.items()}
        causes = {name: basis for name, basis in rest.items() if basis.size}
    return found


def _accounted(
    train: Training, net: Training, pairs: tuple, causes: dict[str, np.ndarray]
) -> np.ndarray:
    """If a pair's correlation is gone ``net`` of all the causes, the one that gave most of it."""
    (source, target), names = pairs, np.array(["", *causes])
    if not causes:
        return names.repeat(len(source))
    before, after = train.correlation()[0][pairs], net.correlation()[0][pairs]
    parts = np.sign(before) * [
        np.sum(each[:, source] * each[:, target], axis=0) for each in causes.values()
    ]
    gone = abs(after) <= np.maximum(LITTLE * abs(before), ERRORS / np.sqrt(net.freedom))
    gone &= parts.sum(axis=0) >= abs(before) / 2
    return names[gone * (1 + parts.argmax(axis=0))]


def _by_chance(share: np.ndarray, terms: int, freedom: int) -> np.ndarray:
    """The p-value for so many terms to explain this share of a variance."""
    share, freedom = np.clip(share, 0, 1 - 1e-6), max(freedom - terms, 1)
    return fdtrc(terms, freedom, share / (1 - share) * freedom / terms)


def _orthonormal(terms: np.ndarray) -> np.ndarray:
    """A basis for what is left of columns that had length 1. It rises with the first of them."""
    basis, sizes, _ = np.linalg.svd(terms, full_matrices=False)
    basis = basis[:, sizes**2 > LEAST_LEFT]
    return basis * np.where(terms[:, 0] @ basis < 0, -1, 1)


def _terms(values: pd.Series) -> np.ndarray | None:
    terms = as_cause(values)
    return None if terms is None else Scaler(terms, "normal")(terms)


def _causes(
    samples: Samples, known: np.ndarray, even: Callable = np.asarray
) -> dict[str, np.ndarray]:
    """The metadata columns that could explain something, each as orthonormal terms.

    They are net of the ``known`` terms. A number has one term, which rises with it.
    """
    found, known = {}, even(known)
    for name, values in samples.table.metadata.loc[samples.ids].items():
        if name in samples.table.covariates or (terms := _terms(values)) is None:
            continue
        terms = regress_out(even(terms), known)
        if (basis := _orthonormal(terms / np.sqrt(len(terms)))).size:
            found[str(name)] = basis
    return found


def _followed(scores: np.ndarray, samples: Samples) -> tuple[list[str], list[float]]:
    """For each gradient, the column that it follows most closely, and their correlation."""
    causes = _causes(samples, Scaler(samples.design)(samples.design))
    units, count = len(np.unique(samples.groups)), scores.shape[1]
    follows, correlations, best = [""] * count, [np.nan] * count, np.full(count, FOLLOWS_FROM**2)
    for name, basis in causes.items():
        slopes, terms = basis.T @ scores / np.sqrt(len(scores)), basis.shape[1]
        share = (slopes**2).sum(axis=0)
        # Related samples count once, unless the column varies among them.
        within = np.bincount(samples.groups, basis[:, 0]) / np.bincount(samples.groups).clip(min=1)
        n = units if np.allclose(within[samples.groups], basis[:, 0]) else len(scores)
        p = _by_chance(share, terms, n - 1)
        adjusted = 1 - (1 - share) * (n - 1) / max(n - 1 - terms, 1)
        for k in np.flatnonzero((adjusted > best) & (p * len(causes) <= FOLLOWS_BY_CHANCE)):
            follows[k], best[k] = name, adjusted[k]
            correlations[k] = slopes[0, k] if terms == 1 else np.sqrt(share[k])
    return follows, correlations
