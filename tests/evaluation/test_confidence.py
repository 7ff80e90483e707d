from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import mcvlib as mcv
from mcvlib.evaluation import confidence

COLUMNS = ["frequency", "sign_agreement", "found_by", "explained_by"]


def pairs(edges):
    return [frozenset(pair) for pair in zip(edges["source"], edges["target"], strict=True)]


@pytest.fixture(scope="module")
def table():
    return mcv.simulate("band", samples=120, taxa=24).table


@pytest.mark.parametrize("method", list(mcv.methods.METHODS))
def test_every_method_keeps_the_network_of_infer(method):
    table = mcv.simulate("band", samples=100, taxa=12).table
    edges = mcv.edge_confidence(table, method, subsamples=3).edges
    pd.testing.assert_frame_equal(edges.drop(columns=COLUMNS), mcv.infer(table, method).edges)
    assert edges.empty == (method in ("featureless", "depth"))
    assert edges["frequency"].between(0, 1).all()
    assert edges["frequency"].head(1).gt(0.5).all()


def test_true_edges_come_back_more_often_than_false_ones():
    true, frequency = [], []
    for seed, graph in enumerate(["band", "cluster", "hub", "scale-free"] * 2):
        table, truth = mcv.simulate(graph, samples=150, random_state=seed)
        edges = mcv.edge_confidence(table, subsamples=20, others=()).edges
        true += [pair in set(pairs(truth)) for pair in pairs(edges)]
        frequency += list(edges["frequency"])
    assert roc_auc_score(true, frequency) > 0.8


def test_found_by_lists_the_methods_whose_own_network_has_the_pair(table):
    edges = mcv.edge_confidence(table, "pearson", subsamples=2).edges
    for method in ("spearman", "lasso", "ggm"):
        theirs = set(pairs(mcv.infer(table, method).edges))
        assert list(edges["found_by"].str.contains(method)) == [p in theirs for p in pairs(edges)]
    assert edges["found_by"].str.startswith("pearson").all()
    assert edges["found_by"].nunique() > 1


def test_subsamples_take_whole_groups_and_are_counted_as_by_hand():
    table, seen = mcv.simulate(samples=60, taxa=8, repeats=3).table, []

    def scripted(counts):
        weight = [1, 1, 1, 1, -1, 0][len(seen)]  # all samples, then five subsamples
        seen.append(table.metadata.loc[counts.index, "subject"].value_counts())
        return pd.DataFrame(
            {"source": "t1", "target": ["t2", "t3"], "weight": [weight, float(len(seen) == 1)]}
        )

    edges = mcv.edge_confidence(table, scripted, subsamples=5, others=()).edges
    assert list(edges["frequency"]) == [0.8, 0]
    np.testing.assert_array_equal(edges["sign_agreement"], [0.75, np.nan])
    assert [list(sizes) for sizes in seen[1:]] == [[3] * 16] * 5


def test_a_tuned_level_rises_for_the_smaller_sample_and_a_fixed_one_stays(table, monkeypatch):
    levels, fit, refit = [], confidence.fit, confidence.refit_at
    monkeypatch.setattr(confidence, "refit_at", lambda *a: levels.append(a[2]) or refit(*a))
    monkeypatch.setattr(confidence, "fit", lambda m, train: levels.append(m.level) or fit(m, train))
    tuned = mcv.edge_confidence(table, subsamples=2, others=())
    mcv.edge_confidence(table, mcv.methods.Pearson(level=0.4), subsamples=2, others=())
    assert levels == pytest.approx([tuned.level * np.sqrt(120 / 96)] * 2 + [0.4] * 2)


def test_a_penalty_for_each_taxon_is_tuned_again(table):
    recipe = replace(mcv.RECIPES["adjusted"], per_taxon=True)
    network = mcv.edge_confidence(table, recipe=recipe, subsamples=3, others=())
    assert np.isnan(network.level)
    assert network.edges["frequency"].iloc[0] == 1


def test_workers_and_the_cache_change_nothing(table, tmp_path, monkeypatch):
    alone = mcv.edge_confidence(table, subsamples=8, n_jobs=1).edges
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path))
    pd.testing.assert_frame_equal(mcv.edge_confidence(table, subsamples=8, n_jobs=2).edges, alone)
    monkeypatch.setattr(confidence, "_resample", lambda *_: 1 / 0)
    pd.testing.assert_frame_equal(mcv.edge_confidence(table, subsamples=8).edges, alone)
    with pytest.raises(ZeroDivisionError):
        mcv.edge_confidence(table, subsamples=9)


def test_bad_arguments(table):
    with pytest.raises(ValueError, match="subsamples must be"):
        mcv.edge_confidence(table, subsamples=1)
    with pytest.raises(ValueError, match="Unknown method"):
        mcv.edge_confidence(table, others=["magic"])
