from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from mcvlib import topology


def test_a_star_falls_apart_with_its_centre(network_of):
    curves = topology.robustness(network_of([("a", leaf, -0.5) for leaf in "bcd"], "abcdz"))
    assert curves.index.tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert curves["targeted"].tolist() == [1, 0.25, 0.25, 0.25, 0]


def test_random_removal_is_the_mean_over_all_sets_of_survivors(network_of):
    graph = nx.lollipop_graph(4, 3)
    curves = topology.robustness(network_of([(*edge, 0.5) for edge in graph.edges]), repeats=300)

    def largest(kept):
        return max(map(len, nx.connected_components(graph.subgraph(kept))), default=0) / 7

    wanted = [np.mean([*map(largest, combinations(graph, k))]) for k in range(7, -1, -1)]
    assert curves["random"].tolist() == pytest.approx(wanted, abs=0.025)


def test_an_empty_network_has_no_curve(network_of):
    assert topology.robustness(network_of([], "abc")).empty
