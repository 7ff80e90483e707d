from functools import partial

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.evaluation import conditions


def split(counts, states, metadata=None, **options):
    metadata = counts[[]] if metadata is None else metadata
    return mcv.Table(counts, metadata=metadata.assign(state=states), **options)


def p_value(table, **options):
    """Of the test alone, with the cheapest networks."""
    options = {"permutations": 39, "n_jobs": 1} | options
    return mcv.compare_conditions(table, "state", "featureless", **options).p_value


def reads(samples, seed=0, **options):
    options = {"taxa": 20, "depth": 1000, "random_state": seed} | options
    return mcv.simulate("band", samples=samples, **options).table


@pytest.fixture(scope="module")
def rewired():
    """Taxon t10 has lost its two edges in the ill."""
    counts = reads(300, taxa=30, depth=20_000, depth_spread=0.1).counts.copy()
    counts.iloc[:120, 9] = np.random.default_rng(0).permutation(counts.iloc[:120, 9].to_numpy())
    return split(counts, ["ill"] * 120 + ["well"] * 180)


def test_a_rewired_taxon_is_found_and_threshold_crossings_are_not(rewired):
    result = mcv.compare_conditions(rewired, "state", permutations=199)
    assert result.p_value == 1 / 200
    assert "associations differ by state" in result.verdict
    changed = result.differing.set_index(["source", "target"])
    assert list(changed.loc[[("t09", "t10"), ("t10", "t11")], "found_in"]) == ["well", "well"]
    assert all("t10" in pair for pair in changed.index)
    assert not result.edges.query("found_in in ('ill', 'well')")["differs"].all()


def test_networks_use_all_samples_and_share_taxa_and_level(rewired):
    sizes = []

    def counting(counts):
        sizes.append(len(counts))
        return np.eye(counts.shape[1], k=1)

    counts = rewired.counts.copy()
    counts.iloc[:120, 0] = 0
    table = split(counts, rewired.metadata["state"])
    assert "no level" in repr(mcv.compare_conditions(table, "state", counting, permutations=19))
    assert sizes == [120, 180]
    ill, well = mcv.compare_conditions(table, "state", permutations=19).networks.values()
    assert list(ill.taxa.index) == list(well.taxa.index) == list(counts.columns[1:])
    assert ill.level == well.level
    assert ill.edges["q"].median() < 0.01
    assert list(well.set_aside["id"]) == ["t01"]


def test_one_population_split_20_against_100_differs_at_the_nominal_rate():
    p = np.array([p_value(split(reads(120, k).counts, [0] * 20 + [1] * 100)) for k in range(80)])
    assert (p <= 0.05).sum() <= 9  # the 99th percentile of the binomial
    assert 0.4 < p.mean() < 0.65


@pytest.mark.parametrize("proportions", [False, True])
def test_depth_and_abundance_are_no_difference(proportions):
    p = []
    for seed in range(12):
        rng, counts = np.random.default_rng(seed), reads(600, seed).counts.to_numpy().astype(int)
        counts[:300] = rng.binomial(counts[:300], rng.choice([0.05, 0.3], 20))
        counts = pd.DataFrame(counts / counts.sum(axis=1, keepdims=True) if proportions else counts)
        p.append(p_value(split(counts, np.arange(600) // 300)))
    assert np.sum(np.less_equal(p, 0.05)) <= 3


def test_repeated_samples_are_no_difference_whether_named_or_found():
    tables = [reads(120, seed, repeats=4, depth=20_000, taxa=40) for seed in range(8)]
    grouped = [partial(split, t.counts, np.arange(120) // 60, t.metadata) for t in tables]
    blind = mcv.Recipe(related=False)
    assert np.median([p_value(table(), recipe=blind) for table in grouped]) <= 0.05
    assert np.median([p_value(table()) for table in grouped]) > 0.2
    assert np.median([p_value(table(groups="subject")) for table in grouped]) > 0.2


def test_a_batch_in_one_condition_needs_its_covariate():
    rng, batch = np.random.default_rng(0), np.r_[np.zeros(100), np.arange(100) % 2]
    values = pd.DataFrame(rng.normal(size=(200, 10)) + np.outer(batch, [3] * 4 + [0] * 6))
    table = partial(split, values, np.arange(200) // 100, pd.DataFrame({"batch": batch}))
    assert p_value(table(), recipe="continuous") <= 0.05
    assert p_value(table(covariates="batch"), recipe="continuous") > 0.05


def test_the_column_may_be_a_covariate(rewired):
    adjusted = mcv.Table(rewired.counts, metadata=rewired.metadata, covariates="state")
    plain, found = (
        mcv.compare_conditions(t, "state", permutations=19) for t in (rewired, adjusted)
    )
    pd.testing.assert_frame_equal(found.edges, plain.edges, atol=1e-4)


def test_row_order_changes_nothing_and_the_seed_little(rewired):
    compare = partial(mcv.compare_conditions, column="state", permutations=199)
    first, other = compare(rewired), compare(rewired, random_state=1)
    turned = compare(rewired.take(np.random.default_rng(0).permutation(300)))
    np.testing.assert_array_equal(turned.null, first.null)
    pd.testing.assert_frame_equal(turned.edges, first.edges, check_exact=True)
    pd.testing.assert_frame_equal(other.networks["ill"].edges, first.networks["ill"].edges)
    pairs = [set(each.differing["source"] + each.differing["target"]) for each in (first, other)]
    assert len(pairs[0] & pairs[1]) >= 0.75 * len(pairs[0] | pairs[1]) > 0


def test_a_condition_without_links_is_drawn_without_edges():
    counts = pd.concat([mcv.simulate("empty", samples=40, taxa=20).table.counts, reads(40).counts])
    table = split(counts.reset_index(drop=True), ["none"] * 40 + ["band"] * 40)
    result = mcv.compare_conditions(table, "state", permutations=19)
    assert result.summary["edges"]["none"] == 0 < result.summary["edges"]["band"]
    assert "No network is drawn for 'none'" in repr(result)


def test_a_hub_that_loses_its_partners_differs_in_degree():
    counts = mcv.simulate("hub", samples=300, taxa=40).table.counts.copy()
    counts.iloc[:150, 0] = np.random.default_rng(0).permutation(counts.iloc[:150, 0].to_numpy())
    table = split(counts, ["ill"] * 150 + ["well"] * 150)
    degrees = mcv.compare_conditions(table, "state", "featureless", permutations=99).degrees
    assert list(degrees.index[degrees["differs"]]) == ["t01"]
    assert degrees["degree_ill"]["t01"] <= 1 < 9 <= degrees["degree_well"]["t01"]


def test_one_series_differs_after_a_treatment_only_if_it_was_rewired():
    def before_and_after(seed, rewire):
        table = reads(200, seed, autocorrelation=0.85, depth=20_000)
        counts = table.counts.copy()
        if rewire:
            counts.iloc[100:, ::2] = np.roll(counts.iloc[100:, ::2], 50, axis=0)
        return p_value(split(counts, np.arange(200) // 100, table.metadata, time="day"))

    assert np.median([before_and_after(seed, False) for seed in range(8)]) > 0.2
    assert max(before_and_after(seed, True) for seed in range(3)) <= 0.05


def test_gaps_in_one_condition_weaken_no_measurement():
    rng, p = np.random.default_rng(0), []
    for seed in range(5):
        taxa = reads(600, seed).counts
        values = rng.normal(size=(600, 1)) + 0.3 * rng.normal(size=(600, 4))
        values[:300][rng.random((300, 4)) < 0.12] = np.nan
        facts = pd.DataFrame({"state": np.arange(600) // 300, "pH": rng.random(600)}, taxa.index)
        parts = {
            "taxa": mcv.Table(taxa, metadata=facts, variables=["pH"]),
            "acids": mcv.Table(pd.DataFrame(values, taxa.index, [*"abcd"]), kind="measurements"),
        }
        result = mcv.compare_conditions(mcv.join(parts), "state", "featureless", permutations=39)
        assert {"a", "pH", "t01"} <= set(result.degrees.index)
        p.append(result.p_value)
    assert np.median(p) > 0.1


def test_gaps_and_small_conditions_are_left_out_and_named():
    states = [1.0] * 30 + [2.0] * 30 + [3.0] * 5 + [np.nan] * 4
    result = mcv.compare_conditions(split(reads(69).counts, states), "state", permutations=19)
    assert result.summary["samples"].to_dict() == {"1": 30, "2": 30}
    assert "4 samples with no state" in result.notes[0]
    assert "Left out '3'" in result.notes[1]


def test_too_few_shuffles_are_pointed_out():
    table = reads(40, repeats=8)
    table = split(table.counts, np.arange(40) % 2, table.metadata, groups="subject")
    assert "only 32 different shuffles" in repr(mcv.compare_conditions(table, "state"))


@pytest.mark.parametrize(
    ("states", "message"),
    [
        (np.arange(60) / 2, "60 different numbers.*qcut"),
        (["a"] * 60, "'state' has 1"),
        (["a"] * 55 + ["b"] * 5, "too small: 'b'"),
        ([None] * 60, "is empty"),
        (["a", "N/A"] * 30, "'state' has 1"),
        (["gut", "skin", "Skin"] * 20, "'skin', 'Skin'"),
    ],
)
def test_unusable_columns(states, message):
    with pytest.raises(ValueError, match=message):
        p_value(split(reads(60).counts, states))


def test_unusable_tables():
    table = reads(60, repeats=30)
    with pytest.raises(ValueError, match="no metadata"):
        p_value(table.counts)
    with pytest.raises(ValueError, match="names the groups"):
        mcv.compare_conditions(table, "subject")
    with pytest.raises(ValueError, match="'subject' as a covariate"):
        p_value(split(table.counts, np.arange(60) % 2, table.metadata, groups="subject"))


@pytest.mark.parametrize("recipe", list(mcv.RECIPES))
def test_twins_whose_subjects_may_change_class(recipe):
    twins = mcv.load("twins")
    result = mcv.compare_conditions(
        twins, "weight_class", "pearson", recipe=recipe, permutations=19
    )
    assert list(result.networks) == ["lean", "obese", "overweight"]
    assert result.summary["drawn"].min() == 24
    assert np.isfinite(result.edges.select_dtypes(float)).all(axis=None)


def test_workers_and_the_cache_change_nothing(rewired, tmp_path, monkeypatch):
    compare = partial(mcv.compare_conditions, rewired, "state", permutations=59)
    alone = compare(n_jobs=1)
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path))
    np.testing.assert_array_equal(compare(n_jobs=2).null, alone.null)
    monkeypatch.setattr(conditions, "permutation_test", lambda *_: 1 / 0)
    pd.testing.assert_frame_equal(compare().edges, alone.edges)
    with pytest.raises(ZeroDivisionError):
        compare(random_state=1)


def test_a_condition_has_the_correlations_that_a_network_of_its_samples_has(rewired):
    edges = mcv.compare_conditions(rewired, "state", permutations=19).edges
    network = mcv.infer(rewired.select(state="well"), mcv.methods.Pearson(level=0))
    both = edges.merge(network.edges, on=["source", "target"])
    assert len(both) == len(edges)
    np.testing.assert_allclose(both["r_well"], both["weight"], atol=1e-9)
