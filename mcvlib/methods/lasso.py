"""Neighbourhood selection: a LASSO regression of each taxon on all the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mcvlib.kernels.descent import lasso
from mcvlib.kernels.sparse import SparseRows, no_rows, pair_means
from mcvlib.methods.base import Method, Step
from mcvlib.methods.matrices import as_matrix, pair_mean, rescaled
from mcvlib.training.recipe import Recipe
from mcvlib.training.sets import Training

#: A pair whose coefficient is as large as the level has its penalty divided by 1 + EASING. Less
#: leaves part of a strong link for false ones to explain.
EASING = 3
ROUGH = 10  #: times the tolerance will do for a solve that only sets the next one's penalties


class Solution(NamedTuple):
    """Coefficients (row j predicts taxon j), and what a later solve needs to start from them."""

    coefficients: SparseRows
    state: Any = None


@dataclass(frozen=True)
class Lasso(Method):
    """For each taxon, minimise  |y - Xb|^2 / 2n + level * |b|_1  on standardised columns.

    This is the neighbourhood selection of Meinshausen and Buhlmann (2006).
    An edge's weight is the mean of its two coefficients. Under a recipe that reweights, each
    level is solved again, twice, with the penalty  level / (1 + 3a / level),  where a is the
    mean size of the pair's coefficients: strong edges then leave less for false ones to explain.

    Attributes:
        tolerance: The solver stops when no coefficient moves by more than this.

    Example:
        >>> import mcvlib as mcv
        >>> mcv.infer(mcv.load("twins"), Lasso(level=0.3)).level
        0.3
    """

    name, title, style, level_word = "lasso", "the LASSO", ("#332288", "o"), "penalty"
    algorithm = "LASSO regression of each taxon on all the others"
    weight = "the mean of the pair's two regression coefficients"
    linear = True
    reweightings: ClassVar[int] = 2

    tolerance: float = 1e-4

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.level == 0:
            raise ValueError(f"The {self.name} penalty must be above 0.")

    def describe(self, recipe: Recipe) -> str:
        return self.algorithm + ", reweighted to penalise strong edges less" * recipe.reweight

    def per_taxon(self, recipe: Recipe) -> bool:
        return recipe.per_taxon

    def on_subsample(self, level: float, share: float, recipe: Recipe) -> float:
        # Under a refit the penalty only has to keep noise out, and noise goes as 1 / sqrt(n).
        return level / share**0.5 if recipe.refit else level

    def path(
        self, train: Training, levels: Sequence[float], memory: dict[str, Any]
    ) -> Iterator[Step]:
        correlation, spread = train.correlation()
        nothing = no_rows(train.taxa)
        rough = replace(self, tolerance=ROUGH * self.tolerance)
        first, *later = [rough] * (self.reweightings * train.recipe.reweight) + [self]
        for level in map(float, levels):
            start = memory.get("start", Solution(nothing))
            solution = memory["start"] = first.solve(correlation, level, nothing, start)
            for solver in later:
                values, columns, offsets = solution.coefficients
                if len(values):
                    size, columns, offsets = pair_means(np.abs(values), columns, offsets)
                    eased = level / (1 + EASING * size / level), columns, offsets
                    solution = solver.solve(correlation, level, eased, solution)
            yield self.step(train, level, solution, spread)

    def solve(
        self, correlation: np.ndarray, level: float, eased: SparseRows, start: Solution
    ) -> Solution:
        """The solution at this penalty, which is lower for the pairs in ``eased``."""
        return Solution(lasso(correlation, level, eased, start.coefficients, self.tolerance)[0])

    def step(self, train: Training, level: float, solution: Solution, spread: np.ndarray) -> Step:
        """The network that a solution stands for."""
        coefficients, recipe = solution.coefficients, train.recipe
        if recipe.refit and not recipe.per_taxon:  # A refit uses only the edges.
            return Step(level, pair_mean(coefficients))
        return Step(level, pair_mean(coefficients), as_matrix(rescaled(coefficients, spread)))
