from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from mcvlib import topology


@pytest.fixture
def kite(network_of):
    """A triangle and a square that share an edge, a tail, and an isolated taxon."""
    pairs = [(1, 2, 0.5), (1, 5, -0.9), (2, 3, 0.2), (2, 5, 0.4), (3, 4, -0.1), (4, 5, 0.3)]
    return network_of([*pairs, (4, 6, 0.7, 0)], taxa=[7, 6, 5, 4, 3, 2, 1])


def test_nodes_by_hand(kite):
    nodes = kite.nodes
    assert list(nodes.index) == list(kite.to_networkx()) == list("7654321")
    assert nodes["degree"].tolist() == [0, 1, 3, 3, 2, 3, 2]
    assert nodes.loc["4", ["positive", "negative"]].tolist() == [1, 1]
    assert nodes.loc["5", "strength"] == pytest.approx(1.6)


def test_negative_weights_are_ordinary_steps(kite):
    assert topology.shortest_paths(kite, "1", "3") == [["1", "2", "3"]]
    assert sorted(topology.shortest_paths(kite, "2", "4")) == [["2", "3", "4"], ["2", "5", "4"]]
    assert topology.shortest_paths(kite, "1", "7") == []
    assert topology.distances(kite).loc["1", ["6", "7"]].tolist() == [3, np.inf]
    near = topology.neighbours(kite, "3", order=2)["order"]
    assert near.to_dict() == {"4": 1, "2": 1, "6": 2, "5": 2, "1": 2}
    assert topology.neighbours(kite, "7").empty
    with pytest.raises(ValueError, match="No taxon here"):
        topology.neighbours(kite, "8")


def test_adjacency_agrees_with_networkx(kite):
    graph = kite.to_networkx()
    assert np.array_equal(topology.adjacency(kite), nx.to_numpy_array(graph))
    binary = topology.adjacency(kite, weighted=False)
    assert np.array_equal(binary, nx.to_numpy_array(graph, weight=None))


def test_summary_agrees_with_networkx(kite):
    row, graph = kite.summary.iloc[0], kite.to_networkx()
    assert row[["edges", "positive", "negative", "unsigned", "linked"]].tolist() == [7, 4, 2, 1, 6]
    assert row["density"] == pytest.approx(nx.density(graph))
    assert row["clustering"] == pytest.approx(nx.transitivity(graph))
    graph.remove_node("7")
    assert row["mean_distance"] == pytest.approx(nx.average_shortest_path_length(graph))
    assert row["diameter"] == nx.diameter(graph)


def test_exclusion_makes_no_module(network_of):
    within = [(a, b, 0.1) for guild in ("abcd", "xyz") for a, b in combinations(guild, 2)]
    network = network_of([*within, *((a, b, -0.9) for a in "abcd" for b in "xyzq")])
    assert network.nodes["module"].to_dict() == dict(
        zip("abcdxyzq", [1, 1, 1, 1, 2, 2, 2, 0], strict=True)
    )
    assert network.summary["modularity"].item() == pytest.approx(1 - (6 / 9) ** 2 - (3 / 9) ** 2)


def test_a_star_has_a_hub_and_a_complete_graph_none(network_of):
    assert list(topology.hubs(network_of([("hub", k, -1) for k in range(4)])).index) == ["hub"]
    assert topology.hubs(network_of([(*pair, 1) for pair in combinations("abcdef", 2)])).empty


def test_cliques_stop_and_say_so(kite, network_of):
    found = topology.cliques(kite)
    assert found.complete
    assert found.table["taxa"].tolist() == [("5", "2", "1")]
    # Twenty triples, linked to all but their own members, hold 3 ** 20 maximal cliques.
    dense = network_of([(a, b, 1) for a, b in combinations(range(60), 2) if a // 3 != b // 3])
    found = topology.cliques(dense, limit=100)
    assert (len(found.table), found.complete) == (100, False)
    assert "stopped" in repr(found)


@pytest.mark.parametrize("edges", [0, 7, 100, 190])
def test_null_graphs_have_the_same_size(network_of, edges):
    pairs = nx.gnm_random_graph(20, edges, seed=0).edges
    shares = topology.degree_distribution(network_of([(*p, 1) for p in pairs], taxa=range(20)))
    assert np.allclose(shares.sum(), 1)
    means = shares.index.to_numpy() @ shares.to_numpy()
    assert means == pytest.approx([edges / 10] * 3, rel=0.02)


def test_an_empty_network(network_of):
    empty = network_of([], taxa="abc")
    assert empty.summary[["edges", "hubs", "modules", "components"]].to_numpy().sum() == 0
    assert empty.nodes["degree"].tolist() == [0, 0, 0]
    assert topology.cliques(empty).table.empty
    assert topology.scale_free_test(empty).scale_free is None


def test_the_scale_free_test_can_say_yes_no_and_neither(network_of):
    def test(graph):
        return topology.scale_free_test(network_of([(*pair, 1) for pair in graph.edges]))

    assert test(nx.gnm_random_graph(1000, 3000, seed=0)).scale_free is False
    assert "Too little" in test(nx.barabasi_albert_graph(30, 2, seed=0)).verdict
    degrees = np.random.default_rng(0).zipf(2.5, 1000)
    true_law = test(nx.havel_hakimi_graph([*degrees, degrees.sum() % 2]))
    assert true_law.scale_free is True
    assert true_law.exponent == pytest.approx(2.5, abs=0.15)


def test_a_hub_needs_sure_edges_and_enough_samples(network_of):
    star = network_of([("hub", k, 0.5) for k in range(12)])
    assert list(topology.hubs(star).index) == ["hub"]
    doubtful = replace(star, edges=star.edges.assign(q=[0.01] * 4 + [0.4] * 8))
    assert topology.hubs(doubtful).empty
    assert topology.hubs(replace(star, taxa=star.taxa.assign(seen=6))).empty
