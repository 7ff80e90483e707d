"""A network in the forms that measures need: positions, a sparse matrix, a graph."""

from typing import Protocol

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mcvlib._utils.checks import listing


class Linked(Protocol):
    """What the measures read of a :class:`mcvlib.Network`."""

    @property
    def method(self) -> str: ...
    @property
    def edges(self) -> pd.DataFrame: ...
    @property
    def taxa(self) -> pd.DataFrame: ...
    @property
    def taxonomy(self) -> pd.DataFrame: ...
    @property
    def nodes(self) -> pd.DataFrame: ...


def position(labels: pd.Series, taxon: str) -> int:
    """Where a taxon stands among labels indexed by id, given either."""
    for names in (labels.index, labels):
        if len(found := np.flatnonzero(names == str(taxon))):
            return int(found[0])
    raise ValueError(
        f"No taxon here has the id or label {taxon!r}; the filter may have set it aside. "
        f"The labels are {listing(labels)}."
    )


def endpoints(edges: pd.DataFrame, taxa: pd.Index) -> np.ndarray:
    """Edges x 2: the positions of each source and target among the taxa."""
    return np.column_stack([taxa.get_indexer(edges[end]) for end in ("source", "target")])


def as_sparse(network: Linked, values: pd.Series | np.ndarray) -> csr_array:
    """Taxa x taxa, symmetric, with a value for each edge."""
    ends = endpoints(network.edges, network.taxa.index).astype(np.int32)
    half = csr_array((pd.to_numeric(values), tuple(ends.T)), shape=(len(network.taxa),) * 2)
    return half + half.T


def total(network: Linked, values: pd.Series | np.ndarray) -> pd.Series:
    """For each taxon, the sum of its edges' values."""
    return pd.Series(as_sparse(network, values).sum(axis=1), index=network.taxa.index)


def as_graph(network: Linked) -> nx.Graph:
    """Nodes are positions: sets of text come in a different order in every process."""
    graph = nx.empty_graph(len(network.taxa))
    graph.add_edges_from(endpoints(network.edges, network.taxa.index).tolist())
    return graph


def cohesion(network: Linked) -> nx.Graph:
    """The edges that hold modules together, with weights too coarse for rounding to break ties."""
    edges = network.edges[network.edges["sign"] >= 0]
    weights = np.ceil(1e6 * edges["weight"].abs() / edges["weight"].abs().max() + 0.5).fillna(1)
    sources, targets = endpoints(edges, network.taxa.index).T.tolist()
    graph = nx.empty_graph(len(network.taxa))
    graph.add_weighted_edges_from(sorted(zip(sources, targets, weights, strict=True)))
    return graph
