"""The two predictors without edges, which a network has to beat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from mcvlib.methods.base import Method, Step, empty_step
from mcvlib.methods.predictors import Predictor, Refit
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training


@dataclass(frozen=True)
class Featureless(Method):
    """Predicts each taxon's training mean."""

    name = "featureless"
    informed: ClassVar[bool] = False

    def untuned(self, samples: Samples, train: Training) -> Step:
        return empty_step(train.taxa)

    def predictors(self, train: Training, steps: Sequence[Step]) -> Iterator[Predictor]:
        moments = train.moments()
        for step in steps:
            yield Refit(moments, step.weights, depth=self.informed, covariates=self.informed)


@dataclass(frozen=True)
class Depth(Featureless):
    """Regresses each taxon on the mean of all other taxa, and on any covariates."""

    name = "depth"
    informed = True
