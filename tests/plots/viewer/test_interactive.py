"""What Python hands to the viewer. tests/browser tries the viewer itself."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from mcvlib import plots
from mcvlib.plots.viewer import content


def test_the_page_is_repeatable_and_a_notebook_also_gets_a_still_image(lasso):
    first, second = plots.interactive(lasso), plots.interactive(lasso)
    assert first.html() == second.html()
    assert len(first.html(library=False)) < 100_000 < len(first.html()) < 2_000_000
    assert first._repr_mimebundle_()["image/png"].startswith(b"\x89PNG")
    assert repr(first).startswith(f"<Interactive network, lasso: {len(lasso.edges)} edges")


def test_a_comparison_gives_a_view_for_each_method_at_its_figures_positions(compared):
    views = plots.interactive(compared).content["views"]
    assert [view["name"] for view in views] == ["pearson", "lasso"]
    for view in views:
        assert view["nodes"]["x"] == plots.layout(compared.networks[view["name"]])["x"].tolist()


def test_every_column_of_the_edges_arrives_and_gaps_are_valid_json(network_of):
    network = network_of([("a", "b", 0.123456), ("b", "c", -0.1)])
    more = {"q": [1e-12, None], "between": [True, False], "found_by": [("x", "y"), None]}
    network = replace(network, edges=network.edges.assign(**more))
    shown = plots.interactive(network, colour=pd.Series({"a": 1.0, "b": 2.0}, name="pH")).content
    (view,) = json.loads(json.dumps(shown, allow_nan=False))["views"]
    assert (view["edges"]["weight"], view["edges"]["q"]) == ([0.1235, -0.1], [1e-12, None])
    assert view["edgeFacts"] == {"between": [True, False], "found_by": ["x, y", None]}
    assert [each["name"] for each in view["colourings"]][:2] == ["pH", "module"]


def test_only_the_strongest_of_too_many_edges_are_sent(network_of, monkeypatch):
    monkeypatch.setattr(content, "MOST_EDGES", 2)
    network = network_of([("a", "b", 0.1), ("b", "c", -0.9), ("c", "d", 0.5)])
    (view,) = plots.interactive(network).content["views"]
    assert (view["edges"]["weight"], view["total"]) == ([-0.9, 0.5], 3)


def test_other_things_than_networks_are_refused(lasso):
    with pytest.raises(ValueError, match="Expected a network"):
        plots.interactive(lasso.edges)
    with pytest.raises(ValueError, match="compare_conditions"):
        plots.interactive(lasso, conditions="weight_class")
