import pytest

SEQUENCES = ["ACGT" * 10, "TGCA" * 10]
COUNTS = [[1, 3], [2, 4]]

LAYOUTS = {
    "QIIME": "# Constructed from biom file\n#OTU ID\ta\tb\n11\t1.0\t2.0\n12\t3.0\t4.0\n",
    "QIIME 1": "#OTU ID\ta\tb\tConsensus Lineage\n0\t1\t2\tRoot;Bacteria\n1\t3\t4\tRoot;Archaea\n",
    "USEARCH": "#OTU ID\ta\tb\nZotu1\t1\t2\nZotu2\t3\t4\n",
    "UPARSE": "OTUId\ta\tb\nOtu1;size=3;\t1\t2\nOtu2;size=7;\t3\t4\n",
    "MicrobiomeAnalyst": "#NAME a b\n#CLASS 0 1\nNZ_1 1 2\nNZ_2 3 4\n",
    "DADA2": '"","{}","{}"\n"a",1,3\n"b",2,4\n'.format(*SEQUENCES),
    "DADA2 transposed": '"a" "b"\n"{}" 1 2\n"{}" 3 4\n'.format(*SEQUENCES),
    "ampliseq": "ASV_ID\ta\tb\tsequence\nx\t1\t2\t{}\ny\t3\t4\t{}\n".format(*SEQUENCES),
    "mothur": "label\tGroup\tnumOtus\tOtu1\tOtu2\t\n0.03\ta\t2\t1\t3\t\n0.03\tb\t2\t2\t4\t\n",
    "mothur labels": "label\tGroup\tnumOtus\tx\ty\n0\ta\t2\t1\t3\n"
    "0\tb\t2\t2\t4\n1\ta\t1\t4\n1\tb\t1\t6\n",
    "mothur ASVs": "label\tGroup\tnumASVs\tASV1\tASV2\nASV\ta\t2\t1\t3\nASV\tb\t2\t2\t4\n",
    "mothur database": "OTUNumber,a,b,repSeqName,repSeq,OTUConTaxonomy\n"
    "Otu1,1,2,r1,AC-G,A;B;C;\nOtu2,3,4,r2,AC-T,A;B;D;\n",
    "with taxon facts": "id,length,a,b,Taxon,Consensus\nx,253,1,2,k__A,1\ny,252,3,4,k__B,1\n",
    "with rows of facts": "OTU,a,b\nsex,f,m\nage,30,40\nOtu1,1,2\nOtu2,3,4\n",
    "mothur count table": "Representative_Sequence\ttotal\ta\tb\nx\t3\t1\t2\ny\t7\t3\t4\n",
    "rank columns": "id,Phylum,Genus,a,b\nx,Firmicutes,Dorea,1,2\ny,Firmicutes,Blautia,3,4\n",
    "ranks as ids": "Phylum,Genus,a,b\nFirmicutes,Dorea,1,2\nFirmicutes,Blautia,3,4\n",
    "genus heading": "Genus,a,b\nDorea,1,2\nBlautia,3,4\n",
    "sample heading": "sample-id,Dorea,Blautia\na,1,3\nb,2,4\n",
    "transposed in Excel": "#OTU ID,Otu1,Otu2\na,1,3\nb,2,4\n",
    "with sample facts": ",Otu1,age,Otu2,sex\na,1,30,3,f\nb,2,40,4,m\n",
    "bar plot": "index,Unassigned;__,k__A;p__B,dose\na,1,3,0.5\nb,2,4,1.5\n",
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_samples_by_taxa(load, content):
    counts = load(content).counts
    assert counts.index.tolist() == ["a", "b"]
    assert counts.to_numpy().tolist() == COUNTS


def test_what_stands_beside_the_counts_is_kept(load):
    assert load(LAYOUTS["rank columns"]).taxonomy["genus"].tolist() == ["Dorea", "Blautia"]
    assert load(LAYOUTS["QIIME 1"]).taxonomy["kingdom"].tolist() == ["Bacteria", "Archaea"]
    assert load(LAYOUTS["with sample facts"]).metadata.loc["b"].tolist() == [40, "m"]
    assert load(LAYOUTS["with rows of facts"]).metadata.loc["b"].tolist() == ["m", 40]
    bar_plot = load(LAYOUTS["bar plot"], covariates="dose")
    assert bar_plot.design()["dose"].tolist() == [0.5, 1.5]
    assert bar_plot.unassigned == ("Unassigned;__",)
    assert "first label, '0', and left out '1'" in " ".join(load(LAYOUTS["mothur labels"]).notes)


def test_a_table_without_ids_loses_no_column(load):
    table = load("G1,G2\n0.1,0.3\n0.2,0.4\n", taxa="columns")
    assert table.counts.to_dict("list") == {"G1": [0.1, 0.2], "G2": [0.3, 0.4]}
    with pytest.raises(ValueError, match=r"first column, 'Dorea'.*looks like counts"):
        load("Dorea,Rothia\n10,0\n25,3\n", taxa="columns")
    with pytest.raises(ValueError, match=r"first line.*looks like counts"):
        load("Dorea,10,0\nRothia,25,3\n", taxa="rows")
    assert list(load("mouse,Dorea\n10,0\n25,3\n", metadata="id,x\n10,a\n25,b\n").counts) == [
        "Dorea"
    ]


@pytest.mark.parametrize(
    "content",
    [
        ",s1,s2\nx,1,2\ny,3,4\n",
        ",s1,s2\n" + "".join(f"x{n},1,2\n" for n in range(500)),
        "Sample,s1,s2\nx,1,2\ny,3,4\n",
        "Taxon,x,y\ns1,1,2\ns2,3,4\n",
    ],
    ids=["square", "tall", "corner names the columns", "transposed"],
)
def test_without_evidence_the_user_must_say(load, content):
    with pytest.raises(ValueError, match='taxa="rows" or taxa="columns"') as error:
        load(content)
    assert "'s1'" in str(error.value)
    assert "'x" in str(error.value)


def test_ids_in_other_files_are_evidence(load):
    content = ",a,b\nx,1,2\ny,3,4\n"
    assert list(load(content, metadata="id,site\nb,gut\na,gut\n").counts) == ["x", "y"]
    assert list(load(content, metadata="id,site\nx,gut\ny,gut\n").counts) == ["a", "b"]
    assert list(load(content, taxonomy="id,Genus\na,Dorea\nb,Rothia\n").counts) == ["a", "b"]


def test_conflicting_evidence_is_refused(load):
    with pytest.raises(ValueError, match="ids of taxa, but the rows match the metadata"):
        load(",a,b\nOtu1,1,2\nOtu2,3,4\n", metadata="id,site\nOtu1,gut\nOtu2,gut\n")
    with pytest.raises(ValueError, match="has its taxa in columns"):
        load(LAYOUTS["mothur"], taxa="rows")
    with pytest.raises(ValueError, match="not 'row'"):
        load(LAYOUTS["mothur"], taxa="row")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("#Compressed Format: x\nRepresentative_Sequence\ttotal\ta\nx\t3\t1,3\n", "compress=f"),
        ("taxlevel,rankID,taxon,daughterlevels,total,a\n0,0,Root,1,4,4\n", "the shared file"),
        ("%,reads,taxReads,kmers,taxName\n100,9,9,5,root\n", "Bracken"),
    ],
)
def test_lookalikes_are_told_what_to_give(load, content, advice):
    with pytest.raises(ValueError, match=advice):
        load(content)
