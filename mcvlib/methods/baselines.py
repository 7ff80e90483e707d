"""The two predictors without edges, which a network has to beat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mcvlib.methods.base import Method, Step, empty_step
from mcvlib.methods.predictors import Predictor, Refit
from mcvlib.training.adjustment import Rows
from mcvlib.training.sets import Moments, Training


@dataclass(frozen=True)
class Featureless(Method):
    """Predicts each taxon's training mean."""

    name, title, style, baseline = "featureless", "the training mean", ("#A6A6A6", "X"), True

    def untuned(self, train: Training) -> Step:
        return empty_step(train.taxa)

    def predictors(self, train: Training, steps: Sequence[Step]) -> Iterator[Predictor]:
        return (_Baseline(train, self.inputs) for _ in steps)

    def inputs(self, rows: Rows) -> Rows:
        """The rows, with the nuisance columns that this baseline may use."""
        return Rows(rows.z, rows.nuisance[:, :0], np.empty((len(rows.home), 0)))


@dataclass(frozen=True)
class Depth(Featureless):
    """Regresses each taxon on the mean of all other taxa, and on any covariates."""

    name, title, style = "depth", "depth alone", ("#4D4D4D", "P")

    def inputs(self, rows: Rows) -> Rows:
        # Where the recipe leaves depth in, this baseline has most to show.
        return rows if rows.home.any() else rows.with_sums(np.ones((len(rows.home), 1)))


class _Baseline(Refit):
    def __init__(self, train: Training, inputs: Callable[[Rows], Rows]) -> None:
        super().__init__(
            Moments.of(inputs(train.rows), train.adjustment.evener()),
            empty_step(train.taxa).weights,
        )
        self.inputs = inputs

    def __call__(self, rows: Rows) -> np.ndarray:
        return super().__call__(self.inputs(rows))
