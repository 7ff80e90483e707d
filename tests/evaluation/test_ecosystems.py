"""Several tables, variables and gaps, from the table to the edges."""

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.methods import BASELINES, METHODS, Forest

EVERY = {name: name for name in METHODS if name not in BASELINES} | {"forest": Forest(n_trees=60)}
every_method = pytest.mark.parametrize("method", EVERY.values(), ids=list(EVERY))


def two_tables(graph, seed):
    taxa = {"bacteria": 60, "fungi": 40}
    table, truth = mcv.simulate(graph, taxa=taxa, depth_spread=0.9, random_state=seed)
    return mcv.join({name: table.counts.loc[:, table.parts == name] for name in taxa}), truth


def partners(network, node):
    return set(mcv.topology.neighbours(network, node).index)


def test_simulated_tables_are_sequenced_apart():
    table, _ = two_tables("band", 0)
    depths = np.log([table.depths(name) for name in ("bacteria", "fungi")])
    assert table.parts.value_counts().tolist() == [60, 40]
    assert depths.std(axis=1) == pytest.approx(0.9, abs=0.1)
    assert abs(np.corrcoef(depths)[0, 1]) < 0.2


@pytest.mark.parametrize("method", ["lasso", "ggm"])
def test_two_tables_give_their_one_network(method):
    graphs = ("band", "cluster", "scale-free", "random")
    drawn = [two_tables(graph, seed) for graph in graphs for seed in range(3)]
    assert np.mean([mcv.recovery(mcv.infer(t, method), truth)["f1"] for t, truth in drawn]) >= 0.82


@every_method
def test_two_independent_tables_are_not_linked(method):
    assert len(mcv.infer(two_tables("empty", 0)[0], method).edges) <= 2


@every_method
def test_a_variable_is_linked_to_the_taxa_that_it_drives(method):
    table, truth = mcv.simulate("empty", driven=6)
    network = mcv.infer(table, method)
    assert partners(network, "pH") == set(truth["source"])
    assert not partners(network, "temperature")


@every_method
def test_gaps_cost_no_samples(method):
    (table, truth), rng = (
        mcv.simulate("empty", driven=6, batches=2),
        np.random.default_rng(0),
    )
    values = pd.DataFrame(rng.lognormal(size=(200, 5)), table.counts.index).add_prefix("m")
    producer = table.counts.columns.difference(truth["source"])[0]
    values["m0"] *= (table.counts[producer] + 1) / table.depths()
    metadata, values = (f.mask(rng.random(f.shape) < 0.05) for f in (table.metadata, values))
    taxa = mcv.Table(table.counts, metadata=metadata, covariates="batch", variables="pH")
    joined = mcv.join({"taxa": taxa, "metabolites": mcv.Table(values, kind="measurements")})
    network = mcv.infer(joined, method)
    assert mcv.prepare(joined).ids.equals(mcv.prepare(table).ids)
    assert partners(network, "pH") >= set(truth["source"])
    assert producer in partners(network, "m0")
