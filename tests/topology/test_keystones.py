import networkx as nx
import numpy as np
import pytest

from mcvlib import topology


@pytest.fixture
def scattered(network_of):
    graph, rng = nx.gnm_random_graph(60, 55, seed=1), np.random.default_rng(0)
    rows = [(a, b, rng.uniform(0.1, 1) * rng.choice([-1, 1])) for a, b in graph.edges]
    return network_of(rows, range(60))


def test_centralities_agree_with_networkx_on_a_signed_graph_in_pieces(scattered):
    graph, found = scattered.to_networkx(), topology.centrality(scattered)
    assert nx.number_connected_components(graph) > 3
    assert found["betweenness"].to_dict() == pytest.approx(nx.betweenness_centrality(graph))
    assert found["closeness"].to_dict() == pytest.approx(nx.closeness_centrality(graph))
    nx.set_edge_attributes(
        graph, {(a, b): abs(w) for a, b, w in graph.edges.data("weight")}, "size"
    )
    largest = graph.subgraph(max(nx.connected_components(graph), key=len))
    wanted = nx.eigenvector_centrality_numpy(largest, weight="size")
    scaled = {taxon: value / max(wanted.values()) for taxon, value in wanted.items()}
    assert found["eigenvector"][list(wanted)].to_dict() == pytest.approx(scaled, abs=1e-9)


def test_each_component_has_an_eigenvector_in_proportion_to_its_strength(network_of):
    network = network_of([("a", "b", -0.8), ("c", "d", 0.2)], "abcde")
    assert topology.centrality(network)["eigenvector"].tolist() == [1, 1, 0.25, 0.25, 0]


def test_some_sources_estimate_betweenness(scattered):
    exact, rough = (topology.centrality(scattered, sources=k)["betweenness"] for k in (None, 30))
    assert 0.9 < exact.corr(rough) < 1
    assert rough.sum() == pytest.approx(exact.sum(), rel=0.2)


def test_roles_by_hand(network_of):
    stars = [(hub, f"{hub}{k}", 0.9) for hub in "abc" for k in range(9)]
    bridge = [("x", "a", 0.2), ("x", "b", 0.1), ("x", "c", 0.1), ("y", "a", -0.5)]
    found = topology.roles(network_of(stars + bridge))
    assert found.loc["b", ["zi", "pi"]].tolist() == pytest.approx([3, 1 - 0.9**2 - 0.1**2])
    assert found.loc["x", "pi"] == pytest.approx(2 / 3)
    assert found.loc["a", "pi"] == 0  # Its negative edge does not count.
    wanted = {"b": "module hub", "x": "connector", "b1": "peripheral", "y": "no module"}
    assert found["role"][list(wanted)].to_dict() == wanted


def test_an_empty_network_has_no_centre_and_no_roles(network_of):
    network = network_of([], "abc")
    assert not topology.centrality(network).any(axis=None)
    assert set(topology.roles(network)["role"]) == {"no module"}
