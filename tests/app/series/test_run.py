import os
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import mcvlib as mcv
from mcvlib.app.series import notebooks
from mcvlib.app.series import run as runs
from mcvlib.app.series.run import Run, connect
from mcvlib.app.series.settings import Settings


@pytest.fixture(autouse=True)
def restored_styles():
    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        yield


def test_start_reads_the_parameters_among_other_names():
    run = mcv.start({"seed": "4", "min_prevalence": 0.5, "pd": pd, "n_jobs": 1})
    assert (run.options["random_state"], run.options["n_jobs"]) == (4, 1)
    assert run.options["recipe"] == mcv.Recipe(min_prevalence=0.5)
    assert (run.samples.counts > 0).mean().min() >= 0.5


def test_a_misspelt_papermill_parameter_is_refused_but_a_notebooks_own_is_not():
    def execute(**parameters):
        declared = new_code_cell("import mcvlib\nsizes = None", metadata={"tags": ["parameters"]})
        cells = [declared, new_code_cell("mcvlib.start(globals())")]
        nbformat.write(new_notebook(cells=cells), path := Path("in.ipynb"))
        with notebooks.side_by_side(1) as pool:
            pool.submit(notebooks.execute, path, path, parameters, cwd=Path()).result()

    with pytest.raises(Exception, match=r"called datset\. Did you mean dataset"):
        execute(sizes=[10], seed=1, datset="x")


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


def test_save_writes_both_formats_and_safe_tables():
    run = Run(Settings(out="here"))
    figure, ax = plt.subplots()
    run.save(ax, "01_empty")
    run.save(pd.DataFrame({"taxon": ["=1+1"]}), "01_names")
    assert Path("here/figures/01_empty.png").read_bytes().startswith(b"\x89PNG")
    assert Path("here/figures/01_empty.pdf").read_bytes().startswith(b"%PDF")
    assert pd.read_csv("here/tables/01_names.csv")["taxon"].tolist() == ["'=1+1"]
    assert not plt.fignum_exists(figure.number)


@pytest.mark.parametrize("answer", [..., None, "text", pd.Series([1, 2]), pd.Series([])])
def test_check_never_raises_and_never_flatters(answer, capsys):
    Run.check(answer, lambda x: x + 1 == 2)
    assert capsys.readouterr().out.startswith("Not yet")


def test_the_cache_is_on_unless_the_user_chose_otherwise(monkeypatch):
    monkeypatch.delenv("MCVLIB_CACHE")
    with connect(Settings()):
        assert os.environ["MCVLIB_CACHE"].endswith("fits")
    assert "MCVLIB_CACHE" not in os.environ
    monkeypatch.setenv("MCVLIB_CACHE", "")
    with connect(Settings()):
        assert not os.environ["MCVLIB_CACHE"]
