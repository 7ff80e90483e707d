from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv


@pytest.fixture
def frame():
    values = np.random.default_rng(0).poisson(50, (22, 3))
    frame = pd.DataFrame(values, columns=["a", "b", "bin"]).rename(index=str)
    frame = frame.assign(flat=4, rare=np.eye(22)[5], tenth=np.eye(22)[5] + np.eye(22)[6])
    frame.iloc[0], frame.iloc[1] = 0, [1, 1, 1, 4, 0, 0]
    return frame


def test_the_filter_reports_all_that_it_sets_aside(frame):
    samples = mcv.prepare(mcv.Table(frame, unassigned="bin"))
    assert list(samples.taxa) == ["a", "b", "tenth"]
    assert list(samples.columns) == ["a", "b", "tenth", "bin"]
    assert samples.set_aside.set_index("id")["reason"].to_dict() == {
        "0": "no reads",
        "1": "under 10% of the median depth",
        "bin": "an unassigned bin, which counts only towards depth",
        "flat": "constant",
        "rare": "present in under 10% of samples",
    }
    assert "Set aside 1 sample: no reads." in samples.notes


def test_the_paper_sets_aside_only_constant_taxa(frame):
    samples = mcv.prepare(frame.assign(flat=0), recipe="paper")
    assert (len(samples), list(samples.set_aside["id"])) == (22, ["flat"])


def test_the_table_is_left_as_it_was():
    table = mcv.Table(pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 4, 12)))
    before = table.counts.copy()
    mcv.infer(table)
    pd.testing.assert_frame_equal(table.counts, before)


def test_proportions_and_percentages_give_one_network():
    counts = mcv.simulate("band", samples=100, taxa=25).table.counts
    shares = counts.div(counts.sum(axis=1), axis=0)
    edges = mcv.infer(shares).edges
    assert len(edges) > 10
    pd.testing.assert_frame_equal(mcv.infer(100 * shares).edges, edges, atol=1e-3)


@pytest.mark.parametrize("recipe", ["adjusted", "paper"])
def test_negative_values_point_to_the_continuous_recipe(frame, recipe):
    frame.loc["7", "b"] = -1
    with pytest.raises(ValueError, match=r"'7'.*'b'.*recipe=\"continuous\""):
        mcv.infer(frame, recipe=recipe)
    assert len(mcv.infer(frame, recipe="continuous").taxa) == 6


def test_a_table_with_nothing_left_says_why(frame):
    with pytest.raises(ValueError, match=r"at least 2 taxa.*constant"):
        mcv.prepare(frame.iloc[2:][["a", "flat"]])
    with pytest.raises(ValueError, match="no reads"):
        mcv.prepare(frame * 0)


@pytest.mark.parametrize(
    "change", [{"min_prevalence": 10}, {"transform": "clr"}, {"step": 1}, {"likelihood": True}]
)
def test_a_bad_recipe_names_its_field(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        replace(mcv.Recipe(), **change)
