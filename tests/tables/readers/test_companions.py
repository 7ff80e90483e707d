import pytest

TABLE = "OTU,007,1.10,1.1\nOtu1,1,2,3\nOtu2,4,5,6\n"

METADATA = {
    "plain": "id,subject,age\n007,01,30.5\n1.10,01,41\n1.1,1,52\n",
    "other order, extra": "id,subject,age\n1.1,1,52\nblank,,x\n007,01,30.5\n1.10,01,41\n",
    "decimal commas": "id;subject;age\n007;01;30,5\n1.10;01;41\n1.1;1;52\n",
    "ids last": "subject,age,sample\n01,30.5,007\n01,41,1.10\n1,52,1.1\n",
    "write.table": '"sample" "subject" "age"\n"1" "007" "01" 30.5\n'
    '"2" "1.10" "01" 41\n"3" "1.1" "1" 52\n',
    "QIIME": "#SampleID\tsubject\tage\n#Our study\n#q2:types\tcategorical\tnumeric\n"
    "007\t01\t30.5\n1.10\t01\t41\n1.1\t1\t52\n#gone\t9\t9\n",
}


@pytest.mark.parametrize("metadata", METADATA.values(), ids=METADATA)
def test_metadata_is_joined_by_id(load, metadata):
    table = load(TABLE, metadata=metadata, groups="subject", covariates="age")
    assert table.metadata["subject"].tolist() == ["01", "01", "1"]
    assert table.group_codes().tolist() == [0, 0, 1]
    assert table.design().to_dict("list") == {"age": [30.5, 41, 52]}


def test_subjects_that_are_equal_as_numbers_stay_apart(load):
    table = load(TABLE, metadata="id,subject\n007,1.10\n1.10,1.1\n1.1,2\n", groups="subject")
    assert table.group_codes().tolist() == [0, 1, 2]


def test_a_no_break_space_does_not_make_another_subject(load):
    table = load(TABLE, metadata="id,subject\n007,p 1\n1.10,p\u00a01\n1.1,p 2\n", groups="subject")
    assert table.group_codes().tolist() == [0, 0, 1]


def test_qiime_types_make_numbers_categorical(load):
    metadata = "id\tbatch\n#q2:types\tcategorical\n007\t1\n1.10\t2\n1.1\t1\n"
    assert list(load(TABLE, metadata=metadata, covariates="batch").design()) == [
        "batch=1",
        "batch=2",
    ]


def test_a_lacking_sample_is_named_even_if_another_column_fits(load):
    table = load("OTU,1,2,3\nOtu1,1,2,3\n", metadata="id,well\n1,3\n2,1\n30,2\n")
    assert "3 samples, which have gaps: '3'. Its unmatched ids are '30'" in table.notes[1]
    assert table.metadata["well"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize("gap", ["", "NA", "not provided", "#DIV/0!"])
def test_samples_with_gaps_are_named_and_can_be_left_out(load, gap):
    metadata = f"id,age\n007,30\n1.10,{gap}\n1.1,52\n"
    with pytest.raises(ValueError, match=r"1 sample: '1\.10'.*select='age!='"):
        load(TABLE, metadata=metadata, covariates="age")
    table = load(TABLE, metadata=metadata, covariates="age", select="age!=")
    assert table.design()["age"].to_dict() == {"007": 30, "1.1": 52}


TAXONOMIES = {
    "QIIME 2": "Feature ID\tTaxon\tConfidence\n#q2:types\tcategorical\tnumeric\n"
    "Otu2\tk__A; p__C\t0.9\nOtu1\tk__A; p__B; c__\t0.8\n",
    "mothur": "OTU\tSize\tTaxonomy\nOtu1\t6\t"
    'A(100);"B"(99);B_unclassified(99);\nOtu2\t15\tA(100);C(80);\n',
    "Greengenes": "Otu1\tk__A; p__B; c__\nOtu2\tk__A; p__C; c__\n",
    "SINTAX": "Otu1\tk:A(1.00),p:B(0.9),c:X(0.2)\t+\tk:A,p:B\n"
    "Otu2\tk:A(1.00),p:C(0.9)\t+\tk:A,p:C\n",
    "DADA2": '"","Kingdom","Phylum"\n"Otu1","A","B"\n"Otu2","k__A","C"\n"Otu3","A",NA\n',
    "phyloseq": ",Rank1,Rank2,Rank3\nOtu1,k__A,p__B,NA\nOtu2,k__A,p__C,c__\n",
    "any heading": "id,best hit\nOtu1,D_0__A;D_1__B\nOtu2,D_0__A;D_1__C\n",
}


@pytest.mark.parametrize("taxonomy", TAXONOMIES.values(), ids=TAXONOMIES)
def test_taxonomy_is_joined_by_id(load, taxonomy):
    ranks = load(TABLE, taxonomy=taxonomy).taxonomy
    assert ranks.to_dict("list") == {"kingdom": ["A", "A"], "phylum": ["B", "C"]}


def test_a_taxonomy_that_does_not_fit(load):
    assert "lacks 1 taxon: 'Otu2'" in " ".join(load(TABLE, taxonomy="id,Genus\nOtu1,A\n").notes)
    with pytest.raises(ValueError, match="matches none"):
        load(TABLE, taxonomy="id,Genus\nOtu001,A\n")
    with pytest.raises(ValueError, match="needs a column of lineages"):
        load(TABLE, taxonomy=METADATA["plain"])


@pytest.mark.parametrize("gap", [" ", "\t", ","])
def test_one_column_as_r_writes_it(load, gap):
    def written(*lines):
        return "".join(gap.join(f'"{word}"' for word in line.split()) + "\n" for line in lines)

    table = load(
        TABLE,
        metadata=written("subject", "1.1 p2", "007 p1", "1.10 p1"),
        taxonomy=written("Genus", "Otu2 Rothia", "Otu1 Dorea"),
    )
    assert table.metadata.to_dict("list") == {"subject": ["p1", "p1", "p2"]}
    assert table.taxonomy.to_dict("list") == {"genus": ["Dorea", "Rothia"]}


def test_a_title_is_not_rs_heading(load):
    table = load(TABLE, metadata="Our mice\nmouse,cage\n007,a\n1.10,a\n1.1,b\n")
    assert table.metadata.to_dict("list") == {"cage": ["a", "a", "b"]}


def test_metadata_without_a_header(load):
    with pytest.raises(ValueError, match=r"row of the sample '007'\. Add a header"):
        load(TABLE, metadata="007,gut\n1.10,gut\n1.1,skin\n")


def test_metadata_without_its_column_of_ids(load):
    with pytest.raises(ValueError, match="lacks 3 of the table's 3 samples"):
        load(TABLE, metadata="site,age\ngut,30\ngut,41\nskin,52\n")
