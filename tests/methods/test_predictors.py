"""Predictors against hand calculations, and the two invariants that make their errors honest."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, spearmanr

import mcvlib as mcv
from mcvlib.evaluation.arguments import as_methods
from mcvlib.evaluation.outer import cross_validate
from mcvlib.methods import METHODS, Forest
from mcvlib.training.sets import Training
from mcvlib.tuning.tuner import fit

OWN = replace(mcv.Recipe(), refit=False)
QUICK = as_methods([Forest(n_trees=60) if name == "forest" else name for name in METHODS])


def table(seed=0):
    return mcv.simulate("band", samples=150, taxa=12, batches=2, repeats=2, random_state=seed).table


@pytest.mark.parametrize(("n", "level"), [(150, 0.3), (9, 0.2)])
def test_the_refit_is_ridge_regression_on_neighbours_covariates_and_depth(n, level):
    data = table().take(np.arange(n))
    model = mcv.PearsonNetwork(level=level, recipe=mcv.Recipe(related=False)).fit(data)
    z, graph = model.transform(data), model.network_.to_networkx()
    assert graph.number_of_edges()
    for taxon in z:
        others = z.drop(columns=taxon).mean(axis=1)
        x = np.column_stack([z[list(graph[taxon])], data.design(), others])
        x = (x - x.mean(axis=0)) / x.std(axis=0)
        expected = x @ np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ z[taxon])
        np.testing.assert_allclose(model.predict(data)[taxon], expected, atol=1e-9)


@pytest.mark.parametrize("recipe", ["adjusted", "paper", OWN])
def test_the_training_error_is_the_error_on_the_training_rows(recipe):
    train = Training(mcv.prepare(table(), recipe=recipe))
    method, rows = QUICK["lasso"], train.rows
    (predictor,) = method.predictors(train, [fit(method, train).step])
    left = rows.z - predictor(rows)
    left = train.adjustment.evener()(left) if train.recipe.refit else left
    assert predictor.training_error == pytest.approx(np.mean(left**2))


def test_pearson_averages_the_predictions_of_neighbours():
    counts = table().counts
    model = mcv.PearsonNetwork(level=0.65, recipe="paper").fit(counts)
    z = model.transform(counts)
    r = z.corr().to_numpy() - np.eye(12)
    r[abs(r) <= 0.65] = 0
    degree = np.count_nonzero(r, axis=0)
    assert degree.min() == 0
    assert degree.max() > 1
    np.testing.assert_allclose(model.predict(counts), z @ r / degree.clip(1), atol=1e-9)


def test_spearman_ranks_held_out_values_among_the_training_values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.poisson(rng.gamma(2, 2, (60, 1)), (60, 2)), columns=["x", "y"])
    recipe = replace(mcv.RECIPES["continuous"], refit=False)
    model = mcv.SpearmanNetwork(level=0, recipe=recipe).fit(frame[:40])
    train, test = model.transform(frame[:40]), model.transform(frame[40:] + 0.25)
    x, y = np.sort(train["x"]), np.sort(train["y"])
    rho = spearmanr(train["x"], train["y"]).statistic
    ranks = np.interp(test["x"], x, rankdata(x))
    predicted = 20.5 + rho * rankdata(y).std() / rankdata(x).std() * (ranks - 20.5)
    assert model.network_.edges["weight"].tolist() == pytest.approx([rho])
    expected = np.interp(predicted, rankdata(y), y)
    np.testing.assert_allclose(model.predict(frame[40:] + 0.25)["y"], expected, atol=1e-9)


@pytest.mark.parametrize("recipe", ["adjusted", OWN])
@pytest.mark.parametrize("name", QUICK)
def test_the_prediction_of_a_cell_does_not_depend_on_that_cell(name, recipe):
    samples, method = mcv.prepare(table(), recipe=recipe), QUICK[name]
    train = Training(samples.take(np.arange(130)))
    step = fit(method, train).step
    (predictor,) = method.predictors(train, [step])
    test = samples.take(np.arange(130, 150))
    cells = np.arange(20), np.arange(20) % 12
    changed = test.values.copy()
    changed[cells] = np.random.default_rng(0).integers(0, 9000, 20)
    before, after = (
        predictor(train.adjustment.view(replace(test, values=each)))
        for each in (test.values, changed)
    )
    np.testing.assert_allclose(after[cells], before[cells], atol=1e-10)
    assert step.edges or name in ("featureless", "depth")
    assert abs(after - before).max() > 0.01 or name == "featureless"


@pytest.mark.parametrize("seed", range(2))
def test_test_rows_influence_nothing_that_is_fitted(seed):
    samples = mcv.prepare(table(seed))
    before = cross_validate(samples, QUICK, 3, 5, seed, None)
    rows, rng = before["lasso"][0].positions, np.random.default_rng(seed)
    values, design = samples.values.copy(), samples.design.copy()
    values[rows], design[rows] = rng.integers(0, 10**5, (len(rows), 12)), rng.random((len(rows), 2))
    after = cross_validate(replace(samples, values=values, design=design), QUICK, 3, 5, seed, None)
    assert before["lasso"][0].fit.step.edges
    for name in QUICK:
        first, second = before[name][0], after[name][0]
        np.testing.assert_equal(first.fit.step.weights.toarray(), second.fit.step.weights.toarray())
        np.testing.assert_equal(first.fit.tuning, second.fit.tuning)
        assert (first.by_sample != second.by_sample).all()


def test_test_errors_are_those_of_an_estimator_that_saw_only_the_training_rows():
    data = table()
    comparison = mcv.compare(data, "ggm")
    test = (comparison.assignment == 1).to_numpy()
    model = mcv.GGMNetwork().fit(data.take(~test))
    errors = (model.transform(data.take(test)) - model.predict(data.take(test))) ** 2
    np.testing.assert_allclose(comparison.errors.query("fold == 1")["mse"], errors.mean())
