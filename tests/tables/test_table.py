import numpy as np
import pandas as pd
import pytest

from mcvlib.tables.table import Table, as_table

SAMPLES = list("abcd")
COUNTS = pd.DataFrame(np.arange(20.0).reshape(4, 5), index=SAMPLES, columns=list("vwxyz"))
METADATA = pd.DataFrame(
    {
        "subject": ["p", "q", "p", "r"],
        "site": ["gut", "skin", "gut", "oral"],
        "age": [9, 20, 9, 40],
    },
    index=SAMPLES,
)
TAXONOMY = pd.DataFrame(
    {"Taxon": ["f__F;g__Dorea", "f__F;g__Dorea", "f__G;g__Dorea", "f__G;g__", "Unassigned"]},
    index=COUNTS.columns,
)


@pytest.fixture
def table():
    return Table(
        COUNTS,
        taxonomy=TAXONOMY.iloc[::-1],
        metadata=METADATA.iloc[::-1],
        groups="subject",
        covariates=["site", "age"],
    )


def test_counts_are_a_float_copy_with_text_ids():
    frame = pd.DataFrame(np.ones((2, 2)))
    counts = as_table(frame).counts
    assert not np.shares_memory(counts.to_numpy(), frame.to_numpy())
    assert counts.to_dict() == {"0": {"0": 1, "1": 1}, "1": {"0": 1, "1": 1}}
    assert set(Table(frame.astype("Int64")).counts.dtypes) == {np.dtype(float)}


def test_without_annotations():
    table = Table(COUNTS)
    assert as_table(table) is table
    assert table.design().shape == table.metadata.shape == (4, 0)
    assert table.taxonomy.shape == (5, 0)
    assert table.group_codes().tolist() == [0, 1, 2, 3]


def test_groups_and_design_follow_the_ids(table):
    assert table.group_codes().tolist() == [0, 1, 0, 2]
    assert table.design().loc["b"].to_dict() == {
        "site=gut": 0,
        "site=oral": 0,
        "site=skin": 1,
        "age": 20,
    }
    assert "'site' is taken as categorical, with 3 levels" in table.notes[0]
    assert "'age' is taken as numeric" in table.notes[1]


def test_take_keeps_levels_that_it_does_not_see(table):
    part = table.take([2, 0])
    assert part.counts.index.tolist() == part.metadata.index.tolist() == ["c", "a"]
    assert part.design().to_numpy().tolist() == [[1, 0, 0, 9]] * 2
    assert len(table.counts) == 4


def test_using_replaces_the_design(table):
    other = table.using(groups="site")
    assert (other.groups, other.covariates, other.notes) == ("site", (), ())
    assert (table.groups, table.design().shape) == ("subject", (4, 4))


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (COUNTS.to_numpy(), {}, "not ndarray"),
        (COUNTS.iloc[:0], {}, "empty"),
        (COUNTS.set_axis([1, "1", 2, 3]), {}, "sample ids are repeated: '1'"),
        (COUNTS.replace(7, np.nan), {}, "row 'b', column 'x' is empty"),
        (COUNTS.replace(7, np.inf), {}, "row 'b', column 'x' holds 'inf'"),
        (COUNTS.assign(organ="gut"), {}, "column 'organ' holds 'gut'.*metadata"),
        (COUNTS, {"unassigned": "u"}, "'u', which the table lacks"),
        (COUNTS, {"groups": "subject"}, "no metadata"),
        (COUNTS, {"metadata": "samples.csv"}, "mcv.load"),
        (COUNTS, {"metadata": METADATA.set_axis([1, 2, 3, 4])}, "lacks 4 of the table's 4"),
        (COUNTS, {"metadata": METADATA.rename({"a": "A"})}, "'a'.*'A'.*differs in case"),
        (COUNTS, {"kind": "counts"}, "not 'counts'"),
        (COUNTS, {"metadata": METADATA, "covariates": "sex"}, "'subject', 'site', 'age'"),
        (COUNTS, {"metadata": METADATA.replace("q", None), "groups": "subject"}, "sample: 'b'"),
        (COUNTS, {"metadata": METADATA.replace("q", "P"), "groups": "subject"}, "'p', 'P'"),
    ],
)
def test_defects_are_named(counts, options, message):
    with pytest.raises(ValueError, match=message):
        Table(counts, **options)


def test_a_typo_does_not_turn_ages_into_categories():
    metadata = pd.DataFrame(
        {"age": [*map(str, range(30)), "3o", "1"], "id": list(map(chr, range(65, 97)))}
    )
    with pytest.raises(ValueError, match="numbers, but also '3o'"):
        Table(pd.DataFrame(np.ones((32, 2))), metadata=metadata, covariates="age")
    with pytest.raises(ValueError, match=r"32 levels for 32 samples.*groups="):
        Table(pd.DataFrame(np.ones((32, 2))), metadata=metadata, covariates="id")


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        (["site=gut, skin"], "abc"),
        (["site!=gut"], "bd"),
        (["age>=20"], "bd"),
        (["age=9.0"], "ac"),
        (["age<40", "site!=gut"], "b"),
    ],
)
def test_select(table, conditions, kept):
    part = table.select(*conditions)
    pd.testing.assert_frame_equal(part.counts, COUNTS.loc[list(kept)])
    assert f"Selected {len(kept)} of 4 samples" in part.notes[0]
    assert part.design().any().all()


def test_select_by_keyword(table):
    assert table.select(site=["gut", "oral"], age=40).counts.index.tolist() == ["d"]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("site", "Write it as"),
        ("place=gut", "no column 'place'"),
        ("site=gut,skn", "'skn'.*'gut', 'skin', 'oral'"),
        ("site>1", "needs numbers"),
        ("age>99", "No sample"),
    ],
)
def test_mistaken_selections(table, condition, message):
    with pytest.raises(ValueError, match=message):
        table.select(condition)


@pytest.mark.parametrize(
    ("names", "kept"),
    [(["w"], "vxyz"), (["DOREA"], "yz"), (["f__G; g__Dorea"], "vwyz"), (["F", "z"], "xy")],
)
def test_exclude(table, names, kept):
    part = table.exclude(*names)
    pd.testing.assert_frame_equal(part.counts, COUNTS[list(kept)])
    assert part.taxonomy.index.tolist() == list(kept)


def test_exclude_takes_whole_names_only(table):
    with pytest.raises(ValueError, match="Cannot exclude 'Dor'"):
        table.exclude("F", "Dor")


def test_collapse_keeps_every_read_and_namesakes_apart(table):
    genera = table.collapse("Genus")
    assert genera.counts.loc["b"].to_dict() == {
        "f__F;g__Dorea": 5 + 6,
        "f__G;g__Dorea": 7,
        "f__G": 8,
        "Unassigned": 9,
    }
    assert genera.unassigned == ("Unassigned",)
    assert genera.labels.tolist() == ["Dorea #1", "Dorea #2", "G (unclassified)", "Unassigned"]
    assert (genera.groups, genera.covariates) == (table.groups, table.covariates)
    pd.testing.assert_frame_equal(genera.collapse("family").counts, table.collapse("family").counts)
    with pytest.raises(ValueError, match="'family', 'genus'"):
        table.collapse("order")


def test_names_may_be_lists_or_numbers_and_groups_false(table):
    assert list(table.exclude(["v", "w"], "x").counts) == ["y", "z"]
    assert table.using(groups=False).groups is None
    numbered = Table(COUNTS, metadata=METADATA.set_axis([2, 1, 0], axis=1), covariates=0)
    assert numbered.design()["0"].tolist() == [9, 20, 9, 40]


def test_a_frames_unassigned_bins_are_found_as_a_files_are():
    frame = COUNTS.rename(columns={"z": "Unassigned;__;__"})
    assert Table(frame).unassigned == ("Unassigned;__;__",)
    assert Table(frame, unassigned=[]).exclude("v").unassigned == ()


GENERA = ["Blautia", "Bacteroides", "Prevotella", "Streptococcus", "Lachnospiraceae"]


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (COUNTS.set_axis([f"Otu{n}" for n in range(5)], axis=1), {}),
        (COUNTS, {"metadata": METADATA}),
        (COUNTS, {"taxonomy": TAXONOMY}),
        (COUNTS.rename_axis(columns="#OTU ID"), {}),
    ],
)
def test_a_frame_with_taxa_in_rows_is_turned(frame, options):
    table = Table(frame.T, **options)
    np.testing.assert_array_equal(table.counts, COUNTS)
    assert "Took the rows for taxa" in table.notes[0]


@pytest.mark.parametrize(
    "frame", [COUNTS.set_axis(GENERA, axis=1), COUNTS.set_axis(["S1", "S2", "S3", "S4"])]
)
def test_a_frame_that_only_seems_turned_is_refused(frame):
    with pytest.raises(ValueError, match='taxa="rows" or taxa="columns"'):
        Table(frame.T)
    assert Table(frame).shape == Table(frame.T, taxa="rows").shape == (4, 5)
    assert Table(frame.T, taxa="columns").shape == (5, 4)


def test_facts_among_plain_taxa_become_metadata():
    facts = {"Richness": [4, 5, 5, 5], "Age (years)": [9, 20, 9, 40]}
    table = Table(COUNTS.set_axis(GENERA, axis=1).assign(**facts))
    assert (list(table.counts), table.metadata.to_dict("list")) == (GENERA, facts)
    for abundances in (COUNTS, COUNTS.div(COUNTS.sum(axis=1), axis=0)):
        assert Table(abundances.assign(**facts)).metadata.to_dict("list") == facts


def test_facts_stay_nodes_where_the_rest_are_not_abundances():
    facts = {"pH": [4, 5, 5, 5], "age": [9, 20, 9, 40]}
    for rest in (COUNTS - 3, COUNTS / 7, COUNTS[["v", "w"]]):
        assert Table(rest.assign(**facts)).metadata.columns.empty
    for options in ({"taxa": "columns"}, {"kind": "measurements"}):
        assert Table(COUNTS.assign(**facts), **options).shape == (4, 7)


def test_rows_under_the_numbers_of_a_database_are_not_taken_for_samples():
    counts = (COUNTS + 1) * [1, 10, 100, 1000, 3]
    with pytest.raises(ValueError, match='taxa="rows" or taxa="columns"'):
        Table(counts.set_axis(["4479946", "145205", "4436710", "244331", "813"], axis=1).T)
    assert Table(counts.set_axis(["2003650", "2005650", "2007660", "2009650"])).shape == (4, 5)


@pytest.mark.parametrize("word", ["Not-applicable", "NotProvided", "not determined"])
def test_words_for_a_gap_in_any_spelling(word):
    table = Table(COUNTS, metadata=METADATA.replace("q", word))
    assert table.select("subject!=").counts.index.tolist() == ["a", "c", "d"]
