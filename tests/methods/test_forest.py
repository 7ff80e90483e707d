from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.evaluation.outer import cross_validate
from mcvlib.evaluation.simulation import recovery, simulate
from mcvlib.methods import Forest

QUICK = Forest(n_trees=60)


@pytest.fixture(scope="module")
def band():
    return simulate("band", samples=150, taxa=24)


def test_a_band_is_recovered_with_its_signs(band):
    network = mcv.infer(band.table, QUICK)
    assert recovery(network, band.edges)["f1"] > 0.7
    assert list(network.tuning) == ["level", "subtrain", "validation", "se", "edges"]
    assert network.tuning["subtrain"].between(0.2, 1).all()
    assert network.tuning.set_index("level").loc[network.level, "edges"] == len(network.edges)
    assert (network.edges["weight"] > network.level).all()
    shared = network.edges.merge(band.edges, on=["source", "target"])
    assert (shared["sign_x"] == shared["sign_y"]).all()


@pytest.mark.parametrize("n_candidates", [4, 32])
def test_a_u_shape_is_found_unsigned_where_linear_methods_miss_it(n_candidates):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(300, 30))
    logs[:, 1] = 1.5 * abs(logs[:, 0]) - 1.2 + 0.4 * logs[:, 1]
    counts = pd.DataFrame(rng.poisson(np.exp(5 + logs + rng.normal(0, 0.5, (300, 1)))))
    found = mcv.infer(counts, replace(QUICK, n_candidates=n_candidates)).edges
    assert found[["source", "target", "sign"]].to_numpy().tolist() == [["0", "1", 0]]
    assert mcv.infer(counts, "pearson").edges.empty
    assert mcv.infer(counts, "lasso").edges.empty


def test_the_path_ends_before_taxa_have_more_neighbours_than_candidates():
    rng = np.random.default_rng(0)
    guild = pd.DataFrame(rng.normal(size=(200, 12)) + rng.normal(size=(200, 1)))
    network = mcv.infer(guild, Forest(n_trees=30, n_candidates=3), recipe="continuous")
    assert 0 < network.tuning["edges"].max() <= 12 * 3 / 2


@pytest.mark.parametrize(
    "design",
    [
        {"samples": 120, "depth_spread": 1.2},
        {"samples": 300, "depth": 100, "depth_spread": 1.0},
        {"samples": 120, "batches": 3},
        {"samples": 90, "repeats": 3},
    ],
    ids=["depth", "zeros", "batches", "subjects"],
)
def test_independent_taxa_give_no_edges(design):
    assert mcv.infer(simulate("empty", taxa=25, **design).table, QUICK).edges.empty


def test_unnamed_subjects_give_edges_only_if_nobody_looks_for_them():
    counts = simulate("empty", taxa=25, samples=90, repeats=3).table.counts
    assert len(mcv.infer(counts, QUICK, recipe=mcv.Recipe(related=False)).edges) > 10
    assert mcv.infer(counts, QUICK).edges.empty


def test_the_empty_network_is_the_depth_baseline():
    table = simulate("empty", samples=60, taxa=12, batches=2).table
    errors = mcv.compare(table, ["depth", Forest(level=10, n_trees=5)]).summary["mse"]
    assert errors["forest"] == errors["depth"]


@pytest.mark.parametrize("recipe", ["adjusted", "paper", "continuous"])
def test_forests_beat_the_baseline_under_every_recipe(band, recipe):
    summary = mcv.compare(band.table, ["depth", Forest(n_trees=20)], recipe=recipe).summary
    assert summary.loc["forest", "edges"] > 0
    assert summary.loc["forest", "mse"] < summary.loc["depth", "mse"]


def test_test_rows_influence_nothing_that_is_fitted(band):
    def first_fold(samples):
        return cross_validate(samples, {"forest": Forest(n_trees=30)}, 2, 2, 0, None)["forest"][0]

    samples = mcv.prepare(band.table)
    before, values = first_fold(samples), samples.values.copy()
    values[before.positions] = values[before.positions, ::-1] * 7
    after = first_fold(replace(samples, values=values))
    assert before.fit.step.edges > 0
    assert (before.fit.step.weights != after.fit.step.weights).nnz == 0
    np.testing.assert_equal(before.fit.tuning, after.fit.tuning)
    assert not np.allclose(before.by_sample, after.by_sample)


def test_the_result_depends_on_the_seed_but_not_on_the_workers(band):
    one, two, other = (
        mcv.infer(band.table, Forest(n_trees=20), n_jobs=jobs, random_state=seed, inner_folds=2)
        for jobs, seed in [(1, 0), (2, 0), (1, 1)]
    )
    pd.testing.assert_frame_equal(one.edges, two.edges, check_exact=True)
    pd.testing.assert_frame_equal(one.tuning, two.tuning, check_exact=True)
    assert not one.edges.equals(other.edges)


def awkward(kind):
    shape = {"wide": (10, 500), "two": (30, 2)}.get(kind, (30, 5))
    counts = np.random.default_rng(0).poisson(5, shape)
    if kind == "duplicated":
        counts[:, 1] = counts[:, 0]
    if kind == "once":
        counts[:, 0] = np.arange(30) == 3
    return pd.DataFrame(counts)


@pytest.mark.parametrize("kind", ["wide", "two", "duplicated", "once"])
@pytest.mark.parametrize("recipe", [mcv.Recipe(min_prevalence=0), "paper"], ids=["all", "paper"])
def test_awkward_tables_give_finite_errors(kind, recipe):
    comparison = mcv.compare(awkward(kind), Forest(n_trees=3), recipe=recipe, inner_folds=2)
    assert np.isfinite(comparison.errors["mse"]).all()


def test_a_study_takes_forests(band):
    study = mcv.sample_size_study(band.table, [12, 150], Forest(n_trees=20), subsamples=1)
    small, large = study.summary["mse"]
    assert large < small


@pytest.mark.parametrize(
    "setting", [{"n_trees": 0}, {"mtry": 0.5}, {"node_size": 0}, {"n_candidates": None}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be a whole number"):
        Forest(**setting)
