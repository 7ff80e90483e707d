"""The filter on tables of several parts."""

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv

RNG = np.random.default_rng(0)
BACTERIA = pd.DataFrame(RNG.poisson(500, (20, 3)), columns=["b1", "Other", "b2"])
FUNGI = pd.DataFrame(RNG.dirichlet([5, 5], 20), columns=["f1", "f2"])
ACIDS = pd.DataFrame(RNG.normal(size=(20, 4)), columns=["full", "few gaps", "many gaps", "rare"])
FUNGI.loc[0] = 0
ACIDS.loc[1] = ACIDS.loc[5:6, "few gaps"] = ACIDS.loc[5:9, "many gaps"] = np.nan
ACIDS.loc[3:, "rare"] = 0
METADATA = pd.DataFrame({"pH": [*RNG.normal(size=19), None], "ill": [0] * 19 + [1], "same": 7})


@pytest.fixture(scope="module")
def samples():
    first = mcv.Table(BACTERIA, metadata=METADATA, variables=list(METADATA))
    acids = mcv.Table(ACIDS, kind="measurements")
    return mcv.prepare(mcv.join({"16S": first, "ITS": FUNGI, "acids": acids}))


def test_each_part_is_filtered_by_its_own_rules(samples):
    assert dict(samples.set_aside[["id", "reason"]].to_numpy()) == {
        "0": "no reads (ITS)",
        "1": "no values (acids)",
        "Other": "an unassigned bin, which counts only towards depth (16S)",
        "many gaps": "missing in over 20% of samples (acids)",
        "rare": "present in under 10% of samples (acids)",
        "same": "constant (variables)",
    }


def test_each_part_is_a_block_in_its_own_units(samples):
    assert [(block.name, block.depth) for block in samples.blocks] == [
        ("16S", True),
        ("ITS", True),
        ("acids", False),
        ("variables", False),
    ]
    nodes = ["b1", "b2", "f1", "f2", "full", "few gaps", "pH", "ill"]
    assert (samples.taxa.tolist(), samples.columns[-1]) == (nodes, "Other")
    assert samples.block.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 0]
    given = pd.concat([BACTERIA, FUNGI * 10_000, ACIDS, METADATA], axis=1)
    np.testing.assert_allclose(samples.values, given.loc[2:, samples.columns].astype(float))
    np.testing.assert_allclose(samples.counts["f1"], FUNGI.loc[2:, "f1"])


def test_a_sample_is_shallow_by_its_own_tables_depth():
    fungi = BACTERIA.add_prefix("f") // 10
    fungi.loc[3] = 1
    gone = mcv.prepare(mcv.join({"16S": BACTERIA * 100, "ITS": fungi})).set_aside
    assert gone[gone["kind"] == "sample"][["id", "reason"]].to_numpy().tolist() == [
        ["3", "under 10% of the median depth (ITS)"]
    ]


def test_a_part_that_leaves_too_little_is_named():
    with pytest.raises(ValueError, match=r"this table \(ITS\) leaves 1"):
        mcv.prepare(mcv.join({"16S": BACTERIA, "ITS": FUNGI.assign(f2=1)}))


@pytest.mark.parametrize("draw", ["depths", "prevalence", "transforms"])
def test_the_filters_plots_take_parts_and_variables(samples, draw):
    assert getattr(mcv.plots, draw)(samples.table).axes[0].patches
