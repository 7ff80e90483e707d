from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib import words


def test_counts_edges_by_sign_and_names_the_strongest(network_of):
    network = network_of([("a", "b", -0.9), ("a", "c", 0.5), ("c", "d", 0.4, 0)])
    assert words.strongest(network) == (
        "The LASSO finds 3 edges among 4 taxa (1 positive, 1 negative, 1 unsigned). The strongest "
        "joins a and b, where one is high when the other is low."
    )
    other = network_of([("a", "c", 0.1)], method="mine")
    assert words.overlap(other, network) == "Mine has 1 edge and the LASSO 3. They share 1."


def test_counts_the_pairs_with_a_small_q_even_without_edges(network_of):
    candidates = pd.DataFrame({"q": [0.01, 0.1, 0.2], "in_network": [True, False, True]})
    network = network_of([("a", "b", 0.5), ("a", "c", 0.4)])
    assert "no q-values" in words.false_edges(network)
    network = replace(network, candidates=candidates, false_share=0.25)
    assert words.false_edges(network).endswith("is about 25%, and 1 edge has q <= 0.1.")
    assert "2 pairs have" in words.false_edges(replace(network, edges=network.edges[:0]))


def test_says_where_the_choice_lies_on_the_curve(network_of):
    curve = {"level": [np.inf, 0.5, 0.2], "validation": [1, 0.8, 0.79], "edges": [0, 1, 7]}
    network = replace(network_of([("a", "b", 0.5)]), tuning=pd.DataFrame(curve), level=0.5)
    said = words.tuning(network)
    assert "is 0.800, against 1.000 with none" in said
    assert "0.790, lies at level 0.200, with 7 edges" in said
    assert words.tuning(replace(network, level=0.2)).endswith("lowest point of the curve.")
    assert "empty" in words.tuning(replace(network, edges=network.edges[:0], level=np.inf))


@pytest.fixture(scope="module")
def comparison():
    return mcv.compare(mcv.simulate("band", samples=150, taxa=20).table, ["depth", "lasso"])


def test_beating_depth_needs_an_interval_above_zero(comparison):
    errors = comparison.sample_errors.mean()
    said = words.against_depth(comparison, "lasso")
    assert "clearly beats" in said
    assert f"{1 - errors['lasso'] / errors['depth']:.1%} less error" in said
    unsure = replace(comparison, differences=comparison.differences.assign(low=-0.01))
    assert "does not clearly beat" in words.against_depth(unsure, "lasso")
    with pytest.raises(ValueError, match="'ggm'"):
        words.against_depth(comparison, "ggm")


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        (
            [0.95, 0.8],
            "removes 20.0% of the error of depth alone, against 5.0% with 20. The gap is",
        ),
        ([0.8, 0.8], "has stopped widening"),
        ([0.9, 1.1], "With 40 samples, the LASSO has no less error"),
        ([1, 1], "At no size"),
    ],
)
def test_reads_a_learning_curve(errors, expected):
    rows = {"size": [20, 40] * 2, "method": ["depth"] * 2 + ["lasso"] * 2, "mse": [1, 1, *errors]}
    study = mcv.Study(pd.DataFrame(rows).assign(subsample=0, edges=0), ())
    assert expected in words.learning(study, "lasso")


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ([7, 5], "The 2 hubs are a and b. All are seen in only 7 samples or fewer, so"),
        ([30, 5], "1 of them is seen in only 5 samples, so"),
        ([30, 12], "The 2 hubs are a and b, each seen in at least 12 of the 34 samples."),
    ],
)
def test_says_how_often_the_hubs_were_seen(network_of, seen, expected):
    network = network_of([("a", "b", 0.5)])
    network.nodes["hub"], network.nodes["prevalence"] = True, np.divide(seen, 34)
    assert expected in words.hubs(network, 34)
