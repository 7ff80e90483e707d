import numpy as np
import pandas as pd
import pytest

from mcvlib import plots


def parts(figure):
    figure.draw_without_rendering()
    (ax,) = figure.axes
    key = dict(
        zip((t.get_text() for t in ax.legend_.texts), ax.legend_.legend_handles, strict=True)
    )
    return *ax.collections, {text.get_text() for text in ax.artists[0].shown}, key


def test_each_table_has_a_shape(ecosystem):
    _, nodes, _, key = parts(plots.network(ecosystem, gradients=False))
    assert [len(path) == 5 for path in nodes.get_paths()] == [False] * 4 + [True] * 2
    assert (key["bacteria"].get_marker(), key["fungi"].get_marker()) == ("o", "s")


@pytest.mark.parametrize("own_layout", [False, True])
def test_a_gradient_is_a_node_with_dashes_to_its_clearest_taxa(ecosystem, own_layout):
    layout = plots.layout(ecosystem, gradients=False) if own_layout else None
    figure = plots.network(ecosystem, layout=layout)
    lines, nodes, names, key = parts(figure)
    assert "gradient 1 (pH)" in names
    assert {"hidden gradient", "positive loading", "negative loading"} <= set(key)
    assert figure.axes[0].get_title("left") == "lasso: 3 edges among 4 of 6 taxa"
    places = pd.DataFrame(np.asarray(nodes.get_offsets()), [*"abcdef", "gradient"])
    dashed = [dashes is not None for _, dashes in lines.get_linestyles()]
    links = np.array(lines.get_segments())[dashed]
    assert links.tolist() == [
        places.loc[["gradient", taxon]].to_numpy().tolist() for taxon in "fea"
    ]


def test_gradients_can_be_left_out(ecosystem):
    figure = plots.network(ecosystem, layout=plots.layout(ecosystem), gradients=False)
    lines, _, names, key = parts(figure)
    assert (len(lines.get_segments()), names) == (3, set("abcdef"))
    assert "hidden gradient" not in key
