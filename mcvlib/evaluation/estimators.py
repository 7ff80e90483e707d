"""The methods as scikit-learn estimators, which predict each taxon from the others."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mcvlib._utils.checks import Seed
from mcvlib._utils.parallel import workers
from mcvlib.evaluation.describe import describe
from mcvlib.evaluation.inference import tuned
from mcvlib.methods import GGM, Lasso, Latent, Method, Pearson, Spearman
from mcvlib.tables.table import Table, as_table
from mcvlib.training.adjustment import Rows
from mcvlib.training.folds import INNER_FOLDS
from mcvlib.training.intake import Intake
from mcvlib.training.recipe import Recipe, as_recipe
from mcvlib.training.sets import Training

type Data = Table | pd.DataFrame | ArrayLike


class NetworkEstimator(TransformerMixin, BaseEstimator):
    """A network that is tuned when fitted, unless ``level`` fixes its threshold or penalty.

    The other parameters are those of :func:`mcvlib.infer`. Pass a :class:`Table` where groups
    or covariates matter. An array's taxa are named by their positions, and arrays come back.

    Attributes:
        network_: The fitted :class:`Network`.
        taxa_: The taxa that passed the filter, which are the ones predicted.
        level_: The threshold or penalty.

    Example:
        >>> import mcvlib as mcv
        >>> counts = mcv.simulate("band", samples=120, taxa=10).table.counts
        >>> mcv.LassoNetwork().fit(counts[:100]).predict(counts[100:]).shape
        (20, 10)
    """

    method: ClassVar[type[Method]]

    def __init__(
        self,
        *,
        level: float | None = None,
        recipe: str | Recipe = "adjusted",
        inner_folds: int = INNER_FOLDS,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.level = level
        self.recipe = recipe
        self.inner_folds = inner_folds
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _method(self) -> Method:
        return self.method(level=self.level)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = as_recipe(self.recipe).needs_counts
        return tags

    def fit(self, X: Data, y: Any = None) -> Self:
        """Tune on inner folds of ``X``, then fit on all of it. ``y`` is ignored."""
        method, table = self._method(), self._table(X, reset=True)
        settings = self.recipe, self.inner_folds, self.random_state, self.n_jobs
        train, fitted = tuned(table, method, *settings)
        network = describe(method.name, method, fitted, train.samples)
        self.network_ = network.made_with(train.recipe, train.seed)
        self.taxa_, self.level_ = train.samples.taxa, self.network_.level
        self._columns = table.cells.columns
        self.n_features_in_ = len(self._columns)
        self._intake = Intake(train.samples)
        train.forget_table()
        with workers(self.n_jobs):
            (self._predictor,) = method.predictors(train, [fitted.step])
            self._describe_fit(train)
        self._adjustment = train.adjustment
        return self

    def _describe_fit(self, train: Training) -> None:
        """Set any further attributes."""

    def transform(self, X: Data) -> Any:
        """The observed values of ``taxa_``, on the scale of the predictions."""
        return self._like(X, self._view(X).z)

    def predict(self, X: Data) -> Any:
        """Each of ``taxa_`` predicted from the others."""
        rows = self._view(X)
        with workers(self.n_jobs):
            return self._like(X, self._predictor(rows))

    def score(self, X: Data, y: Any = None) -> float:
        """The negative mean squared error, so that higher is better."""
        return -float(np.mean(np.square(np.asarray(self.transform(X) - self.predict(X)))))

    def _table(self, X: Data, *, reset: bool) -> Table:
        if not isinstance(X, Table | pd.DataFrame):
            least = {"ensure_min_samples": 1 + reset, "ensure_min_features": 1 + reset}
            positive = self.__sklearn_tags__().input_tags.positive_only
            array = validate_data(self, X, reset=reset, ensure_non_negative=positive, **least)
            return Table(pd.DataFrame(array, columns=None if reset else self._columns))
        return as_table(X)

    def _like(self, X: Data, values: np.ndarray) -> Any:
        if not isinstance(X, Table | pd.DataFrame):
            return values
        index = X.index if isinstance(X, pd.DataFrame) else X.cells.index
        return pd.DataFrame(values, index=index, columns=self.taxa_)

    def _view(self, X: Data) -> Rows:
        check_is_fitted(self)
        return self._adjustment.view(self._intake(self._table(X, reset=False)))


class PearsonNetwork(NetworkEstimator):
    """Edges where the Pearson correlation passes a threshold."""

    method = Pearson


class SpearmanNetwork(NetworkEstimator):
    """Edges where the rank correlation passes a threshold."""

    method = Spearman


class LassoNetwork(NetworkEstimator):
    """Edges from a LASSO regression of each taxon on the others."""

    method = Lasso


class GGMNetwork(NetworkEstimator):
    """Edges from a sparse precision matrix, weighted by partial correlation."""

    method = GGM


class LatentNetwork(NetworkEstimator):
    """Edges from the LASSO, net of a few hidden gradients."""

    method = Latent
