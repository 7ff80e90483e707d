from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.evaluation.limits import check_size


@pytest.fixture
def wide(monkeypatch):
    """Each taxa x taxa matrix takes 3.2 GB, on a machine with 8."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=8e9))
    return pd.DataFrame(np.random.default_rng(0).poisson(20, (12, 20_000)))


@pytest.mark.parametrize("call", [mcv.infer, mcv.compare])
def test_a_job_that_cannot_fit_in_memory_is_refused(wide, call):
    with pytest.raises(ValueError, match=r"ggm on 20,000 taxa needs about \d+ GB.*min_prevalence"):
        call(wide, "ggm")


def test_too_many_workers_for_the_memory_are_announced(wide):
    samples = mcv.prepare(wide)
    check_size(samples, [mcv.methods.Lasso()], n_jobs=2)
    with pytest.warns(UserWarning, match="lower n_jobs"):
        check_size(samples, [mcv.methods.Lasso()], n_jobs=4)


def test_hours_are_announced_before_the_work_starts():
    table = mcv.simulate(samples=300, taxa=100).table
    with pytest.raises(UserWarning, match=r"forest on 100 taxa may take \d+ h"):
        mcv.infer(table, mcv.methods.Forest(n_trees=10**6), n_jobs=1)
