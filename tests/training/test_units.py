import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.training.units import Reading

SHALLOW = {"samples": 250, "depth": 700, "depth_spread": 1, "abundance_spread": 2}


def shares(counts):
    return counts.div(counts.sum(axis=1), axis=0)


def log_ratios(counts, pseudocount=1):
    logs = np.log(counts + pseudocount)
    return logs.sub(logs.mean(axis=1), axis=0).round(5)


@pytest.mark.parametrize("form", [shares, lambda c: (100 * shares(c)).round(6), log_ratios])
def test_shares_and_log_ratios_of_reads_give_the_network_of_the_reads(form):
    counts = mcv.simulate("band", **SHALLOW).table.counts
    expected = mcv.infer(counts).edges
    assert len(expected) > 20
    pd.testing.assert_frame_equal(mcv.infer(form(counts)).edges, expected, rtol=1e-3)


@pytest.mark.parametrize("form", [lambda c: shares(c).round(4), lambda c: (c > 0) * 1])
@pytest.mark.parametrize("seed", range(3))
def test_rounded_shares_and_presences_of_independent_taxa_give_no_edges(form, seed):
    counts = mcv.simulate("empty", random_state=seed, **SHALLOW).table.counts
    assert mcv.infer(form(counts)).edges.empty


@pytest.mark.parametrize("recipe", ["adjusted", "continuous"])
def test_log_ratios_without_zeros_give_their_true_edges_and_no_others(recipe):
    design = {"samples": 300, "taxa": 14, "depth": 100_000, "abundance_spread": 0.5}
    null = mcv.simulate("empty", **design).table.counts
    assert mcv.infer(log_ratios(null), recipe=recipe).edges.empty
    table, truth = mcv.simulate("band", **design)
    network = mcv.infer(log_ratios(table.counts), recipe=recipe)
    assert mcv.recovery(network, truth)["f1"] > 0.8
    assert "as log-ratios" in repr(network)


def test_rounding_is_not_mistaken_for_reads():
    values = np.random.default_rng(0).lognormal(0, 1.5, (40, 50))
    values = (values / values.sum(axis=1, keepdims=True)).round(4)
    reads = Reading.of(values).reads(values)
    np.testing.assert_allclose(reads.sum(axis=1), 10_000, rtol=0.01)


@pytest.mark.parametrize("name", ["clr", "null_prop", "null_counts"])
def test_the_reference_nulls_give_no_edges(reference, name):
    table = mcv.load(reference / "cases" / f"{name}.csv", taxa="columns")
    for recipe in ["adjusted", "continuous"][: 1 + (name == "clr")]:
        assert mcv.infer(table, recipe=recipe).edges.empty


def test_three_taxa_with_two_reads_each_are_not_taken_for_singletons():
    counts = np.array([[2, 2, 2, 3, 5, 28, 0, 337]])
    shares = counts / counts.sum()
    np.testing.assert_array_equal(Reading.of(shares).reads(shares), counts)
