"""What accounts for an edge, on tables where the cause of each false edge is known."""

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv


def explained(table, method="lasso", **options):
    network = mcv.edge_confidence(table, method, subsamples=2, others=(), **options)
    return network.edges.set_index(["source", "target"])["explained_by"]


def among(causes, truth):
    return causes.index.isin(pd.MultiIndex.from_frame(truth[["source", "target"]]))


def with_bystanders(table, *kept):
    """The table with nothing adjusted for, and further columns that move no taxon."""
    rng, n = np.random.default_rng(0), table.shape[0]
    facts = {"age": rng.normal(size=n), "site": rng.choice(list("abcd"), n), "kit": "one"}
    return mcv.Table(table.counts, metadata=table.metadata[list(kept)].assign(**facts))


@pytest.mark.parametrize(("method", "batches"), [("lasso", 2), ("lasso", 3), ("pearson", 3)])
def test_an_unnamed_batch_shows_on_the_edges_that_it_made(method, batches):
    table, truth = mcv.simulate("band", batches=batches, random_state=1)
    causes = explained(with_bystanders(table, "batch"), method)
    logs = np.log1p(table.counts)
    logs = logs.sub(logs.mean(axis=1), axis=0)
    within = (logs - logs.groupby(table.metadata["batch"]).transform("mean")).corr().stack()
    made = (within[causes.index].abs() < 0.15) & (logs.corr().stack()[causes.index].abs() > 0.3)
    assert made.sum() >= 5
    assert (causes[made] == "batch").mean() > 0.9
    assert (causes[among(causes, truth)] != "").mean() < 0.05
    assert set(causes) == {"", "batch"}


def test_a_covariate_explains_nothing_more():
    assert set(explained(mcv.simulate("band", batches=3, random_state=1).table)) == {""}


@pytest.mark.parametrize("recipe", ["adjusted", "continuous"])
def test_pooled_cases_and_controls_are_told_from_a_link_between_taxa_that_both_rise(recipe):
    rng = np.random.default_rng(0)
    logs, ill = rng.normal(size=(400, 30)), np.arange(400) % 2
    logs[:, 1] = 0.35 * logs[:, 0] + 0.94 * logs[:, 1]
    logs[:, :4] += 3 * ill[:, None]
    cells = pd.DataFrame(rng.poisson(np.exp(4 + logs / 2))).add_prefix("t").rename(index=str)
    status = pd.Series(np.where(ill, "case", "control"), cells.index).mask(np.arange(400) < 5)
    causes = explained(mcv.Table(cells, metadata=status.to_frame("status")), recipe=recipe)
    assert (causes["t0", "t1"], causes["t2", "t3"]) == ("", "status")


@pytest.mark.parametrize(
    ("kept", "names"),
    [((), {"gradient 1", "gradient 2"}), (("gradient1", "gradient2"), {"gradient1", "gradient2"})],
)
def test_gradients_show_by_their_column_or_else_by_number(kept, names):
    table, truth = mcv.simulate("band", gradients=2, random_state=2)
    causes = explained(with_bystanders(table, *kept))
    true = among(causes, truth)
    assert (~true).sum() >= 30
    assert (causes[~true] != "").mean() > 0.7
    assert (causes[true] != "").mean() < 0.1
    assert set(causes) == {"", *names}


def test_gradients_that_were_taken_out_explain_nothing_more():
    causes = explained(mcv.simulate("band", gradients=2, random_state=2).table, "latent")
    assert len(causes) > 50
    assert set(causes) == {""}


@pytest.mark.parametrize("samples", [50, 200])
def test_clean_tables_have_next_to_no_causes(samples):
    graphs = ["band", "cluster", "scale-free", "random", "hub"]
    tables = (mcv.simulate(g, samples=samples, random_state=k) for k, g in enumerate(graphs, 300))
    causes = pd.concat(explained(with_bystanders(table)) for table, _ in tables)
    assert len(causes) > 150
    assert (causes != "").mean() < 0.01


def test_a_variable_explains_the_edges_among_its_taxa_but_not_its_own():
    causes = explained(mcv.simulate("empty", driven=25).table, "pearson")
    own = causes.index.get_level_values("target") == "pH"
    assert own.sum() == 25
    assert "pH" not in set(causes[own])
    assert (causes[~own] == "pH").mean() > 0.9


def test_a_weak_column_does_not_hide_the_gradients_that_latent_finds():
    table = mcv.load("twins")
    assert set(explained(table)) == {"", *mcv.infer(table, "latent").gradients.index} != {""}
