"""How much each taxon matters to the shape of a network: centralities, and roles among modules."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.sparse.linalg import eigsh

from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib.topology.forms import Linked, as_graph, as_sparse

#: The usual bounds of the roles (Olesen, Bascompte, Dupont and Jordano 2007).
HIGH_ZI, HIGH_PI = 2.5, 0.62
ROLES = ("peripheral", "connector", "module hub", "network hub")
NO_ROLE = "no module"
SOURCES_AT_ONCE = 500  # which bounds the memory that distances take


def centrality(
    network: Linked, *, sources: int | None = None, random_state: Seed = 0
) -> pd.DataFrame:
    """Each taxon's betweenness, closeness and eigenvector centrality, from 0 to 1.

    A negative edge counts like a positive one, and a taxon without edges scores 0.

    - ``betweenness`` is the share of the shortest paths between other taxa that pass through it.
    - ``closeness`` is one over its mean distance to the taxa that it can reach, times the share
      that it can reach (Wasserman and Faust 1994). So the ends of a lone edge are not central.
    - ``eigenvector`` is its entry in the leading eigenvector of its component's absolute weights.
      The best taxon of a component scores that component's eigenvalue over the largest of all.

    Args:
        network: The network.
        sources: Estimate betweenness from the paths that start at so many linked taxa. The exact
            value takes time in proportion to taxa x edges.
        random_state: Seeds the choice of those.

    Example:
        >>> import mcvlib as mcv
        >>> chain = mcv.infer(mcv.simulate("band", samples=400, taxa=30).table)
        >>> centrality(chain).columns.tolist()
        ['betweenness', 'closeness', 'eigenvector']
    """
    graph, taxa = as_graph(network), len(network.taxa)
    starts = linked = np.flatnonzero([count for _, count in graph.degree])
    if sources is not None:
        check_count("sources", sources, 1)
        starts = np.sort(np.random.default_rng(as_seed(random_state)).permutation(linked)[:sources])
    through = nx.betweenness_centrality_subset(graph, starts.tolist(), set(graph), normalized=True)
    weights = as_sparse(network, network.edges["weight"].abs().astype(float))
    links, closeness = as_sparse(network, np.ones(len(network.edges))), np.zeros(taxa)
    for first in range(0, len(linked), SOURCES_AT_ONCE):
        some = linked[first : first + SOURCES_AT_ONCE]
        steps = shortest_path(links, unweighted=True, indices=some)
        reached = np.isfinite(steps)
        closeness[some] = (reached.sum(axis=1) - 1) ** 2 / steps.sum(axis=1, where=reached)
    columns = {
        "betweenness": np.array([*through.values()]) * len(linked) / max(len(starts), 1),
        "closeness": closeness / max(taxa - 1, 1),
        "eigenvector": _eigenvector(weights),
    }
    return pd.DataFrame(columns, index=network.taxa.index).clip(upper=1).round(12)


def _eigenvector(weights: csr_array) -> np.ndarray:
    """By component, because a graph in pieces has no one leading eigenvector."""
    component, scores = connected_components(weights)[1], np.zeros(weights.shape[0])
    for number in np.flatnonzero(np.bincount(component) > 1):
        inside = np.flatnonzero(component == number)
        value, vector = eigsh(weights[inside][:, inside], 1, which="LA", v0=np.ones(len(inside)))
        scores[inside] = value * abs(vector[:, 0]) / abs(vector).max()
    return scores / (scores.max() or 1)


def roles(network: Linked) -> pd.DataFrame:
    """Each taxon's module, connectivity within it (``zi``) and between modules (``pi``), and role.

    With k[m] of its k edges leading into module m,  pi = 1 - sum((k[m] / k)^2),  and zi is the
    z score of k[own module] among that module's taxa (Guimerà and Amaral 2005). Like the modules
    themselves, both count only positive and unsigned edges.

    A taxon is a module hub with zi above 2.5, a connector with pi above 0.62, a network hub with
    both, and otherwise peripheral. One outside every module has neither score.

    Example:
        >>> import mcvlib as mcv
        >>> roles(mcv.infer(mcv.load("twins")))["role"].mode().item()
        'peripheral'
    """
    module = network.nodes["module"]
    everyone, number = np.arange(len(module)), module.to_numpy()
    member = csr_array((np.ones(len(module)), (everyone, number)))
    into = as_sparse(network, (network.edges["sign"] >= 0).astype(float)) @ member
    own = pd.Series((into * member).sum(axis=1), module.index).groupby(module)
    zi = ((own.obj - own.transform("mean")) / own.transform("std", ddof=0)).fillna(0)
    pi = 1 - (into * into).sum(axis=1) / into.sum(axis=1).clip(min=1) ** 2
    role = np.array(ROLES)[2 * (zi > HIGH_ZI) + (pi > HIGH_PI)]
    scores = pd.DataFrame({"zi": zi, "pi": pi}).where(module > 0)
    return module.to_frame().join(scores).assign(role=np.where(number > 0, role, NO_ROLE))
