from itertools import combinations

import networkx as nx
import pandas as pd
import pytest

from mcvlib import plots


@pytest.fixture(scope="module")
def crowded(network_of):
    graph = nx.barabasi_albert_graph(200, 3, seed=0)
    genus = {"genus": ["Dorea", *[None] * 200]}
    return network_of([(a, b, 1) for a, b in graph.edges], [*graph, "alone"], genus)


def named(network, labels, **options):
    figure = plots.network(network, labels=labels, colour="genus", **options)
    figure.draw_without_rendering()
    shown = figure.axes[0].artists[0].shown
    boxes = [text.get_window_extent(dpi=figure.dpi) for text in shown]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    return {text.get_text().replace("\n", " ") for text in shown}


def test_chosen_taxa_are_all_named_even_in_a_small_crowded_figure(crowded):
    chosen = [*map(str, range(0, 200, 10)), "alone"]
    assert named(crowded, chosen, width_mm=60) == set(chosen)
    assert named(crowded, "alone") == {"alone"}
    assert named(crowded, "hub") == set(crowded.nodes.query("hub").index) != set()
    assert named(crowded, pd.Series({"7": True, "8": False})) == {"7"}
    assert named(crowded, []) == named(crowded, 0) == set()


def test_names_can_be_replaced(crowded):
    long = "a name that is much wider than the narrow figure that it has to be shown in"
    assert named(crowded, {"5": "five", 6: long}, width_mm=60) == {"five", long}
    by_genus = named(crowded, "genus")
    assert {"Dorea", "1"} <= by_genus
    assert "0" not in by_genus
    assert crowded.taxa["label"]["5"] == "5"


def test_a_wrong_choice_is_refused(crowded):
    with pytest.raises(ValueError, match="No taxon here has the id or label 'Vibrio'"):
        plots.network(crowded, labels=["5", "Vibrio"])
    with pytest.raises(ValueError, match="labels must be a whole number"):
        plots.network(crowded, labels=-1)
