import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import mcvlib as mcv


@pytest.fixture(scope="module")
def counts():
    return mcv.simulate("band", samples=120, taxa=15).table.counts


@pytest.mark.parametrize("name", ["Pearson", "Spearman", "Lasso", "GGM"])
def test_an_estimator_gives_the_network_of_infer(counts, name):
    model = clone(getattr(mcv, f"{name}Network")(random_state=3))
    with pytest.raises(NotFittedError):
        model.predict(counts)
    expected = mcv.infer(counts, name, random_state=3)
    assert len(expected.edges)
    pd.testing.assert_frame_equal(model.fit(counts).network_.edges, expected.edges)
    assert list(model.predict(counts)) == list(model.transform(counts)) == list(model.taxa_)


def test_columns_are_matched_by_name_and_rows_are_independent(counts):
    model = mcv.LassoNetwork().fit(counts)
    one = counts.iloc[[4], ::-1].assign(new=3)
    pd.testing.assert_frame_equal(model.predict(one), model.predict(counts).iloc[[4]])
    with pytest.raises(ValueError, match="t07"):
        model.predict(counts.drop(columns="t07"))


def test_a_grid_search_prefers_a_useful_level(counts):
    search = GridSearchCV(mcv.LassoNetwork(), {"level": [0.99, 0.3]}, cv=3).fit(counts)
    assert search.best_params_ == {"level": 0.3}


def test_covariates_are_needed_again_and_a_new_level_does_no_harm():
    table = mcv.simulate("band", samples=90, taxa=10, batches=3).table
    model = mcv.LassoNetwork().fit(table.select("batch!=batch3"))
    assert np.isfinite(model.predict(table.select(batch="batch3"))).all(axis=None)
    with pytest.raises(ValueError, match="covariates"):
        model.predict(table.counts)


def test_covariates_may_change_their_order_but_not_their_type(counts):
    facts = pd.DataFrame({"age": np.arange(120) % 7 / 2, "site": ["a", "b"] * 60}, counts.index)
    table = mcv.Table(counts, metadata=facts, covariates=["age", "site"])
    model = mcv.LassoNetwork().fit(table)
    swapped = table.using(covariates=["site", "age"])
    pd.testing.assert_frame_equal(model.predict(swapped), model.predict(table))
    with pytest.raises(ValueError, match="'age' was numeric"):
        model.predict(mcv.Table(counts, metadata=facts.astype(str), covariates=["age", "site"]))


def test_reads_and_proportions_are_not_mixed(counts):
    shares = counts.div(counts.sum(axis=1), axis=0)
    with pytest.raises(ValueError, match="fitted on reads, but these are proportions"):
        mcv.LassoNetwork().fit(counts).predict(shares)
    model = mcv.LassoNetwork().fit(shares)
    with pytest.raises(ValueError, match="fitted on proportions, but these are reads"):
        model.predict(counts)
    assert model.score(shares[:30]) > -1


def test_percentages_and_fractions_are_not_mixed():
    shares = np.random.default_rng(0).dirichlet(np.ones(10), 40)
    with pytest.raises(ValueError, match="both as percentages"):
        mcv.LassoNetwork().fit(shares).predict(100 * shares)


def test_fit_transform_and_pickling(counts):
    model = mcv.LassoNetwork()
    observed = model.fit_transform(counts)
    restored = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(restored.transform(counts), observed)
    pd.testing.assert_frame_equal(restored.predict(counts), model.predict(counts))


@parametrize_with_checks(
    [
        mcv.LassoNetwork(n_jobs=1),
        mcv.PearsonNetwork(recipe="continuous", n_jobs=1),
        mcv.SpearmanNetwork(level=0.3, n_jobs=1),
        mcv.GGMNetwork(level=0.3, recipe="continuous", n_jobs=1),
        mcv.ForestNetwork(level=0.05, n_trees=5, n_jobs=1),
    ]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_an_array_gives_what_its_frame_gives(counts):
    model = mcv.LassoNetwork().fit(counts)
    for fitted in (model, mcv.LassoNetwork().fit(counts.to_numpy())):
        np.testing.assert_allclose(fitted.predict(counts.to_numpy()), model.predict(counts))


@pytest.mark.parametrize("model", [mcv.LassoNetwork(), mcv.ForestNetwork(n_trees=20)])
def test_a_fitted_model_carries_no_metadata(counts, model):
    facts = pd.DataFrame({"diagnosis": "a private matter"}, counts.index)
    assert b"a private matter" not in pickle.dumps(model.fit(mcv.Table(counts, metadata=facts)))
