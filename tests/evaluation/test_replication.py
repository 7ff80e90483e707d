import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv


@pytest.fixture(scope="module")
def cohorts():
    counts = mcv.simulate("band", samples=300, taxa=40, random_state=2).table.counts
    return counts[:150], counts[150:]


@pytest.fixture(scope="module")
def network(cohorts):
    return mcv.infer(cohorts[0])


def with_genera(counts, genera):
    return mcv.Table(counts, taxonomy=pd.DataFrame({"genus": list(genera)}, counts.columns))


def test_true_edges_hold_and_predict(network, cohorts):
    found = mcv.replicate(network, cohorts[1])
    assert found.share > 0.85
    assert 0 < found.chance < 0.08
    assert 0.2 < found.gain_low < found.gain < found.gain_high
    assert found.verdict.startswith("The network replicates in table (150 samples)")


@pytest.mark.parametrize(
    "design",
    [{"depth_spread": 1.2}, {"batches": 2}, {"repeats": 5}, {"autocorrelation": 0.9}],
    ids=str,
)
@pytest.mark.parametrize("method", ["lasso", "pearson"])
def test_nothing_holds_among_independent_taxa(cohorts, method, design):
    other = mcv.simulate("empty", taxa=40, random_state=4, **design).table
    found = mcv.replicate(mcv.infer(cohorts[0], method), other)
    assert found.share < 0.15
    assert found.chance < 0.09
    assert found.gain_low < 0
    assert "does not clearly hold" in found.verdict


def test_the_correlation_is_that_of_the_other_cohort(network_of):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(80, 4)), columns=list("abcd"))
    values["b"] += values["a"]
    rows = [("a", "b", 0.5), ("a", "c", 0.4, 0), ("a", "z", 0.3)]
    found = mcv.replicate(network_of(rows, method="pearson"), values, recipe="continuous")
    assert found.edges["correlation"][0] == pytest.approx(values["a"].corr(values["b"]))
    assert found.edges["outcome"].tolist() == ["holds", "unsigned", "no match there"]
    assert (found.tested, found.share) == (1, 1)
    turned = mcv.replicate(network_of([("a", "b", -0.5)]), values, recipe="continuous")
    assert turned.edges["outcome"].tolist() == ["reversed"]


def test_taxa_are_matched_by_lineage_when_each_study_numbered_its_own(network, cohorts):
    first, second = cohorts
    genera = "Genus" + first.columns
    renumbered = second.iloc[:, ::-1].set_axis(first.columns, axis=1)
    found = mcv.replicate(
        mcv.infer(with_genera(first, genera)), with_genera(renumbered, genera[::-1])
    )
    assert set(found.taxa["by"]) == {"lineage"}
    assert found.share == mcv.replicate(network, second).share
    assert "same ids name different taxa" in found.notes[0]


def test_a_lineage_that_several_taxa_share_is_not_guessed(cohorts):
    first, second = cohorts
    genera = ["Blautia", "Blautia", *("Genus" + first.columns[2:])]
    found = mcv.replicate(
        mcv.infer(with_genera(first, genera)), with_genera(second.add_prefix("x"), genera)
    )
    assert found.taxa["match"].isna().tolist() == [True] * 2 + [False] * 38
    assert "Collapse both" in repr(found)


def test_rare_taxa_are_not_counted_as_failures(network, cohorts):
    found = mcv.replicate(network, cohorts[1].assign(t02=0))
    touched = (found.edges[["source", "target"]] == "t02").any(axis=1)
    assert set(found.edges["outcome"][touched]) == {"set aside there"}
    assert found.tested == len(network.edges) - touched.sum()


def test_bad_input_is_refused(network, cohorts):
    with pytest.raises(ValueError, match="Matched 0 of 40 taxa"):
        mcv.replicate(network, cohorts[1].add_prefix("x"))
    with pytest.raises(ValueError, match="takes a network first"):
        mcv.replicate(*cohorts)
    with pytest.raises(ValueError, match="The other table has 4 usable samples"):
        mcv.replicate(network, cohorts[1][:4])


def test_an_empty_network_has_nothing_to_test(cohorts):
    found = mcv.replicate(mcv.infer(cohorts[0], "depth"), cohorts[1])
    assert "no edge that can be tested" in found._repr_html_()


def test_it_is_saved_whole_and_shows_names_as_text(network, cohorts, tmp_path, assert_same):
    found = mcv.replicate(network, mcv.Table(cohorts[1].drop(columns="t05"), name="<b>"))
    found.save(tmp_path / "found.zip")
    assert_same(mcv.read(tmp_path / "found.zip"), found)
    assert "&lt;b&gt;" in found._repr_html_()


def test_a_network_net_of_gradients_is_tested_net_of_them():
    counts = mcv.simulate("band", samples=400, gradients=1).table.counts
    network = mcv.infer(counts[:200], "latent")
    found = mcv.replicate(network, counts[200:])
    assert len(network.gradients) >= 1
    assert found.share > 0.85
    assert found.gain_low > 0.2
