"""Walking a method's path on all the samples and on every inner fold, a level at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcvlib._utils.parallel import spread
from mcvlib.methods.base import EMPTY, Method, Step, empty_step
from mcvlib.training.samples import Samples
from mcvlib.training.sets import KEEP_MATRICES_UP_TO, Training

#: With more taxa than this, one level takes longer than workers spend waiting for each other.
QUICK_LEVELS_UP_TO = 500


class Score(NamedTuple):
    """The errors of one level."""

    subtrain: float
    by_sample: np.ndarray  #: what the level is chosen by: squared error, or the method's loss
    by_taxon: np.ndarray  #: mean squared validation error


def walk(method: Method, train: Training, levels: Sequence[float]) -> Iterator[tuple[Step, Score]]:
    """The network on all samples and its validation score: first empty, then at each level.

    The folds advance together, a few levels at a time, so stopping early saves the rest.
    """
    walkers = [(train, None), *((part, train.samples.take(rows)) for part, rows in train.inner)]
    positions = np.concatenate([rows for _, rows in train.inner])
    shares = [len(rows) / train.n for _, rows in train.inner]
    memories: Sequence[dict[str, Any]] = [
        method.start(part, inner=held_out is not None) for part, held_out in walkers
    ]
    levels, restore = [EMPTY, *levels], np.argsort(positions)
    # Two levels at a time halve the waiting on small tables, and the matrices that large ones redo.
    stride = 1 if method.heavy or QUICK_LEVELS_UP_TO < train.taxa <= KEEP_MATRICES_UP_TO else 2
    for first in range(0, len(levels), stride):
        tasks = [
            (method, part, held_out, levels[first : first + stride], part.n / train.n, memory)
            for (part, held_out), memory in zip(walkers, memories, strict=True)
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
    held_out: Samples | None,
    levels: Sequence[float],
    share: float,
    memory: dict[str, Any],
) -> tuple[dict[str, Any], list[Step] | list[Score]]:
    """The next steps of one walker, or their scores if it has validation rows."""
    finite = [method.on_subsample(level, share, train.recipe) for level in levels if level != EMPTY]
    steps = [empty_step(train.taxa)] * (len(levels) - len(finite))
    steps.extend(method.path(train, finite, memory) if finite else ())
    if held_out is None:
        return memory, steps
    rows, scores = train.keep("validation", lambda: train.adjustment.view(held_out)), []
    for step, predictor in zip(steps, method.predictors(train, steps), strict=True):
        errors = (rows.z - predictor(rows)) ** 2
        subtrain, by_sample = predictor.training_error, method.loss(train, step, rows)
        if by_sample is None:
            by_sample = errors.mean(axis=1)
        else:
            subtrain = float(np.mean(method.loss(train, step, train.rows)))  # type: ignore[arg-type]
        scores.append(Score(subtrain, by_sample, errors.mean(axis=0)))
    return memory, scores
