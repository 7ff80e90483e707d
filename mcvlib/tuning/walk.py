"""Walking a method's path on all the samples and on every inner fold, a level at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcvlib._utils.parallel import spread
from mcvlib.methods.base import EMPTY, Method, Step, empty_step
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE

#: With more taxa than this, one level takes longer than workers spend waiting for each other.
QUICK_LEVELS_UP_TO = 500


class Score(NamedTuple):
    """The errors of one level."""

    subtrain: float
    by_sample: (
        np.ndarray
    )  #: of each validated row, what the level is chosen by: squared error, or the method's loss
    by_taxon: np.ndarray  #: mean squared validation error


class _Errors(NamedTuple):
    """Of one level in one fold. With a share s of the edges' prediction, a row's error is
    empty - 2 s agreement + s^2 size.
    """

    subtrain: float
    by_sample: np.ndarray  #: three rows: empty, agreement, size
    by_taxon: np.ndarray


def walk(method: Method, train: Training, levels: Sequence[float]) -> Iterator[tuple[Step, Score]]:
    """The network on all samples and its validation score: first empty, then at each level.

    The folds advance together, a few levels at a time, so stopping early saves the rest.
    """
    # Forests average out their own noise, and could not afford several rounds of folds.
    inner = train.inner[: train.folds] if method.heavy else train.inner
    walkers = [(train, None), *((part, train.samples.take(rows)) for part, rows in inner)]
    memories: Sequence[dict[str, Any]] = [
        method.start(part, inner=held_out is not None) for part, held_out in walkers
    ]
    levels, positions = [EMPTY, *levels], [rows for _, rows in inner]
    # Two levels at a time halve the waiting on small tables, and the matrices that large ones redo.
    stride = 1 if method.heavy or (train.taxa > QUICK_LEVELS_UP_TO and train.keeps_matrices) else 2
    for first in range(0, len(levels), stride):
        tasks = [
            (method, part, held_out, levels[first : first + stride], part.n / train.n, memory)
            for (part, held_out), memory in zip(walkers, memories, strict=True)
        ]
        memories, found = zip(*spread(_advance, tasks), strict=True)
        if not all(found):  # A heavy method, one level at a time, may end its path early.
            return
        for step, *folds in zip(*found, strict=True):
            yield step, _pooled(folds, positions, shrunk=method.screened(train.recipe))


def _pooled(folds: list[_Errors], positions: list[np.ndarray], *, shrunk: bool) -> Score:
    """The mean over the folds that held each row out.

    In a small study, edges are picked where chance made them look strong, so their refit
    overshoots, and a network of mostly true edges can predict worse than none. If ``shrunk``, each
    level is therefore scored at the best share of its prediction.
    """
    subtrain, by_sample, by_taxon = zip(*folds, strict=True)
    rows = np.unique(np.concatenate(positions), return_inverse=True)[1]
    empty, agreement, size = (
        np.bincount(rows, each) / np.bincount(rows) for each in np.hstack(by_sample)
    )
    share = np.clip(agreement.sum() / (size.sum() + NEGLIGIBLE), 0, 1) if shrunk else 1
    return Score(
        float(np.mean(subtrain)),
        empty - 2 * share * agreement + share**2 * size,
        np.dot([len(each) / len(rows) for each in positions], by_taxon),
    )


def _advance(
    method: Method,
    train: Training,
    held_out: Samples | None,
    levels: Sequence[float],
    share: float,
    memory: dict[str, Any],
) -> tuple[dict[str, Any], list[Step] | list[_Errors]]:
    """The next steps of one walker, or their errors if it has validation rows."""
    finite = [method.on_subsample(level, share, train.recipe) for level in levels if level != EMPTY]
    steps = [empty_step(train.taxa)] * (len(levels) - len(finite))
    steps.extend(method.path(train, finite, memory) if finite else ())
    if held_out is None:
        return memory, steps
    (rows, even), found = train.validation(held_out), []
    for step, predictor in zip(steps, method.predictors(train, steps), strict=True):
        left = even(rows.z - predictor(rows))
        empty = memory.setdefault("left by the empty network", left)
        moved, subtrain = empty - left, predictor.training_error
        parts = [
            np.einsum("ij,ij->i", *pair) / train.taxa
            for pair in [(empty, empty), (empty, moved), (moved, moved)]
        ]
        if (loss := method.loss(train, step, rows)) is not None:
            parts = [loss, 0 * loss, 0 * loss]
            subtrain = float(np.mean(method.loss(train, step, train.rows)))  # type: ignore[arg-type]
        found.append(
            _Errors(subtrain, np.array(parts), np.einsum("ij,ij->j", left, left) / len(left))
        )
    return memory, found
