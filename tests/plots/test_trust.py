import io

import pytest

import mcvlib as mcv
from mcvlib import plots


def test_confidence_shows_every_edge():
    table = mcv.simulate("band", samples=100, taxa=20).table
    network = mcv.edge_confidence(table, "pearson", subsamples=5)
    points = [
        y for dots in plots.confidence(network).axes[0].collections for _, y in dots.get_offsets()
    ]
    assert sorted(points) == sorted(network.edges["frequency"])
    empty = plots.confidence(mcv.edge_confidence(table, "depth"))
    assert "empty" in empty.axes[0].texts[0].get_text()
    with pytest.raises(ValueError, match="edge_confidence"):
        plots.confidence(mcv.infer(table))


@pytest.mark.parametrize("method", ["lasso", "depth"])
def test_conditions_mark_what_differs_and_show_names_as_typed(method):
    counts = mcv.simulate("band", samples=240, taxa=30).table.counts.copy()
    counts.iloc[:120, [5, 20]] = counts.iloc[:120, [20, 5]].to_numpy()
    metadata = counts[[]].assign(state=[r"$\ill$"] * 120 + ["_well"] * 120)
    table = mcv.Table(counts.rename(columns={"t06": r"$\x$"}), metadata=metadata)
    result = mcv.compare_conditions(table, "state", method, permutations=39)
    networks, test = plots.conditions(result), plots.condition_test(result)
    for figure in (networks, test):
        figure.savefig(io.BytesIO(), dpi=30)
    assert test.axes[0].lines[0].get_xdata()[0] == result.statistic
    assert list(test.axes[1].lines[2].get_xdata()) == list(result.edges["r__well"].head(12))
    if method == "depth":
        assert "every network is empty" in networks.axes[0].texts[0].get_text()
    else:
        marked = len(networks.axes[0].collections[-1].get_segments())
        assert marked == len(result.differing) > 0
        assert_named_and_renamed(result)


def assert_named_and_renamed(result):
    names = {"_well": "Healthy", r"$\ill$": "Crohn's disease"}
    figure = plots.conditions(result, names=names, labels=0, width_mm=120)
    figure.draw_without_rendering()
    for ax, (old, new) in zip(figure.axes, names.items(), strict=True):
        assert ax.get_title("left").startswith(f"{new}: {len(result.networks[old].edges)} edges")
        shown = {text.get_text() for text in ax.artists[0].shown}
        assert shown == {*result.differing["source"], *result.differing["target"]}
    key = plots.condition_test(result, names={"_well": "Healthy"}).axes[1].get_legend()
    assert [text.get_text() for text in key.texts][:2] == [r"$\ill$", "Healthy"]
    with pytest.raises(ValueError, match="names has 'well', but the conditions are"):
        plots.conditions(result, names={"well": "Healthy"})
    with pytest.raises(ValueError, match="same name"):
        plots.conditions(result, names=dict.fromkeys(names, "All"))
