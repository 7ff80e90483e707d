import numpy as np
import pytest
from scipy.stats import binom, norm

from mcvlib.evaluation import permutation
from mcvlib.evaluation.contrast import Contrast
from mcvlib.evaluation.exchange import Cells
from mcvlib.evaluation.levelling import kept_shares
from mcvlib.kernels.binomial import quantiles


def test_disagreement_is_cochrans_q_over_the_pairs_noise():
    rng, labels = np.random.default_rng(0), (np.arange(200) < 80).astype(int)
    z = rng.normal(size=(200, 3))
    z[:80, 2] += 0.6 * z[:80, 0]
    z = (z - z.mean(axis=0)) / z.std(axis=0)
    found = Contrast(z, Cells.of(np.arange(200), labels), np.isfinite(z))(labels, 0.3)
    first, second = (np.arctanh(np.corrcoef(z[labels == k].T)[0, 2]) for k in (0, 1))
    x, y, r = z[:, 0], z[:, 2], np.corrcoef(z.T)[0, 2]
    noise = max(np.mean((x * y - r * (x**2 + y**2) / 2) ** 2) / (1 - r**2) ** 2, 1)
    expected = (first - second) ** 2 / (1 / 80 + 1 / 120) / noise
    assert found.pairs[1] == pytest.approx(expected, rel=0.01)
    assert found.degrees.tolist() == [[0, 0, 0], [1, 0, 1]]


def test_p_values_count_the_real_arrangement_and_ties():
    found = permutation._p_value(np.array([9.0, 3.0, 0.0]), np.array([3.0, 1.0, 2.0]))
    assert list(found) == [0.25, 0.5, 1]


def test_shuffling_goes_on_only_while_the_answer_is_in_doubt():
    assert permutation._is_settled(0.001, np.array([0.001, 0.5]), 999)
    assert not permutation._is_settled(0.001, np.array([0.001, 0.06]), 999)
    assert not permutation._is_settled(0.06, np.ones(2), 999)
    assert permutation._is_settled(0.06, np.ones(2), 9999)


def test_binomial_quantiles_are_scipys():
    rng = np.random.default_rng(0)
    n, (p, u) = rng.lognormal(3, 2, 2000).round() + 1, rng.random((2, 2000))
    off = abs(quantiles(n, p, u, norm.ppf(u)) - binom.ppf(u, n, p))
    assert off.max() <= 1
    assert not off[n < 64].any()


def test_thinning_evens_out_the_counting_noise():
    rng, labels = np.random.default_rng(0), np.arange(4000) // 2000
    counts = rng.poisson(rng.lognormal(size=(4000, 2)) * np.array([[2, 50], [20, 5]])[labels])
    shares = kept_shares(counts, labels)
    assert shares[0, 0] == shares[1, 1] == 1
    noise = 1 / (1 + rng.binomial(counts, shares[labels]))
    np.testing.assert_allclose(noise[:2000].mean(axis=0), noise[2000:].mean(axis=0), atol=0.015)


def test_a_cell_counts_for_what_it_is_worth():
    groups = np.array([0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3])
    cells = Cells.of(groups, np.array([0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1]))
    np.testing.assert_allclose(np.bincount(cells.of_row, cells.weights(0)), [4, 3, 1, 1, 1])
    np.testing.assert_allclose(np.bincount(cells.of_row, cells.weights(1)), 1)
    assert cells.block[0] == cells.block[1] != cells.block[2] != cells.block[3] == cells.block[4]


def test_shuffles_keep_subjects_whole_and_swap_within_those_seen_twice():
    labels = np.r_[np.arange(40) // 20, np.arange(20) % 2]
    seen = Cells.of(np.arange(60) // 2, labels).shuffles(200, np.random.default_rng(0))
    first, second = seen[:, ::2], seen[:, 1::2]
    assert (first == second)[:, :20].all()
    assert (first != second)[:, 20:].all()
    assert (first[:, :20].sum(axis=1) == 10).all()
    assert first.std(axis=0).min() > 0.4
