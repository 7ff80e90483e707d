"""A sparse network, plus a few hidden gradients that each move many taxa."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from mcvlib.methods.base import Step
from mcvlib.methods.lasso import Lasso
from mcvlib.methods.predictors import Predictor
from mcvlib.training.adjustment import Rows
from mcvlib.training.gradients import MOST_GRADIENTS, NetOfGradients, net_of
from mcvlib.training.sets import Training

#: A gradient needs about this many taxa to be told from a network, and as many samples.
EACH_NEEDS = 5


@dataclass(frozen=True)
class Latent(Lasso):
    """The LASSO, net of as many hidden gradients as clearly lower the held-out error.

    A sample's taxa are  x = B f + e,  where f holds its place on each gradient, such as an
    unmeasured pH, and e follows the network (Chandrasekaran, Parrilo and Willsky 2012). A taxon is
    predicted from its neighbours, and from scores f that are computed from the other taxa. With no
    gradient, the network is the LASSO's.

    Attributes:
        gradients: A fixed number of gradients, in place of a tuned one.

    Example:
        >>> import mcvlib as mcv
        >>> table = mcv.simulate("band", taxa=40, gradients=1).table
        >>> mcv.infer(table, "latent").gradients["follows"].to_dict()
        {'gradient 1': 'gradient1'}
    """

    name, title, style = "latent", "the LASSO with hidden gradients", ("#882255", "h")
    algorithm = "LASSO regression of each taxon on all the others, net of any hidden gradients"
    weight = "the mean of the pair's two regression coefficients, net of the gradients"
    matrices = 3

    gradients: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        count = 0 if self.gradients is None else self.gradients
        if not (isinstance(count, Integral) and 0 <= count <= MOST_GRADIENTS):
            raise ValueError(
                f"gradients must be a whole number from 0 to {MOST_GRADIENTS}, not {count!r}."
            )

    def seconds(self, samples: int, taxa: int) -> float:
        return 3 * super().seconds(samples, taxa)

    def gradient_counts(self, train: Training) -> range:
        room = min(train.taxa, train.freedom)
        if self.gradients is None:
            return range(min(MOST_GRADIENTS, room // EACH_NEEDS) + 1)
        if self.gradients > room / 2:
            raise ValueError(
                f"{self.gradients} gradients are too many for {train.n} samples of {train.taxa} "
                "taxa. Ask for fewer, or leave their number to be tuned."
            )
        return range(self.gradients, self.gradients + 1)

    def predictors(self, train: Training, steps: Sequence[Step]) -> Iterator[Predictor]:
        train = net_of(train, max((step.gradients for step in steps), default=0))
        for each in super().predictors(train, steps):
            is_net = isinstance(train, NetOfGradients)
            yield _WithScores(each, train.gradients.weights) if is_net else each  # type: ignore[attr-defined]


class _WithScores:
    def __init__(self, predictor: Predictor, weights: np.ndarray) -> None:
        self.predictor, self.weights = predictor, weights
        self.training_error = predictor.training_error

    def __call__(self, rows: Rows) -> np.ndarray:
        return self.predictor(rows.with_sums(self.weights))
