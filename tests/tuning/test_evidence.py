"""q-values: against SciPy, on nulls, and on networks whose edges are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, pearsonr

import mcvlib as mcv
from mcvlib.tuning import evidence
from mcvlib.tuning.outlook import expected_pairs

GRAPHS = ["band", "cluster", "scale-free", "random"]


def test_on_normal_values_q_is_benjamini_and_hochberg_on_the_t_test(monkeypatch):
    monkeypatch.setattr(evidence, "_weights", lambda *_: 1)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 10)) + 0.4 * rng.normal(size=(300, 1))).rename(
        columns=str
    )
    pairs = mcv.infer(frame, "pearson", recipe="continuous").candidates
    tests = [pearsonr(frame[a], frame[b]) for a, b in pairs[["source", "target"]].to_numpy()]
    np.testing.assert_allclose(pairs["weight"], [each.statistic for each in tests])
    expected = false_discovery_control([each.pvalue for each in tests])
    np.testing.assert_allclose(pairs["q"], expected, rtol=0.06)


def test_an_indirect_pair_is_correlated_but_not_linked():
    table = mcv.simulate("band", samples=600, taxa=30).table
    q = {
        m: mcv.infer(table, m).candidates.set_index(["source", "target"])["q"]
        for m in ("pearson", "lasso")
    }
    two_apart = [(f"t{k:02}", f"t{k + 2:02}") for k in range(1, 29)]
    assert (q["pearson"].reindex(two_apart) < 0.01).mean() > 0.8
    assert (q["lasso"].reindex(two_apart) < 0.01).mean() < 0.2


@pytest.mark.parametrize("samples", [40, 100])
def test_q_values_and_the_false_share_are_calibrated(samples):
    sure, drawn, estimated = [], [], 0
    for seed in range(12):
        table, truth = mcv.simulate(GRAPHS[seed % 4], samples=samples, random_state=seed)
        network = mcv.infer(table)
        sure.append(mcv.recovery(network.candidates.query("q <= 0.1"), truth))
        drawn.append(mcv.recovery(network, truth))
        estimated += np.nan_to_num(network.false_share) * len(network.edges)
    sure, drawn = sum(sure), sum(drawn)
    assert sure["true"] > 150
    assert sure["false"] <= 0.15 * sure["edges"]
    assert -0.03 < (estimated - drawn["false"]) / drawn["edges"] < 0.15  # It errs on the high side.


def test_rare_taxa_that_meet_by_chance_are_not_found():
    design = {"samples": 30, "taxa": 200, "depth": 150, "abundance_spread": 1}
    tables = [mcv.simulate("empty", random_state=seed, **design).table for seed in range(10)]
    assert sum(mcv.infer(table).candidates["q"].min() <= 0.1 for table in tables) <= 3


def test_an_empty_network_still_ranks_its_pairs():
    network = mcv.infer(mcv.simulate("empty", samples=30).table)
    assert network.edges.empty
    assert np.isnan(network.false_share)
    assert len(network.candidates) >= 100
    assert network.candidates["q"].is_monotonic_increasing
    assert "small study" in repr(network)


def test_a_true_taxonomy_helps_and_a_shuffled_one_costs_nothing():
    f1 = []
    for seed in range(10):
        table, truth = mcv.simulate("band", samples=30, taxa=120, random_state=seed)
        genus = pd.Series([f"g{k // 6}" for k in range(120)], table.counts.columns)
        shuffled = genus.sample(frac=1, random_state=seed).set_axis(genus.index)
        taxonomies = None, genus.to_frame("genus"), shuffled.to_frame("genus")
        networks = [mcv.infer(mcv.Table(table.counts, taxonomy=each)) for each in taxonomies]
        f1.append([mcv.recovery(each.candidates[:60], truth)["f1"] for each in networks])
    none, true, wrong = np.mean(f1, axis=0)
    assert true > none + 0.03
    assert wrong > none - 0.005


def test_the_outlook_is_near_what_twice_the_samples_find():
    rng, pairs = np.random.default_rng(0), 20_000
    true = np.r_[np.full(200, 3.0), np.zeros(pairs - 200)]
    doubled = 2 * evidence.ndtr(-abs(true * np.sqrt(2) + rng.normal(size=pairs)))
    found = np.sum(false_discovery_control(doubled) <= 0.1)
    assert expected_pairs(true + rng.normal(size=pairs), pairs, 2) == pytest.approx(found, rel=0.3)
