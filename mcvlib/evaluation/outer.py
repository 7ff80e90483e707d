"""The outer loop: tune on the training rows of each fold, and score on its test rows."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcvlib._utils.cache import remember
from mcvlib._utils.parallel import is_serial, progress, spread
from mcvlib.methods import Method
from mcvlib.methods.base import empty_step
from mcvlib.training.folds import assign_folds
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.tuning.tuner import Fit, fit


class Tested(NamedTuple):
    """One method on one outer fold, with its mean squared test errors."""

    fit: Fit
    positions: np.ndarray
    by_sample: np.ndarray
    by_taxon: np.ndarray
    empty_by_taxon: np.ndarray  #: the same for the empty network


def cross_validate(
    samples: Samples,
    methods: Mapping[str, Method],
    outer_folds: int,
    inner_folds: int,
    seed: int,
    cache: Path | None,
) -> dict[str, list[Tested]]:
    """Every method on the same folds."""
    fold = assign_folds(samples.groups, outer_folds, seed)
    # A single worker takes one fold at a time, so that only that fold's matrices are held.
    batches = [[k] for k in range(outer_folds)] if is_serial() else [list(range(outer_folds))]
    tested: dict[str, list[Tested]] = {name: [] for name in methods}
    # The slower methods come last in the usual order; starting with them evens out the work.
    light = [name for name in reversed(list(methods)) if not methods[name].heavy]
    for batch in batches:
        folds = [
            (
                Training(samples.take(fold != k), seed, inner_folds),
                samples.take(fold == k),
                np.flatnonzero(fold == k),
            )
            for k in batch
        ]
        tasks = [(methods[name], cache, *each) for name in light for each in folds]
        results = iter(spread(_test, tasks, "compare"))
        for name in light:
            tested[name] += [next(results) for _ in folds]
        for name, method in methods.items():
            if method.heavy:
                tested[name] += [_test(method, cache, *each) for each in progress(folds, name)]
    return tested


def _test(
    method: Method,
    cache: Path | None,
    train: Training,
    test: Samples,
    positions: np.ndarray,
) -> Tested:
    fitted = fit(method, train, cache)

    def scores() -> tuple[np.ndarray, ...]:
        rows = train.adjustment.view(test)
        errors, empty = (
            (rows.z - predictor(rows)) ** 2
            for predictor in method.predictors(train, [fitted.step, empty_step(train.taxa)])
        )
        return errors.mean(axis=1), errors.mean(axis=0), empty.mean(axis=0)

    def key() -> tuple:
        return "tested", repr(method), train.folds, train.seed, train.samples.key, test.key

    return Tested(fitted, positions, *remember(cache if method.cacheable else None, key, scores))
