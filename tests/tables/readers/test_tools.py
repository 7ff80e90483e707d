"""The kinds of table that particular tools write, each in several spellings."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv


def tabbed(text):
    return text.replace(",", "\t")


#: Each holds the samples a and b, with 1 and 3 of two taxa in a, and 2 and 4 in b.
TABLES = {
    "PICRUSt2": "pathway,description,a,b\nPWY-1,one route,1,2\nPWY-2,another,3,4\n",
    "any text, anywhere": "id,a,best hit,b,remark\nOtu1,1,AB12,2,\nOtu2,3,CD34,4,odd\n",
    "taxpasta": "taxonomy_id,name,rank,a,b\n7,Dorea,genus,1,2\n8,Rothia,genus,3,4\n",
    "mOTUs": "# call\n#consensus_taxonomy,NCBI_tax_id,a,b\nA [m_1],5,1,2\nB [m_2],NA,3,4\n",
    "mOTUs 4": "#tool=4,database=4,mode=x,values=counts\nmOTU,Taxonomy,a,b\nm_1,d__A;p__B,1,2\n"
    "m_2,d__A;p__C,3,4\n",
    "ranks in a stack": "taxonomy_id,name,rank,a,b\n2,A,phylum,4,6\n5,B,genus,4,6\n"
    "7,B c,species,1,2\n8,B d,species,3,4\n",
    "FROGS": "#comment,blast_taxonomy,blast_perc_identity,blast_evalue,observation_name,"
    "observation_sum,a,b\nno data,A;B;C,99.1,0,Cluster_1,3,1,2\n"
    "no data,A;B;D,multi-identity,no data,Cluster_2,7,3,4\n",
    "EPI2ME": "genus,a,b,total,superkingdom,kingdom,tax\nDorea,1,2,3,Bacteria,Bacteria_none,"
    "Bacteria;Bacteria_none;Dorea\nRothia,3,4,7,Bacteria,Bacteria_none,Bacteria;Bacteria_none;Rothia\n",
    "CoverM": "Genome,a Mean,a Read Count,a Length,b Mean,b Read Count,b Length\n"
    "unmapped,NA,NA,NA,NA,NA,NA\nbin.1,0.5,1,900,0.7,2,900\nbin.2,0.1,3,800,0.2,4,800\n",
    "CoverM, one measure": "Contig,a Trimmed Mean,b Trimmed Mean\nk1,1,2\nk2,3,4\n",
    "CoverM, long": "Sample,Genome,Mean,Read Count\na,unmapped,NA,NA\na,x,9,1\na,y,9,3\n"
    "b,unmapped,NA,NA\nb,x,9,2\nb,y,9,4\n",
    "psmelt": ",OTU,Sample,Abundance,site,Genus\n3,x,a,1,gut,Dorea\n1,y,a,3,gut,Rothia\n"
    "2,y,b,4,skin,Rothia\n4,x,b,2,skin,Dorea\n",
    "Kaiju": "file,percent,reads,taxon_id,taxon_name\nout/a.out,25,1,7,Bacillus\n"
    "out/a.out,75,3,8,Bacillus\nout/b.out,33,2,7,Bacillus\nout/b.out,67,4,8,Bacillus\n",
    "taxpasta, long": "taxonomy_id,count,sample\n7,1,a\n8,3,a\n7,2,b\n8,4,b\n",
    "taxpasta, with lineages": "taxonomy_id,name,id_lineage,a,b\n7,Dorea,1;2;7,1,2\n"
    "8,Rothia,1;2;8,3,4\n",
    "long, under any heading": "sample,n,taxon,age\na,1,x,9\na,3,y,9\nb,2,x,7\nb,4,y,7\n",
    "a row that is commented out": "OTU,a,b\nOtu1,1,2\n#Otu9,5,6\nOtu2,3,4\n",
    "ids that start as comments do": "OTU,a,b\n#1,1,2\n#2,3,4\n",
    "melt": "Var1,Var2,value\nOtu1,a,1\nOtu2,a,3\nOtu1,b,2\nOtu2,b,4\n",
    "MetaPhlAn with GTDB": "#mpa_v1\nclade_name,a,b\nd__A,4,6\nd__A;g__B,1,2\nd__A;g__,3,4\n"
    "d__A;g__B;s__B c,1,2\nd__A;g__;s__,3,4\n",
    "ids last": "a,b,Genome\n1,2,x\n3,4,y\n",
    "a phage is no fact": "taxon,a,b\nPhage,1,2\nSage,3,4\n",
    "HUMAnN": "# Pathway,a,b\nPWY-1,1,2\nPWY-2,3,4\n",
    "comments": "# one,two,three\n# 1,2,3,4,5\n#OTU ID,a,b\n# as,wide,too\nOtu1,1,2\n#much,wider,"
    "than,the,table\n#no,space,here\nOtu2,3,4\n# 5,6,7\n",
    "a comment over a plain header": "# one,two,three\nOTU,a,b\nOtu1,1,2\nOtu2,3,4\n",
    "facts as columns": ",Otu1,Richness,Reads,Age (years),age_years,Otu2\n"
    "a,1,2,9,5,5,3\nb,2,2,9,6,6,4\n",
    "facts as rows": ",a,b\nOtu1,1,2\nShannon index,0.5,0.6\nOtu2,3,4\nnReads,9,9\n",
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("spelling", [str, tabbed])
def test_each_kind_gives_samples_by_taxa(load, content, spelling):
    counts = load(spelling(content)).counts
    assert counts.index.tolist() == ["a", "b"]
    assert counts.to_numpy().tolist() == [[1, 3], [2, 4]]


def test_a_long_table_brings_its_annotations_and_zeros(load):
    frame = pd.DataFrame(csv.reader(TABLES["psmelt"].splitlines()[:-1]))
    frame = frame[1:].set_axis(frame.iloc[0], axis=1).iloc[:, 1:].reset_index(drop=True)
    table = mcv.load(frame)
    assert table.counts.to_dict("list") == {"x": [1, 0], "y": [3, 4]}
    assert table.metadata.to_dict("list") == {"site": ["gut", "skin"]}
    assert table.labels.tolist() == ["Dorea x", "Rothia y"]
    with pytest.raises(ValueError, match="sample 'a' has several rows for 'x'"):
        load(TABLES["psmelt"].replace("y,a,3,gut,Rothia", "x,a,3,gut,Dorea"))


def test_a_long_table_with_several_unknown_measures_asks_which(load):
    with pytest.raises(ValueError, match="which of 'p', 'q' holds the counts"):
        load("sample,taxon,p,q\na,x,1,2\na,y,3,4\nb,x,5,6\nb,y,7,8\n")


def test_names_that_differ_in_case_are_two_taxa_only_under_two_ids(load):
    rows = "file,reads,taxon_id,taxon_name\na,1,7,Dorea A\na,1,5,Rothia\nb,2,{},Dorea a\n"
    assert load(rows.format(8)).shape == (2, 3)
    with pytest.raises(ValueError, match="'Dorea A', 'Dorea a'"):
        load(rows.format(7))


def test_a_sample_that_starts_with_a_hash_stays_if_the_metadata_has_it(load):
    text = "sample,Otu1,Otu2\na,1,2\n#3,3,4\nb,5,6\n"
    assert "Skipped the rows '#3'." in load(text).notes
    assert load(text, metadata="id,site\na,x\n#3,y\nb,x\n").depths().tolist() == [3, 7, 11]


def test_lineages_under_the_heading_of_a_rank(load):
    table = load("Genus,a,b\nBacteria;P;C;O;F;Dorea,1,2\nBacteria;P;?;?;?;?,3,4\nnoHit;,5,6\n")
    assert table.labels.tolist() == ["Dorea", "P (unclassified)", "noHit"]
    assert table.unassigned == ("noHit;",)
    assert table.collapse("phylum").counts.iloc[:, 0].tolist() == [4, 6]


#: The profile of one sample, whose {} are its name and two counts.
PROFILES = {
    "Emu": "tax_id,abundance,species,genus,clade,species group,estimated counts\n"
    "7,0.1,A b,A,,,{1}\n8,0.9,C d,C,,,{2}\nunmapped,0,,,,,5\n",
    "mOTUs": "# call\n#consensus_taxonomy,unnamed sample\nA [m_1],{1}\nB [m_2],{2}\n-1,5\n",
    "Kaiju": "file,percent,reads,taxon_id,taxon_name\n{0}.out,1,{1},7,A\n{0}.out,9,{2},8,B\n"
    "{0}.out,9,5,NA,cannot be assigned to a (non-viral) genus\n",
    "taxpasta": "taxonomy_id,count\n7,{1}\n8,{2}\n0,5\n",
    "CoverM": "Genome,{0} Relative Abundance (%)\nbin.1,{1}\nbin.2,{2}\nunmapped,5\n",
    "MGnify": "# Constructed from biom file\n# OTU ID,{0},taxonomy,taxid\n"
    "7,{1},sk__A;k__;p__B,2\n8,{2},sk__A;k__;p__C,3\nUnclassified,5,Unclassified,\n",
    "GTDB": "#mpa_v1\n#clade_name,relative_abundance\nUNCLASSIFIED,5\nd__A,100\n"
    "d__A;g__B,100\nd__A;g__B;s__B c,{1}\nd__A;g__B;s__,{2}\n",
    "any other": "thing,{0}\nx,{1}\ny,{2}\nother,5\n",
}


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_a_folder_of_any_tools_profiles(write, profile):
    write(tabbed(profile).format("a", 1, 3), "run/a.tsv")
    write("[.ShellClassInfo]".encode("utf-16"), "run/desktop.ini")
    write(bytes(9), "run/.DS_Store")
    table = mcv.load(write(tabbed(profile).format("b", 2, 4), "run/b.tsv").parent)
    assert table.counts.drop(columns=list(table.unassigned)).T.to_dict("list") == {
        "a": [1, 3],
        "b": [2, 4],
    }
    assert table.depths().tolist() == [9, 11]


def test_blanks_are_zeros_only_where_no_zero_is_written(load):
    emu = load("species,genus,a,b\nA b,A,,2\n,C,3,0\n,,1,1\n")
    assert emu.counts.to_dict("list") == {"A b": [0, 2], "C": [3, 0], "Unassigned": [1, 1]}
    pivot = "OTU,a,b,c\nOtu1,,2,\nOtu2,3,,4\n"
    assert load(pivot).depths().tolist() == [3, 2, 4]
    with pytest.raises(ValueError, match="is empty"):
        load(pivot.replace("4", "0"))


@pytest.mark.parametrize("word", ["NA", "n.d.", "-"])
def test_a_sample_without_numbers_is_not_taken_for_a_description(load, word):
    with pytest.raises(ValueError, match="column 'b' holds"):
        load(f"OTU,a,b\nOtu1,1,{word}\nOtu2,3,{word}\n")


def test_richness_is_found_under_any_name(load):
    counts = pd.DataFrame(np.tril(np.full((5, 5), 20)), list("abcde"), list("vwxyz"))
    table = load(counts.assign(Artenzahl=[1, 2, 3, 4, 5]).to_csv(), taxa="columns")
    assert list(table.counts) == list("vwxyz")


def test_a_long_table_that_spells_a_sample_in_two_ways(load):
    with pytest.raises(ValueError, match="'a', 'A'"):
        load(TABLES["taxpasta, long"].replace("3,a", "3,A"))


def test_measurements_keep_what_reads_would_lose(load):
    text = "sample,site,pH,Total,urea\na,gut,6,-1,NA\nb,skin,7,2,\nMean,,6.5,0.5,\n"
    table = load(text, kind="measurements")
    np.testing.assert_array_equal(table.counts, [[6, -1, np.nan], [7, 2, np.nan]])
    assert table.metadata.to_dict("list") == {"site": ["gut", "skin"]}
    with pytest.raises(ValueError, match=r"holds '<LOD'.*Write 0 for a value below detection"):
        load(text.replace("7", "<LOD"), kind="measurements")


def test_names_and_ranks_beside_numbers_give_labels(load):
    assert load(TABLES["taxpasta"]).labels.tolist() == ["Dorea 7", "Rothia 8"]
    assert load(TABLES["ranks in a stack"], rank="genus").counts.to_dict("list") == {"5": [4, 6]}


def test_presences_are_noted(load):
    assert "presences" in load("OTU,a,b\nOtu1,1,0\nOtu2,1,1\n").notes[-1]


def test_every_reference_case(reference, monkeypatch):
    monkeypatch.chdir(reference / "cases")
    lines = (reference / "cases" / "expected.tsv").read_text().splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert rows
    for row in rows:
        if row["n_samples"] == "error":
            with pytest.raises(ValueError, match="not provided"):
                mcv.load(row["file"], **json.loads(row["options"]))
            continue
        table = mcv.load(row["file"], **json.loads(row["options"]))
        assert table.shape == (int(row["n_samples"]), int(row["n_taxa"])), row["file"]
        assert table.depths().sum() == pytest.approx(float(row["total"])), row["file"]
        assert bool(table.unassigned) or " bin" not in row["also"], row["file"]
        assert any("not Unicode" in note for note in table.notes) == ("encoding" in row["also"])


def test_what_the_reference_cases_say_beyond_their_sizes(reference, monkeypatch):
    monkeypatch.chdir(reference / "cases")
    genera = ["Alphella", "Betella", "Gammella", "Deltella", "Epsella", "Zetella"]
    assert mcv.load("wf16s_genus.tsv", rank="genus").labels.tolist() == [*genera, "Unassigned"]
    labels = mcv.load("lotus_otu.txt", taxonomy="lotus_hiera.txt").labels.tolist()
    assert [labels[0], *labels[4:]] == ["Alphella OTU1", "Twoaceae OTU5", "OTU6"]
    assert mcv.load("frogs_abundance.tsv").counts.columns[0] == "Cluster_1"
    bracken = mcv.load("bracken_named", metadata="bracken_meta.tsv")
    assert bracken.counts.index.tolist() == ["pond1", "pond2", "pond3"]
    assert "'X1.a' is '1-a'" in mcv.load("r_names.tsv", metadata="r_names_meta.tsv").notes[1]
    assert "Composition (pseudocounts" in mcv.load("q2_composition.qza").notes[1]
    chinese = mcv.load("q2_table.tsv", metadata="meta_gbk.csv")
    assert set(chinese.metadata["plot"]) == {"根际", "土壤"}
