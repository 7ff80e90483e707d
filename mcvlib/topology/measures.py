"""Neighbours, hubs, paths, cliques, modules and the degree distribution."""

from dataclasses import dataclass
from itertools import islice

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components, shortest_path

from mcvlib._utils.checks import Seed, as_seed, check_count, counted, listing
from mcvlib.topology.forms import Linked, as_graph, as_sparse, cohesion, position, total
from mcvlib.topology.powerlaw import ScaleFreeTest, fit_power_law

HUB_DEVIATIONS, HUB_DEGREE = 2, 3
#: A hub is sturdy: only edges up to this q-value count, and they rest on at least so many samples.
HUB_Q, HUB_SEEN = 0.1, 10
MOST_PATHS, MOST_CLIQUES = 1_000, 20_000
NULL_GRAPHS = 20


def adjacency(network: Linked, *, weighted: bool = True) -> pd.DataFrame:
    """Taxa x taxa: the weight of each edge, or 1 if not ``weighted``; 0 where there is none."""
    values = network.edges["weight"] if weighted else np.ones(len(network.edges), dtype=int)
    taxa = network.taxa.index
    return pd.DataFrame(as_sparse(network, values).toarray(), index=taxa, columns=taxa)


def degree(network: Linked) -> pd.Series:
    """The number of edges at each taxon."""
    return total(network, np.ones(len(network.edges), dtype=int)).rename("degree")


def hubs(network: Linked) -> pd.DataFrame:
    """The rows of ``network.nodes`` that are hubs, best connected first. There may be none.

    A hub has at least 3 edges, and a degree two standard deviations or more above the mean of the
    taxa that have any. It must be sturdy: only its edges with q <= 0.1 count towards that, and
    it must be seen in 10 samples.
    """
    nodes = network.nodes
    return nodes[nodes["hub"]].sort_values(["degree", "strength"], ascending=False)


def neighbours(network: Linked, taxon: str, *, order: int = 1) -> pd.DataFrame:
    """The taxa within ``order`` edges of this one, nearest first: label and order."""
    check_count("order", order, 1)
    start = position(network.taxa["label"], taxon)
    steps = pd.Series(nx.single_source_shortest_path_length(as_graph(network), start, order))
    steps = steps.drop(start).sort_index().sort_values(kind="stable")
    return network.taxa[["label"]].iloc[steps.index].assign(order=steps.to_numpy())


def distances(network: Linked) -> pd.DataFrame:
    """Taxa x taxa: the edges on a shortest path, or infinity where there is no path."""
    steps = shortest_path(as_sparse(network, np.ones(len(network.edges))), unweighted=True)
    return pd.DataFrame(steps, index=network.taxa.index, columns=network.taxa.index)


def shortest_paths(network: Linked, source: str, target: str) -> list[list[str]]:
    """Every path with the fewest edges between two taxa, as ids; none if they are not connected."""
    graph = as_graph(network)
    ends = [position(network.taxa["label"], taxon) for taxon in (source, target)]
    if not nx.has_path(graph, *ends):
        return []
    paths = sorted(islice(nx.all_shortest_paths(graph, *ends), MOST_PATHS + 1))
    if len(paths) > MOST_PATHS:
        raise ValueError(
            f"Over {MOST_PATHS:,} equally short paths join {source!r} and {target!r}. "
            "distances(network) gives their length."
        )
    return [network.taxa.index[path].tolist() for path in paths]


@dataclass(frozen=True, eq=False)
class Cliques:
    """Sets of three or more taxa that are all linked, and that no further taxon can join.

    Attributes:
        table: One row a clique, largest first: size, taxa (ids) and labels.
        complete: False if the search stopped at its limit, so that larger cliques may exist.
    """

    table: pd.DataFrame
    complete: bool

    def __repr__(self) -> str:
        found = counted(len(self.table), "maximal clique")
        if self.table.empty:
            return "No three taxa are all linked to each other."
        size, _, labels = self.table.iloc[0]
        if self.complete:
            return f"{found}. The largest has {size} taxa: {listing(labels, 8)}."
        return f"The search stopped at {found}. The largest so far has {size} taxa."


def cliques(network: Linked, *, limit: int = MOST_CLIQUES) -> Cliques:
    """The maximal cliques. A dense network has billions, so the search stops at ``limit``."""
    check_count("limit", limit, 1)
    search = (sorted(each) for each in nx.find_cliques(as_graph(network)) if len(each) >= 3)
    found = sorted(islice(search, limit), key=lambda each: (-len(each), each))
    ids, labels = network.taxa.index.to_numpy(), network.taxa["label"].to_numpy()
    rows = [(len(each), tuple(ids[each]), tuple(labels[each])) for each in found]
    return Cliques(pd.DataFrame(rows, columns=["size", "taxa", "labels"]), not next(search, None))


def modules(network: Linked, *, random_state: Seed = 0) -> pd.Series:
    """Each taxon's module by the Louvain method: 1 for the largest, and 0 for none.

    Modules are held together by positive and unsigned edges, in proportion to their weights. Taxa
    that exclude each other are not thereby one module.
    """
    graph, seed = cohesion(network), as_seed(random_state)
    found = nx.community.louvain_communities(graph, seed=seed) if graph.size() else []
    module = np.zeros(len(graph), dtype=int)
    for number, members in enumerate(sorted(found, key=lambda each: (-len(each), min(each))), 1):
        module[list(members)] = number if len(members) > 1 else 0
    return pd.Series(module, index=network.taxa.index, name="module")


def degree_distribution(network: Linked, *, random_state: Seed = 0) -> pd.DataFrame:
    """The share of taxa with each degree: observed, random and scale_free.

    The last two are means over 20 graphs with the same numbers of taxa and edges. In a random
    graph every pair is as likely as any other; a scale-free one grows by preferential attachment.
    """
    rng = np.random.default_rng(as_seed(random_state))
    taxa, edges = len(network.taxa), len(network.edges)
    degrees = {"observed": degree(network).to_numpy()}
    for name, draw in {"random": _random_degrees, "scale_free": _preferential_degrees}.items():
        degrees[name] = np.concatenate([draw(taxa, edges, rng) for _ in range(NULL_GRAPHS)])
    length = max(each.max() for each in degrees.values()) + 1
    shares = {name: np.bincount(k, minlength=length) / len(k) for name, k in degrees.items()}
    return pd.DataFrame(shares).rename_axis("degree")


def scale_free_test(network: Linked, *, random_state: Seed = 0) -> ScaleFreeTest:
    """Whether the degrees follow a power law: yes, no, or too little to tell."""
    return fit_power_law(degree(network).to_numpy(), np.random.default_rng(as_seed(random_state)))


def node_table(network: Linked) -> pd.DataFrame:
    """What ``network.nodes`` holds."""
    edges, degrees = network.edges, degree(network)
    linked = degrees[degrees > 0]
    cut = linked.mean() + HUB_DEVIATIONS * linked.std(ddof=0) - 1e-9
    sure = degrees - total(network, (edges.get("q", 0 * edges["sign"]) > HUB_Q).astype(int))
    sure = sure.where(network.taxa.get("seen", HUB_SEEN + 0 * sure) >= HUB_SEEN, 0)
    place = {
        "degree": degrees,
        "positive": total(network, (edges["sign"] > 0).astype(int)),
        "negative": total(network, (edges["sign"] < 0).astype(int)),
        "strength": total(network, edges["weight"].abs().astype(float)),
        "module": modules(network),
        "hub": (sure >= cut) & (sure >= HUB_DEGREE) & (degrees > linked.min()),
    }
    taken = [*place, *network.taxa.columns]
    ranks = network.taxonomy.rename(columns={name: f"taxonomy_{name}" for name in taken})
    measures = network.taxa.drop(columns="label")
    return network.taxa[["label"]].join(ranks).assign(**place).join(measures)


def summary(network: Linked) -> pd.DataFrame:
    """What ``network.summary`` holds."""
    nodes, sign = network.nodes, network.edges["sign"]
    degrees, module = nodes["degree"].to_numpy(), nodes["module"].to_numpy()
    links = as_sparse(network, np.ones(len(sign)))
    sizes = np.bincount(connected_components(links)[1])
    steps = shortest_path(links, unweighted=True)
    steps = steps[np.isfinite(steps) & (steps > 0)]
    triples = degrees @ (degrees - 1)
    # A taxon outside every module is a community of its own.
    alone = -1 - np.arange(len(module))
    communities = nx.utils.groups(dict(enumerate(np.where(module > 0, module, alone)))).values()
    row = {
        "taxa": len(nodes),
        "linked": np.count_nonzero(degrees),
        "edges": len(sign),
        "positive": (sign > 0).sum(),
        "negative": (sign < 0).sum(),
        "unsigned": (sign == 0).sum(),
        "density": degrees.mean() / max(len(nodes) - 1, 1),
        "mean_degree": degrees.mean(),
        "max_degree": degrees.max(),
        "hubs": nodes["hub"].sum(),
        "components": (sizes > 1).sum(),
        "largest_component": sizes.max(),
        "modules": module.max(),
        "modularity": (
            nx.community.modularity(cohesion(network), communities) if module.any() else np.nan
        ),
        "clustering": ((links @ links) * links).sum() / triples if triples else np.nan,
        "mean_distance": steps.mean() if len(steps) else np.nan,
        "diameter": steps.max() if len(steps) else np.nan,
    }
    return pd.DataFrame(row, index=pd.Index([network.method], name="method"))


def _random_degrees(taxa: int, edges: int, rng: np.random.Generator) -> np.ndarray:
    """Each taxon holds taxa - 1 of all the pairs, of which ``edges`` are drawn."""
    return rng.hypergeometric(taxa - 1, (taxa - 1) * (taxa - 2) // 2, edges, size=taxa)


def _preferential_degrees(taxa: int, edges: int, rng: np.random.Generator) -> np.ndarray:
    """Barabási and Albert's growth. Unlike that of networkx, it reaches any number of edges."""
    degrees, left = np.zeros(taxa, dtype=int), edges
    for new in range(1, taxa):
        count = min(new, int(left / (taxa - new) + rng.random()))
        # The earliest of exponential clocks are a weighted draw without replacement.
        clocks = rng.exponential(size=new) / np.maximum(degrees[:new], 1)
        degrees[np.argpartition(clocks, count - 1)[:count]] += 1
        degrees[new], left = count, left - count
    return degrees
