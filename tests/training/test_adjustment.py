"""What is left of known correlations once depth has been taken out."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import zscore

import mcvlib as mcv
from mcvlib.training.sets import Training


def correlations(reads, ranked=False):
    return Training(mcv.prepare(pd.DataFrame(reads))).correlation(ranked=ranked)[0]


def sequenced(logs, rng):
    return rng.multinomial(rng.lognormal(10, 0.7, len(logs)).astype(int), softmax(logs, axis=1))


@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize("taxa", [8, 25])
def test_independent_taxa_keep_a_mean_correlation_of_zero(taxa, ranked):
    rng = np.random.default_rng(taxa)
    logs = rng.normal(size=(2000, taxa))
    logs[:, 0] += 3 * (taxa == 8)  # so that not all of a few taxa are dominant
    found = correlations(sequenced(logs, rng), ranked)[np.triu_indices(taxa, 1)]
    # Residuals on a plain mean would give -1 / (taxa - 1).
    assert abs(found.mean()) < 0.3 / (taxa - 1)


@pytest.mark.parametrize("has_depth", [True, False])
def test_a_guild_passes_for_depth_far_less_than_under_a_plain_mean(has_depth):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(2000, 40))
    logs[:, :10] += rng.normal(size=(2000, 1))
    reads = sequenced(logs, rng) if has_depth else rng.poisson(np.exp(6 + logs / 2))
    z = zscore(np.log1p(reads))
    mean = z.mean(axis=1, keepdims=True)
    plain = np.corrcoef((z - mean @ np.linalg.lstsq(mean, z)[0]).T)
    truth = np.corrcoef(logs.T)
    assert abs(correlations(reads) - truth).mean() < abs(plain - truth).mean() / 2


@pytest.mark.parametrize("ranked", [False, True])
def test_the_order_of_the_taxa_does_not_matter(ranked):
    counts = mcv.prepare(mcv.load("twins")).counts
    backwards = correlations(counts.iloc[:, ::-1], ranked)[::-1, ::-1]
    np.testing.assert_allclose(backwards, correlations(counts, ranked), atol=2e-4)


def test_a_taxon_that_is_often_absent_counts_by_its_ranks(monkeypatch):
    rng = np.random.default_rng(0)
    reads = sequenced(rng.normal(size=(200, 40)), rng)
    reads[:60, 0] = 0
    stretched = reads.copy()
    stretched[:, 0] += 7 * (reads[:, 0] > 0)
    # The size of its counts still says how steeply it should rise with depth, and nothing else.
    monkeypatch.setattr("mcvlib.training.depth._counted", lambda c: np.log1p(c).std(axis=0) / 2)
    np.testing.assert_allclose(correlations(stretched), correlations(reads), atol=1e-12)


@pytest.mark.parametrize("method", ["lasso", "spearman"])
def test_single_precision_gives_the_same_network(monkeypatch, method):
    table = mcv.simulate(samples=150, repeats=3, batches=2).table
    expected = mcv.infer(table, method)
    monkeypatch.setattr("mcvlib.training.filter.SINGLE_FROM", 0)
    assert Training(mcv.prepare(table)).residuals()[0].dtype == np.float32
    found = mcv.infer(table, method)
    pd.testing.assert_frame_equal(found.edges, expected.edges, atol=1e-3)
    pd.testing.assert_frame_equal(found.tuning, expected.tuning, atol=1e-4)


def test_a_large_study_validates_only_as_many_folds_as_it_needs():
    train = Training(mcv.prepare(mcv.simulate(samples=1500, taxa=10).table))
    assert [len(rows) for _, rows in train.inner] == [300, 300]
    assert len(mcv.infer(train.samples.table).edges)
