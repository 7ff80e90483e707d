"""Whole steps beside their peers, on one thread: counts to a network, the transform, `compare`."""

import warnings

import numpy as np
import pandas as pd
from common import SIX, SIZES, in_r, load, timed
from sklearn.covariance import GraphicalLassoCV
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import PowerTransformer

import mcvlib as mcv
from mcvlib.training.folds import assign_folds
from mcvlib.training.sets import Training
from mcvlib.training.transform import Scaler


def tuned_network(name):
    counts = mcv.prepare(load(name)).counts
    return in_r("stars", counts)[0], timed(lambda: mcv.infer(counts, n_jobs=1))[0]


def yeo_johnson(name):
    values = mcv.prepare(load(name)).values
    peer = timed(lambda: PowerTransformer().fit(values))[0]
    return peer, timed(lambda: Scaler(values, "yeo-johnson"))[0]


def comparison(name):
    """The peer fits only its two methods, on our outer and inner folds, already transformed."""
    table = load(name)
    samples = mcv.prepare(table)
    outer = assign_folds(samples.groups, 3, 0)

    def peer():
        for k in range(3):
            train = Training(samples.take(outer != k))
            z, inner = train.rows.z, assign_folds(train.groups, 5, 0)
            folds = [(np.flatnonzero(inner != i), np.flatnonzero(inner == i)) for i in range(5)]
            GraphicalLassoCV(cv=folds).fit(z)
            for j in range(train.taxa):
                LassoCV(cv=folds).fit(np.delete(z, j, axis=1), z[:, j])

    return timed(peer)[0], timed(lambda: mcv.compare(table, SIX, n_jobs=1))[0]


def run():
    mcv.compare(load("ioral"), SIX)  # compile
    jobs = [(work, name) for work in (tuned_network, yeo_johnson) for name in SIZES]
    with warnings.catch_warnings(action="ignore"):
        rows = [
            (work.__name__, name, *work(name)) for work, name in [*jobs, (comparison, "amgut1")]
        ]
    table = pd.DataFrame(rows, columns=["work", "table", "peer_seconds", "seconds"])
    return table.assign(speed_up=table["peer_seconds"] / table["seconds"])
