"""The one tuner: walk a method's path, and let validation error choose a level."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import diags_array

from mcvlib._utils.cache import remember
from mcvlib._utils.parallel import progress, workers
from mcvlib.methods.base import Method, Step, empty_step
from mcvlib.methods.matrices import as_rows, pair_mean, rescaled
from mcvlib.training.gradients import net_of
from mcvlib.training.sets import Training
from mcvlib.training.transform import NEGLIGIBLE
from mcvlib.tuning.choice import choose, choose_screened, has_turned
from mcvlib.tuning.evidence import Evidence, weigh
from mcvlib.tuning.hidden import Axes, axes, count_gradients
from mcvlib.tuning.outlook import Outlook, outlook
from mcvlib.tuning.paired import paired_difference
from mcvlib.tuning.walk import walk

SMALL_TABLE = 40_000  # cells; with fewer, workers spend longer taking turns than they save
#: Beside its edges, a fit lists the pairs up to this q-value: at least so many, and at most so many
#: for each taxon.
LISTED_Q, LISTED, LISTED_EACH = 0.5, 200, 20
#: A clear gain of this share shows that there are links. A smaller one can be the luckiest of many
#: levels, so then the best pairs must show it.
LEAST_GAIN = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's network on one training set, and how it was chosen.

    Attributes:
        step: The network.
        tuning: Columns of equal length: level, subtrain, validation, se, edges.
        gain: For each taxon, the share of the empty network's validation error that is gone.
        at_path_end: The chosen level was the last, so a denser network might predict better.
        evidence: For the edges, and for the likeliest other pairs.
        outlook: In a small study, what it can see and what a larger one would.
        axes: The hidden gradients, if there are any. They come with the evidence.
    """

    step: Step
    tuning: dict[str, np.ndarray]
    gain: np.ndarray | None = None
    at_path_end: bool = False
    evidence: Evidence | None = None
    outlook: Outlook | None = None
    axes: Axes | None = None


def fit(method: Method, train: Training, cache: Path | None = None, *, rated: bool = False) -> Fit:
    """Tune a method on the inner folds, and fit it on all of the training set.

    With ``rated``, the fit comes with its evidence.
    """

    def key() -> tuple:
        return repr(method), train.folds, train.seed, train.samples.key, rated

    def compute() -> Fit:
        if rated:
            return _rated(method, train, fit(method, train, cache))
        count = count_gradients(method, train)
        fitted = _fit(method, net_of(train, count))
        return replace(fitted, step=replace(fitted.step, gradients=count))

    small = train.samples.values.size < SMALL_TABLE and not method.heavy
    with workers(1) if small else nullcontext():
        return remember(cache if method.cacheable else None, key, compute)


def _rated(method: Method, train: Training, fitted: Fit) -> Fit:
    if method.baseline:
        return fitted
    if count := fitted.step.gradients:
        fitted, train = replace(fitted, axes=axes(train, count)), net_of(train, count)
    evidence = weigh(train, direct=method.direct, ranked=method.ranked)
    listed = evidence.among(fitted.step.weights)
    listed[: max(LISTED, min(np.sum(evidence.q <= LISTED_Q), LISTED_EACH * train.taxa))] = True
    return replace(fitted, evidence=evidence.where(listed), outlook=outlook(evidence, train))


def refit_at(method: Method, train: Training, level: float) -> Step:
    """The network of other samples, at a level that was tuned elsewhere and screened as it was."""
    step = next(method.path(train, [level], {}), empty_step(train.taxa))
    return _screened(method, train, [step])[0]


def _screened(method: Method, train: Training, steps: list[Step]) -> list[Step]:
    if not method.screened(train.recipe):
        return steps
    kept = weigh(train, direct=method.direct, ranked=method.ranked).credible(train.n, train.taxa)
    return [step.only(kept) for step in steps]


def _fit(method: Method, train: Training) -> Fit:
    recipe, per_taxon = train.recipe, method.per_taxon(train.recipe)
    if step := method.untuned(train):
        return Fit(step, {})
    if method.level is not None:
        return Fit(next(method.path(train, [method.level], {})), {})

    groups = train.groups[train.validated]
    levels, steps, scores = method.levels(train), [], []
    for step, score in progress(walk(method, train, levels), method.name, len(levels) + 1):
        steps.append(step)
        scores.append(score)
        losses = [each.by_sample for each in scores]
        # Near as many neighbours as samples, a refit is exact and stops charging for false edges.
        saturated = recipe.refit and 2 * step.edges / train.taxa > train.n / 2
        if saturated or (recipe.stop_early and not per_taxon and has_turned(losses, groups)):
            break

    best = choose(losses, groups, cautious=recipe.cautious)
    if recipe.cautious and method.screened(recipe):
        gains = losses[best].mean() < (1 - LEAST_GAIN) * losses[0].mean()
        linked = gains or weigh(train, direct=False, ranked=method.ranked).shows_links(train.n)
        best = choose_screened(losses, groups) if linked else 0
    steps = _screened(method, train, steps)
    step, errors = steps[best], scores[best].by_taxon
    if per_taxon:
        by_taxon = np.array([score.by_taxon for score in scores])
        step, errors = _combine(steps, by_taxon.argmin(axis=0), train), by_taxon.min(axis=0)
    tuning = {
        "level": np.array([each.level for each in steps]),
        "subtrain": np.array([score.subtrain for score in scores]),
        "validation": np.array([loss.mean() for loss in losses]),
        "se": np.array([paired_difference(losses[0], loss, groups).se for loss in losses]),
        "edges": np.array([each.edges for each in steps]),
    }
    # Where chance ends the path, nothing further down could be trusted.
    at_end = best == len(steps) - 1 > 0 and not method.ends_in_noise(train)
    return Fit(step, tuning, gain_over(scores[0].by_taxon, errors), at_end)


def gain_over(baseline: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The share of the baseline's error that is gone; 0 where there was none."""
    return np.divide(
        baseline - errors, baseline, out=np.zeros(len(errors)), where=baseline > NEGLIGIBLE
    )


def _combine(steps: list[Step], choice: np.ndarray, train: Training) -> Step:
    """One network, with each taxon's coefficients from its own best step."""
    coefficients = empty_step(train.taxa).weights
    for k in np.unique(choice):
        coefficients += diags_array((choice == k).astype(float)) @ steps[k].coefficients
    weights = pair_mean(rescaled(as_rows(coefficients), 1 / train.correlation()[1]))
    return Step(np.nan, weights, coefficients)
