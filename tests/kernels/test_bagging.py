import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor

from mcvlib.kernels import bagging
from mcvlib.kernels.bins import bin_columns


def fit(x, y, held_out=None, inputs=None, **options):
    options = {"n_trees": 100, "mtry": 2, "node_size": 5, "seed": 0} | options
    inputs = np.arange(x.shape[1]) if inputs is None else inputs
    return bagging.regression_forest(bin_columns(x, held_out), y, inputs, **options)


def example(n):
    rng = np.random.default_rng(0)
    x = rng.uniform(-(3**0.5), 3**0.5, size=(n, 6))
    return x, 2 * x[:, 0] + 2 * np.sign(abs(x[:, 1]) - 3**0.5 / 2) + rng.normal(size=n)


def test_importance_is_the_increase_in_mse():
    x, y = example(2000)
    found = fit(x, y, mtry=6)
    # Permuting an independent input adds twice the variance of its term.
    np.testing.assert_allclose(found.importance, [8, 8, 0, 0, 0, 0], rtol=0.15, atol=0.03)


def test_standard_error_is_the_spread_between_seeds():
    forests = [fit(*example(100), n_trees=50, seed=seed) for seed in range(100)]
    spread = np.std([found.importance for found in forests], axis=0)
    stated = np.mean([found.standard_error for found in forests], axis=0)
    np.testing.assert_allclose(stated, spread, rtol=0.25)


def test_out_of_bag_error_estimates_held_out_error():
    x, y = example(4000)
    found = fit(x[:2000], y[:2000], x[2000:])
    held_out = np.mean((found.held_out - y[2000:]) ** 2)
    assert np.mean((found.out_of_bag - y[:2000]) ** 2) == pytest.approx(held_out, rel=0.1)


def test_the_result_depends_on_the_seed_but_not_on_the_blocks(monkeypatch):
    x, y = example(100)
    whole, reseeded = fit(x, y, x[:5]), fit(x, y, x[:5], seed=1)
    monkeypatch.setattr(bagging, "WORK_PER_CALL", 2000)
    for one, same, other in zip(whole, fit(x, y, x[:5]), reseeded, strict=True):
        np.testing.assert_array_equal(one, same)
        assert not np.array_equal(one, other)


def test_only_the_listed_inputs_are_used():
    x, y = example(200)
    listed, alone = fit(x, y, inputs=[4, 1]), fit(x[:, [4, 1]], y)
    np.testing.assert_array_equal(listed.out_of_bag, alone.out_of_bag)
    np.testing.assert_array_equal(listed.importance, alone.importance)


def test_copies_of_a_row_leave_the_bag_with_their_group():
    noise = np.random.default_rng(0).normal(size=(60, 6)).repeat(3, axis=0)
    x, y = noise[:, 1:], noise[:, 0]
    ignored, respected = fit(x, y), fit(x, y, groups=np.arange(180) // 3)
    assert np.mean((ignored.out_of_bag - y) ** 2) < 0.3 * y.var()
    assert np.mean((respected.out_of_bag - y) ** 2) > y.var()


def test_constant_targets_and_inputs_give_the_mean_and_no_importance():
    x, y = example(50)
    flat_target, flat_inputs = fit(x, np.full(50, 3.0)), fit(np.ones_like(x), y, x)
    np.testing.assert_array_equal(flat_target.out_of_bag, 3.0)
    np.testing.assert_allclose(flat_inputs.held_out, y.mean(), atol=0.15)
    assert not flat_target.importance.any()
    assert not flat_inputs.importance.any()


def test_a_bootstrap_too_large_to_count_is_refused():
    groups = np.maximum(np.arange(4000), 2000)
    with pytest.raises(ValueError, match="at most 2,097,151 samples"):
        fit(*example(4000), groups=groups)


def test_binning_costs_no_accuracy_with_thousands_of_samples():
    x, y = make_friedman1(6000, noise=1, random_state=0)
    ours = fit(x[:3000], y[:3000], x[3000:], n_trees=300, mtry=5, node_size=1).held_out
    exact = RandomForestRegressor(300, max_features=5, random_state=0).fit(x[:3000], y[:3000])
    errors = [np.mean((each - y[3000:]) ** 2) for each in (ours, exact.predict(x[3000:]))]
    assert errors[0] == pytest.approx(errors[1], rel=0.02)


@pytest.fixture
def amgut1(reference):
    return zscore(np.log1p(pd.read_csv(reference / "datasets/amgut1_data.csv", index_col=0).values))


def test_error_on_amgut1_is_scikit_learns(amgut1):
    train, test = amgut1[np.arange(289) % 3 > 0], amgut1[::3]
    ours = theirs = 0
    for j in range(0, 127, 8):
        others = np.delete(np.arange(127), j)
        found = fit(train, train[:, j], test, others, mtry=11)
        peer = RandomForestRegressor(100, max_features=11, min_samples_split=6, random_state=0)
        peer.fit(train[:, others], train[:, j])
        ours += np.mean((found.held_out - test[:, j]) ** 2)
        theirs += np.mean((peer.predict(test[:, others]) - test[:, j]) ** 2)
    assert ours == pytest.approx(theirs, rel=0.02)


def test_importances_are_as_close_to_rangers_as_its_own_seeds_are(amgut1, tmp_path):
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", "library(ranger)"]):
        pytest.skip("needs R with ranger")
    pd.DataFrame(amgut1).to_csv(tmp_path / "z.csv", index=False)
    script = """z <- read.csv("z.csv")
    for (seed in 1:2) for (j in 1:8) cat(ranger::ranger(
        x = z[-j], y = z[[j]], num.trees = 200, mtry = 11, min.node.size = 5,
        importance = "permutation", num.threads = 1, seed = 1000 * j + 7 * seed
    )$variable.importance, "")"""
    (tmp_path / "peer.R").write_text(script)
    printed = subprocess.check_output(["Rscript", "peer.R"], cwd=tmp_path, text=True)
    first, second = np.array(printed.split(), dtype=float).reshape(2, -1)
    ours = np.concatenate(
        [
            fit(np.delete(amgut1, j, axis=1), amgut1[:, j], n_trees=200, mtry=11, seed=j).importance
            for j in range(8)
        ]
    )
    assert np.abs(ours - first).mean() < 1.15 * np.abs(second - first).mean()
