from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import FactorAnalysis

import mcvlib as mcv
from mcvlib.methods import Latent
from mcvlib.plots.gradients import gradient_links
from mcvlib.training import Training
from mcvlib.tuning.tuner import fit

REAL = ["gradient1", "gradient2"]


@pytest.fixture(scope="module")
def drawn():
    return mcv.simulate("band", gradients=2, random_state=2)


@pytest.fixture(scope="module")
def network(drawn):
    return mcv.infer(drawn.table, "latent")


def test_edges_are_recovered_from_under_two_gradients(drawn, network):
    assert len(network.gradients) == 2
    assert mcv.recovery(network, drawn.edges)["f1"] > 0.85
    assert mcv.recovery(mcv.infer(drawn.table), drawn.edges)["f1"] < 0.7


@pytest.mark.parametrize("seed", [101, 104, 110, 111])
def test_gradients_alone_make_no_network(seed):
    table = mcv.simulate("empty", taxa=100, depth=15_000, gradients=2, random_state=seed).table
    assert len(mcv.infer(table, "latent").edges) <= 5


@pytest.mark.parametrize("graph", ["cluster", "hub"])
def test_without_gradients_the_network_is_the_lassos(graph):
    table = mcv.simulate(graph).table
    network = mcv.infer(table, "latent")
    assert len(network.edges) > 40
    pd.testing.assert_frame_equal(network.edges, mcv.infer(table).edges)
    assert (network.loadings.shape, network.scores.shape) == ((60, 0), (200, 0))


@pytest.mark.parametrize(("graph", "seed"), [("scale-free", 302), ("random", 303)])
def test_in_a_small_table_a_guild_does_not_pass_for_a_gradient(graph, seed):
    network = mcv.infer(mcv.simulate(graph, samples=50, random_state=seed).table, "latent")
    assert network.gradients.empty
    assert len(network.edges) > 10


def test_scores_are_standard_and_follow_the_columns_that_they_name(drawn, network):
    scores, gradients = network.scores, network.gradients
    assert scores.index.equals(drawn.table.counts.index)
    np.testing.assert_allclose(scores.mean(), 0, atol=1e-6)
    np.testing.assert_allclose(scores.std(ddof=0), 1, atol=1e-6)
    assert sorted(gradients["follows"]) == REAL
    by_hand = [scores[g].corr(drawn.table.metadata[c]) for g, c in gradients["follows"].items()]
    np.testing.assert_allclose(gradients["correlation"], by_hand, atol=0.02)
    assert min(np.abs(by_hand)) > 0.85


def test_loadings_agree_with_factor_analysis():
    rng = np.random.default_rng(0)
    slopes = np.kron(np.diag([1.5, 1, 0])[:2], np.ones(10)) * np.tile([1, 1, 1, 1, -1], 6)
    values = pd.DataFrame(rng.normal(size=(500, 2)) @ slopes + rng.normal(size=(500, 30)))
    network = mcv.infer(values.add_prefix("t"), Latent(gradients=2), recipe="continuous")
    theirs = FactorAnalysis(2, rotation="varimax").fit((values - values.mean()) / values.std())
    expected = theirs.components_ * np.sign(theirs.components_.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(network.loadings, expected.T, atol=0.07)
    np.testing.assert_allclose(network.gradients["share"], np.mean(expected**2, axis=1), atol=0.03)


def test_a_gradient_follows_text_too_and_no_unrelated_column(drawn):
    facts = drawn.table.metadata
    facts = pd.DataFrame(
        {
            "soil": pd.cut(facts["gradient1"], [-9, -0.5, 0.5, 9], labels=["peat", "clay", "sand"]),
            "age": np.random.default_rng(0).normal(size=200),
            "tube": facts.index,
        }
    )
    found = mcv.infer(mcv.Table(drawn.table.counts, metadata=facts), "latent").gradients
    assert sorted(found["follows"]) == ["", "soil"]
    assert found["correlation"].isna().tolist() == (found["follows"] == "").tolist()


def test_a_gradient_that_is_a_covariate_is_not_found_again(drawn):
    network = mcv.infer(drawn.table.using(covariates=["gradient1"]), "latent")
    assert network.gradients["follows"].tolist() == ["gradient2"]


def test_the_order_of_the_samples_changes_nothing(drawn, network):
    other = mcv.infer(drawn.table.take(np.arange(200)[::-1]), "latent")
    pd.testing.assert_frame_equal(other.edges, network.edges)
    pd.testing.assert_frame_equal(other.scores, network.scores[::-1])


def test_the_scores_that_predict_a_cell_are_blind_to_it(drawn):
    samples = mcv.prepare(drawn.table)
    train, test = Training(samples.take(np.arange(140))), samples.take(np.arange(140, 200))
    step = fit(Latent(), train).step
    assert step.gradients == 2
    (predictor,) = Latent().predictors(train, [step])
    changed = test.values.copy()
    np.fill_diagonal(changed, np.random.default_rng(0).integers(0, 9000, 60))
    before, after = (
        predictor(train.adjustment.view(replace(test, values=each)))
        for each in (test.values, changed)
    )
    np.testing.assert_allclose(np.diag(after), np.diag(before), atol=1e-10)
    assert abs(after - before).max() > 0.1


def test_gradients_lower_the_test_error_and_test_rows_do_not_shape_them(drawn):
    comparison = mcv.compare(drawn.table, ["lasso", "latent"])
    errors = comparison.errors.groupby(["method", "fold"])["mse"].mean()
    assert (errors["latent"] < errors["lasso"]).all()
    test = (comparison.assignment == 1).to_numpy()
    model, unseen = mcv.LatentNetwork().fit(drawn.table.take(~test)), drawn.table.take(test)
    by_hand = np.mean((model.transform(unseen) - model.predict(unseen)).to_numpy() ** 2)
    assert errors["latent", 1] == pytest.approx(by_hand)


def test_the_gradients_of_a_fit_are_drawn_with_their_strongest_taxa(network):
    figure = mcv.plots.network(network)
    figure.draw_without_rendering()
    names = {text.get_text() for text in figure.axes[0].artists[0].shown}
    assert {f"{g} ({column})" for g, column in network.gradients["follows"].items()} <= names
    links = gradient_links(network).groupby("source")["target"].agg(list)
    for gradient, loadings in network.loadings.abs().items():
        assert 3 <= len(links[gradient]) <= 12
        assert loadings[links[gradient]].min() >= loadings.drop(links[gradient]).max()


def test_the_number_of_gradients_can_be_fixed_within_reason(drawn):
    assert len(mcv.infer(drawn.table, Latent(gradients=3)).gradients) == 3
    for bad in (-1, 9, 1.5):
        with pytest.raises(ValueError, match="whole number from 0 to 8"):
            Latent(gradients=bad)
    with pytest.raises(ValueError, match="too many for 200 samples of 6 taxa"):
        mcv.infer(mcv.simulate(taxa=6).table, Latent(gradients=4))
