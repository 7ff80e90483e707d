"""The methods as scikit-learn estimators, which predict each taxon from the others."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mcvlib._utils.checks import Seed
from mcvlib._utils.parallel import workers
from mcvlib.evaluation.describe import describe
from mcvlib.evaluation.inference import tuned
from mcvlib.methods import GGM, Lasso, Method, Pearson, Spearman
from mcvlib.tables.table import Table, as_table
from mcvlib.training.folds import INNER_FOLDS
from mcvlib.training.recipe import Recipe
from mcvlib.training.samples import check_sign, check_units
from mcvlib.training.sets import Rows


class NetworkEstimator(TransformerMixin, BaseEstimator):
    """A network that is tuned when fitted, unless ``level`` fixes its threshold or penalty.

    The other parameters are those of :func:`mcvlib.infer`. Pass a :class:`Table` where groups
    or covariates matter.

    Attributes:
        network_: The fitted :class:`Network`.
        taxa_: The taxa that passed the filter, which are the ones predicted.
        level_: The threshold or penalty.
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

    def fit(self, X: Table | pd.DataFrame, y: Any = None) -> Self:
        """Tune on inner folds of ``X``, then fit on all of it. ``y`` is ignored."""
        method = self._method()
        nest, self._fit = tuned(
            X, method, self.recipe, self.inner_folds, self.random_state, self.n_jobs
        )
        self._samples, self._train = nest.samples, nest.train
        with workers(self.n_jobs):
            (self._predictor,) = method.predictors(self._train, [self._fit.step])
        self.network_ = describe(method.name, method, self._fit, self._samples)
        self.taxa_, self.level_ = self._samples.taxa, self.network_.level
        return self

    def transform(self, X: Table | pd.DataFrame) -> pd.DataFrame:
        """The observed values of ``taxa_``, on the scale of the predictions."""
        return self._frame(self._view(X).z, X)

    def predict(self, X: Table | pd.DataFrame) -> pd.DataFrame:
        """Each of ``taxa_`` predicted from the others."""
        rows = self._view(X)
        with workers(self.n_jobs):
            return self._frame(self._predictor(rows), X)

    def score(self, X: Table | pd.DataFrame, y: Any = None) -> float:
        """The negative mean squared error, so that higher is better."""
        return -float(np.mean((self.transform(X) - self.predict(X)).to_numpy() ** 2))

    def _frame(self, values: np.ndarray, X: Table | pd.DataFrame) -> pd.DataFrame:
        index = X.index if isinstance(X, pd.DataFrame) else X.counts.index
        return pd.DataFrame(values, index=index, columns=self.taxa_)

    def _view(self, X: Table | pd.DataFrame) -> Rows:
        check_is_fitted(self)
        table, fitted = as_table(X), self._samples
        if len(missing := fitted.columns.difference(table.counts.columns)):
            raise ValueError(
                f"These data lack {len(missing)} of the taxa that the model was fitted on, such "
                f"as {missing[0]!r}. Add them as zeros if they were absent."
            )
        counts = table.counts[fitted.columns]
        check_sign(counts, fitted.recipe)
        check_units(table.counts, fitted)
        if set(table.covariates) != set(fitted.table.covariates):
            raise ValueError(
                f"The model was fitted with the covariates {list(fitted.table.covariates)}. "
                "Pass a Table with the same ones."
            )
        design, terms = table.design(), fitted.table.design().columns
        for name in table.covariates:
            if (name in design) != (name in terms):
                kind = "numeric" if name in terms else "categorical"
                raise ValueError(
                    f"The covariate {name!r} was {kind} when the model was fitted, but is not "
                    "here. Give it the same type."
                )
        design = design.reindex(columns=terms, fill_value=0)
        return self._train.view(counts.to_numpy() * fitted.factor, design.to_numpy(dtype=float))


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
