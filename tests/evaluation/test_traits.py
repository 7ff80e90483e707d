import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mcvlib as mcv


@pytest.fixture(scope="module")
def trios(network_of):
    """Twenty modules of three taxa, whatever the table."""
    return network_of([(f"t{k:02}", f"t{k + j:02}", 0.5) for k in range(1, 61, 3) for j in (1, 2)])


def with_columns(table, **columns):
    metadata = table.metadata.assign(**columns)
    return mcv.Table(table.counts, metadata=metadata, groups=table.groups, time=table.time)


def test_the_tests_are_those_of_scipy_for_unrelated_samples(trios):
    table = mcv.simulate("empty", samples=90).table
    table = with_columns(table, site=[*"abc"] * 30, sex=["f"] * 40 + ["m"] * 45 + [None] * 5)
    scores, tests = mcv.module_abundance(trios, table), mcv.module_traits(trios, table)
    assert set(tests["column"]) == {"site", "sex"}
    site, sex = (tests.query("module == 2 and column == @name").iloc[0] for name in ("site", "sex"))
    assert site["p"] == pytest.approx(stats.f_oneway(*(scores[2][k::3] for k in range(3))).pvalue)
    wanted = stats.pearsonr(scores[2][:85], np.arange(85) >= 40)
    assert [sex["r"], sex["p"], sex["level"], sex["samples"]] == pytest.approx([*wanted, "m", 85])
    assert tests["q"].tolist() == pytest.approx(stats.false_discovery_control(tests["p"]))


def test_a_module_that_follows_a_column_is_found_and_no_other(trios):
    table, ph = mcv.simulate("empty", repeats=2).table, np.random.default_rng(0).normal(size=200)
    counts = table.counts.copy()
    counts.iloc[:, :3] = (counts.iloc[:, :3] * np.exp(-0.5 * ph[:, None])).round()
    table = mcv.Table(counts, metadata=table.metadata.assign(pH=ph), groups="subject")
    tests = mcv.module_traits(trios, table)
    assert tests.loc[0, ["module", "column"]].tolist() == [1, "pH"]
    assert tests.loc[0, "r"] < -0.5
    assert (abs(tests["r"][1:]) < 0.3).all()


@pytest.mark.parametrize("design", [{"repeats": 10}, {"autocorrelation": 0.9}], ids=str)
@pytest.mark.parametrize("named", [True, False])
def test_related_samples_do_not_make_associations(trios, design, named):
    table, rng = mcv.simulate("empty", **design).table, np.random.default_rng(1)
    lasting = np.repeat(rng.normal(size=(20, 10)), 10, axis=0)
    drifting = lasting + 0.2 * rng.normal(size=lasting.shape)
    columns = pd.DataFrame(np.hstack([lasting, drifting]), table.counts.index).add_prefix("x")
    table = with_columns(table, **columns) if named else mcv.Table(table.counts, metadata=columns)
    assert np.mean(mcv.module_traits(trios, table, columns)["p"] < 0.05) < 0.09
    scores = mcv.module_abundance(trios, table)
    assert np.mean([stats.pearsonr(scores[m], columns["x0"]).pvalue < 0.05 for m in scores]) > 0.25


def test_what_cannot_be_tested(trios, network_of):
    table = mcv.simulate("empty", samples=40).table
    assert mcv.module_traits(trios, table).empty
    assert mcv.module_traits(network_of([], ["t01"]), with_columns(table, x=range(40))).empty
    with pytest.raises(ValueError, match="'subject' cannot be tested"):
        mcv.module_traits(trios, table, "subject")
    with pytest.raises(ValueError, match="lacks the network's taxon 't01'"):
        mcv.module_traits(trios, table.exclude("t01"))
