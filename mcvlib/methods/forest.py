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

#: Trees by the number of samples. The more rows are out of bag, the less noisy is each tree.
USUAL_TREES = {100: 1000, 200: 500, 500: 500, 750: 330, 1250: 200}
#: At most, in an inner fold. A level is scored over all taxa, which evens out their forests' noise.
RANKING_TREES, SCORING_TREES = 100, 25
#: Nodes of 5 samples are left whole, as in ranger, and so are those of 2% of a large table: deeper
#: splits take most of the time, and add only noise to the importances.
SMALLEST_NODE, NODE_SHARE = 5, 0.02
LOWEST_LEVEL = 1e-3  # An edge that explains a thousandth of a taxon's variance is of no interest.
#: The path ends at this many times the spread of the negative weights, which chance passes often.
NOISE_WIDTHS = 3
SECONDS_PER_STEP = 1.5e-7  # for each tree, sample and input tried, inner folds included


@dataclass(frozen=True)
class Forest(Method):
    """A regression forest for each taxon. The level is a threshold on permutation importance.

    An edge's weight is the mean of its two importances: the increase in out-of-bag MSE when one
    taxon is permuted in the other's forest (Breiman 2001). Each training set is ranked once, for
    all levels.

    Attributes:
        n_trees: Trees in each forest. By default 500 for 200 to 500 samples, rising to 1,000
            for 100 samples and falling to 200 for 1,250.
        mtry: Inputs tried at each split; by default the square root of their number.
        node_size: Nodes with this many samples or fewer are not split. By default 5, or 2% of the
            samples if that is more.
        n_candidates: The inputs of each forest: the taxa that best predict its taxon one at a
            time, by a curve. The rest have importance 0.

    Example:
        >>> Forest().trees_for(300), Forest().node_size_for(1000)
        (500, 20)
    """

    name, title, style = "forest", "the random forest", ("#009E73", "D")
    algorithm = "thresholding the importances of a random forest for each taxon"
    weight, refit_word = "the mean of the pair's two permutation importances", "a forest"
    heavy = True
    matrices = 4

    n_trees: int | None = None
    mtry: int | None = None
    node_size: int | None = None
    n_candidates: int = 32

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("n_trees", "mtry", "node_size", "n_candidates"):
            value = getattr(self, name)
            default = name != "n_candidates" and value is None
            if not (default or (isinstance(value, int | np.integer) and value >= 1)):
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")

    def seconds(self, samples: int, taxa: int) -> float:
        mtry = self.mtry_for(min(self.n_candidates, taxa - 1))
        return self.trees_for(samples) * taxa * samples * mtry * SECONDS_PER_STEP

    def levels(self, train: Training) -> list[float]:
        """Importance is a share of variance, so levels fall as the squares of the linear ones.

        Correlated inputs divide importance among themselves, so the path runs on further.
        """
        lowest = max(min(super().levels(train), default=1) ** 3, LOWEST_LEVEL)
        ratio = train.recipe.step**2
        return [ratio**k for k in range(1, int(np.log(lowest) / np.log(ratio)) + 1)]

    def ranking(self, train: Training, *, inner: bool = False) -> Ranking:
        """The importance of every taxon to every other."""
        inputs = min(self.n_candidates, train.taxa - 1)
        grow = partial(
            rank,
            train,
            inputs,
            n_trees=self.trees_for(train.n, inner=inner),
            mtry=self.mtry_for(inputs),
            node_size=self.node_size_for(train.n),
        )
        return grow() if inner else train.keep(repr(self), grow, square=True)

    def trees_for(self, samples: int, *, inner: bool = False) -> int:
        """How many trees rank a training set. An inner fold takes a fifth of the usual number."""
        usual = int(np.interp(samples, list(USUAL_TREES), list(USUAL_TREES.values())))
        n_trees = int(self.n_trees or usual)
        return min(n_trees, usual // 5, RANKING_TREES) if inner else n_trees

    def mtry_for(self, inputs: int) -> int:
        """How many of these inputs a split tries."""
        return int(min(self.mtry or round(inputs**0.5), inputs))

    def node_size_for(self, samples: int) -> int:
        """The size of the largest node that is not split."""
        return int(self.node_size or max(SMALLEST_NODE, NODE_SHARE * samples))

    def start(self, train: Training, *, inner: bool) -> dict[str, Any]:
        importance = self.ranking(train, inner=inner).importance
        weights = (importance + importance.T) / 2
        # Negative importances are pure noise, and show how far noise reaches on the other side.
        negative = weights[weights < 0]
        noise = NOISE_WIDTHS * np.sqrt(negative @ negative / max(len(negative), 1))
        # With as many neighbours as candidates, it is the screen that picks edges, not the forests.
        largest = np.sort(weights[weights > 0])[::-1]
        crowded = largest[train.taxa * self.n_candidates :].max(initial=0)
        lowest = max(noise, crowded) if self.level is None else self.level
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
        node_size=max(method.node_size_for(n), int(n / 4 / len(linked) ** 0.5)),
        importance=False,
        **settings,
    )
    out_of_bag = np.nan_to_num(forest.out_of_bag)
    share = np.clip(out_of_bag @ y / (out_of_bag @ out_of_bag + 1e-9), 0, 1)
    return share * np.concatenate([out_of_bag, forest.held_out])
