"""What a gradient follows, and what accounts for an edge: the metadata as possible causes."""

from collections.abc import Callable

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
#: An edge is accounted for if the causes leave at most this share of its correlation; or up to
#: half, if that is within so many standard errors of nothing.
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
    """
    net = net_of(train, gradients or 0)
    found = _accounted(net, pairs, _moving_columns(net))
    if gradients is None and not all(found) and (count := count_gradients(Latent(), train)):
        shown = axes(train, count)
        names = [
            name or f"gradient {k}"
            for k, name in enumerate(_followed(shown.scores, train.samples)[0], 1)
        ]
        # The share of a score that is the taxa's own variation explains nothing.
        hidden = find_gradients(train, count)
        turn = np.linalg.lstsq(hidden.slopes, shown.loadings)[0]
        loadings = (hidden.slopes * np.sqrt(1 - hidden.chance) @ turn).T
        causes = {name: loadings[np.equal(names, name)] for name in names}
        found = np.where(found == "", _accounted(train, pairs, causes), found)
    return found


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
            if name in samples.table.variables:  # It is a node, and cannot explain its own edges.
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


def _accounted(train: Training, pairs: tuple, causes: dict[str, np.ndarray]) -> np.ndarray:
    """If the causes together account for a pair's correlation, the one that gives most of it."""
    (source, target), names = pairs, np.array(["", *causes])
    if not causes:
        return names.repeat(len(source))
    before = train.correlation()[0][pairs]
    parts = np.array(
        [np.sum(each[:, source] * each[:, target], axis=0) for each in causes.values()]
    )
    unmoved = (1 - np.sum(np.vstack([*causes.values()]) ** 2, axis=0)).clip(min=NEGLIGIBLE)
    parts, before = parts * np.sign(before), abs(before)
    after = abs(before - parts.sum(axis=0))
    error = np.sqrt(unmoved[source] * unmoved[target] / train.freedom)
    gone = after <= np.clip(ERRORS * error, LITTLE * before, before / 2)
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


def _causes(
    samples: Samples, known: np.ndarray, even: Callable = np.asarray
) -> dict[str, np.ndarray]:
    """The metadata columns that could explain something, each as orthonormal terms.

    They are net of the ``known`` terms. A number has one term, which rises with it.
    """
    found, known = {}, even(known)
    for name, values in samples.table.metadata.loc[samples.ids].items():
        if name in samples.table.covariates or (terms := as_cause(values)) is None:
            continue
        terms = regress_out(even(Scaler(terms, "normal")(terms)), known)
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
