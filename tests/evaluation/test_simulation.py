import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.evaluation.simulation import GRAPHS


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_edges_are_the_partial_correlations_of_the_reads(graph):
    table, edges = mcv.simulate(graph, samples=20_000, taxa=12, depth=10**8, strength=0.8)
    partial = pd.DataFrame(0.0, table.counts.columns, table.counts.columns)
    for source, target, weight, _ in edges.itertuples(index=False):
        partial.loc[source, target] = partial.loc[target, source] = weight
    covariance = np.linalg.inv(np.eye(12) - partial)
    correlation = covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
    centre = np.eye(12) - 1 / 12
    observed = np.cov((np.log(table.counts) @ centre).T)
    np.testing.assert_allclose(observed, centre @ correlation @ centre, atol=0.05)
    assert edges.empty == (graph == "empty")


def test_the_network_does_not_depend_on_the_number_of_samples():
    few, many = (mcv.simulate("random", samples=n) for n in (10, 3000))
    pd.testing.assert_frame_equal(few.edges, many.edges)
    depth = np.log(many.table.counts.sum(axis=1))
    assert (depth.mean(), depth.std()) == pytest.approx((np.log(20_000), 0.6), abs=0.1)


def test_recovery_by_hand():
    truth = pd.DataFrame({"source": list("aab"), "target": list("bcd")})
    found = pd.DataFrame({"source": list("bc"), "target": list("ad")})
    assert mcv.recovery(found, truth).tolist() == pytest.approx([2, 1, 1, 1 / 2, 1 / 3, 2 / 5])
    assert np.isnan(mcv.recovery(found[:0], truth)["precision"])
