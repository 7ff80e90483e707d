"""Tables that R and other libraries hold, and large sparse ones."""

import gzip
from pathlib import Path
from types import SimpleNamespace

import biom
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mcvlib as mcv
from mcvlib.tables import matrix

DATA = Path(__file__).with_name("data")
COUNTS = pd.DataFrame({"x": [1.0, 3, 5], "y": [0.0, 4, 0]}, index=list("abc"))


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("phyloseq.rds", {}),
        ("workspace.RData", {"sheet": "by_sample"}),
        ("workspace.RData", {"sheet": "experiment"}),
        ("matrix.rds", {"taxonomy": DATA / "ranks.rds", "metadata": DATA / "facts.rds"}),
        (
            "workspace.RData",
            {"sheet": "long", "taxonomy": DATA / "ranks.rds", "metadata": DATA / "facts.rds"},
        ),
    ],
)
def test_r_objects_bring_their_taxonomy_and_metadata(file, options):
    table = mcv.load(DATA / file, time="day", **options)
    pd.testing.assert_frame_equal(table.counts, COUNTS)
    assert table.labels.tolist() == ["Dorea x", "F y"]
    assert table.metadata["site"].dropna().to_dict() == {"a": "forêt"}
    assert table.metadata["age"].dropna().to_dict() == {"a": 30, "c": 41}
    assert np.diff(table.times()).tolist() == [13, 47]


def test_r_files_that_need_a_word_from_the_user(load):
    with pytest.raises(ValueError, match=r"'by_sample', 'experiment', 'long'.*sheet='by_sample'"):
        mcv.load(DATA / "workspace.RData")
    with pytest.raises(ValueError, match="Cannot tell which axis"):
        mcv.load(DATA / "matrix.rds")
    with pytest.raises(ValueError, match="damaged"):
        load(gzip.decompress((DATA / "phyloseq.rds").read_bytes())[:500])


@pytest.mark.parametrize(
    ("file", "shape", "total"),
    [
        ("amgut2_phyloseq.rds", (296, 138), 7_673_664),
        ("Tengeler2020.rda", (27, 151), 485_932),
    ],
)
def test_real_r_objects(reference, file, shape, total):
    table = mcv.load(reference / "objects" / file)
    assert (table.shape, table.depths().sum()) == (shape, total)
    assert table.taxonomy["genus"].notna().mean() > 0.5


def test_a_real_file_of_two_r_objects(reference):
    path = reference / "objects" / "hmp2.rda"
    assert [mcv.load(path, sheet=name).shape for name in ("hmp216S", "hmp2prot")] == [
        (47, 45),
        (47, 43),
    ]


def test_anndata_as_an_object():
    data = SimpleNamespace(
        X=np.log1p(COUNTS.to_numpy()),
        layers={"counts": sparse.csr_matrix(COUNTS)},
        obs=pd.DataFrame({"site": list("ppq")}, COUNTS.index),
        var=pd.DataFrame({"Genus": ["Dorea", "Rothia"]}, COUNTS.columns),
        isbacked=False,
    )
    for table in (mcv.load(data, groups="site"), mcv.Table(data, groups="site")):
        pd.testing.assert_frame_equal(table.counts, COUNTS)
        assert table.labels.tolist() == ["Dorea x", "Rothia y"]
        assert table.group_codes().tolist() == [0, 0, 1]


def test_anndata_as_a_file(tmp_path):
    with h5py.File(tmp_path / "study.h5ad", "w") as file:
        values = sparse.csr_array(COUNTS.to_numpy())
        for part in ("data", "indices", "indptr"):
            file[f"X/{part}"] = getattr(values, part)
        file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": values.shape})
        file["obs/id"], file["var/id"] = list(COUNTS.index), list(COUNTS.columns)
        file["obs/site/codes"], file["obs/site/categories"] = [1, -1, 0], ["gut", "skin"]
        file["obs/site"].attrs["ordered"] = False
        file["obs/age/values"], file["obs/age/mask"] = [30, 0, 41], [False, True, False]
        file["obs"].attrs.update({"_index": "id", "column-order": ["site", "age"]})
        file["var"].attrs.update({"_index": "id", "column-order": []})
    table = mcv.load(tmp_path / "study.h5ad")
    pd.testing.assert_frame_equal(table.counts, COUNTS)
    assert table.metadata.dropna().to_dict("list") == {"site": ["skin", "gut"], "age": [30, 41]}


def test_a_biom_table_and_its_dataframe():
    held = biom.Table(COUNTS.T.to_numpy(), list(COUNTS), list(COUNTS.index))
    pd.testing.assert_frame_equal(mcv.load(held).counts, COUNTS)
    pd.testing.assert_frame_equal(mcv.Table(held).counts, COUNTS)
    pd.testing.assert_frame_equal(mcv.Table(held.to_dataframe(), taxa="rows").counts, COUNTS)
    with pytest.raises(ValueError, match="Cannot tell which axis"):
        mcv.infer(held.to_dataframe())


def test_a_sparse_table_behaves_as_the_dense_one(monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.poisson(5, (60, 30)) * (rng.random((60, 30)) < np.linspace(0, 0.6, 60)[:, None])
    lineages = [{"taxonomy": ["k__A", f"g__{number // 3}"]} for number in range(60)]
    names = [f"Otu{number}" for number in range(60)], [f"s{number}" for number in range(30)]
    held = biom.Table(values, *names, lineages, [{"site": site} for site in "ab" * 15])
    dense = mcv.load(held)
    monkeypatch.setattr(matrix, "DENSE_CELLS", 0)
    kept = mcv.load(held)
    assert isinstance(kept.cells, matrix.Sparse)
    assert isinstance(mcv.Table(held.to_dataframe()).cells, matrix.Sparse)
    assert kept.prevalence(names[1][:9]).tolist() == (values[:, :9] > 0).mean(axis=1).tolist()
    assert kept.counts.sum().to_dict() == dense.counts.sum().to_dict()
    for change in (
        lambda table: table,
        lambda table: table.select("site=a").exclude("Otu59"),
        lambda table: table.collapse("genus"),
        lambda table: mcv.join({"one": table, "two": table.take(np.arange(20))}),
    ):
        ours, theirs = change(kept), change(dense)
        np.testing.assert_array_equal(ours.counts.to_numpy(), theirs.counts.to_numpy())
        ours, theirs = mcv.prepare(ours), mcv.prepare(theirs)
        np.testing.assert_array_equal(ours.values, theirs.values)
        pd.testing.assert_frame_equal(ours.set_aside, theirs.set_aside)

    monkeypatch.setattr(matrix.Sparse, "frame", property(lambda _: pytest.fail("made a frame")))
    pd.testing.assert_frame_equal(mcv.infer(kept).nodes, mcv.infer(dense).nodes)
