"""What a method supplies: a path of networks from sparse to dense, and a predictor for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from mcvlib.methods.predictors import Own, Predictor, Refit
from mcvlib.training.adjustment import Rows
from mcvlib.training.recipe import Recipe
from mcvlib.training.samples import Samples
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE

EMPTY = np.inf  #: the level of the empty network, where every path starts
#: Times the noise level. Further down, fewer than one new edge in four is true.
NOISE_FLOOR = 0.85
HIGHEST_FLOOR = 0.8  #: so that a handful of samples still has a level to try


@dataclass(frozen=True, eq=False)
class Step:
    """One network on a path.

    Attributes:
        level: Its threshold or penalty.
        weights: Taxa x taxa, symmetric, with an entry for each edge.
        coefficients: Row j predicts taxon j from the others, for the method's own predictor.
        signs: Where weights have no sign of their own: +1 or -1, and no entry for unsigned.
        details: Anything else that the method needs later.
        gradients: How many hidden gradients it is net of.
    """

    level: float
    weights: csr_array
    coefficients: csr_array | None = None
    signs: csr_array | None = None
    details: Any = None
    gradients: int = 0

    @property
    def edges(self) -> int:
        return self.weights.nnz // 2

    def only(self, pairs: csr_array) -> Step:
        """Without the edges that have no 1 in this matrix."""
        coefficients = None if self.coefficients is None else self.coefficients * pairs
        return replace(self, weights=self.weights * pairs, coefficients=coefficients)


@dataclass(frozen=True)
class Method:
    """A way to infer networks. Subclasses define ``name`` and :meth:`path`.

    Attributes:
        level: A fixed threshold or penalty, in place of a tuned one.
    """

    name: ClassVar[str]
    #: The words of a report: the method in a sentence, how it finds edges, what a level is, and
    #: what a weight is. A method without a title goes by its name.
    title: ClassVar[str] = ""
    algorithm: ClassVar[str] = ""
    level_word: ClassVar[str] = "threshold"
    weight: ClassVar[str] = "that given by the method"
    refit_word: ClassVar[str] = "a ridge regression"  #: what predicts a taxon from its neighbours
    scale: ClassVar[str] = ""  #: what it finds edges on, if not the recipe's transformed values
    #: Its colour and marker in figures; by default, one is derived from the name.
    style: ClassVar[tuple[str, str] | None] = None
    #: Whether it never has edges, and is there to be beaten.
    baseline: ClassVar[bool] = False
    #: Whether an edge claims a direct link, and not just a correlation.
    direct: ClassVar[bool] = True
    #: Whether it works on ranks.
    ranked: ClassVar[bool] = False
    #: Whether its levels are on the scale of correlations, and its edges are the linear links that
    #: q-values test. A recipe may then screen them.
    linear: ClassVar[bool] = False
    #: Whether one fit spreads its own work over the workers, so that fits take turns.
    heavy: ClassVar[bool] = False
    #: How many dense taxa x taxa matrices a worker holds at once.
    matrices: ClassVar[int] = 1

    level: float | None = None

    def __post_init__(self) -> None:
        if self.level is not None and not (isinstance(self.level, Real) and self.level >= 0):
            raise ValueError(f"level must be a number from 0 upwards, not {self.level!r}.")

    @property
    def cacheable(self) -> bool:
        """The cache knows this package's code, but cannot tell when a user's has changed."""
        return type(self).__module__.startswith("mcvlib.")

    @classmethod
    def suits(cls, samples: Samples) -> bool:
        """Whether it makes sense for such data. If not, it is not among the default methods."""
        return True

    def seconds(self, samples: int, taxa: int) -> float:
        """Roughly how long one core takes to tune and fit; only to warn of very long jobs."""
        return 1e-6 * taxa**2

    def levels(self, train: Training) -> list[float]:
        """The levels to try after the empty network, falling from 1 to the floor or the noise."""
        step = train.recipe.step
        if self.ends_in_noise(train):
            last = min(NOISE_FLOOR * train.noise, HIGHEST_FLOOR)
            return [last / step**k for k in range(int(np.log(last) / np.log(step)), -1, -1)]
        count = int(np.log(_floor(train)) / np.log(step) + NEGLIGIBLE)
        return [step**k for k in range(1, count + 1)]

    def ends_in_noise(self, train: Training) -> bool:
        """Whether chance ends the path before the recipe's floor does."""
        return self.screened(train.recipe) and NOISE_FLOOR * train.noise > _floor(train)

    def screened(self, recipe: Recipe) -> bool:
        """Whether q-values have a say in the tuned network."""
        return self.linear and recipe.screen and not self.per_taxon(recipe)

    def on_subsample(self, level: float, share: float, recipe: Recipe) -> float:
        """The level that is as strict on this share of the samples as ``level`` is on all."""
        return level

    def gradient_counts(self, train: Training) -> range:
        """The numbers of hidden gradients that the tuner may take out before it walks the path."""
        return range(1)

    def start(self, train: Training, *, inner: bool) -> dict[str, Any]:
        """The first ``memory`` of a path. Work done here can be spread over all the workers."""
        return {}

    def path(
        self, train: Training, levels: Sequence[float], memory: dict[str, Any]
    ) -> Iterator[Step]:
        """Yield the network at each level.

        The tuner asks for a few levels at a time. ``memory`` may start empty and comes back with
        each request on the same training set, to carry warm starts.
        """
        raise NotImplementedError

    def per_taxon(self, recipe: Recipe) -> bool:
        """Whether each taxon gets its own level. Steps must then have coefficients."""
        return False

    def criterion(self, recipe: Recipe) -> str:
        """What :meth:`loss` measures."""
        return "mean squared error"

    def describe(self, recipe: Recipe) -> str:
        """How the method finds edges under this recipe, for a methods paragraph."""
        return self.algorithm or self.name

    def untuned(self, train: Training) -> Step | None:
        """The network, for a method that has no level to tune."""
        return None

    def predictors(self, train: Training, steps: Sequence[Step]) -> Iterator[Predictor]:
        """The predictor at each step: the blind refit, or the method's own."""
        moments = None
        for step in steps:
            if train.recipe.refit or step.coefficients is None:
                moments = moments or train.moments()
                yield Refit(moments, step.weights)
            else:
                yield Own(train, self.own_predictor(train, step.coefficients))

    def own_predictor(
        self, train: Training, coefficients: csr_array
    ) -> Callable[[np.ndarray], np.ndarray]:
        """A function from observed to predicted values."""
        return partial(apply_coefficients, coefficients)

    def loss(self, train: Training, step: Step, rows: Rows) -> np.ndarray | None:
        """Each row's loss, where the method is tuned by something other than squared error."""
        return None


def _floor(train: Training) -> float:
    # Depth is a mean of the D taxa, so it blurs correlations of up to 1 / (D - 1).
    return train.recipe.floor + train.recipe.depth / (train.taxa - 1)


def empty_step(taxa: int) -> Step:
    """The network without edges."""
    nothing = csr_array((taxa, taxa))
    return Step(EMPTY, nothing, nothing)


def apply_coefficients(coefficients: csr_array, values: np.ndarray) -> np.ndarray:
    """Each column as the weighted sum that its row of coefficients gives."""
    return (coefficients @ values.T).T
