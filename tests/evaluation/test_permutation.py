import numpy as np
import pytest

import mcvlib as mcv
from mcvlib.evaluation import permutation
from mcvlib.evaluation.permutation import exchangeable, permutation_test, thinned


def test_correlations_are_those_within_each_condition():
    z, labels = np.random.default_rng(0).normal(size=(50, 3)), np.arange(50) % 2
    expected = np.corrcoef(z[labels == 1].T)[0, 2]
    assert permutation._correlations(z, labels)[1, 1] == pytest.approx(expected)


def test_p_values_count_the_real_arrangement_and_ties():
    found = permutation._p_value(np.array([9.0, 3.0, 0.0]), np.array([3.0, 1.0, 2.0]))
    assert list(found) == [0.25, 0.5, 1]


def test_thinning_only_drops_reads_and_evens_out_the_conditions():
    rng, labels = np.random.default_rng(0), np.arange(400) // 200
    counts = rng.poisson(rng.lognormal(size=(400, 2)) * np.array([[2, 50], [20, 5]])[labels])
    left = thinned(counts, labels, rng)
    assert (left <= counts).all()
    np.testing.assert_array_equal(left[:200, 0], counts[:200, 0])
    np.testing.assert_allclose(
        *(np.log1p(left[labels == k]).mean(axis=0) for k in (0, 1)), atol=0.05
    )


def test_cells_that_swap_labels_are_equally_large():
    groups = np.array([0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3])
    labels = np.array([0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1])
    rows, cell, block = exchangeable(groups, labels, np.random.default_rng(0))
    assert list(np.bincount(cell)) == [3, 3, 1, 1, 1]
    assert list(groups[rows]) == [0, 0, 0, 1, 1, 1, 2, 3, 3]
    assert block[0] == block[1] != block[2] != block[3] == block[4] != block[0]


def test_shuffles_keep_subjects_whole_and_swap_within_those_seen_twice(monkeypatch):
    samples = mcv.prepare(mcv.simulate(samples=60, taxa=8, repeats=2).table)
    labels = np.r_[np.arange(40) // 20, np.arange(20) % 2]
    seen, measure = [], permutation._disagreement
    monkeypatch.setattr(permutation, "_disagreement", lambda *a: seen.append(a[1]) or measure(*a))
    permutation_test(samples, labels, 19, seed=0)
    first, second = np.array(seen)[:, ::2], np.array(seen)[:, 1::2]
    assert (first == second)[:, :20].all()
    assert (first != second)[:, 20:].all()
    assert (first[:, :20].sum(axis=1) == 10).all()
    assert first.std(axis=0).min() > 0.4
