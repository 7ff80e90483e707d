"""A user's own algorithm, scored like the others."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from mcvlib.methods.base import Method, Step
from mcvlib.training.sets import Training


@dataclass(frozen=True)
class Custom(Method):
    """A function from training counts (samples x taxa) to an edge table or adjacency matrix.

    Its edges are scored by the blind refit under every recipe, since it brings no predictor.
    """

    name = "custom"
    heavy = True  # The function need not be safe to call from two threads.
    cacheable = False

    function: Callable[[pd.DataFrame], Any] = field(kw_only=True)

    def untuned(self, train: Training) -> Step:
        return Step(np.nan, as_weights(self.function(train.samples.counts), train.samples.taxa))


def as_weights(network: Any, taxa: pd.Index) -> csr_array:
    """An edge table or an adjacency matrix, as symmetric weights over these taxa.

    A pair that is given in both directions gets the mean; self-links are dropped.
    """
    if isinstance(network, pd.DataFrame) and {"source", "target"} <= set(network.columns):
        source, target = _positions(network["source"], taxa), _positions(network["target"], taxa)
        weight = _numbers(network["weight"]) if "weight" in network else np.ones(len(network))
    elif isinstance(network, pd.DataFrame | np.ndarray) or issparse(network):
        matrix = _numbers(network.toarray() if issparse(network) else network)
        rows = columns = np.arange(len(taxa))
        if isinstance(network, pd.DataFrame) and not isinstance(network.columns, pd.RangeIndex):
            rows, columns = _positions(network.index, taxa), _positions(network.columns, taxa)
        if matrix.shape != (len(rows), len(columns)):
            raise ValueError(
                f"An adjacency matrix without names must be {len(taxa)} x {len(taxa)}, one row "
                f"and column for each taxon that the function was given; got {matrix.shape}."
            )
        i, j = np.nonzero(matrix)
        source, target, weight = rows[i], columns[j], matrix[i, j]
    else:
        raise ValueError(
            "The function must return a table with the columns source and target (and weight, if "
            f"any), or an adjacency matrix; got {type(network).__name__}."
        )
    pairs = pd.DataFrame(
        {"i": np.minimum(source, target), "j": np.maximum(source, target), "weight": weight}
    )
    if (gaps := pairs[(source != target) & ~np.isfinite(weight)]).size:
        i, j = gaps[["i", "j"]].iloc[0]
        raise ValueError(
            f"The weight between {taxa[i]!r} and {taxa[j]!r} is missing or infinite. "
            "Use 0 for no edge."
        )
    pairs = pairs[(source != target) & (weight != 0)].groupby(["i", "j"], as_index=False).mean()
    upper = csr_array((pairs["weight"], (pairs["i"], pairs["j"])), shape=(len(taxa), len(taxa)))
    return upper + upper.T


def _positions(names: pd.Series | pd.Index, taxa: pd.Index) -> np.ndarray:
    text = pd.Index(names).astype(str)
    positions = taxa.get_indexer(text)
    if (positions < 0).any():
        raise ValueError(
            f"The network names {text[positions < 0][0]!r}, which is not among the taxa that the "
            f"function was given ({', '.join(map(repr, taxa[:3]))}, ...). An edge table needs the "
            "columns source and target; a matrix needs taxa as its index and columns."
        )
    return positions


def _numbers(values: Any) -> np.ndarray:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            "Weights must be numbers. An edge table needs the columns source and target."
        ) from error
