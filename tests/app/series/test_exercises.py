import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.app.series.exercises import same
from mcvlib.app.series.run import Run

EDGES = pd.DataFrame({"source": [*"aab"], "target": [*"bcc"], "weight": [0.51234, -0.3, 0.2]})
MATRIX = pd.DataFrame([[1, 0.12345], [0.12345, 1]], [*"ab"], [*"ab"])


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        (0.667, 2 / 3),
        (np.int64(3), 3.0),
        (pd.Series([0.667]), 2 / 3),
        ("D", "D"),
        (MATRIX.round(3), MATRIX),
        (MATRIX.iloc[::-1, ::-1], MATRIX),
        (EDGES.iloc[::-1].round(3).reset_index(drop=True), EDGES),
        (EDGES[EDGES["weight"] > 1], EDGES[:0]),
        (MATRIX["a"].sort_values().rename(None), MATRIX["a"]),
    ],
)
def test_accepts_the_answer_rounded_or_in_another_order(answer, right):
    assert same(answer, right)


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        (0.666, 2 / 3),
        (4, 3),
        (True, 1),
        (None, 3),
        (np.nan, 3),
        (pd.Series([3, 3]), 3),
        ("C", "D"),
        (MATRIX.round(2), MATRIX),
        (MATRIX.rename(index={"a": "z"}), MATRIX),
        (EDGES[:2], EDGES),
        (EDGES.assign(weight=EDGES["weight"].to_numpy()[::-1]), EDGES),
        (3, EDGES),
    ],
)
def test_rejects_anything_else(answer, right):
    assert not same(answer, right)


def test_an_empty_network_of_another_table_or_method_is_wrong(capsys):
    def tuned(method="pearson", **options):
        network = mcv.infer(mcv.simulate("empty", **{"samples": 50} | options).table, method)
        assert network.edges.empty
        return network

    for answer in (..., tuned(samples=200), tuned(random_state=5), tuned("lasso"), 0, tuned()):
        Run.mark("tuned", {"mcv": mcv, "tuned": answer}, hint="Again.")
    unanswered, *wrong, right = capsys.readouterr().out.splitlines()
    assert unanswered.startswith("Not answered yet")
    assert (wrong, right) == (["Not right yet. Again."] * 4, "Correct.")


def test_marking_neither_shows_the_answer_nor_leaves_it_behind(capsys):
    trio = pd.DataFrame({"A": [1, 2, 3, 4], "B": [10, 30, 20, 400]})
    namespace = {"trio": trio, "rho": 0.1}
    Run.mark("rho", namespace)
    assert (capsys.readouterr().out, namespace) == ("Not right yet.\n", {"trio": trio, "rho": 0.1})
    Run.mark("rho", namespace | {"rho": 1 - 6 * 2 / (4 * 15)})
    assert capsys.readouterr().out == "Correct.\n"
