"""Containers: compression, archives, BIOM, QIIME 2 artifacts and workbooks, and their limits."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import biom
import h5py
import numpy as np
import openpyxl
import pytest

import mcvlib as mcv
from mcvlib.tables.readers import cells, files

TEXT = b"OTU,a,b\nOtu1,1,2\nOtu2,3,4.5\n"
EXPECTED = {"Otu1": {"a": 1, "b": 2}, "Otu2": {"a": 3, "b": 4.5}}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def artifact(name, content):
    return zipped({"id/VERSION": "QIIME 2", "id/provenance/a.tsv": "x", f"id/data/{name}": content})


def as_biom(version):
    table = biom.Table(
        np.array([[1, 2], [3, 4.5]]),
        ["Otu1", "Otu2"],
        ["a", "b"],
        [{"taxonomy": ["k__A", "g__Dorea"]}, {"taxonomy": ["k__A", "g__"]}],
        [{"age": "30"}, {"age": "41"}],
    )
    if version == 1:
        return table.to_json("test").encode()
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        table.to_hdf5(file, "test")
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


COUNTS = [["Table S1"], [], [None, "a", "b"], ["Otu1", 1, 2], ["Otu2", "3", 4.5]]
PACKED = {
    "gzip": gzip.compress(TEXT),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(TEXT),
    "zip": zipped({"run/table.csv": TEXT, "__MACOSX/run/._table.csv": "x"}),
    "BIOM 1": as_biom(1),
    "BIOM 2": as_biom(2),
    "BIOM in gzip": gzip.compress(as_biom(2)),
    "artifact": artifact("feature-table.biom", as_biom(2)),
    "workbook": workbook(notes=[["Read me"]], counts=COUNTS),
}


@pytest.mark.parametrize("content", PACKED.values(), ids=PACKED)
def test_the_content_tells_the_container(load, content):
    assert load(content).counts.to_dict() == EXPECTED


@pytest.mark.parametrize("content", PACKED.values(), ids=PACKED)
def test_a_file_that_is_cut_short_is_refused(load, content):
    with pytest.raises(ValueError, match="damaged"):
        load(content[: len(content) * 2 // 3])


@pytest.mark.parametrize("content", PACKED.values(), ids=PACKED)
@pytest.mark.parametrize(("limit", "size"), [("MAX_BYTES", 20), ("MAX_CELLS", 3)])
def test_limits_hold_in_every_container(load, monkeypatch, content, limit, size):
    monkeypatch.setattr(files, limit, size)
    with pytest.raises(ValueError, match=r"limit of .* mcv\.Table"):
        load(content)


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, lambda data: zipped({"a": data})])
def test_the_limit_is_on_the_unpacked_size(load, monkeypatch, pack):
    monkeypatch.setattr(files, "_FIRST_READ", 10)
    monkeypatch.setattr(files, "MAX_BYTES", 5_000)
    assert load(pack(TEXT)).counts.to_dict() == EXPECTED
    with pytest.raises(ValueError, match="larger than the limit"):
        load(pack(TEXT + b"\n" * 5_000))


@pytest.mark.parametrize("version", [1, 2])
def test_biom_brings_its_annotations(load, version):
    table = load(as_biom(version), covariates="age")
    assert table.labels.tolist() == ["Dorea Otu1", "A Otu2"]
    assert table.design()["age"].tolist() == [30, 41]


def test_biom_with_a_repeated_id(load):
    content = json.loads(as_biom(1))
    content["columns"][1]["id"] = "a"
    with pytest.raises(ValueError, match="repeated: 'a'"):
        load(json.dumps(content))


def test_biom_as_r_writes_it(load):
    content = json.loads(as_biom(1))
    for row, column in zip(content["rows"], content["columns"], strict=True):
        row["metadata"], column["metadata"] = ["Bacteria", row["id"].upper(), None], ["gut", "30"]
    table = load(json.dumps(content))
    assert table.counts.to_dict() == EXPECTED
    assert table.taxonomy["phylum"].tolist() == ["OTU1", "OTU2"]


def test_artifacts_have_their_places(load):
    taxonomy = artifact(
        "taxonomy.tsv", "Feature ID\tTaxon\tConfidence\nOtu2\tg__B\t0.9\nOtu1\tg__A\t1\n"
    )
    table = load(PACKED["artifact"], taxonomy=taxonomy)
    assert table.taxonomy.to_dict("list") == {"genus": ["A", "B"]}
    with pytest.raises(ValueError, match="taxonomy="):
        load(taxonomy)
    with pytest.raises(ValueError, match="first argument"):
        load(TEXT, taxonomy=PACKED["artifact"])
    with pytest.raises(ValueError, match="FeatureTable"):
        load(artifact("dna-sequences.fasta", ">a\nACGT"))
    with pytest.raises(ValueError, match="holds 'a', 'b'"):
        load(zipped({"a": TEXT, "b": TEXT}))


def test_a_workbook_brings_its_other_sheets(write):
    content = workbook(
        counts=COUNTS,
        shares=[["sample", "Otu1", "Otu2"], ["a", 0.25, 0.75], ["b", 0.5, 0.5]],
        taxa=[["otu", "Genus"], ["Otu2", "Rothia"], ["Otu1", "Dorea"]],
        samples=[["sample", "subject"], ["b", "007"], ["a", "p1"]],
    )
    path = write(content, "study.xlsx")
    table = mcv.load(path, metadata=path, groups="subject")
    assert table.counts.to_dict() == EXPECTED
    assert table.metadata.to_dict("list") == {"subject": ["p1", "007"]}
    assert table.taxonomy["genus"].tolist() == ["Dorea", "Rothia"]
    assert mcv.load(path, sheet="shares").counts.loc["a"].tolist() == [0.25, 0.75]
    assert list(mcv.load(write(TEXT), metadata=path).metadata) == ["subject"]
    with pytest.raises(ValueError, match="Its sheets are 'counts', 'shares'"):
        mcv.load(path, sheet="count")


@pytest.mark.parametrize(("fact", "message"), [("crp", "may be here"), ("age", "holds no counts")])
def test_a_first_sheet_about_the_samples_is_not_taken_for_counts(load, fact, message):
    content = workbook(samples=[["sample", fact], ["a", 5], ["b", 7]], counts=COUNTS)
    with pytest.raises(ValueError, match=f"{message}.*'samples', 'counts' with sheet="):
        load(content)
    table = load(content, sheet="counts")
    assert table.counts.to_dict() == EXPECTED
    assert table.metadata[fact].tolist() == [5, 7]


def test_an_artifact_that_is_not_counts_is_noted(load):
    members = {"id/VERSION": "", "id/data/feature-table.biom": as_biom(2)}
    for kind, notes in [("Frequency", 1), ("Composition", 2)]:
        table = load(zipped(members | {"id/metadata.yaml": f"type: FeatureTable[{kind}]"}))
        assert len(table.notes) == notes
    assert "Composition (pseudocounts added" in table.notes[1]


def test_biom_lineages_may_have_any_name(load):
    content = as_biom(1).replace(b'"taxonomy"', b'"blast_taxonomy"')
    assert load(content).labels.tolist() == ["Dorea Otu1", "A Otu2"]


def test_what_memory_cannot_hold_is_refused_before_it_is_parsed(load, monkeypatch):
    monkeypatch.setattr(files, "memory_limit", lambda: 20_000_000)
    monkeypatch.setattr(cells, "Grid", None)
    with pytest.raises(ValueError, match=r"GB of memory, past this process's limit.*BIOM 2"):
        load("OTU" + ",1" * 1000 + ("\nOtu" + ",0" * 1000) * 1000)
