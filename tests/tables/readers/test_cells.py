"""A table saved in any usual way reads as the clean file does, or is refused with its cause."""

import csv
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.tables.readers import cells

CLEAN = "OTU ID,007,1.10,1.1,NA,Müller\nOtu1,1200,0,3.5,45,12\nOtu2,7,0.25,0,1,8\n"
EXPECTED = pd.DataFrame(
    {"Otu1": [1200, 0, 3.5, 45, 12], "Otu2": [7, 0.25, 0, 1, 8]},
    index=["007", "1.10", "1.1", "NA", "Müller"],
)
HEADER, BODY = CLEAN.split("\n", 1)

RESAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace("OTU ID", "OTU").replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": HEADER.replace(",", ";") + "\n" + BODY.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "thin thousands": CLEAN.replace("1200", "1\u202f200"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "split accents": unicodedata.normalize("NFD", CLEAN),
    "cr": CLEAN.replace("\n", "\r"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "no last newline": CLEAN.rstrip(),
    "title": "Table S1. Counts, by sample\n\n" + CLEAN,
    "wide title": "a,b,c,d,e,f,g\n" + CLEAN,
    "padded title": "Table S1,,,,,\n,,,,,\n" + CLEAN,
    "export details": "Study:,Twins\nDate:,2024-01-01\n" + CLEAN,
    "sep line": "sep=,\n" + CLEAN,
    "comments": "# a, b, c, d, e, f, g\n#" + HEADER + "\n# more\n" + BODY,
    "blank rows": CLEAN.replace("\n", "\n\n") + ",,,,,\n",
    "footnote": CLEAN + "\nSource: our study\n",
    "padded cells": CLEAN.replace(",", " , "),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "indented": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "R header": CLEAN.removeprefix("OTU ID,"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "row of sums": CLEAN + "Total,1207,0.25,3.5,46,20\n",
}


@pytest.mark.parametrize("content", RESAVED.values(), ids=RESAVED)
def test_resaved_files_give_the_same_table(load, content):
    pd.testing.assert_frame_equal(load(content).counts, EXPECTED)


@pytest.mark.parametrize("name", ["é", "µ", "Ü1", "Œ", "€", "ß", "Ñandú", "\u2019"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_shortest_files_decode_rightly(load, name, encoding):
    assert load(f"OTU,{name}\nOtu1,1".encode(encoding)).counts.index.tolist() == [name]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("OTU,a,a\nOtu1,1,2\n", "sample ids are repeated: 'a'"),
        ("OTU,a,b\nOtu1,1,2\nOtu1,3,4\n", "taxon ids are repeated: 'Otu1'"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,3,\n", "row 'Otu2', column 'b' is empty"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,3\n", "row 'Otu2', column 'b' is empty"),
        ("OTU,a,b\nOtu1,1,2\nOtu2\n", "row 'Otu2', column 'a' is empty"),
        ("OTU,a,b\nOtu1,1,few\nOtu2,3,4\n", "row 'Otu1', column 'b' holds 'few'"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,inf,4\n", "row 'Otu2', column 'a' holds 'inf'"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,NA,4\n", "row 'Otu2', column 'a' holds 'NA'"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,1_0,4\n", "holds '1_0'"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,3,4,5\nOtu3,6,7\n", r"Line 3 \('Otu2'\) has 4 cells"),
        ("#OTU ID,a\nOtu1,1,2\nOtu2,3,4\n", "Name every column"),
        ("OTU,a,,c\nOtu1,1,2,3\n", "sample number 2 has no id"),
        ('OTU,a,taxonomy\nOtu1,1,"k__A\nOtu2,2,k__B\nOtu3,3,k__C\n', "quotation mark"),
        ("OTU\ta\tb\nOtu1\t1,234\t2\n", "'1,234' could be 1.234 or 1234"),
        ("OTU;a;b\nOtu1;1.234;2\n", "could be 1.234 or 1234"),
        ("OTU\ta\tb\nOtu1\t1.200\t2\n", "could be 1.2 or 1200"),
        ("OTU;a;b\nOtu1;1.234;2500\n", "could be 1.234 or 1234"),
        ("OTU\ta\tb\nOtu1\t1,234\t2500\n", "could be 1.234 or 1234"),
        ("OTU;a;b\nOtu1;1,5;2.5\n", "another decimal mark"),
        ("OTU,a,b\nOtu1,1,2\nOtu2,3,4\nTotal,9,9\n", "not the sum"),
        ("Otu1,1,2\nOtu2,3,4\n", "Add a header"),
        ("OTU,a,b\n", "no rows"),
        ("one\ntwo\n", "only one column"),
        ("\n \n", "empty"),
        (b"RDX3\nX\n\0\0\0\3", "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "not a table"),
        (">read1\n" + "ACGT" * 20, "not a table"),
    ],
)
def test_faults_are_named(load, content, message):
    with pytest.raises(ValueError, match=f"^table.txt: .*{message}"):
        load(content)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("OTU;a;b\nOtu1;1,234;2,500\n", [1.234, 2.5]),
        ("OTU;a;b\nOtu1;1,234;2500\n", [1.234, 2500]),
        ('OTU,a,b\nOtu1,"1,234",2500\n', [1234, 2500]),
        ("OTU;a;b\nOtu1;1.234;0,5\n", [1234, 0.5]),
        ("OTU;a;b\nOtu1;1,5e-3;-2\n", [0.0015, -2]),
        ("OTU\ta\tb\nOtu1\t1,234\t1,000,000\n", [1234, 1e6]),
        ("OTU\ta\tb\nOtu1\t1.234\t1.000.000\n", [1234, 1e6]),
        ("OTU\ta\tb\nOtu1\t1.125\t2\n", [1.125, 2]),
    ],
)
def test_other_cells_settle_the_decimal_mark(load, content, values):
    assert load(content).counts["Otu1"].tolist() == values


def test_lineages_do_not_pass_for_the_delimiter(load):
    counts = load("id,a\nk__A;p__B;c__C,1\nk__A;p__B;c__D,2\n").counts
    assert counts.loc["a"].to_dict() == {"k__A;p__B;c__C": 1, "k__A;p__B;c__D": 2}


@pytest.mark.parametrize("seed", range(150))
def test_random_tables_survive_random_saving(write, seed):
    rng = np.random.default_rng(seed)
    stems = ["007", "1.10", "NA", "é", "a b", "x,y", "p;q", 'say "a"', "=1+1", "<b>x</b>", "$a_b$"]
    rows, columns = (
        [f"{rng.choice(stems)}{letter}{n}" for n in range(rng.integers(2, 9))] for letter in "rc"
    )
    values = rng.integers(0, 10 ** rng.integers(1, 7), (len(rows), len(columns))) / rng.choice(
        [1, 4]
    )
    delimiter = str(rng.choice(list(",;\t")))
    mark = "," if delimiter == ";" and rng.random() < 0.5 else "."
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=delimiter,
        lineterminator=str(rng.choice(["\n", "\r\n", "\r"])),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item(),
    )
    writer.writerows([["Counts of run 7"], []][: rng.integers(3)])
    writer.writerow([["id"], [""], []][rng.integers(3)] + columns)
    for name, row in zip(rows, values, strict=True):
        writer.writerow([name, *(f"{value:.12g}".replace(".", mark) for value in row)])
    path = write(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))

    expected = pd.DataFrame(values, index=rows, columns=columns)
    pd.testing.assert_frame_equal(mcv.load(path, taxa="columns").counts, expected)
    pd.testing.assert_frame_equal(mcv.load(path, taxa="rows").counts, expected.T)


@pytest.mark.parametrize("seed", range(150))
def test_damage_to_a_file_never_crashes_the_reader(load, seed):
    rng = np.random.default_rng(seed)
    data = bytearray(CLEAN.encode())
    for place in rng.integers(len(data), size=rng.integers(1, 12)):
        data[place] = rng.choice(list(b'\n,;\t"# |1'))
    try:
        counts = load(bytes(data[: rng.integers(20, len(data) + 20)]), taxa="rows").counts
    except ValueError as error:
        message = str(error)
        assert message.startswith(("table.txt: ", "The table is empty"))
        assert message.endswith(".")  # our own wording, and not a library's
    else:
        assert np.isfinite(counts.to_numpy()).all()


@pytest.mark.parametrize("delimiter", ",\t")
def test_the_compiled_splitter_agrees_with_the_csv_module(delimiter):
    rng = np.random.default_rng(0)
    pieces = ["0", "7", "1.10", "é", " ", "", '"a"', '"x""y"', '"p,\tq"', '"two\nlines"', 'i"n']
    pieces += ["0.12345670", "-1.2345678E-05", "1.2345678e", "1.2345678e-", "10317.000001879x", "-"]
    pieces += ["0.0", "0.0", "0.05", "0."]
    for _ in range(200):
        rows = [rng.choice(pieces, rng.integers(2, 6)) for _ in range(rng.integers(1, 6))]
        text = "".join(delimiter.join(row) + "\n" for row in rows)
        size = text.count(delimiter) + text.count("\n")
        quick = cells.Grid(*cells._coded_quickly(text, delimiter, size))
        plain = cells.Grid(*cells._coded(cells._split(text.split("\n")[:-1], delimiter)))
        assert quick.words[quick.codes].tolist() == plain.words[plain.codes].tolist(), text


@pytest.mark.parametrize("content", RESAVED.values(), ids=RESAVED)
def test_large_files_are_read_as_small_ones_are(load, monkeypatch, content):
    monkeypatch.setattr(cells, "_MANY_CELLS", 0)
    pd.testing.assert_frame_equal(load(content).counts, EXPECTED)


def test_the_compiled_splitter_makes_room_for_many_distinct_cells():
    words = list(map(str, range(150_000)))
    row, _, found = cells._coded_quickly(",".join(words) + "\n", ",", len(words))
    assert found[row].tolist() == words


def test_long_decimals_are_exact_as_numbers_and_as_typed_as_ids(load, monkeypatch):
    monkeypatch.setattr(cells, "_MANY_CELLS", 0)
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 12, (30, 40)) * rng.choice([-1, 0, 1], (30, 40))
    samples = [f"10317.{number:09}" for number in range(30)]
    frame = pd.DataFrame(values, samples).add_prefix("Otu").rename_axis("id")
    for text in (frame.to_csv(), frame.T.to_csv(sep="\t")):
        pd.testing.assert_frame_equal(load(text).counts, frame.rename_axis(None), check_exact=True)
    with pytest.raises(ValueError, match=r"holds '0\.12345678'.*another decimal mark"):
        load("OTU;a;b\nOtu1;1,5;2,5\nOtu2;3,5;0.12345678\n")
    assert load("OTU;a;b\nOtu1;1.234;0.12345678\n").depths().tolist() == [1.234, 0.12345678]
    gappy = load("id,x,y\na,NA,0.12345678\nb, ,2\n", kind="measurements", taxa="columns")
    np.testing.assert_array_equal(gappy.counts, [[np.nan, 0.12345678], [np.nan, 2]])
