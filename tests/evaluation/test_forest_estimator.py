import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import average_precision_score

import mcvlib as mcv
from mcvlib.evaluation.simulation import simulate


@pytest.fixture(scope="module")
def model():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=[*"xyabc"])
    frame["y"] = np.cos(3 * frame["x"]) + 0.3 * frame["y"]
    return mcv.ForestNetwork(n_trees=100, level=0.2, recipe="continuous").fit(frame)


def test_importances_have_predictors_in_rows(model):
    importances = model.importances_
    assert importances.loc["x", "y"] > 1 > 0.2 > importances.loc["y", "x"]
    assert not np.diag(importances).any()
    (weight,) = model.network_.edges["weight"]
    assert weight == (importances.loc["x", "y"] + importances.loc["y", "x"]) / 2


def test_scaled_importances_and_out_of_bag_error(model):
    scaled = model.scaled_importances_
    assert scaled.loc["x", "y"] > max(20, 5 * scaled[["a", "b", "c"]].abs().max(axis=None))
    assert model.oob_error_["y"] < 0.4
    assert (model.oob_error_[["a", "b", "c"]] > 0.95).all()


def test_screening_does_not_make_noise_look_predictable():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 100)))
    model = mcv.ForestNetwork(n_trees=50, n_candidates=5, level=1, recipe="continuous").fit(noise)
    assert (model.importances_ != 0).sum().max() == 5
    assert model.oob_error_.mean() > 1


def test_the_directed_graph_keeps_the_direction_that_predicts(model):
    graph = model.directed_graph()
    assert list(graph.edges(data="weight")) == [("x", "y", model.importances_.loc["x", "y"])]
    assert len(graph) == 5


def test_a_clone_keeps_the_settings():
    settings = {"n_trees": 7, "mtry": 3, "node_size": 9, "level": 0.1, "random_state": 4}
    assert clone(mcv.ForestNetwork(**settings)).get_params().items() >= settings.items()


@pytest.mark.parametrize("recipe", ["adjusted", "paper", "continuous"])
@pytest.mark.parametrize("taxa", [2, 8])
def test_a_prediction_depends_neither_on_its_cell_nor_on_other_rows(recipe, taxa):
    counts = simulate("band", samples=120, taxa=taxa, depth=40, abundance_spread=0).table.counts
    train, test = counts[:80], counts[80:]
    model = mcv.ForestNetwork(n_trees=20, level=0, recipe=recipe).fit(train)
    predicted = model.predict(test)
    assert len(model.network_.edges) > 0
    pd.testing.assert_frame_equal(model.predict(test[:3]), predicted[:3])
    for taxon in model.taxa_:
        changed = model.predict(test.assign(**{taxon: test[taxon].to_numpy()[::-1]}))
        np.testing.assert_allclose(changed[taxon], predicted[taxon], atol=1e-9)
        assert not np.allclose(changed, predicted)


def test_dream4_is_ranked_as_well_as_by_genie3(reference):
    folder, scores = reference / "known-networks" / "dream4", []
    for k in range(1, 6):
        expression = pd.read_csv(folder / f"net{k}_expression.tsv", sep="\t")
        gold = pd.read_csv(folder / f"net{k}_gold.tsv", sep="\t", header=None, index_col=[0, 1])
        # The importances do not depend on the level, and a fixed one saves tuning.
        model = mcv.ForestNetwork(recipe="continuous", level=1).fit(expression)
        scores.append(
            average_precision_score(gold, model.importances_.unstack().swaplevel()[gold.index])
        )
    published = pd.read_csv(folder / "genie3_published.tsv", sep="\t")["genie3_aupr"]
    assert np.mean(scores) >= published.mean()
