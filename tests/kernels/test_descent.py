from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import graphical_lasso
from sklearn.linear_model import Lasso as ReferenceLasso

import mcvlib as mcv
from mcvlib.kernels.sparse import entries_above, no_rows, pair_means
from mcvlib.methods import GGM, Lasso, Pearson
from mcvlib.methods.lasso import Solution
from mcvlib.methods.matrices import as_matrix
from mcvlib.training.sets import Training

PLAIN = replace(mcv.RECIPES["continuous"], reweight=False, refit=False)
LEVELS = [0.4, 0.2, 0.1, 0.05]
SHAPES = [(80, 2), (80, 13), (200, 40), (15, 30)]


def training(n, taxa, recipe=PLAIN):
    rng = np.random.default_rng(n + taxa)
    values = rng.normal(size=(n, taxa)) + rng.normal(size=(n, 2)) @ rng.uniform(0.5, 1, (2, taxa))
    return Training(mcv.prepare(pd.DataFrame(values), recipe=recipe))


def violation(gradient, solution, penalty):
    off = np.where(solution, abs(gradient - penalty * np.sign(solution)), abs(gradient) - penalty)
    np.fill_diagonal(off, 0)
    return off.max()


def precisions(train, method):
    memory = {}
    for step in method.path(train, LEVELS, memory):
        unexplained = memory["start"].state.unexplained
        yield step, (np.eye(train.taxa) - step.coefficients.toarray()) / unexplained[:, None]


@pytest.mark.parametrize(("n", "taxa"), SHAPES)
def test_lasso_is_optimal_at_the_default_tolerance(n, taxa):
    train = training(n, taxa)
    z = train.rows.z
    for step in Lasso().path(train, LEVELS, {}):
        b = step.coefficients.toarray()
        assert step.edges
        assert not np.diag(b).any()
        assert violation((z - z @ b.T).T @ z / n, b, step.level) < 5e-4


@pytest.mark.parametrize(("n", "taxa"), SHAPES)
def test_lasso_agrees_with_scikit_learn(n, taxa):
    train = training(n, taxa)
    z = train.rows.z
    for step in Lasso(tolerance=1e-10).path(train, LEVELS, {}):
        b = step.coefficients.toarray()
        for j in range(0, taxa, 5):
            model = ReferenceLasso(step.level, tol=1e-12, max_iter=10**6)
            expected = model.fit(np.delete(z, j, axis=1), z[:, j]).coef_
            np.testing.assert_allclose(np.delete(b[j], j), expected, atol=1e-6)
        np.testing.assert_allclose(step.weights.toarray(), (b + b.T) / 2, atol=1e-12)


@pytest.mark.parametrize(("n", "taxa"), SHAPES)
def test_graphical_lasso_is_optimal_at_the_default_tolerance(n, taxa):
    train = training(n, taxa)
    correlation = np.corrcoef(train.rows.z.T)
    for step, precision in precisions(train, GGM()):
        covariance = np.linalg.inv((precision + precision.T) / 2)
        assert step.edges
        assert np.linalg.eigvalsh(covariance).min() > 0
        assert violation(covariance - correlation, precision, step.level) < 3e-3
        np.testing.assert_allclose(np.diag(covariance), 1, atol=3e-3)


@pytest.mark.parametrize(("n", "taxa"), SHAPES[:3])
def test_graphical_lasso_agrees_with_scikit_learn(n, taxa):
    train = training(n, taxa)
    correlation = np.corrcoef(train.rows.z.T)
    for step, precision in precisions(train, GGM(tolerance=1e-9)):
        _, expected = graphical_lasso(
            correlation, step.level, tol=1e-8, enet_tol=1e-10, max_iter=5000
        )
        np.testing.assert_allclose(precision, expected, atol=1e-5)
        root = np.sqrt(np.diag(expected))
        partial = np.eye(taxa) - expected / root / root[:, None]
        np.testing.assert_allclose(step.weights.toarray(), partial, atol=1e-5)


@pytest.mark.parametrize("method", [Lasso(tolerance=1e-9), GGM(tolerance=1e-9)])
def test_eased_pairs_meet_their_own_optimality_conditions(method):
    correlation = training(60, 20).correlation()[0]
    size, *pairs = entries_above(correlation, 0.55)
    eased = 0.03 / abs(size), *pairs
    penalty = np.where(as_matrix(eased).toarray(), as_matrix(eased).toarray(), 0.3)
    coefficients, model = method.solve(correlation, 0.3, eased, Solution(no_rows(20)))
    b = as_matrix(coefficients).toarray()
    gram = correlation if model is None else model.covariance
    assert len(size) > 10
    assert violation(correlation - b @ gram, b, penalty) < 1e-7


def test_the_conditional_mean_of_two_taxa_is_the_correlation_equation():
    values = np.random.default_rng(0).multivariate_normal([5, 1], [[4, -1], [-1, 1]], 50)
    frame, (first, second) = pd.DataFrame(values), ((values - values.mean(0)) / values.std(0)).T
    r = np.mean(first * second)
    ggm = mcv.GGMNetwork(level=1e-7, recipe=PLAIN).fit(frame).predict(frame)
    pearson = mcv.PearsonNetwork(level=0, recipe=PLAIN).fit(frame).predict(frame)
    np.testing.assert_allclose(pearson, np.column_stack([r * second, r * first]))
    np.testing.assert_allclose(ggm, pearson, atol=1e-6)


@pytest.mark.parametrize("method", [Pearson(), Lasso(tolerance=1e-9), GGM(tolerance=1e-9)])
def test_a_level_gives_the_same_network_with_or_without_the_path_before_it(method):
    train = training(60, 20, mcv.RECIPES["continuous"])
    *_, walked = method.path(train, LEVELS[:3], {})
    (direct,) = method.path(train, LEVELS[2:3], {})
    assert walked.edges
    np.testing.assert_allclose(walked.weights.toarray(), direct.weights.toarray(), atol=1e-6)


@pytest.mark.parametrize("levels", [[0.5, 0.49, 0.05], [0.3, 0.05, 0.2], [0.2, 0.2, 0.1, 0.1]])
def test_uneven_steps_do_not_mislead_the_graphical_lasso(levels):
    train, method = training(15, 30), GGM(tolerance=1e-9)
    *_, walked = method.path(train, levels, {})
    (direct,) = method.path(train, levels[-1:], {})
    assert walked.edges
    np.testing.assert_allclose(walked.weights.toarray(), direct.weights.toarray(), atol=1e-6)


def test_careful_sweeps_reach_the_same_network_as_bold_ones(monkeypatch):
    train, method = training(60, 37, mcv.RECIPES["continuous"]), GGM(tolerance=1e-8)
    *_, bold = method.path(train, LEVELS, {})
    monkeypatch.setattr("mcvlib.methods.ggm.BOLD_SWEEPS", 0)
    *_, careful = method.path(train, LEVELS, {})
    assert bold.edges
    np.testing.assert_allclose(bold.weights.toarray(), careful.weights.toarray(), atol=1e-5)


def test_the_ggm_converges_where_the_covariance_is_nearly_singular():
    to_the_floor = replace(mcv.RECIPES["continuous"], screen=False)
    train = Training(mcv.prepare(mcv.load("twins").counts[:15], recipe=to_the_floor))
    *_, last = GGM().path(train, GGM().levels(train), {})
    assert last.level < 0.025
    assert abs(last.weights.data).max() <= 1


def test_a_fit_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr("mcvlib.methods.ggm.MAX_SWEEPS", 1)
    monkeypatch.setattr("mcvlib.methods.ggm.BOLD_SWEEPS", 1)
    with pytest.raises(ValueError, match="ggm did not converge at penalty"):
        list(GGM().path(training(80, 13), LEVELS, {}))


def test_pair_means_match_dense_arithmetic():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(17, 17)) * (1 - np.eye(17))
    kept = np.where(abs(matrix) > 1, matrix, 0)
    means = as_matrix(pair_means(*entries_above(matrix, 1.0)))
    np.testing.assert_allclose(means.toarray(), (kept + kept.T) / 2)
    assert means.nnz == np.count_nonzero(kept + kept.T)
