"""The Gaussian graphical model, fitted by the graphical lasso."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcvlib.kernels.descent import failure, graphical_sweep
from mcvlib.kernels.sparse import SparseRows
from mcvlib.methods.base import Step, apply_coefficients
from mcvlib.methods.lasso import Lasso, Solution
from mcvlib.methods.matrices import as_matrix, pair_mean, rescaled
from mcvlib.training.adjustment import Rows
from mcvlib.training.recipe import Recipe
from mcvlib.training.sets import Training
from mcvlib.training.transform import slopes_on

MAX_SWEEPS, BOLD_SWEEPS = 1000, 100  # A fit takes about ten, so these are reached only on failure.
NEARLY_SINGULAR = 0.01  # Below this penalty the covariance is so, and must be more exact.
# Bold sweeps overshoot, which speeds up the slow end of a fit and would only disturb its start.
STRIDE_GAIN, LONGEST_STRIDE = 0.1, 1.5


class Gaussian(NamedTuple):
    """A fitted model, and the penalty that it was fitted under."""

    covariance: np.ndarray
    unexplained: np.ndarray  #: each taxon's variance given the others: 1 / precision[j, j]
    level: float
    earlier: np.ndarray | None  #: (covariance - correlation) / penalty, at the penalty before

    def towards(
        self, level: float, correlation: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """A guess at the covariance at another level, and that model's ``earlier``.

        Each entry lies within the penalty of its correlation, and its place in that range moves
        on as it did in the last step.
        """
        if level >= self.level:
            return self.covariance.copy(), None
        gap = ((self.covariance - correlation) / self.level).astype(np.float32)
        guess = gap if self.earlier is None else np.clip(2 * gap - self.earlier, -1, 1)
        return correlation + level * guess, gap


@dataclass(frozen=True)
class GGM(Lasso):
    """Minimise  trace(SP) - log det P + level * |P|_1  over precision matrices P.

    The diagonal is not penalised. Taxon j is predicted by its conditional mean,
    -sum(P[j, k] * x[k]) / P[j, j],  and an edge's weight is the partial correlation.
    This is the graphical lasso of Friedman, Hastie and Tibshirani (2008).

    Example:
        >>> GGM(level=0.2).level
        0.2
    """

    name, title, style = "ggm", "the Gaussian graphical model", ("#CC79A7", "s")
    algorithm, weight = "the graphical lasso", "the partial correlation"
    matrices = 11
    reweightings = 3  # Its coefficients are shrunk more than the LASSO's, and take longer to free.

    def screened(self, recipe: Recipe) -> bool:
        return super().screened(recipe) and not recipe.likelihood

    def per_taxon(self, recipe: Recipe) -> bool:
        return False  # One precision matrix holds all the taxa.

    def criterion(self, recipe: Recipe) -> str:
        return "negative log-likelihood" if recipe.likelihood else super().criterion(recipe)

    def seconds(self, samples: int, taxa: int) -> float:
        return 2e-5 * taxa**2

    def solve(
        self, correlation: np.ndarray, level: float, eased: SparseRows, start: Solution
    ) -> Solution:
        taxa, least = len(correlation), eased[0].min(initial=level)
        tolerance = self.tolerance * min(1, least / NEARLY_SINGULAR)
        # Sweeps are sure to stay positive definite if they are careful, and start so and within the
        # penalty of the correlations, as a blend of those and the identity is. A warm start and
        # bold sweeps nearly always reach the same optimum, and far sooner, so they go first.
        for warm, bold in ((True, True), (False, True), (False, False)):
            if warm and start.state:
                covariance, gap = start.state.towards(level, correlation)
            else:
                covariance, gap = correlation + min(least, 1) * (np.eye(taxa) - correlation), None
            coefficients = start.coefficients
            for sweep in range(BOLD_SWEEPS if bold else MAX_SWEEPS):
                stride = min(1 + STRIDE_GAIN * (sweep + 1), LONGEST_STRIDE) if bold else 1.0
                coefficients, explained, unsettled = graphical_sweep(
                    covariance, correlation, level, eased, coefficients, tolerance, stride, bold
                )
                if not unsettled:
                    return Solution(coefficients, Gaussian(covariance, 1 - explained, level, gap))
                if unsettled == np.inf:
                    break
        raise failure(self.name, level)

    def step(self, train: Training, level: float, solution: Solution, spread: np.ndarray) -> Step:
        coefficients, model = solution
        partial = pair_mean(rescaled(coefficients, model.unexplained**-0.5))
        details = None
        if train.recipe.likelihood:
            log_determinant = np.linalg.slogdet(model.covariance)[1] + 2 * np.log(spread).sum()
            details = model.unexplained * spread**2, log_determinant
        return Step(level, partial, as_matrix(rescaled(coefficients, spread)), details=details)

    def loss(self, train: Training, step: Step, rows: Rows) -> np.ndarray | None:
        """Twice the negative log-likelihood for each taxon, less its constant."""
        if not train.recipe.likelihood or step.coefficients is None:
            return None
        left = rows.z - rows.nuisance @ slopes_on(train.rows.nuisance, train.rows.z)
        if step.details is None:
            variance = train.correlation()[1] ** 2
            unexplained, log_determinant = variance, np.log(variance).sum()
        else:
            unexplained, log_determinant = step.details
        surprise = left * (left - apply_coefficients(step.coefficients, left)) / unexplained
        return (surprise.sum(axis=1) + log_determinant) / train.taxa
