"""Results on public tables: the paper's figures, and networks whose edges are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv

PAPER = replace(mcv.RECIPES["paper"], stop_early=True)


@pytest.mark.parametrize(
    ("method", "least"),
    [("lasso", 0.91), ("ggm", 0.85), ("pearson", 0.67), ("spearman", 0.67), ("forest", 0.70)],
)
def test_known_networks_are_recovered(reference, method, least):
    scores = []
    for path in sorted((reference / "known-networks" / "simulated").glob("*.edges.csv")):
        table = mcv.load(str(path).replace(".edges", ""), taxa="columns")
        found = mcv.recovery(mcv.infer(table, method), pd.read_csv(path))
        if "independent" in path.name:
            assert found["edges"] <= 2
        else:
            scores.append(found["f1"])
    assert len(scores) == 8
    assert np.mean(scores) >= least


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "amgut1",
            {"featureless": 1.01, "pearson": 0.70, "spearman": 0.74, "lasso": 0.57, "ggm": 0.565},
        ),
        ("crohns", {"lasso": 0.52, "ggm": 0.50}),
        ("ioral", {"lasso": 0.74, "ggm": 0.69}),
    ],
)
def test_the_paper_recipe_gives_the_reference_errors(reference, name, expected):
    summary = mcv.compare(mcv.load(name), list(expected), recipe=PAPER).summary
    assert summary["mse"].to_dict() == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(
    ("method", "level"), [("pearson", 0.495), ("spearman", 0.448), ("lasso", 10**-1.13)]
)
def test_the_paper_recipe_tunes_amgut2_as_the_paper_did(reference, method, level):
    assert mcv.infer(mcv.load("amgut2"), method, recipe=PAPER).level == pytest.approx(
        level, rel=0.25
    )
