from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import colormaps
from matplotlib.colors import to_hex

from mcvlib import plots


@pytest.fixture(scope="module")
def chain(network_of):
    network = network_of([("a", "b", 1), ("b", "c", 1), ("c", "d", 1)])
    taxa = network.taxa.assign(label=list("ABCD"), abundance=[1e-4, 1e-3, 1e-2, 1])
    return replace(network, taxa=taxa)


def fills(ax):
    return [to_hex(each) for each in ax.collections[1].get_facecolors()]


def key(figure):
    box = figure.legends[0] if figure.legends else figure.axes[0].get_legend()
    return dict(zip((text.get_text() for text in box.texts), box.legend_handles, strict=True))


def test_a_series_of_categories_is_matched_by_id_or_label_and_may_have_gaps(chain):
    for index in (["c", "a", "b", "elsewhere"], ["C", "A", "B", "elsewhere"]):
        figure = plots.network(chain, colour=pd.Series(["x", "x", "y", "z"], index, name="guild"))
        colours = {name: to_hex(each.get_color()) for name, each in key(figure).items()}
        assert fills(figure.axes[0]) == [colours[k] for k in ("x", "y", "x", "unknown guild")]
        assert len({colours["x"], colours["y"], colours["unknown guild"]}) == 3
        assert "z" not in colours


def test_numbers_get_a_linear_logarithmic_or_centred_scale(chain):
    def drawn(colour):
        return fills(plots.network(chain, colour=colour).axes[0])

    viridis = [to_hex(colormaps["viridis"](share)) for share in (0.0, 0.25, 0.5, 1.0)]
    assert drawn(pd.Series([1, 2, 3, 5], list("abcd"))) == drawn("abundance") == viridis
    low, middle, high, unknown = drawn(pd.Series([-2, 0, 2, np.inf], list("abcd")))
    assert drawn(pd.Series([-1, 0, 2, 1], list("abcd")))[1:3] == [middle, high]
    assert len({low, middle, high, unknown}) == 4
    assert len(set(drawn("gain"))) == len(set(drawn(pd.Series(7, list("abcd"))))) == 1


def test_panels_show_their_own_values_on_one_scale(chain):
    one, two = (
        replace(chain, taxa=chain.taxa.assign(gain=gain)) for gain in ([0, 1, 2, 2], [2, 4, 1, 0])
    )
    left, right = map(fills, plots.networks({"one": one, "two": two}, colour="gain").axes)
    assert [right[0], right[2], right[3]] == [left[2], left[1], left[0]]
    assert right[1] not in left


@pytest.mark.parametrize("inches", [(5, 4), (9, 7)])
def test_the_key_shows_sizes_as_large_as_they_are_drawn(chain, inches):
    figure = plots.network(chain, size="abundance")
    figure.set_size_inches(inches)
    figure.draw_without_rendering()
    nodes = figure.axes[0].collections[1]
    points = [
        path.get_extents(nodes.get_transform()).width * 72 / figure.dpi
        for path in nodes.get_paths()
    ]
    assert points[0] < points[1] < points[2] < points[3]
    shown = [key(figure)[f"abundance {each:g}"].get_markersize() for each in chain.taxa.abundance]
    assert shown == pytest.approx(points, rel=0.01)


def test_many_modules_all_have_a_colour_and_a_number_beside_them(network_of):
    graph = nx.ring_of_cliques(36, 5)
    network = network_of([(a, b, 1) for a, b in graph.edges])
    module = network.nodes["module"]
    figure = plots.network(network)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    assert module.max() > 9
    assert "#c8c8c8" not in fills(ax)
    colour = pd.Series(fills(ax), module.index)
    places = pd.DataFrame(ax.transData.transform(ax.collections[1].get_offsets()), module.index)
    tags = {text.get_text(): text for text in ax.artists[0].shown}
    for number, members in places.groupby(module):
        tag = tags[f"M{number}"]
        assert np.hypot(*(members - list(tag.get_position())).T.to_numpy()).min() < 40
        assert {to_hex(tag.get_bbox_patch().get_edgecolor())} == set(colour[members.index])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "pH"}, "Cannot colour by 'pH'.*'abundance'"),
        ({"colour": ["red"] * 4}, "Give a Series indexed by taxon"),
        ({"colour": pd.Series([1, 2, 3, 4])}, "must be indexed by taxon"),
        ({"size": pd.Series([1, 2], ["a", "a"])}, "more than one value for 'a'"),
        ({"size": "label"}, "does not hold numbers"),
    ],
)
def test_what_cannot_colour_or_size_is_refused(chain, options, message):
    with pytest.raises(ValueError, match=message):
        plots.network(chain, **options)
