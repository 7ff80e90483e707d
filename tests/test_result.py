"""Saving each kind of result, and reading it again."""

from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib._utils import archive
from mcvlib.result import Result

RECIPE = mcv.Recipe(min_prevalence=0.2)
OPTIONS = {"recipe": RECIPE, "random_state": 7}
MAKERS = {
    "network": lambda table: mcv.infer(table, "ggm", **OPTIONS),
    "empty": lambda table: mcv.infer(table, "depth", **OPTIONS),
    "confidence": lambda table: mcv.edge_confidence(table, "lasso", subsamples=3, **OPTIONS),
    "comparison": lambda table: mcv.compare(table, ["depth", "lasso"], **OPTIONS),
    "study": lambda table: mcv.sample_size_study(table, [30], ["pearson"], **OPTIONS),
    "conditions": lambda table: mcv.compare_conditions(table, "site", permutations=19, **OPTIONS),
    "latent": lambda _: mcv.infer(gradient(), "latent", **OPTIONS),
    "joined": lambda table: mcv.infer(joined(table), "lasso", **OPTIONS),
    "replication": lambda table: mcv.replicate(
        mcv.infer(table.select("site=007"), "lasso", **OPTIONS), table.select("site=a/b")
    ),
}


def gradient():
    return mcv.simulate("band", taxa=40, gradients=1).table


def joined(table):
    metabolites = table.counts.iloc[:, :3].diff().add_prefix("m")
    parts = {"16S": table, "=gc": mcv.Table(metabolites, kind="measurements")}
    return mcv.join(parts).using(variables="site")


@pytest.fixture(scope="module")
def table():
    counts = mcv.simulate("band", samples=80, taxa=8, strength=0.9).table.counts
    counts = counts.set_axis(["007", "NA", "=1+1", "1.10", "'a", "Ł, b", "None", "1e5"], axis=1)
    counts = counts.set_axis([f"{k:03}" for k in range(80)])
    sites = pd.DataFrame({"site": ["a/b", "007"] * 40}, counts.index)
    ranks = pd.DataFrame({"phylum": ["P", "Q", None, "Q"] * 2}, counts.columns)
    return mcv.Table(counts, metadata=sites, taxonomy=ranks)


@pytest.fixture(scope="module")
def network(table):
    return mcv.infer(table, "pearson")


@pytest.mark.parametrize("kind", MAKERS)
def test_each_result_survives_whole(kind, table, tmp_path, assert_same):
    result = MAKERS[kind](table)
    result.save(path := tmp_path / "new folder" / "result.zip")
    again = mcv.read(path)
    assert_same(again, result)
    assert kind != "latent" or not again.scores.empty
    assert repr(again) == repr(result)
    for each in (again, *getattr(again, "networks", {}).values()):
        assert (each.recipe, each.seed, each.version) == (RECIPE, 7, mcv.__version__)
    with ZipFile(path) as opened:
        assert {Path(name).suffix for name in opened.namelist()} == {".json", ".csv"}
    again.save(tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == path.read_bytes()


def test_a_kind_of_result_has_a_public_name_under_which_it_is_saved():
    public = [getattr(mcv, name) for name in mcv.__all__]
    assert {mcv.Network, mcv.Study} <= set(Result.__subclasses__()) <= set(filter(callable, public))


def test_a_fresh_seed_is_recorded_and_repeats_the_result(table, assert_same):
    first = mcv.infer(table, "pearson", random_state=None)
    assert_same(mcv.infer(table, "pearson", recipe=first.recipe, random_state=first.seed), first)


def test_a_result_keeps_the_version_that_made_it(network, tmp_path, monkeypatch):
    network.save(tmp_path / "a.zip")
    monkeypatch.setattr(mcv, "__version__", "99")
    assert mcv.read(tmp_path / "a.zip").version == network.version != "99"


def test_a_failed_save_names_the_file_and_keeps_it(network, tmp_path, monkeypatch):
    def in_use(*_):
        raise PermissionError(13, "It is being used by another process")

    (path := tmp_path / "a.zip").write_text("earlier")
    monkeypatch.setattr(Path, "replace", in_use)
    with pytest.raises(PermissionError, match=r"a\.zip"):
        network.save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_what_cannot_be_read_gets_its_own_message(network, tmp_path, monkeypatch):
    def refused(path, message):
        with pytest.raises(ValueError, match=message):
            mcv.read(path)

    refused(path := tmp_path / "a.zip", "no file or folder")
    refused(tmp_path, "not a folder of results")
    path.write_text("id,a\nx,1\n")
    refused(path, r"use mcv\.load")
    network.save(path)
    damaged = bytearray(path.read_bytes())
    damaged[200] ^= 1
    path.write_bytes(damaged)
    refused(path, "damaged")
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", archive.FORMAT + 1)
        network.save(path)
    refused(path, "Upgrade mcvlib")
