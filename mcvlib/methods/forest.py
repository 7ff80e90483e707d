"""Random-forest networks: an edge wherever two taxa matter enough to each other's forests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mcvlib.kernels.bagging import regression_forest
from mcvlib.kernels.bins import bin_columns
from mcvlib.methods.base import Method, Step, empty_step
from mcvlib.methods.importance import (
    Ranking,
    for_each_taxon,
    monotone_signs,
    rank,
    residuals,
)
from mcvlib.methods.predictors import Predictor, Refit
from mcvlib.training.adjustment import Rows
from mcvlib.training.sets import Training
from mcvlib.training.transform import curves, regress_out, slopes_on

RANKING_TREES, SCORING_TREES = 100, 25  # at most, in an inner fold
LOWEST_LEVEL = 1e-3
NOISE_WIDTHS = 5
SECONDS_PER_STEP = 1e-7  # for each tree, sample and candidate input, inner folds included


@dataclass(frozen=True)
class Forest(Method):
    """A regression forest for each taxon. The level is a threshold on permutation importance.

    An edge's weight is the mean of its two importances: the increase in out-of-bag MSE when one
    taxon is permuted in the other's forest. Each training set is ranked once, for all levels.

    Attributes:
        n_trees: Trees in each forest. By default 500 for 200 to 500 samples, rising to 1,000
            for 100 samples and falling to 250 for 1,000.
        mtry: Inputs tried at each split; by default the square root of their number.
        node_size: Nodes with this many samples or fewer are not split.
    """

    name, title, style = "forest", "the random forest", ("#009E73", "D")
    algorithm = "thresholding the importances of a random forest for each taxon"
    weight, refit_word = "the mean of the pair's two permutation importances", "a forest"
    heavy = True
    matrices = 4

    n_trees: int | None = None
    mtry: int | None = None
    node_size: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("n_trees", "mtry", "node_size"):
            value = getattr(self, name)
            default = name != "node_size" and value is None
            if not (default or (isinstance(value, int | np.integer) and value >= 1)):
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")

    def seconds(self, samples: int, taxa: int) -> float:
        steps = self.trees_for(samples) * taxa * samples * min(self.mtry_for(taxa - 1), taxa)
        return steps * SECONDS_PER_STEP

    def levels(self, train: Training) -> list[float]:
        """Importance is a share of variance, so levels fall as the squares of the linear ones.

        Correlated inputs divide importance among themselves, so the path runs on further.
        """
        lowest = max(min(super().levels(train), default=1) ** 3, LOWEST_LEVEL)
        ratio = train.recipe.step**2
        return [ratio**k for k in range(1, int(np.log(lowest) / np.log(ratio)) + 1)]

    def ranking(self, train: Training, *, inner: bool = False) -> Ranking:
        """The importance of every taxon to every other."""
        n_trees = self.trees_for(train.n, inner=inner)
        mtry = self.mtry_for(train.taxa - 1)
        grow = partial(rank, train, n_trees=n_trees, mtry=mtry, node_size=self.node_size)
        return grow() if inner else train.keep(repr(self), grow, square=True)

    def trees_for(self, samples: int, *, inner: bool = False) -> int:
        """How many trees rank a training set. The more rows are out of bag, the fewer do."""
        usual = min(max(100_000 // samples, 500), max(250_000 // samples, 250), 1000)
        n_trees = int(self.n_trees or usual)
        return min(n_trees, usual // 5, RANKING_TREES) if inner else n_trees

    def mtry_for(self, inputs: int) -> int:
        """How many of these inputs a split tries."""
        return int(self.mtry or round(inputs**0.5))

    def start(self, train: Training, *, inner: bool) -> dict[str, Any]:
        importance = self.ranking(train, inner=inner).importance
        weights = (importance + importance.T) / 2
        # Negative importances are pure noise, and show how far noise reaches on the other side.
        negative = weights[weights < 0]
        noise = NOISE_WIDTHS * np.sqrt(negative @ negative / max(len(negative), 1))
        lowest = noise if self.level is None else self.level
        return {"weights": csr_array(weights * (weights > lowest)), "end": lowest, "inner": inner}

    def path(
        self, train: Training, levels: Sequence[float], memory: dict[str, Any]
    ) -> Iterator[Step]:
        """The network at each level, until the levels sink into the noise.

        A step's ``details`` is the number of trees for its predictor.
        """
        memory.update(memory or self.start(train, inner=False))
        n_trees = self.trees_for(train.n)
        for level in levels:
            if level < memory["end"]:
                return
            weights = memory["weights"].multiply(memory["weights"] > level)
            if memory["inner"]:
                yield Step(level, weights, details=min(n_trees, SCORING_TREES))
            else:
                values = train.keep("forest residuals", partial(residuals, train))
                signs = monotone_signs(values, weights, len(np.unique(train.groups)))
                yield Step(level, weights, signs=signs, details=n_trees)

    def predictors(self, train: Training, steps: Sequence[Step]) -> Iterator[Predictor]:
        baseline = Refit(train.moments(), empty_step(train.taxa).weights)
        for step in steps:
            yield NeighbourForests(self, train, step, baseline) if step.edges else baseline


class NeighbourForests:
    """The baseline, plus a forest on each taxon's neighbours, the covariates and depth.

    The forest learns only what depth and covariates leave over, curves included, so that a gain
    is owed to the edges. Trees are not stored: each call grows the same ones from their seeds.
    """

    def __init__(self, method: Forest, train: Training, step: Step, baseline: Refit) -> None:
        self.method, self.train, self.step, self.baseline = method, train, step, baseline
        self.training_error = np.nan  #: out of bag, and known once the trees have been grown

    def __call__(self, rows: Rows) -> np.ndarray:
        train, edges = self.train, self.step.weights
        z, nuisance, home = train.rows
        both = Rows(np.vstack([z, rows.z]), np.vstack([nuisance, rows.nuisance]), home)
        linked = np.flatnonzero(np.diff(edges.indptr))
        neighbours = np.split(edges.indices, edges.indptr[1:])
        settings = {"n_trees": self.step.details, "groups": train.groups}
        tasks = [
            (self.method, both, j, neighbours[j], settings | {"seed": (train.seed, j)})
            for j in linked
        ]
        predicted = self.baseline(both)
        predicted[:, linked] += np.transpose(for_each_taxon(_predict_one, tasks))
        self.training_error = float(np.mean((train.rows.z - predicted[: train.n]) ** 2))
        return predicted[train.n :]


def _predict_one(
    method: Forest, rows: Rows, j: int, linked: np.ndarray, settings: dict
) -> np.ndarray:
    """Taxon j's forest: out of bag for the training rows, which come first, then the rest."""
    n = len(settings["groups"])
    # Floating-point error in the sum over other taxa would carry a trace of the cell itself.
    nuisance, neighbours = rows.blind(j).round(9), rows.z[:, linked]
    y = regress_out(rows.z[:n, j : j + 1], curves(nuisance[:n]))[:, 0]
    neighbours -= nuisance @ slopes_on(nuisance[:n], neighbours[:n])
    inputs = np.hstack([neighbours, nuisance]).round(9)
    # Trees on few inputs are too alike for their noise to average out. So they stop sooner, and
    # their mean is shrunk as far as the out-of-bag rows ask.
    forest = regression_forest(
        bin_columns(inputs[:n], inputs[n:]),
        y,
        np.arange(inputs.shape[1]),
        mtry=method.mtry_for(inputs.shape[1]),
        node_size=max(method.node_size, int(n / 4 / len(linked) ** 0.5)),
        importance=False,
        **settings,
    )
    out_of_bag = np.nan_to_num(forest.out_of_bag)
    share = np.clip(out_of_bag @ y / (out_of_bag @ out_of_bag + 1e-9), 0, 1)
    return share * np.concatenate([out_of_bag, forest.held_out])
