import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.tables.terms import coded_like


def table_of(values, name="x", role="covariates"):
    counts = pd.DataFrame(np.full((len(values), 2), 5))
    return mcv.Table(counts, metadata=pd.DataFrame({name: values}), **{role: name})


@pytest.mark.parametrize(("name", "levels", "each"), [("x", 3, 4), ("x", 12, 4), ("Seq run", 3, 1)])
def test_numbered_batches_are_levels(name, levels, each):
    numbers = list(range(1, levels + 1)) * each
    lettered = table_of([f"b{number}" for number in numbers], name).design()
    assert np.array_equal(table_of(numbers, name).design(), lettered)


def test_numbered_batches_give_the_network_of_lettered_ones():
    counts, batch = mcv.simulate(samples=90, taxa=15).table.counts, np.arange(90) % 3 + 1
    counts.iloc[batch == 2, :5] *= 6
    facts = pd.DataFrame({"a": batch, "b": [f"b{each}" for each in batch]}, counts.index)
    numbered, lettered = (mcv.infer(mcv.Table(counts, metadata=facts, covariates=c)) for c in "ab")
    assert len(lettered.edges)
    pd.testing.assert_frame_equal(numbered.edges, lettered.edges)


@pytest.mark.parametrize("values", [list(range(20, 60)) * 5, [0.5, 1, 2] * 9, [9, 20, 9, 40]])
def test_quantities_stay_one_term(values):
    assert table_of(values).design()["x"].tolist() == values


def test_new_samples_are_coded_as_the_old():
    def coded(new, old):
        return coded_like(table_of(new).metadata, ["x"], table_of(old).design().columns)

    assert coded([3, 7], [1, 2, 3] * 4).to_numpy().tolist() == [[0, 0, 1], [0, 0, 0]]
    assert coded([1, 2, 3] * 4, [0.5, 2]).shape == (12, 1)
    with pytest.raises(ValueError, match="was numeric"):
        coded(["a", "b"], [0.5, 2])


@pytest.mark.parametrize("gap", [None, "", "NA", "missing", "Not provided", "not applicable"])
def test_a_few_gaps_cost_no_samples(gap):
    table = table_of(["gut", "skin"] * 2 + [gap])
    assert table.design().isna().to_numpy().tolist() == [[False] * 2] * 4 + [[True] * 2]
    assert "missing for 1 sample ('4')" in table.notes[-1]
    assert table.select("x!=").shape[0] == table.select("x=gut,skin").shape[0] == 4
    values = table_of(["6.5", "7", "5", "8", gap], role="variables").variable_values()["x"]
    np.testing.assert_array_equal(values, [6.5, 7, 5, 8, np.nan])


@pytest.mark.parametrize("role", ["covariates", "variables"])
def test_many_gaps_are_an_error(role):
    with pytest.raises(ValueError, match=r"2 samples: '1', '3'\. Up to 20%"):
        table_of([1.5, None, 2, None, 3], role=role)


@pytest.mark.parametrize(
    ("values", "one"),
    [
        (["yes", "no"], "yes"),
        (["case", "control"], "case"),
        (["wet", "dry"], "wet"),
        ([True, False], "True"),
        (pd.Categorical(["after", "before"], ["before", "after"], ordered=True), "after"),
    ],
)
def test_two_levels_are_zero_and_one(values, one):
    table = table_of(values, role="variables")
    assert table.variable_values()["x"].tolist() == [1, 0]
    assert f"is 1 for {one!r}" in table.notes[0]


def test_what_cannot_be_a_variable():
    with pytest.raises(ValueError, match=r"3 levels.*covariates="):
        table_of(list("abc"), role="variables")
    with pytest.raises(ValueError, match="numbers, but also '7o'"):
        table_of(["1", "2", "7o"], role="variables")
    with pytest.raises(ValueError, match="named like a taxon"):
        table_of([1, 2], name="0", role="variables")
    with pytest.raises(ValueError, match="both a variable and a covariate"):
        table_of([1, 2]).using(covariates="x", variables="x")


def test_a_level_for_nearly_every_sample_suggests_groups():
    with pytest.raises(ValueError, match=r"89 levels for 90 samples.*groups="):
        table_of([f"p{number % 89}" for number in range(90)])


def test_typos_are_never_hidden_among_many_levels():
    sites = [*"abcdefg", "Terminal ileum", "Transverse colon"] * 3
    table = table_of([*sites, "Terminalileum", "Transverse colno"])
    assert table.design()["x=Terminal ileum"].sum() == 4
    assert table.select("x=Terminal ileum").shape[0] == 4
    assert "one 'Terminalileum' is taken as 'Terminal ileum'" in table.notes[1]
    assert "'Transverse colno' is seen once" in table.notes[2]
