"""The random-forest network as a scikit-learn estimator, with its importances."""

from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mcvlib._utils.checks import Seed
from mcvlib._utils.parallel import workers
from mcvlib.evaluation.estimators import NetworkEstimator
from mcvlib.methods import Forest
from mcvlib.training.folds import INNER_FOLDS
from mcvlib.training.recipe import Recipe
from mcvlib.training.sets import Training


class ForestNetwork(NetworkEstimator):
    """Edges from the permutation importances of a regression forest for each taxon.

    ``n_trees``, ``mtry``, ``node_size`` and ``n_candidates`` are those of
    :class:`mcvlib.methods.Forest`. The attributes below describe the forests before any cut. Each
    target has variance 1 there, once the recipe's depth and any covariates are taken out.

    Attributes:
        importances_: The increase in out-of-bag MSE of each target (columns) when each predictor
            (rows) is permuted; 0 where it is not among the target's candidates.
        scaled_importances_: The same over its standard error, which R's randomForest prints as
            %IncMSE. It grows with the number of trees.
    """

    def __init__(
        self,
        *,
        n_trees: int | None = Forest.n_trees,
        mtry: int | None = Forest.mtry,
        node_size: int | None = Forest.node_size,
        n_candidates: int = Forest.n_candidates,
        level: float | None = None,
        recipe: str | Recipe = "adjusted",
        inner_folds: int = INNER_FOLDS,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        super().__init__(
            level=level,
            recipe=recipe,
            inner_folds=inner_folds,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.n_trees = n_trees
        self.mtry = mtry
        self.node_size = node_size
        self.n_candidates = n_candidates

    def _method(self) -> Forest:
        return Forest(self.level, self.n_trees, self.mtry, self.node_size, self.n_candidates)

    def _describe_fit(self, train: Training) -> None:
        importance, error, _ = self._method().ranking(train)
        axes = self.taxa_.rename("predictor"), self.taxa_.rename("target")
        self.importances_ = pd.DataFrame(importance, *axes)
        self.scaled_importances_ = self.importances_ / np.where(error > 0, error, np.inf)
        whole = replace(self._method(), n_candidates=max(self.n_candidates, train.taxa - 1))
        self._unscreened = partial(whole.ranking, train)

    @property
    def oob_error_(self) -> pd.Series:
        """The out-of-bag MSE of each taxon's forest on all the others, grown on first use.

        Candidates are picked on every sample, so a forest on them alone would look too good.
        """
        check_is_fitted(self)
        with workers(self.n_jobs):
            return pd.Series(self._unscreened().out_of_bag_error, self.taxa_, name="oob_error")

    def directed_graph(self) -> nx.DiGraph:
        """The network's edges as arrows from predictor to target, each with its own importance.

        A direction is kept if it passes ``level_`` alone. Arrows show prediction, not cause.
        """
        check_is_fitted(self)
        graph = self.network_.to_networkx().to_directed()
        for predictor, target, arrow in list(graph.edges(data=True)):
            arrow["weight"] = float(self.importances_.at[predictor, target])
            if arrow["weight"] <= self.level_:
                graph.remove_edge(predictor, target)
        return graph
