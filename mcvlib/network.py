"""A network of taxa, as tables."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mcvlib import topology
from mcvlib._utils.checks import counted
from mcvlib._utils.views import view
from mcvlib.result import Result

if TYPE_CHECKING:
    import networkx as nx

TUNING_COLUMNS = ["level", "subtrain", "validation", "se", "edges"]
CANDIDATE_COLUMNS = ["source", "target", "weight", "sign", "q", "in_network"]
GRADIENT_COLUMNS = ["share", "follows", "correlation"]


@dataclass(frozen=True, eq=False)
class Network(Result):
    """An inferred network. Edges are associations, not proof of interaction.

    Attributes:
        method: The method's name.
        edges: One row a pair, strongest first: source, target, weight, sign (+1, -1, or 0 for a
            forest edge that is not monotone) and q. Of the pairs with q up to some value, about
            that share is false. With several tables, ``between`` marks the edges that join two.
        taxa: One row for every taxon that could have had an edge: label, abundance (mean share of
            the reads), prevalence, seen (in how many samples), gain (the share of the empty
            network's held-out error that its neighbours remove), and the table that it came from.
        taxonomy: The ranks of those taxa; no columns when they are unknown.
        tuning: One row a level, from the empty network (level infinity) onwards: subtrain and
            validation error, the standard error of the latter's difference from the empty
            network, and the number of edges. No rows when nothing was tuned.
        level: The chosen threshold or penalty; NaN when there is no single one.
        at_path_end: The best level was the last tried.
        criterion: What the errors in ``tuning`` measure.
        set_aside: The samples and taxa that were left out: kind, id, reason.
        notes: What a reader should know about this result, in sentences.
        candidates: The likeliest pairs, best first, whether or not they are ``in_network``. Their
            weight is the correlation that q tests: a partial one, unless the method correlates.
        false_share: The estimated share of the edges that are false; NaN without edges.
        gradients: One row for each hidden gradient, which only ``latent`` finds: its share of the
            taxa's variance, the metadata column that it follows (empty for none), and their
            correlation.
        loadings: Taxa x gradients: how each taxon correlates with each.
        scores: Samples x gradients: each sample's place on each, in standard deviations.

    Example:
        >>> import mcvlib as mcv
        >>> network = mcv.infer(mcv.simulate("empty", samples=40).table)
        >>> len(network.edges), list(network.candidates)
        (0, ['source', 'target', 'weight', 'sign', 'q', 'in_network'])
    """

    method: str
    edges: pd.DataFrame
    taxa: pd.DataFrame
    taxonomy: pd.DataFrame
    tuning: pd.DataFrame
    level: float
    at_path_end: bool
    criterion: str
    set_aside: pd.DataFrame
    notes: tuple[str, ...]
    candidates: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=CANDIDATE_COLUMNS)
    )
    false_share: float = np.nan
    gradients: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=GRADIENT_COLUMNS))
    loadings: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        level = f" at level {self.level:.3f}" if np.isfinite(self.level) else ""
        edges = counted(len(self.edges), "edge")
        head = f"{self.method} network: {edges} among {len(self.taxa):,} taxa"
        level += f"; about {self.false_share:.0%} may be false" * bool(self.false_share >= 0)
        return "\n".join([head + level, *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return view(repr(self).splitlines()[0], self.edges, self.notes, labels=self.taxa["label"])

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """One row a taxon: label, taxonomy, place in the network, and the columns of ``taxa``.

        Its place is its degree, how many of those edges are positive and negative, strength (the
        sum of their absolute weights), module (0 for none) and whether it is a hub.
        """
        return topology.node_table(self)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The size and shape of the network in one row, indexed by the method."""
        return topology.summary(self)

    def to_networkx(self) -> nx.Graph:
        """An undirected graph of all taxa, in order, with the columns of ``nodes`` and ``edges``.

        Missing values are left out. Its ``weight`` is signed, which the paths, centralities and
        communities of networkx misread; :mod:`mcvlib.topology` does not.
        """
        import networkx as nx

        graph = nx.Graph(method=self.method)
        graph.add_nodes_from(zip(self.nodes.index, _known(self.nodes), strict=True))
        graph.add_edges_from(
            (edge.pop("source"), edge.pop("target"), edge) for edge in _known(self.edges)
        )
        return graph


def _known(table: pd.DataFrame) -> list[dict]:
    """Each row as a dict, without its missing values."""
    rows = zip(table.to_dict("records"), table.notna().to_numpy(), strict=True)
    return [dict(compress(row.items(), present)) for row, present in rows]
