from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import mcvlib as mcv
from mcvlib.tuning.paired import paired_difference

SIX = ["featureless", "depth", "pearson", "spearman", "lasso", "ggm"]


@pytest.fixture(scope="module")
def band():
    return mcv.simulate("band", samples=120, taxa=25)


@pytest.fixture(scope="module")
def comparison(band):
    return mcv.compare(band.table, SIX, n_jobs=1)


def test_the_result_is_the_same_on_any_number_of_workers(band, comparison, monkeypatch):
    monkeypatch.setattr("mcvlib.tuning.tuner.SMALL_TABLE", 0)
    again = mcv.compare(band.table, SIX, n_jobs=3)
    pd.testing.assert_frame_equal(again.errors, comparison.errors, check_exact=True)
    one, three = (mcv.infer(band.table, "ggm", n_jobs=n_jobs) for n_jobs in (1, 3))
    pd.testing.assert_frame_equal(one.edges, three.edges, check_exact=True)


def test_the_summary_is_the_mean_of_the_errors(comparison):
    assert list(comparison.summary.index) == SIX
    assert list(comparison.errors) == ["method", "fold", "taxon", "mse"]
    mse = comparison.errors.groupby("method", sort=False)["mse"].mean()
    np.testing.assert_allclose(comparison.summary["mse"], mse)
    assert mse["lasso"] < mse["depth"] < mse["featureless"]


def test_differences_are_paired_t_intervals(comparison):
    errors = comparison.sample_errors
    row = comparison.differences.set_index(["method", "other"]).loc["depth", "lasso"]
    interval = ttest_rel(errors["depth"], errors["lasso"]).confidence_interval()
    assert [row["low"], row["high"]] == pytest.approx(list(interval))


def test_copies_of_a_sample_in_one_group_add_no_certainty():
    first, second = np.random.default_rng(0).normal(size=(2, 9))
    once = paired_difference(first, second, np.arange(9))
    thrice = paired_difference(first.repeat(3), second.repeat(3), np.arange(9).repeat(3) * 2)
    assert thrice == pytest.approx(once)


def test_a_winner_is_named_only_when_it_is_clear(band):
    clear = mcv.compare(band.table, ["featureless", "depth", "lasso"])
    assert (clear.winner, clear.verdict[:25]) == ("lasso", "The clear winner is lasso")
    tied = mcv.compare(mcv.simulate("empty").table, ["featureless", "depth", "lasso"])
    assert (tied.winner, tied.contenders) == (None, ["depth", "lasso"])
    assert "no clear winner" in tied.verdict


def test_the_consensus_is_the_median_with_absent_edges_as_zero(band):
    folds = iter([[0.1, 0.9, 0.5], [0.3, 0, 0.2], [0.8, 0, 0]])

    def scripted(counts):
        return pd.DataFrame(
            {"source": "t01", "target": ["t02", "t03", "t04"], "weight": next(folds)}
        )

    edges = mcv.compare(band.table, scripted).networks["scripted"].edges
    assert edges.set_index("target")["weight"].to_dict() == {"t02": 0.3, "t04": 0.2}


def test_the_same_edges_earn_the_same_score_in_any_form(band, comparison):
    seen = []

    def table(counts):
        seen.append(set(counts.index))
        return mcv.infer(counts).edges

    def matrix(counts):
        return mcv.topology.adjacency(mcv.infer(counts)).iloc[::-1]

    def array(counts):
        return np.triu(mcv.topology.adjacency(mcv.infer(counts)))

    mse = mcv.compare(band.table, [table, matrix, array]).summary["mse"]
    np.testing.assert_allclose(mse, comparison.summary.loc["lasso", "mse"])
    fold = comparison.assignment
    assert seen == [set(fold.index[fold != k]) for k in range(3)]


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, "must return a table"),
        (np.eye(3), "25 x 25"),
        (np.full((25, 25), np.nan), "missing or infinite"),
        (pd.DataFrame({"source": ["t01"], "target": ["E. coli"]}), "'E. coli'"),
        (pd.DataFrame({"from": ["t01"], "to": ["t02"]}), "source and target"),
    ],
)
def test_a_bad_result_from_a_function_is_explained(band, returned, message):
    with pytest.raises(ValueError, match=message):
        mcv.compare(band.table, lambda counts: returned)


def test_a_function_that_finds_nothing_scores_as_depth(band):
    methods = {"depth": "depth", "none": lambda counts: pd.DataFrame(columns=["source", "target"])}
    assert mcv.compare(band.table, methods).summary["behind"].max() == 0


def test_a_study_uses_disjoint_subsamples_of_whole_groups():
    table = mcv.simulate("band", samples=120, taxa=20, repeats=3).table
    study = mcv.sample_size_study(table, [10, 120], ["depth", "lasso"], subsamples=4)
    assert study.errors.groupby("size")["samples"].max().to_dict() == {10: 12, 120: 120}
    summary = study.summary.set_index(["size", "method"])
    assert summary["subsamples"].tolist() == [4, 4, 1, 1]
    assert summary.loc[(120, "lasso"), "mse"] < summary.loc[(10, "lasso"), "mse"]
    assert mcv.sample_size_study(table, methods="depth").summary["size"].tolist() == [
        10,
        20,
        40,
        80,
        120,
    ]
    with pytest.raises(ValueError, match="exceeds the 120"):
        mcv.sample_size_study(table, [500])
    with pytest.raises(ValueError, match=r"subsample of size 5 .* at least 9"):
        mcv.sample_size_study(table, [5])


def test_the_cache_fits_nothing_twice_and_notices_any_change(band, tmp_path, monkeypatch):
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path))
    first = mcv.compare(band.table, ["lasso", "pearson"])
    with monkeypatch.context() as patch:
        patch.setattr("mcvlib.tuning.tuner._fit", None)
        assert (
            mcv.compare(band.table, "lasso").summary["mse"]["lasso"]
            == first.summary["mse"]["lasso"]
        )
    counts = band.table.counts.copy()
    mcv.infer(counts)
    mcv.infer(counts, random_state=1)
    mcv.infer(counts, recipe=mcv.Recipe(reweight=False))
    counts.iloc[3, 3] += 1
    mcv.infer(counts)
    # A fold has a fit and its test errors; a fit on all samples is also rated.
    assert len(list(tmp_path.iterdir())) == 2 * (6 + 2 + 4)


def test_the_cache_knows_related_samples_again_whatever_has_used_them(tmp_path, monkeypatch):
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path))
    counts = mcv.simulate(samples=60, taxa=20, repeats=3).table.counts
    first = mcv.compare(counts, "lasso")
    mcv.compare(counts, ["depth"])
    monkeypatch.setattr("mcvlib.tuning.tuner._fit", None)
    assert mcv.compare(counts, ["lasso", "depth"]).errors["mse"][0] == first.errors["mse"][0]


def test_a_consensus_with_edges_is_not_called_empty():
    table = mcv.simulate("band", samples=100, taxa=20, strength=0.7).table
    halves = (
        mcv.compare(
            table, "lasso", outer_folds=2, recipe=mcv.Recipe(screen=False), random_state=seed
        )
        for seed in range(40)
    )
    split = next(each for each in halves if (each.folds["edges"] == 0).sum() == 1)
    assert len(split.consensus["lasso"].edges)
    assert "is empty" not in repr(split.consensus["lasso"])


def test_a_methods_network_is_the_one_that_infer_gives(band, comparison):
    edges = mcv.infer(band.table).edges
    pd.testing.assert_frame_equal(comparison.networks["lasso"].edges, edges)
    assert comparison.summary.loc["lasso", "edges"] == len(edges)


def with_errors(comparison, half_width=0.001, **mse):
    """These methods with these errors, each with a network of its own."""
    rows = [(a, b, mse[a] - mse[b], mse[a] - mse[b] - half_width) for a, b in permutations(mse, 2)]
    lasso = comparison.networks["lasso"]
    return replace(
        comparison,
        summary=pd.DataFrame({"mse": mse}),
        differences=pd.DataFrame(rows, columns=["method", "other", "difference", "low"]),
        networks={name: replace(lasso, edges=lasso.edges[k:]) for k, name in enumerate(mse)},
    )


def test_a_sure_but_slight_lead_is_a_tie_except_over_a_baseline(comparison):
    close = with_errors(comparison, depth=0.724, lasso=0.721, ggm=0.719, pearson=0.73)
    assert (close.contenders, close.winner, close.choice) == (["ggm", "lasso"], None, "lasso")


@pytest.mark.parametrize(
    ("errors", "choice"),
    [
        ({"ggm": 0.78, "lasso": 0.8, "latent": 0.76}, "latent"),
        ({"lasso": 0.8, "latent": 0.76, "half_width": 0.05}, "lasso"),
        ({"pearson": 0.7, "lasso": 0.8, "forest": 0.81}, "lasso"),
        ({"depth": 0.7, "ggm": 0.8, "mine": 0.799}, "ggm"),
        ({"pearson": 0.8, "sparcc": 0.7}, "sparcc"),
        ({"featureless": 1, "depth": 0.9}, "depth"),
    ],
)
def test_the_rule_of_the_choice(comparison, errors, choice):
    assert with_errors(comparison, **errors).choice == choice


def test_the_same_edges_or_none_do_not_displace_the_lasso(comparison):
    ahead = with_errors(comparison, lasso=0.8, latent=0.76)
    assert ahead.reason.endswith("clearly has less error than the LASSO (5.0% less).")
    same = dict.fromkeys(ahead.networks, ahead.networks["lasso"])
    assert replace(ahead, networks=same).choice == "lasso"
    empty = replace(same["lasso"], edges=same["lasso"].edges[:0])
    bare = replace(ahead, networks=same | {"latent": empty})
    assert (bare.choice, "predicts better, but has no edges" in bare.reason) == ("lasso", True)


@pytest.mark.parametrize(("gradients", "choice"), [(0, "lasso"), (2, "latent")])
def test_the_choice_follows_hidden_gradients(gradients, choice):
    table = mcv.simulate("band", taxa=50, gradients=gradients).table
    assert mcv.compare(table, ["pearson", "lasso", "latent"]).choice == choice
