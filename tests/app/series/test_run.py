import os
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import mcvlib as mcv
from mcvlib.app.series import run as runs
from mcvlib.app.series.run import Run, connect
from mcvlib.app.series.settings import NAMES, Settings


@pytest.fixture(autouse=True)
def restored_styles():
    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        yield


def test_start_reads_the_parameters_among_other_names():
    run = mcv.start({"seed": "4", "min_prevalence": 0.5, "pd": pd, "n_jobs": 1})
    assert (run.options["random_state"], run.options["n_jobs"]) == (4, 1)
    assert run.options["recipe"] == mcv.Recipe(min_prevalence=0.5)
    assert (run.samples.counts > 0).mean().min() >= 0.5


def test_forests_depend_on_size_unless_they_are_set(monkeypatch):
    assert Run(Settings()).forests
    assert "forest" not in Run(Settings(forests=False)).methods
    monkeypatch.setattr(runs, "FOREST_LIMIT", 1000)
    assert not Run(Settings()).forests
    assert Run(Settings(forests=True)).forests


def test_the_usual_condition_applies_only_where_it_can():
    assert Run(Settings()).condition == "weight_class"
    assert Run(Settings(condition="")).condition is None
    assert Run(Settings(select="weight_class=obese")).condition is None


def test_save_writes_both_formats_and_safe_tables_and_says_where(capsys):
    run = Run(Settings(out="here"))
    figure, ax = plt.subplots()
    run.save(ax, "01_empty")
    run.save(pd.DataFrame({"taxon": ["=1+1"]}), "01_names")
    assert Path("here/figures/01_empty.png").read_bytes().startswith(b"\x89PNG")
    assert Path("here/figures/01_empty.pdf").read_bytes().startswith(b"%PDF")
    assert pd.read_csv("here/tables/01_names.csv")["taxon"].tolist() == ["'=1+1"]
    assert not plt.fignum_exists(figure.number)
    run.save(pd.DataFrame({"taxon": ["a"]}), "01_names")
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "Saved here/figures/01_empty.png and .pdf",
        "Saved here/tables/01_names.csv",
        "Replaced here/tables/01_names.csv",
    ]


def test_a_saved_network_opens_in_other_programs():
    network = mcv.infer(mcv.simulate("band", samples=100, taxa=12).table)
    Run(Settings(out="here")).save(network, "06_net")
    edges = pd.read_csv("here/tables/06_net_edges.csv")
    assert len(edges) == len(network.edges) == nx.read_graphml("here/06_net.graphml").size() > 0
    assert len(pd.read_csv("here/tables/06_net_nodes.csv")) == len(network.taxa)


def test_another_analysis_gets_another_folder(study):
    def folder(own=None, **settings):
        return Run(Settings(dataset="gut.csv", **settings), own=own).out.name

    assert [folder(), folder(seed=1), folder(n_jobs=1)] == ["gut", "gut-2", "gut"]
    assert [folder({"sizes": [20]}), folder({"sizes": [40]}), folder()] == ["gut", "gut-3", "gut"]
    (pd.read_csv("gut.csv", index_col=0) + 1).to_csv("gut.csv")
    assert folder() == "gut-4"


def test_results_of_unknown_settings_are_left_alone():
    Path("results/notebooks/twins/figures").mkdir(parents=True)
    assert Run(Settings()).out.name == "twins-2"


def test_a_run_shows_how_the_table_was_read_and_every_setting(study):
    run = Run(Settings(dataset="gut.csv", metadata="samples.csv", select="site=gut"))
    shown = BeautifulSoup(run._repr_html_(), "html.parser")
    assert "30 samples x 12 taxa" in shown.b.get_text()
    assert "Selected 30 of 60 samples" in shown.ul.get_text()
    assert [row.th.get_text() for row in shown.select("details tbody tr")] == list(NAMES)


@pytest.mark.parametrize("answer", [..., None, "text", pd.Series([1, 2]), pd.Series([])])
def test_check_never_raises_and_never_flatters(answer, capsys):
    Run.check(answer, lambda x: x + 1 == 2)
    assert capsys.readouterr().out.startswith("Not answered yet" if answer is ... else "Not right")


def test_the_cache_is_on_unless_the_user_chose_otherwise(monkeypatch):
    monkeypatch.delenv("MCVLIB_CACHE")
    with connect(Settings()):
        assert os.environ["MCVLIB_CACHE"].endswith("fits")
    assert "MCVLIB_CACHE" not in os.environ
    monkeypatch.setenv("MCVLIB_CACHE", "")
    with connect(Settings()):
        assert not os.environ["MCVLIB_CACHE"]
