"""Repeats and time series, named or not, through the public functions."""

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.methods import Forest

REPEATS = {"samples": 120, "repeats": 3, "subject_share": 0.8}
SERIES = {"samples": 160, "autocorrelation": 0.85}


def unnamed(graph, seed=0, **design):
    table, truth = mcv.simulate(graph, random_state=seed, **design)
    return table.take(np.random.default_rng(0).permutation(table.shape[0])).using(), truth


@pytest.mark.parametrize("design", [REPEATS, SERIES, {"samples": 60, "repeats": 12}])
@pytest.mark.parametrize("method", ["pearson", "spearman", "lasso", "ggm", Forest(n_trees=60)])
def test_relatives_that_nobody_named_make_no_edges(method, design):
    assert len(mcv.infer(unnamed("empty", **design)[0], method).edges) <= 2


@pytest.mark.parametrize("design", [REPEATS, SERIES])
def test_true_edges_are_found_among_relatives_and_ignoring_them_gives_false_ones(design):
    table, truth = unnamed("band", **design)
    assert mcv.recovery(mcv.infer(table), truth)["f1"] > 0.8
    null = unnamed("empty", **design)[0]
    assert len(mcv.infer(null, recipe=mcv.Recipe(related=False)).edges) > 10


def test_the_notes_name_the_column_that_matches():
    assert "have the same subject; if that is why, give groups='subject'" in repr(
        mcv.infer(unnamed("band", **REPEATS)[0])
    )
    assert "lie close in day" in repr(mcv.infer(unnamed("band", **SERIES)[0]))


def test_found_relatives_stay_in_one_fold():
    table = unnamed("empty", **REPEATS)[0]
    folds = mcv.compare(table, "depth").assignment
    assert set(folds.groupby(table.metadata["subject"]).nunique()) == {1}


@pytest.mark.parametrize("design", [{}, {"gradients": 2}, {"samples": 25}])
def test_strangers_are_hardly_ever_called_related(design):
    found = [mcv.prepare(mcv.simulate(random_state=k, **design).table).kin for k in range(6)]
    assert sum(kin.found.nnz for kin in found if kin) <= 3


@pytest.mark.parametrize("series", [1, 2])
def test_one_or_two_long_series_with_dates_and_uneven_gaps(series):
    table, truth = mcv.simulate("band", samples=300, taxa=12, autocorrelation=0.8)
    days = np.sort(np.random.default_rng(0).choice(300, 200, replace=False))
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")
    facts = {"date": dates.strftime("%d/%m/%Y"), "who": days * series // 300}
    counts = table.counts.iloc[days]
    table = mcv.Table(counts, metadata=pd.DataFrame(facts, counts.index), time="date", groups="who")
    comparison = mcv.compare(table, ["depth", "lasso"])
    assert mcv.recovery(comparison.networks["lasso"], truth)["f1"] > 0.75
    assert np.count_nonzero(np.diff(comparison.assignment)) <= 10  # Folds are stretches of time.


@pytest.mark.parametrize("design", [{"samples": 30}, {"samples": 60, "repeats": 3}])
@pytest.mark.parametrize("method", ["lasso", "spearman"])
def test_neither_the_seed_nor_the_order_of_the_rows_matters(method, design):
    counts = mcv.simulate("band", **design).table.counts
    expected, shuffled = mcv.infer(counts, method).edges, counts.sample(frac=1, random_state=0)
    assert len(expected) > 5
    found = mcv.infer(shuffled.reset_index(drop=True), method, random_state=5).edges
    pd.testing.assert_frame_equal(found, expected)
    first, second = (mcv.compare(each, method).summary for each in (counts, shuffled))
    pd.testing.assert_frame_equal(first, second)
