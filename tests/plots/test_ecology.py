import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib import plots


def texts(figure):
    figure.canvas.draw()
    ax = figure.axes[0]
    return [each.get_text() for each in [*ax.texts, *getattr(ax.get_legend(), "texts", [])]]


def test_hubs_are_named_as_typed(network_of):
    network = network_of([("$a_$", f"leaf{k}", 0.5) for k in range(9)])
    assert {"$a_$", "module hub (1)", "peripheral (9)"} <= set(texts(plots.roles(network)))


def test_the_curves_are_those_of_the_measure(network_of):
    network = network_of([("a", leaf, 0.5) for leaf in "bcd"])
    assert plots.robustness(network).axes[0].lines[1].get_ydata().tolist() == [1, *[0.25] * 3, 0]


def test_only_clear_associations_are_starred():
    rows = [(1, 5, "$p_$", "", -0.6, 0.001, 0.002), (2, 3, "$p_$", "", 0.1, 0.5, 0.5)]
    tests = pd.DataFrame(rows, columns=["module", "taxa", "column", "level", "r", "p", "q"])
    assert texts(plots.module_traits(tests)) == ["-0.60*"]
    assert "no modules" in texts(plots.module_traits(tests[:0]))[0]


def test_every_tested_edge_is_drawn():
    counts = mcv.simulate("band", taxa=20).table.counts
    found = mcv.replicate(mcv.infer(counts[:100]), counts[100:])
    drawn = plots.replication(found).axes[0].collections
    assert sum(len(each.get_offsets()) for each in drawn) == found.tested > 10


@pytest.mark.parametrize("plot", [plots.roles, plots.robustness])
def test_an_empty_network_says_so(plot, network_of):
    assert texts(plot(network_of([], "abc"))) == [plots.graphs.NO_EDGES]
