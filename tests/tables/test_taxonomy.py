import hashlib

import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.tables import nicknames, taxonomy


def labels(*ids):
    return nicknames.labels(taxonomy.from_ids(pd.Index(ids))).tolist()


@pytest.mark.parametrize(
    ("taxon", "label"),
    [
        ("k__Bacteria; g__Blautia; s__producta", "Blautia producta"),
        ("k__Bacteria|g__Dorea|s__Dorea_longicatena", "Dorea longicatena"),
        ("Bacteria;Firmicutes;Bacilli", "Bacilli"),
        ("d__Bacteria;f__Oscillospiraceae;g__uncultured", "Oscillospiraceae (unclassified)"),
        ("Unassigned;__;__", "Unassigned"),
        ("0123456789abcdef" * 2, "ASV 012345"),
        ("ACGT" * 20, "ASV " + hashlib.md5(b"ACGT" * 20).hexdigest()[:6]),
        *((text, text) for text in ["<b>x</b>", "</script>", "$a_b$", "=1+1", "007", "NA"]),
    ],
)
def test_labels(taxon, label):
    assert labels(taxon) == [label]


def test_labels_are_short_and_unique():
    made = labels("g__A", "k__B;g__A", "A #1", "x" * 40 + "1" + "y" * 40, "x" * 40 + "2" + "y" * 40)
    assert len(set(made)) == 5
    assert max(map(len, made)) <= nicknames.LABEL_WIDTH + 3


@pytest.mark.parametrize(
    "taxon", ["UNKNOWN", "unclassified", "Unassigned;Other;Other", "k__unidentified;__"]
)
def test_bins_of_nothing_are_unassigned(taxon):
    assert taxonomy.is_unassigned(taxon)


@pytest.mark.parametrize(
    "taxon", ["k__Bacteria;__", "Lachnospiraceae_unclassified", "unknown_7", "NA"]
)
def test_partly_named_taxa_are_not(taxon):
    assert not taxonomy.is_unassigned(taxon)


DEEP = "Eukaryota;Amorphea;Obazoa;Opisthokonta;Nucletmycea;Fungi;Dikarya;Ascomycota"
USUAL = "Bacteria;Firmicutes;Bacilli;Lactobacillales;Streptococcaceae;Streptococcus"


def ranks(*lineages):
    return taxonomy.named_levels(taxonomy.from_lineages(pd.Series(lineages)))


def table_of(*lineages):
    return mcv.Table(pd.DataFrame([range(1, len(lineages) + 1)], columns=lineages))


def test_deep_lineages_and_their_shorter_relatives_get_no_rank_names():
    deep, short, usual = ranks(DEEP, "Eukaryota;Amorphea", USUAL + ";;D_7__;D_8__")
    assert list(deep) == [f"level{number}" for number in range(1, 9)]
    assert short == {"level1": "Eukaryota", "level2": "Amorphea"}
    assert usual["genus"] == "Streptococcus"
    assert ranks("cellular organisms; Bacteria")[0]["level2"] == "Bacteria"
    assert labels(DEEP, USUAL) == ["Ascomycota", "Streptococcus"]


def test_collapsing_never_mixes_ranks_with_levels():
    table = table_of(DEEP, "Eukaryota;Amorphea", USUAL)
    with pytest.raises(ValueError, match="exclude='Eukaryota'"):
        table.collapse("genus")
    assert table.exclude("Eukaryota").collapse("genus").labels.tolist() == ["Streptococcus"]
    with pytest.raises(ValueError, match="exclude='Bacteria'"):
        table.collapse("level2")
    pooled = table.exclude("Bacteria").collapse("level2")
    assert pooled.counts.rename(columns=pooled.labels).to_dict("list") == {"Amorphea": [3]}
    with pytest.raises(ValueError, match=r"'level1'.*a column per rank"):
        table_of(DEEP).collapse("genus")


@pytest.mark.parametrize(
    "lineage",
    [
        "k__A;p__B;sh__SH1.10FU",
        "sk__;k__A;ks__Sub;p__B;ps__Sub",
        "k:A,d:Division,p:B",
        "Root [100%]; A [99.1%]; B [80%]; unclassified_B [80%]",
    ],
    ids=["UNITE", "RESCRIPt", "PR2 for SINTAX", "IDTAXA"],
)
def test_minor_ranks_and_scores_are_not_names(lineage):
    assert ranks(lineage) == [{"kingdom": "A", "phylum": "B"}]


def test_rank_columns_go_from_broad_to_fine():
    given = pd.DataFrame({"species": ["A b"], "genus": ["A"], "superkingdom": ["Bacteria"]})
    assert list(taxonomy.tidy(given)) == ["superkingdom", "genus", "species"]


TAIL = "Bacillota;Bacilli;Lactobacillales;Streptococcaceae;Streptococcus"


@pytest.mark.parametrize(
    "head", ["", "Bacteria;", "Bacteria;Bacteria_none;", "Bacteria;Bacillati;", "Root;Bacteria;"]
)
@pytest.mark.parametrize("end", ["", ";Streptococcus mitis", ";?"])
def test_the_endings_of_names_place_the_ranks(head, end):
    full, short = ranks(head + TAIL + end, head + "Bacillota;Clostridia")
    assert [full[rank] for rank in taxonomy.RANKS[2:7]] == TAIL.split(";")
    assert full.get("species") == (end[1:] if " " in end else None)
    assert (short["phylum"], short["class"]) == ("Bacillota", "Clostridia")


def test_a_lineage_that_skips_a_rank_is_not_shifted():
    *_, odd = ranks(USUAL, USUAL + ";mitis", "Bacteria;Cyanobacteria;Nostocales;Nostocaceae;Nostoc")
    assert list(odd) == ["kingdom", "phylum", "order", "family", "genus"]


@pytest.mark.parametrize("kingdom", ["Bacteria_none", "Bacillati"])
def test_an_extra_level_is_found_above_the_orders(kingdom):
    assert ranks(f"Bacteria;{kingdom};Bacillota")[0]["phylum"] == "Bacillota"


@pytest.mark.parametrize("taxon", ["Root", "?;?;?", "Unknown;Unknown_none;Unknown"])
def test_a_row_of_words_for_no_name_is_a_bin(taxon):
    assert table_of(USUAL, taxon).unassigned == (taxon,)
    assert ranks(taxon) == [{}]


def test_names_that_stand_alone_get_a_rank_only_from_evidence():
    assert ranks("Dorea longicatena", "Lachnospiraceae", "Rothia")[0] == {
        "level1": "Dorea longicatena"
    }
    assert ranks("Bacteria", "Archaea")[1] == {"kingdom": "Archaea"}
    assert ranks("Lachnospiraceae", "Bacillaceae")[1] == {"family": "Bacillaceae"}
