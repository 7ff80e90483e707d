import numpy as np
import pytest
from scipy.stats import norm, rankdata, yeojohnson_llf
from sklearn.preprocessing import PowerTransformer

from mcvlib.training.transform import Scaler, correlate, normal_scores, rank


def counts(seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(np.exp(rng.normal(np.linspace(-3, 8, 24), 1.2, (150, 24)))).astype(float)


@pytest.mark.parametrize("seed", range(3))
def test_yeo_johnson_agrees_with_scikit_learn_inside_the_bounds(seed):
    values = counts(seed)
    scaler, reference = Scaler(values, "yeo-johnson"), PowerTransformer().fit(values)
    inside = abs(reference.lambdas_) < 2
    assert 10 < inside.sum() < 24
    np.testing.assert_allclose(scaler.powers, reference.lambdas_.clip(-2, 2), atol=1e-5)
    expected = reference.transform(values)
    np.testing.assert_allclose(scaler(values)[:, inside], expected[:, inside], atol=1e-4)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e7])
def test_no_power_on_a_grid_is_likelier(scale):
    values = np.random.default_rng(1).beta([0.3, 2, 9], [5, 2, 1], (80, 3)) * scale
    for column, power in zip(values.T, Scaler(values, "yeo-johnson").powers, strict=True):
        best = max(yeojohnson_llf(each, column) for each in np.linspace(-2, 2, 41))
        assert yeojohnson_llf(power, column) >= best - 1e-6


def test_a_held_out_value_stays_within_the_training_range():
    scaler = Scaler(np.array([[1.0]] * 9 + [[0.0]]), "yeo-johnson")
    np.testing.assert_allclose(scaler(np.array([[100.0], [0.0]])), [[1 / 3], [-3]])


@pytest.mark.parametrize("transform", ["yeo-johnson", "log", "scale"])
def test_a_constant_column_maps_to_zero(transform):
    scaler = Scaler(np.full((7, 1), 0.1), transform)
    assert not scaler(np.array([[0.1], [50.0]])).any()


def test_normal_scores_are_quantiles_at_the_middle_of_each_tie():
    expected = norm.ppf([2 / 8, 7 / 8, 2 / 8, 5 / 8])
    found = normal_scores(np.array([[0.0], [90], [0], [3]]))
    np.testing.assert_allclose(found[:, 0], (expected - expected.mean()) / expected.std())


def test_ranks_agree_with_scipy_for_small_large_fractional_and_negative_values():
    values = np.random.default_rng(0).choice([-2, 0, 0.5, 1, 7, 4095, 4096, 1e9], (40, 6))
    np.testing.assert_array_equal(rank(values), rankdata(values, axis=0) - 20.5)


def test_a_shared_part_is_added_to_the_covariance():
    values = np.random.default_rng(0).normal(size=(30, 4)) * [1, 2, 3, 0]
    shared = np.array([0.5, -1, 2, 1])
    matrix, spread = correlate(values - values.mean(axis=0), shared[None])
    expected = np.cov(values.T, ddof=0) + np.outer(shared, shared)
    np.testing.assert_allclose((matrix * np.outer(spread, spread))[:3, :3], expected[:3, :3])
    assert matrix[3].tolist() == [0, 0, 0, 1]
