"""LASSO and graphical lasso paths beside huge, glmnet and glassoFast, on one thread.

Everyone gets the same standardised table and 30 penalties, and computes its own correlations.
Accuracy is the largest violation of the optimality conditions at the last, hardest penalty. Our
tolerance is tightened until we are at least as accurate as the peer.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import SIZES, in_r, load, timed

import mcvlib as mcv
from mcvlib.methods import GGM, Lasso
from mcvlib.methods.matrices import as_matrix
from mcvlib.training.sets import Training

PLAIN = replace(mcv.Recipe(), depth=False, reweight=False)
PEERS = {"huge_lasso": Lasso, "glmnet": Lasso, "huge_ggm": GGM, "glassoFast": GGM}
PATH_END = {"ioral": 0.02, "amgut1": 0.02, "RISK": 0.05}


def violation(gradient, solution, level):
    excess = np.where(
        solution != 0, abs(gradient - level * np.sign(solution)), abs(gradient) - level
    )
    np.fill_diagonal(excess, 0)
    return excess.max()


def accuracy(method, correlation, solution, level):
    """``solution`` is a precision matrix, or coefficients with a row for each target."""
    if method is Lasso:
        return violation(correlation - solution @ correlation, solution, level)
    return violation(np.linalg.inv((solution + solution.T) / 2) - correlation, solution, level)


def ours(method, train, levels, tolerance):
    def path():
        train._kept.clear()
        memory = {}
        list(method(tolerance=tolerance).path(train, levels, memory))
        return memory["start"]

    seconds, (coefficients, model) = timed(path)
    solution = as_matrix(coefficients).toarray()
    if method is GGM:
        solution = (np.eye(train.taxa) - solution) / model.unexplained[:, None]
    return seconds, accuracy(method, train.correlation()[0], solution, levels[-1])


def run(sizes=SIZES):
    rows = []
    for name in sizes:
        train = Training(mcv.prepare(load(name), recipe=PLAIN))
        correlation = train.correlation()[0]
        largest = abs(correlation - np.eye(train.taxa)).max()
        levels = list(np.geomspace(largest, PATH_END[name] * largest, 30))
        for peer, method in PEERS.items():
            peer_seconds, solution = in_r(peer, train.residuals()[0], levels)
            peer_error = accuracy(method, correlation, solution, levels[-1])
            for tolerance in method.tolerance / 2.0 ** np.arange(12):
                seconds, error = ours(method, train, levels, tolerance)
                if error <= peer_error:
                    break
            rows.append((method.name, name, peer, peer_seconds, peer_error, seconds, error))
    columns = ["path", "table", "peer", "peer_seconds", "peer_violation", "seconds", "violation"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(speed_up=table["peer_seconds"] / table["seconds"])
