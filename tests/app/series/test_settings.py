import inspect
from pathlib import Path

import pytest

import mcvlib as mcv
from mcvlib.app.series.grid import expand, labels
from mcvlib.app.series.settings import READING, Settings
from mcvlib.tables.readers import load_joined


def test_text_is_read_as_the_settings_type():
    given = {"min_depth": "0.05", "forests": "No", "method": "GGM", "dataset": Path("007")}
    assert Settings.of(given) == Settings("007", min_depth=0.05, forests=False, method="ggm")
    assert Settings(select="site=gut,skin").select == ("site=gut,skin",)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"dataset": 7}, "-r in place of -p"),
        ({"covariates": [1.1]}, "must be text"),
        ({"forests": "maybe"}, "true or false"),
        ({"seed": 1.5}, "whole number"),
        ({"seed": True}, "whole number"),
        ({"min_prevalence": "10"}, "0.1 for 10%"),
        ({"min_depth": "nan"}, "share"),
        ({"n_jobs": 0}, "cores"),
        ({"method": "depth"}, "pearson, spearman"),
        ({"recipe": "papr"}, "adjusted, paper"),
        ({"n_jobs": 1, "scheduler": "tcp://127.0.0.1:8786"}, "no work would reach"),
        ({"covariate": "batch"}, "Did you mean covariates"),
    ],
)
def test_bad_settings_name_the_fix(given, message):
    with pytest.raises(ValueError, match=message):
        Settings.of(given)


def test_every_argument_of_load_is_a_setting():
    arguments = {
        *inspect.signature(mcv.load).parameters,
        *inspect.signature(load_joined).parameters,
    }
    assert {"source", "options", *READING} == arguments


def grid(text, **options):
    Path("grid.yaml").write_text(text)
    return expand(options, "grid.yaml")


def test_a_grid_gives_every_combination_with_values_as_typed():
    runs = grid("dataset: [007, no]\nmin-prevalence: [null, 0.2]\ncovariates: [a, b]", seed="3")
    assert runs == [
        Settings(name, min_prevalence=share, covariates=("a", "b"), seed=3)
        for name in ("007", "no")
        for share in (None, 0.2)
    ]
    assert labels(runs)[:2] == ["007 min_prevalence=default", "007 min_prevalence=0.2"]


def test_blocks_keep_their_own_settings_and_lists_of_lists_are_choices():
    runs = grid("- {dataset: a, covariates: [[], [x, y]]}\n- {dataset: [b, b], groups: id}")
    assert labels(runs) == ["a covariates=none", "a covariates=x+y", "b"]
    assert [run.groups for run in runs] == [None, None, "id"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recipes: [paper]", "Did you mean recipe"),
        ("recipe: paper\nrecipe: adjusted", "given twice"),
        ("recipe: [paper", "as YAML"),
        ("", "lines such as"),
        ("recipe: []", "no value"),
        ("out: here", "whole batch"),
        ("seed: [1, 2]", "also in the command"),
        (f"groups: {list(range(40))}\nrank: {list(range(40))}", "over 1,000"),
    ],
)
def test_a_bad_grid_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        grid(text, seed="0")
