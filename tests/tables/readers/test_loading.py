import csv
import subprocess
import sys

import pandas as pd
import pytest

import mcvlib as mcv


def test_every_reference_table_reads_exactly(reference):
    lines = (reference / "formats" / "expected.tsv").read_text().splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    tables = [row for row in rows if row["kind"] == "table"]
    assert tables
    for row in tables:
        counts = mcv.load(reference / "formats" / row["file"]).counts
        assert counts.shape == (int(row["n_samples"]), int(row["n_taxa"])), row["file"]
        assert counts.to_numpy().sum() == pytest.approx(float(row["total"]), abs=1e-4), row["file"]
        assert (counts.index[0], counts.columns[0]) == (row["first_sample"], row["first_taxon"])


def test_collapsed_artifacts_equal_qiimes_own_bar_plot(reference):
    folder = reference / "formats"
    table = mcv.load(
        folder / "qiime2_table.qza",
        taxonomy=folder / "qiime2_taxonomy.qza",
        metadata=folder / "qiime2_metadata.tsv",
        covariates="body-site",
        rank="phylum",
    )
    plotted = pd.read_csv(folder / "qiime2_barplot_level6.csv", index_col=0)
    expected = plotted.filter(like=";p__Firmicutes;").sum(axis=1)
    assert table.counts["k__Bacteria;p__Firmicutes"].to_dict() == expected.to_dict()
    assert table.design().shape == (34, 4)


def test_a_large_table_equals_what_pandas_reads(reference):
    path = reference / "large" / "risk_ccfa_counts.tsv.gz"
    metadata = path.with_name("risk_ccfa_metadata.csv")
    table = mcv.load(path, metadata=metadata, groups="host_subject_id", covariates="sample_type")
    expected = pd.read_csv(path, sep="\t", index_col=0).drop(columns="taxonomy").T
    assert table.counts.index.tolist() == expected.index.tolist()
    assert (table.counts.to_numpy() == expected.to_numpy()).all()


def test_options_apply_in_order(load):
    table = load(
        "OTU,a,b,taxonomy\nOtu1,1,2,f__X;g__A\nOtu2,3,4,f__X;g__B\nOtu3,5,6,f__X;g__Chloroplast\n",
        metadata="id,site\na,gut\nb,skin\n",
        select="site=skin",
        exclude="chloroplast",
        rank="family",
    )
    assert table.counts.to_dict() == {"f__X": {"b": 6}}


def test_names_and_notes_hold_no_paths(write, tmp_path):
    table = mcv.load(write("OTU,a\nOtu1,5\n", "run.2.tsv"))
    assert table.name == "run.2"
    assert table.notes == ("Read a table with taxa in rows (since the rows have the ids of taxa).",)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("twin", {}, "Did you mean 'twins'"),
        ("nowhere/table.csv", {}, "not a file.*'amgut1'"),
        (7, {}, "load takes"),
        ("twins", {"metadata": "nowhere.csv"}, "no file 'nowhere.csv'"),
        ("twins", {"groups": "family"}, "'subject', 'weight_class'"),
        ("twins", {"sheet": "counts"}, "not a workbook"),
    ],
)
def test_mistaken_arguments(source, options, message):
    with pytest.raises(ValueError, match=message):
        mcv.load(source, **options)


def test_text_needs_no_heavy_reader():
    code = "import sys, mcvlib; mcvlib.load('twins'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"biom", "h5py", "openpyxl", "pooch"} & set(loaded.stdout.split())
