import re

import pytest

import mcvlib as mcv

METAPHLAN = """#mpa_vJan21
clade_name\tNCBI_tax_id\ta\tb
UNCLASSIFIED\t-1\t10\t0
k__Bacteria\t2\t90\t100
k__Bacteria|g__Dorea\t2|5\t90\t100
k__Bacteria|g__Dorea|s__Dorea_one\t2|5|6\t60\t25
k__Bacteria|g__Dorea|s__Dorea_one|t__SGB1\t2|5|6|\t60\t25
k__Bacteria|g__Dorea|s__Dorea_two\t2|5|7\t30\t75
"""
KRAKEN = """ 10.00\t10\t10\tU\t0\tunclassified
 90.00\t90\t0\tR\t1\troot
 90.00\t90\t5\tD\t2\t  Bacteria
 60.00\t60\t10\tG\t3\t    Dorea
 50.00\t50\t45\tS\t4\t      Dorea one
  5.00\t5\t5\tS1\t5\t        Dorea one K12
 25.00\t25\t0\tD1\t6\t    unclassified Bacteria
 25.00\t25\t25\tS\t7\t      bacterium X
"""
BRACKEN = (
    "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\t"
    "added_reads\tnew_est_reads\tfraction_total_reads\n"
)


def by_label(table):
    return table.counts.rename(columns=table.labels).to_dict("list")


def test_metaphlan_gives_species_and_the_unassigned_share(load):
    table = load(METAPHLAN)
    assert by_label(table) == {
        "UNCLASSIFIED": [10, 0],
        "Dorea one": [60, 25],
        "Dorea two": [30, 75],
    }
    assert table.unassigned == ("UNCLASSIFIED",)
    assert by_label(load(METAPHLAN, rank="genus")) == {"UNCLASSIFIED": [10, 0], "Dorea": [90, 100]}
    with pytest.raises(ValueError, match="no rows at the rank 'order'"):
        load(METAPHLAN, rank="order")


@pytest.mark.parametrize(
    "head",
    [
        "",
        "#SampleID\tMetaphlan2_Analysis\n",
        "#mpa_v30\n#SampleID\tMetaphlan_Analysis\n"
        "#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n",
    ],
    ids=["mpa style", "MetaPhlAn 2", "MetaPhlAn 3"],
)
def test_a_single_profile_is_named_after_its_file(write, head):
    rows = [("k__A", 100), ("k__A|s__B", 70), ("k__A|s__C", 30)]
    tax_id = "2\t" if "NCBI" in head else ""
    text = head + "".join(f"{clade}\t{tax_id}{share}\n" for clade, share in rows)
    counts = mcv.load(write(text, "gut1.txt")).counts
    assert counts.to_dict("index") == {"gut1": {"k__A|s__B": 70, "k__A|s__C": 30}}


def test_unranked_clades_are_not_species(load):
    levels = ["k__A", "x__B", "p__C", "c__D", "o__E", "f__F", "x__G", "s__H"]
    text = "".join("|".join(levels[:depth]) + "\t9\n" for depth in range(1, 9))
    assert by_label(load(text)) == {"H": [9]}


def test_a_stack_of_bare_names_is_found_by_its_sums(load):
    text = "taxon,a\nk__A,{}\np__B,6\np__C,4\ng__D,6\ng__E,3\n"
    assert by_label(load(text.format(10))) == {"D": [6], "E": [3]}
    assert load(text.format(1)).counts.shape == (1, 5)


def test_bins_beside_their_relatives_are_not_a_stack(load):
    table = load("#OTU ID\ta\tb\nk__A;p__B\t1\t9\nk__A;p__B;c__C\t5\t2\nk__A;p__B;c__D\t7\t3\n")
    assert table.counts.sum(axis=1).tolist() == [13, 14]


def test_kraken_lineages_follow_the_indentation(load):
    table = load(KRAKEN)
    assert table.counts.iloc[0].to_dict() == {
        "unclassified": 10,
        "d__Bacteria|g__Dorea|s__Dorea one": 50,
        "d__Bacteria|s__bacterium X": 25,
    }
    assert by_label(load(KRAKEN, rank="genus")) == {"unclassified": [10], "Dorea": [60]}


def test_combined_kraken_reports(load):
    text = (
        "#Number of Samples: 2\n#perc\ttot_all\ttot_lvl\ta_all\ta_lvl\tb_all\t"
        "b_lvl\tlvl_type\ttaxid\tname\n"
        "100\t9\t2\t4\t1\t5\t1\tG\t3\tDorea\n77\t7\t7\t3\t3\t4\t4\tS\t4\t  Dorea one\n"
    )
    assert load(text).counts.to_dict() == {"g__Dorea|s__Dorea one": {"a": 3, "b": 4}}


def test_combined_bracken_takes_reads_and_keeps_namesakes_apart(load):
    text = (
        "name\ttaxonomy_id\ttaxonomy_lvl\ta_num\ta_frac\n"
        "Bacillus\t1386\tG\t8\t0.8\nBacillus\t55087\tG\t1\t0.1\nDorea\t9\tG\t1\t0.1\n"
    )
    assert load(text).counts.loc["a"].to_dict() == {
        "Bacillus 1386": 8,
        "Bacillus 55087": 1,
        "Dorea": 1,
    }


def test_a_folder_of_profiles_is_one_table(write):
    write(BRACKEN + "Dorea\t1\tG\t5\t1\t6\t1.0\n", "run/a.bracken")
    write(BRACKEN + "Rothia\t2\tG\t1\t1\t2\t0.4\nDorea\t1\tG\t3\t0\t3\t0.6\n", "run/b.bracken")
    metadata = write("id,site\nb,skin\na,gut\n", "run/samples.csv")
    table = mcv.load(metadata.parent, metadata=metadata)
    assert table.counts.to_dict() == {"Dorea": {"a": 6, "b": 3}, "Rothia": {"a": 0, "b": 2}}
    assert table.taxonomy["genus"].tolist() == ["Dorea", "Rothia"]
    assert table.metadata["site"].tolist() == ["gut", "skin"]


def test_only_like_profiles_are_merged(write):
    kraken = write(KRAKEN, "a.kreport")
    with pytest.raises(ValueError, match="differ in kind"):
        mcv.load([kraken, write(BRACKEN + "Dorea\t1\tG\t5\t1\t6\t1.0\n", "b.bracken")])
    with pytest.raises(ValueError, match="holds 2 samples"):
        mcv.load([kraken, write(METAPHLAN)])


@pytest.mark.parametrize("lines", [1, 3, 4], ids=["no clade", "a domain", "no species"])
def test_a_blank_control_among_profiles(write, lines):
    blank = "".join(KRAKEN.splitlines(keepends=True)[:lines])
    table = mcv.load([write(blank, "blank.kreport"), write(KRAKEN, "gut.kreport")])
    assert by_label(table) == {
        "unclassified": [10, 10],
        "Dorea one": [0, 50],
        "bacterium X": [0, 25],
    }


def test_a_kraken_report_without_its_tree(load):
    with pytest.raises(ValueError, match="no indented clades"):
        load(re.sub(r"\t +", "\t", KRAKEN))


def test_a_deep_stack_without_prefixes_needs_its_level(load):
    text = "taxon,a\n" + "".join("|".join("ABCDEFGHI"[:n]) + ",9\n" for n in range(1, 10))
    text += "X,5\nX|Y,5\nX|Y|Z,5\n"
    with pytest.raises(ValueError, match="rank='level6'"):
        load(text)
    assert list(load(text, rank="level3").counts) == ["A|B|C", "X|Y|Z"]


def test_stratified_functions_are_not_ranks(load):
    with pytest.raises(ValueError, match="HUMAnN"):
        load("id\ta\nP1\t4\nP1|g__A.s__A_b\t1\nP1|unclassified\t3\n", taxa="rows")
