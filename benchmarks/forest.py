"""Forests with permutation importance beside R's ranger: the same settings, one thread, CPU time.

Both grow forests for evenly spaced taxa, each on all the other taxa. Our time includes binning
the whole table. Needs Rscript with ranger, and the reference tables around MCVLIB_DATA.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import load, timed

import mcvlib as mcv
from mcvlib.kernels.bagging import regression_forest
from mcvlib.kernels.bins import bin_columns
from mcvlib.training.sets import Training

TREES = 100


def ours(z, targets, mtry):
    errors = []
    bins = bin_columns(z)
    for j in targets:
        others = np.delete(np.arange(z.shape[1]), j)
        forest = regression_forest(
            bins, z[:, j], others, n_trees=TREES, mtry=mtry, node_size=5, seed=j
        )
        errors.append(np.mean((forest.out_of_bag - z[:, j]) ** 2))
    return np.mean(errors)


def ranger(z, targets, mtry):
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "z.csv")
        pd.DataFrame(z).to_csv(table, index=False)
        arguments = [Path(__file__).with_suffix(".R"), table, TREES, mtry, *(targets + 1)]
        return map(float, subprocess.check_output(["Rscript", *map(str, arguments)]).split())


def run():
    """One row a table: its size, both times and out-of-bag errors, and the speed-up."""
    ours(np.eye(50), [0], 1)  # compile
    rows = []
    for name, count in {"ioral": 60, "amgut1": 60, "RISK": 6}.items():
        z = Training(mcv.prepare(load(name))).rows.z
        samples, taxa = z.shape
        targets = np.unique(np.linspace(0, taxa - 1, count).astype(int))
        mtry = round((taxa - 1) ** 0.5)
        times = *timed(partial(ours, z, targets, mtry)), *ranger(z, targets, mtry)
        rows.append((name, samples, taxa, len(targets), *times))
    columns = [
        "table",
        "samples",
        "taxa",
        "forests",
        "seconds",
        "error",
        "peer_seconds",
        "peer_error",
    ]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(peer="ranger", speed_up=table["peer_seconds"] / table["seconds"])
