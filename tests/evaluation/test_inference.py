import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import mcvlib as mcv
from mcvlib.tuning import GAIN_KEPT

LINEAR = ["pearson", "spearman", "lasso", "ggm"]
UNSCREENED = mcv.Recipe(screen=False)
UNFILTERED = replace(mcv.Recipe(), min_prevalence=0, min_depth=0)


@pytest.fixture(scope="module")
def band():
    return mcv.simulate("band", samples=250, taxa=30)


@pytest.mark.parametrize("method", LINEAR)
def test_true_edges_are_found_with_their_signs(band, method):
    network = mcv.infer(band.table, method)
    both = network.edges.merge(band.edges, on=["source", "target"])
    assert len(both) >= 25
    assert (both["sign_x"] == both["sign_y"]).all()
    assert network.edges["weight"].abs().is_monotonic_decreasing
    assert network.taxa["gain"].median() > 0.1


def test_the_level_is_the_sparsest_that_keeps_most_of_the_gain(band):
    network = mcv.infer(band.table, recipe=UNSCREENED)
    tuning = network.tuning
    gain = tuning["validation"][0] - tuning["validation"]
    chosen = tuning[gain >= GAIN_KEPT * gain.max()].iloc[0]
    assert (network.level, len(network.edges)) == (chosen["level"], chosen["edges"])
    assert (tuning["level"][0], tuning["edges"][0]) == (np.inf, 0)
    path = mcv.network_path(band.table, recipe=UNSCREENED)
    pd.testing.assert_frame_equal(path[network.level], network.edges.drop(columns="q"))


def test_under_the_paper_the_least_validation_error_wins(band):
    network = mcv.infer(band.table, "pearson", recipe="paper")
    assert network.level == network.tuning.set_index("level")["validation"].idxmin()


def test_stopping_early_skips_the_dense_end_and_changes_nothing():
    table = mcv.simulate(samples=80, taxa=60).table
    short, full = (
        mcv.infer(table, recipe=replace(UNSCREENED, stop_early=stop)) for stop in (True, False)
    )
    assert len(short.tuning) < len(full.tuning)
    assert len(short.edges)
    pd.testing.assert_frame_equal(short.edges, full.edges)


def test_a_level_at_the_end_of_its_path_is_reported(band):
    recipe = mcv.Recipe(floor=0.35)
    network = mcv.infer(band.table, recipe=recipe)
    assert network.at_path_end
    assert "last on the path" in repr(network)
    assert "lasso chose the last level" in repr(mcv.compare(band.table, "lasso", recipe=recipe))
    assert not mcv.infer(band.table, recipe=mcv.Recipe(floor=0.02)).at_path_end


def test_the_likelihood_that_tunes_the_ggm_is_the_gaussian_one(band):
    from scipy.stats import multivariate_normal

    from mcvlib.training.sets import Training

    samples = mcv.prepare(band.table, recipe="paper")
    train, method, memory = Training(samples.take(np.arange(200))), mcv.methods.GGM(None, 1e-9), {}
    (step,) = method.path(train, [0.1], memory)
    rows, spread = (
        train.adjustment.view(samples.take(np.arange(200, 250))),
        train.rows.z.std(axis=0),
    )
    model = multivariate_normal(cov=memory["start"].state.covariance * np.outer(spread, spread))
    expected = -2 * model.logpdf(rows.z) / 30 - np.log(2 * np.pi)
    np.testing.assert_allclose(method.loss(train, step, rows), expected, atol=1e-6)


@pytest.mark.parametrize("method", LINEAR)
@pytest.mark.parametrize("design", [{}, {"repeats": 3}, {"batches": 3}])
def test_depth_subjects_and_batches_make_no_edges(method, design):
    table = mcv.simulate("empty", samples=150, taxa=60, **design).table
    network = mcv.infer(table, method)
    assert network.edges.empty
    assert "The network is empty" in repr(network)
    ignored = mcv.infer(
        table.counts, method, recipe=mcv.Recipe(related=False) if design else "paper"
    )
    assert len(ignored.edges) > 5


@pytest.mark.parametrize("seed", range(3))
def test_taxa_that_dominate_the_reads_get_no_edge(seed):
    rng = np.random.default_rng(seed)
    means = np.r_[5.5, 5.5, 5.5, rng.normal(size=47)]
    reads = rng.multinomial(20_000, softmax(means + rng.normal(size=(600, 50)), axis=1))
    assert mcv.infer(pd.DataFrame(reads)).edges.empty


@pytest.mark.parametrize("method", LINEAR)
@pytest.mark.parametrize("seed", range(2))
def test_taxa_that_one_site_lacks_get_no_edge(method, seed):
    rng = np.random.default_rng(seed)
    site, lacking = rng.integers(2, size=1000), rng.random((2, 120)) < 0.3
    logs = rng.normal(0, 1.5, 120) - 6 * lacking[site] + rng.normal(size=(1000, 120))
    reads = rng.multinomial(rng.lognormal(10, 0.6, 1000).astype(int), softmax(logs, axis=1))
    sites = pd.DataFrame({"site": np.array(["gut", "skin"])[site]})
    table = mcv.Table(pd.DataFrame(reads), metadata=sites, covariates=["site"])
    assert mcv.infer(table, method).edges.empty


@pytest.mark.parametrize("method", LINEAR)
def test_small_noise_with_a_singleton_is_almost_always_empty(method):
    empty = 0
    for seed in range(40):
        values = np.random.default_rng(seed).poisson(20, (30, 5))
        values[:, 0] = np.eye(30)[seed % 30]
        network = mcv.infer(pd.DataFrame(values), method, recipe=UNFILTERED, n_jobs=1)
        assert np.isfinite(network.tuning["validation"]).all()
        empty += network.edges.empty
    assert empty >= 38
    assert "only 5 taxa" in repr(network)


@pytest.mark.parametrize("recipe", ["adjusted", "continuous", "paper"])
@pytest.mark.parametrize("shape", [(10, 2), (12, 3), (40, 8)])
def test_identical_and_fold_constant_taxa_give_finite_errors(recipe, shape):
    frame = pd.DataFrame(np.random.default_rng(0).poisson(5, shape))
    frame = frame.assign(twin=frame[0], once=np.arange(len(frame)) < len(frame) / 10).astype(int)
    assert np.isfinite(mcv.compare(frame, LINEAR, recipe=recipe).errors["mse"]).all()


def test_a_renamed_lasso_still_tunes_each_taxon(band):
    class Mine(mcv.methods.Lasso):
        name = "mine"

    recipe = mcv.Recipe(per_taxon=True)
    mine, usual = (mcv.infer(band.table, each, recipe=recipe) for each in (Mine(), "lasso"))
    assert np.isnan(mine.level)
    pd.testing.assert_frame_equal(mine.edges, usual.edges)


def test_far_more_taxa_than_samples():
    table = mcv.simulate("empty", samples=10, taxa=500).table
    comparison = mcv.compare(table, ["depth", *LINEAR])
    assert np.isfinite(comparison.errors["mse"]).all()
    assert comparison.summary["edges"].max() == 0
    assert "no evidence of independence" in repr(comparison.networks["lasso"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "laso"}, "Unknown method 'laso'. Use .*lasso"),
        ({"recipe": "clr"}, "Unknown recipe 'clr'"),
        ({"inner_folds": 1}, "inner_folds"),
        ({"random_state": "x"}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"n_jobs": "2"}, "n_jobs"),
    ],
)
def test_bad_arguments_are_named(band, arguments, message):
    with pytest.raises(ValueError, match=message):
        mcv.infer(band.table, **arguments)


def test_importing_loads_no_plotting_jupyter_or_dask():
    heavy = "matplotlib", "seaborn", "bokeh", "IPython", "papermill", "dask", "sklearn"
    code = "import sys; from mcvlib import compare, load; "
    code += f"print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_spearman_does_not_link_rare_taxa_through_their_zeros():
    table = mcv.simulate("empty", samples=400, taxa=80, depth=60, abundance_spread=1).table
    assert mcv.infer(table, mcv.methods.Spearman(level=0.25)).edges.empty


def test_the_ggm_converges_on_the_smallest_subsamples():
    study = mcv.sample_size_study(mcv.load("twins"), [10], "ggm", subsamples=5)
    assert np.isfinite(study.errors["mse"]).all()


def test_a_refit_on_more_neighbours_than_samples_is_not_mistaken_for_a_network():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(24, 8)) @ rng.normal(size=(8, 150)) + rng.normal(size=(24, 150))
    network = mcv.infer(pd.DataFrame(values), "pearson", recipe="continuous")
    degree = 2 * network.tuning["edges"] / 150
    assert degree.iloc[-2] <= 12 < degree.iloc[-1] < 40


def test_a_slight_lucky_gain_does_not_open_the_way_for_doubtful_edges():
    table = mcv.simulate("empty", taxa=80, depth=15_000, random_state=41_031).table
    network = mcv.infer(table)
    gains = network.tuning["validation"][0] - network.tuning["validation"]
    assert (gains / network.tuning["se"]).max() > 1.97, "some level passes the t test"
    assert network.edges.empty


def test_singletons_that_meet_by_chance_are_no_edges():
    rng = np.random.default_rng(0)
    common = mcv.simulate("empty", samples=40, taxa=30).table.counts
    rare = pd.DataFrame(np.eye(40, dtype=int)[:, rng.integers(40, size=300)], common.index)
    network = mcv.infer(common.join(rare.add_prefix("r")), recipe=mcv.Recipe(min_prevalence=0))
    assert network.edges.empty
    assert network.candidates["q"].min() > 0.1
