import matplotlib.pyplot as plt
import pandas as pd
import pytest
from papermill import PapermillExecutionError

import mcvlib as mcv
from mcvlib.app.series import execution, opening

START = "import mcvlib as mcv\nrun = mcv.start(globals())"


@pytest.fixture
def cells(monkeypatch, capsys):
    """Runs cells as a kernel does, and gives what the last one printed."""
    history, namespace = [], {}
    monkeypatch.setattr(opening, "_history", lambda: history)

    def run(*sources):
        for source in sources:
            capsys.readouterr()
            history.append(source)
            try:
                exec(source, namespace)
            except opening.SettingError as error:
                print(error)
        return capsys.readouterr().out.strip()

    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        yield run


def test_a_misspelt_setting_is_refused_until_it_is_mended(cells):
    refusal = "There is no parameter called covariate. Did you mean covariates?"
    assert cells("dataset = 'twins'\ncovariate = ['weight_class']", START) == refusal
    assert cells(START) == refusal
    assert not cells("dataset = 'twins'\ncovariates = ['weight_class']", START)
    assert cells("print(run.table.covariates)") == "('weight_class',)"


def test_papermill_may_give_any_setting_but_no_other_name(cells):
    declared = "dataset = 'twins'\nsizes = None"
    assert not cells(declared, "# Parameters\nsizes = [10]\nmin_prevalence = 0.5\n", START)
    assert cells("print(run.recipe.min_prevalence)") == "0.5"
    assert "Did you mean dataset?" in cells(declared, "# Parameters\ndatset = 'x'\n", START)


def test_a_readers_own_variables_are_no_settings(cells):
    assert not cells("stem = 'twi'\ndataset = stem + 'ns'", START)
    assert not cells("methods = ['lasso']", START)
    assert not cells("seed = 1\ncut = 2", "import mcvlib as mcv\nrun = mcv.start(globals(), 'cut')")


@pytest.mark.parametrize(
    "setting", ["groups = 'person'", "condition = 'diet'", "dataset = 'absent.csv'", "seed = 'x'"]
)
def test_a_bad_setting_fails_at_the_start_in_a_sentence(cells, setting):
    said = cells(f"dataset = 'twins'\n{setting}", START)
    assert setting.split("'")[1] in said
    assert len(said.splitlines()) == 1


def test_a_notebook_without_a_table_takes_no_settings_of_one(cells):
    start = "import mcvlib as mcv\nrun = mcv.start(globals(), name='toys')"
    assert not cells("taxa = 58", "seed = 2", start)
    assert cells("print(run.seed, run.out.name)") == "2 toys"
    assert "no parameter called groups" in cells("seed = 2\ngroups = 'a'", start)


def test_a_real_kernel_shows_the_sentence_without_a_traceback(tiny_series, tmp_path):
    (source,) = tiny_series(n01_start=[START])
    with pytest.raises(PapermillExecutionError) as failure:
        execution.execute(source, tmp_path / "done.ipynb", {"datset": "x"}, cwd=tmp_path)
    assert failure.value.traceback == ["There is no parameter called datset. Did you mean dataset?"]


def test_the_refusal_is_a_value_error():
    with pytest.raises(ValueError, match="seed"):
        mcv.start({"seed": -1})
