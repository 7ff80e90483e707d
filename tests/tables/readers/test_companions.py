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


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (["X1.a", "b.2"], ["1-a", "b 2"]),
        (["1-a", "b 2"], ["X1.a", "b.2"]),
        (["p1_S7_L001", "p1_b_S8_L001"], ["p1", "p1_b"]),
        (["X1.a.bracken", "X2.a.bracken"], ["1-a", "2-a"]),
    ],
)
def test_changed_ids_are_matched_and_show_the_samples(load, own, theirs):
    metadata = f"id,site\n{theirs[1]},skin\n{theirs[0]},gut\n"
    table = load(f",{own[0]},{own[1]}\nx,1,2\ny,3,4\n", metadata=metadata)
    assert table.metadata["site"].to_dict() == {theirs[0]: "gut", theirs[1]: "skin"}
    assert table.counts["x"].to_dict() == {theirs[0]: 1, theirs[1]: 2}
    assert f"{own[0]!r} is {theirs[0]!r}" in table.notes[1]


@pytest.mark.parametrize(
    ("own", "theirs", "message"),
    [
        ("a.1,b", "a-1,a 1", "R has changed them, and 'a.1' could be any of 'a-1', 'a 1'"),
        ("a_R1,a_R2", "a,b", "a suffix, and 'a' could be any of 'a_R1', 'a_R2'"),
        ("007,b", "7,b", "'007'.*'7'.*leading zeros"),
    ],
)
def test_ids_that_match_doubtfully_are_refused(load, own, theirs, message):
    metadata = "id,site\n" + "".join(f"{each},gut\n" for each in theirs.split(","))
    with pytest.raises(ValueError, match=message):
        load(f"OTU,{own}\nOtu1,1,2\n", metadata=metadata)


def test_a_blank_has_gaps_and_is_not_taken_for_its_namesake(load):
    content, metadata = "OTU,a,b_blank\nOtu1,1,2\n", "id,site\na,gut\nb,skin\n"
    assert load(content, metadata=metadata).metadata["site"].isna().tolist() == [False, True]
    assert load(content, metadata=metadata, select="site!=").shape == (1, 1)


def test_words_for_gaps_are_values_only_if_declared_so(load):
    rows = "007\tmissing\n# a\tlong\tcomment\there\n1.10\tNone\n1.1\tnot provided\n"
    for scheme, known in [("INSDC:missing", 1), ("", 1), ("no-missing", 3), ("blank", 3)]:
        table = load(TABLE, metadata=f"id\thost\n#q2:missing\t{scheme}\n{rows}", select="host!=")
        assert table.shape[0] == table.using(groups="host").group_codes().max() + 1 == known


@pytest.mark.parametrize(
    ("words", "encoding", "name"),
    [(("根际", "土壤"), "gbk", "GB18030"), (("prés", "forêt"), "cp1252", "Windows-1252")],
)
def test_a_note_names_any_encoding_but_unicode(load, words, encoding, name):
    metadata = "id,plot\n007,{0}\n1.10,{1}\n1.1,{0}\n".format(*words)
    table = load(TABLE, metadata=metadata.encode(encoding))
    assert tuple(table.metadata["plot"][:2]) == words
    assert f"metadata.txt: The text is not Unicode, and was read as {name}." in table.notes[1]
    assert len(load(TABLE, metadata=metadata.encode("utf-16")).notes) == 1
