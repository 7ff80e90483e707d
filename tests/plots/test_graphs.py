from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.path import Path
from scipy.spatial.distance import pdist

from mcvlib import plots, topology


@pytest.fixture(scope="module")
def scattered(network_of):
    """One large component, many small ones, and isolated taxa."""
    parts = [nx.barabasi_albert_graph(150, 2, seed=0), *map(nx.path_graph, [2, 3, 5] * 8)]
    graph = nx.disjoint_union_all([*parts, nx.empty_graph(30)])
    rows = [(f"Taxon {a}", f"Taxon {b}", 1) for a, b in graph.edges]
    return network_of(rows, [f"Taxon {k}" for k in graph])


def test_the_layout_is_seeded_and_keeps_taxa_apart(scattered):
    layout = plots.layout(scattered)
    assert layout.equals(plots.layout(scattered))
    assert not layout.equals(plots.layout(scattered, random_state=1))
    assert pdist(layout).min() > 0.9
    alone = scattered.nodes["degree"] == 0
    assert layout.loc[alone, "y"].max() < layout.loc[~alone, "y"].min()


@pytest.mark.parametrize("size", [(5, 4), (11, 8)])
def test_labels_never_overlap_and_hubs_come_first(scattered, size):
    figure, (ax,) = plots.panels(size=size)
    plots.network(scattered, ax=ax)._repr_png_()
    shown = ax.artists[0].shown
    taxa = [text.get_text() for text in shown if text.get_text().startswith("Taxon")]
    assert len(taxa) > 8
    assert taxa[0] == topology.hubs(scattered).index[0]
    boxes = [text.get_window_extent(dpi=figure.dpi) for text in shown]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_panels_share_positions_even_with_different_taxa(network_of):
    first = network_of([(k, k + 1, 1) for k in range(10)])
    second = network_of([(k, k + 2, -1) for k in range(5, 15)], taxa=range(5, 17))
    left, right = plots.networks({"first": first, "second": second}).axes
    assert np.array_equal(
        left.collections[1].get_offsets()[5:], right.collections[1].get_offsets()[:6]
    )
    with pytest.raises(ValueError, match="no place for"):
        plots.network(second, layout=plots.layout(first))


def test_edges_are_coloured_by_sign_not_by_weight(network_of):
    forest = network_of([("a", "b", 0.9, -1), ("b", "c", 0.5, 0), ("c", "d", 0.2, 1)])
    colours = plots.network(forest).axes[0].collections[0].get_colors()[::-1]
    assert [to_hex(each).upper() for each in colours] == [plots.SIGN_COLOURS[k] for k in (-1, 0, 1)]
    assert plots.matrix(forest).axes[0].images[0].get_array().min() == -0.9
    with pytest.raises(ValueError, match="Cannot colour by 'phylum'"):
        plots.network(forest, colour="phylum")


def test_a_few_linked_taxa_are_not_dwarfed_by_many_without_edges(network_of):
    layout = plots.layout(network_of([(0, k, 1) for k in range(1, 20)], taxa=range(1000)))
    assert np.ptp(layout["y"][:20]) > 0.6 * np.ptp(layout["y"])


def test_names_keep_off_the_edges_where_there_is_room(network_of):
    taxa = list("ABCDE")
    chain = network_of([(one, other, 1) for one, other in pairwise(taxa)])
    layout = pd.DataFrame({"x": [0, 3, 6, 9, 12], "y": 0}, index=taxa)
    figure = plots.network(chain, layout=layout)
    figure._repr_png_()
    (ax,) = figure.axes
    boxes = [text.get_window_extent(dpi=figure.dpi) for text in ax.artists[0].shown]
    line = Path(ax.transData.transform(layout.to_numpy()))
    assert len(boxes) == 5
    assert not any(line.intersects_bbox(box, filled=False) for box in boxes)


def test_a_network_fills_its_panel_however_often_it_is_drawn(scattered):
    figure = plots.network(scattered)
    for size in [(12, 4), (7, 9), (9, 6)]:
        figure.set_size_inches(size)
        figure.draw_without_rendering()
    (ax,) = figure.axes
    assert max(ax.dataLim.size / ax.viewLim.size) > 0.98
