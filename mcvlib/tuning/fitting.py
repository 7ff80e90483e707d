"""The one tuner: walk a method's path on every inner fold, and let validation error choose."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import diags_array

from mcvlib._utils.cache import remember
from mcvlib._utils.parallel import progress, spread, workers
from mcvlib.methods.base import EMPTY, Method, Step, empty_step
from mcvlib.methods.matrices import as_rows, pair_mean, rescaled
from mcvlib.training.sets import KEEP_MATRICES_UP_TO, Nest, Rows, Training
from mcvlib.tuning.paired import paired_difference

STOP_MARGIN = 0.02  # how much worse than the best a level must be, to end the walk
GAIN_KEPT = 0.97  # how much of the best level's gain a sparser one must keep, to be preferred
SMALL_TABLE = 40_000  # cells; with fewer, workers spend longer taking turns than they save


class Score(NamedTuple):
    """The errors of one level."""

    subtrain: float
    by_sample: np.ndarray  #: what the level is chosen by: squared error, or the method's loss
    by_taxon: np.ndarray  #: mean squared validation error


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's network on one training set, and how it was chosen.

    Attributes:
        step: The network.
        tuning: Columns of equal length: level, subtrain, validation, se, edges.
        gain: For each taxon, the share of the empty network's validation error that is gone.
        at_path_end: The chosen level was the last, so a denser network might predict better.
    """

    step: Step
    tuning: dict[str, np.ndarray]
    gain: np.ndarray | None = None
    at_path_end: bool = False


def fit(method: Method, nest: Nest, cache: Path | None = None) -> Fit:
    """Tune a method on the inner folds, and fit it on all the samples of the nest."""
    samples = nest.samples

    def key() -> tuple:
        fitted = samples.values, samples.design, samples.groups, len(samples.taxa), samples.scaler
        return repr(method), repr(samples.recipe), nest.folds, nest.seed, fitted

    small = samples.values.size < SMALL_TABLE and not method.heavy
    with workers(1) if small else nullcontext():
        return remember(cache if method.cacheable else None, key, lambda: _fit(method, nest))


def _fit(method: Method, nest: Nest) -> Fit:
    train, recipe, groups = nest.train, nest.samples.recipe, nest.samples.groups
    if step := method.untuned(nest.samples, train):
        return Fit(step, {})
    if method.level is not None:
        return Fit(next(method.path(train, [method.level], {})), {})

    levels = method.levels(train)
    per_taxon = recipe.per_taxon and method.name == "lasso"
    steps, scores, best = [], [], 0
    for step, score in progress(walk(method, nest, levels), method.name, len(levels) + 1):
        steps.append(step)
        scores.append(score)
        excess = paired_difference(score.by_sample, scores[best].by_sample, groups)
        if excess.mean < -1e-12:
            best = len(scores) - 1
        turned = excess.clear and excess.mean > STOP_MARGIN * abs(scores[best].by_sample.mean())
        # Near as many neighbours as samples, a refit is exact and stops charging for false edges.
        saturated = recipe.refit and 2 * step.edges / train.taxa > train.n / 2
        if saturated or (turned and recipe.stop_early and not per_taxon):
            break

    gains = [paired_difference(scores[0].by_sample, score.by_sample, groups) for score in scores]
    if recipe.cautious:
        # The last sliver of gain comes mostly from indirect and false edges.
        enough = GAIN_KEPT * max((gain.mean for gain in gains if gain.clear), default=0)
        best = next(k for k, gain in enumerate(gains) if gain.mean >= enough)
    step, errors = steps[best], scores[best].by_taxon
    if per_taxon:
        by_taxon = np.array([score.by_taxon for score in scores])
        step, errors = _combine(steps, by_taxon.argmin(axis=0), train), by_taxon.min(axis=0)
    tuning = {
        "level": np.array([each.level for each in steps]),
        "subtrain": np.array([score.subtrain for score in scores]),
        "validation": np.array([score.by_sample.mean() for score in scores]),
        "se": np.array([gain.se for gain in gains]),
        "edges": np.array([each.edges for each in steps]),
    }
    return Fit(step, tuning, gain_over(scores[0].by_taxon, errors), best == len(steps) - 1 > 0)


def gain_over(baseline: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The share of the baseline's error that is gone; 0 where there was none."""
    return np.divide(baseline - errors, baseline, out=np.zeros(len(errors)), where=baseline > 1e-12)


def walk(method: Method, nest: Nest, levels: Sequence[float]) -> Iterator[tuple[Step, Score]]:
    """The network on all samples and its validation score: first empty, then at each level.

    The folds advance together, a few levels at a time, so stopping early saves the rest.
    """
    walkers = [(nest.train, None), *((split.train, split.held_out) for split in nest.splits)]
    positions = np.concatenate([split.positions for split in nest.splits])
    shares = [len(split.positions) / len(positions) for split in nest.splits]
    restore = np.argsort(positions)
    memories: Sequence[dict[str, Any]] = [
        method.start(train, inner=held_out is not None) for train, held_out in walkers
    ]
    levels = [EMPTY, *levels]
    # Two levels at a time halve the waiting on small tables, and the matrices that large ones redo.
    stride = 1 if method.heavy or 500 < nest.train.taxa <= KEEP_MATRICES_UP_TO else 2
    for first in range(0, len(levels), stride):
        tasks = [
            (method, train, held_out, levels[first : first + stride], len(positions), memory)
            for (train, held_out), memory in zip(walkers, memories, strict=True)
        ]
        memories, found = zip(*spread(_advance, tasks), strict=True)
        if not all(found):  # A heavy method, one level at a time, may end its path early.
            return
        for step, *folds in zip(*found, strict=True):
            subtrain, by_sample, by_taxon = zip(*folds, strict=True)
            pooled = np.concatenate(by_sample)[restore], np.dot(shares, by_taxon)
            yield step, Score(float(np.mean(subtrain)), *pooled)


def _advance(
    method: Method,
    train: Training,
    held_out: Rows | None,
    levels: Sequence[float],
    samples: int,
    memory: dict[str, Any],
) -> tuple[dict[str, Any], list[Step] | list[Score]]:
    """The next steps of one walker, or their scores if it has validation rows."""
    share = train.n / samples
    finite = [method.on_subsample(level, share, train.recipe) for level in levels if level != EMPTY]
    first = [empty_step(train.taxa)] * (len(levels) - len(finite))
    steps = list(chain(first, method.path(train, finite, memory) if finite else ()))
    if held_out is None:
        return memory, steps
    scores = []
    for step, predictor in zip(steps, method.predictors(train, steps), strict=True):
        errors = (held_out.z - predictor(held_out)) ** 2
        subtrain, by_sample = predictor.training_error, method.loss(train, step, held_out)
        if by_sample is None:
            by_sample = errors.mean(axis=1)
        else:
            subtrain = float(np.mean(method.loss(train, step, train.rows)))  # type: ignore[arg-type]
        scores.append(Score(subtrain, by_sample, errors.mean(axis=0)))
    return memory, scores


def _combine(steps: list[Step], choice: np.ndarray, train: Training) -> Step:
    """One network, with each taxon's coefficients from its own best step."""
    coefficients = empty_step(train.taxa).weights
    for k in np.unique(choice):
        coefficients += diags_array((choice == k).astype(float)) @ steps[k].coefficients
    weights = pair_mean(rescaled(as_rows(coefficients), 1 / train.correlation()[1]))
    return Step(np.nan, weights, coefficients)
