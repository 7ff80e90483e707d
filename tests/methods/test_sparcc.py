import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import mcvlib as mcv
from mcvlib.evaluation.arguments import as_methods
from mcvlib.methods import SparCC
from mcvlib.methods.sparcc import basis_covariance
from mcvlib.training import Training


def correlations(data, recipe="adjusted"):
    return SparCC().correlation(Training(mcv.prepare(data, recipe=recipe)))[0]


def sequenced(logs, rng, depth=20_000):
    reads = rng.multinomial(depth, softmax(logs, axis=1))
    return pd.DataFrame(reads).add_prefix("t").rename(index="s{}".format)


def as_published(t):
    """Dense equations, solved afresh after each exclusion."""
    used = ~np.eye(len(t), dtype=bool)
    for round_ in range(11):
        v = np.linalg.solve(used + np.diag(used.sum(axis=1)), (t * used).sum(axis=1))
        r = (v + v[:, None] - t) / (2 * np.sqrt(np.outer(v, v)))
        i, j = np.unravel_index(abs(r * used).argmax(), r.shape)
        if round_ == 10 or abs(r[i, j]) <= 0.1:
            return r
        used[i, j] = used[j, i] = False


def variation(logs):
    return (logs[:, :, None] - logs[:, None]).var(axis=0)


@pytest.mark.parametrize("taxa", [25, 120])
def test_the_basis_is_that_of_the_published_equations(taxa):
    logs = np.log1p(mcv.simulate("hub", taxa=taxa).table.counts.to_numpy())
    covariance = basis_covariance(np.cov(logs.T, bias=True))
    found = covariance / np.sqrt(np.outer(*[np.diag(covariance)] * 2))
    np.testing.assert_allclose(found, as_published(variation(logs)), atol=1e-7)


def test_it_is_the_mean_of_dirichlet_draws():
    rng = np.random.default_rng(0)  # Ten clear pairs, so that every draw excludes the same ones.
    logs = np.repeat(rng.normal(size=(200, 10)), 2, axis=1) + rng.normal(0, 0.3, (200, 20))
    counts = sequenced(1.5 * logs, rng, depth=200)
    assert (counts == 0).mean(axis=None) > 0.05
    draws = [as_published(variation(np.log(rng.gamma(counts + 1)))) for _ in range(100)]
    np.testing.assert_allclose(correlations(counts, "paper"), np.mean(draws, axis=0), atol=0.025)


def test_known_basis_correlations_come_back_from_reads():
    rng, true = np.random.default_rng(1), np.eye(12)
    for (i, j), r in {(1, 2): 0.8, (3, 4): -0.6, (0, 5): 0.4}.items():
        true[i, j] = true[j, i] = r
    counts = sequenced(rng.multivariate_normal([3] + [0] * 11, true, 2000), rng)
    assert abs(correlations(counts) - true).max() < 0.08
    assert abs(counts.corr() - true).max(axis=None) > 0.4


def test_neither_the_seed_nor_the_order_of_rows_matters():
    counts = mcv.simulate(samples=80, taxa=30).table.counts
    first = mcv.infer(counts, "sparcc").edges
    assert len(first) > 10
    pd.testing.assert_frame_equal(first, mcv.infer(counts[::-1], "sparcc", random_state=5).edges)


@pytest.mark.parametrize(
    "design",
    [{"depth": 1000, "depth_spread": 1}, {"batches": 2}, {"repeats": 4}, {"autocorrelation": 0.85}],
    ids=str,
)
def test_independent_taxa_are_not_correlated(design):
    tables = [mcv.simulate("empty", taxa=40, random_state=k, **design).table for k in range(3)]
    assert all(mcv.infer(table, "sparcc").edges.empty for table in tables)
    assert all(np.triu(abs(correlations(table)), 1).max() < 0.33 for table in tables)


def test_shares_give_what_their_reads_give():
    counts = mcv.simulate(taxa=30, depth=500).table.counts
    shares = counts.div(counts.sum(axis=1), axis=0)
    np.testing.assert_allclose(
        correlations(shares, "paper"), correlations(counts, "paper"), atol=0.01
    )


@pytest.mark.parametrize("taxa", [2, 3, 4, 5])
def test_a_few_taxa_give_finite_correlations(taxa):
    assert np.isfinite(correlations(mcv.simulate("band", taxa=taxa).table)).all()


def test_measurements_are_refused_and_left_out_of_the_defaults():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4))).add_prefix("x")
    with pytest.raises(ValueError, match="SparCC is for reads"):
        mcv.infer(values, "sparcc", recipe="continuous")
    with pytest.raises(ValueError, match="SparCC is for reads"):
        mcv.infer(mcv.Table(values, kind="measurements"), "sparcc")
    compared = as_methods(None, mcv.prepare(values, recipe="continuous"))
    assert "pearson" in compared
    assert "sparcc" not in compared
