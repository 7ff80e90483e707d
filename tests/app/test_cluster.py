"""A real Dask cluster: a scheduler on loopback, and two worker processes."""

import os
import signal
import threading
import time
from pathlib import Path

import joblib
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import mcvlib as mcv
from mcvlib._utils.parallel import spread, workers
from mcvlib.app.series.run import connect
from mcvlib.app.series.settings import Settings

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills a worker with SIGKILL")

METHODS = ["depth", "spearman", "lasso", "ggm"]


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"allowed_failures": 1}, **loopback
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


@pytest.fixture(scope="module")
def table():
    return mcv.load("twins")


def tasks_by_worker(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_both_workers_share_the_work_and_results_are_identical(client, table, monkeypatch):
    monkeypatch.setattr("mcvlib.tuning.tuner.SMALL_TABLE", 0)
    before = tasks_by_worker(client)
    with joblib.parallel_config(backend="dask"):
        comparison, network = mcv.compare(table, METHODS), mcv.infer(table, "lasso")
    assert all(count > before[worker] for worker, count in tasks_by_worker(client).items())
    assert len(network.edges) > 10
    assert_frame_equal(network.edges, mcv.infer(table, "lasso", n_jobs=1).edges, check_exact=True)
    alone = mcv.compare(table, METHODS, n_jobs=1)
    assert_frame_equal(comparison.errors, alone.errors, check_exact=True)


@pytest.mark.parametrize("method", ["latent", "sparcc"])
def test_gradients_and_sparcc_are_identical_too(client, method, monkeypatch, assert_same):
    monkeypatch.setattr("mcvlib.tuning.tuner.SMALL_TABLE", 0)
    table = mcv.simulate("band", samples=150, taxa=30, gradients=1).table

    def results(n_jobs):
        network = mcv.edge_confidence(table, method, subsamples=4, others=(), n_jobs=n_jobs)
        return network, mcv.compare(table, method, n_jobs=n_jobs).errors

    before = sum(tasks_by_worker(client).values())
    with joblib.parallel_config(backend="dask"):
        network, errors = results(-1)
    assert sum(tasks_by_worker(client).values()) > before
    assert len(network.edges) > 10
    assert len(network.gradients) == (method == "latent")
    assert_same((network, errors), results(1))


def test_the_scheduler_setting_sends_work_to_the_cluster(client, cluster):
    with connect(Settings(scheduler=cluster.scheduler_address)), workers(-1):
        pids = spread(os.getpid, [()] * 4)
    assert set(pids) <= set(client.run(os.getpid).values())
    with workers(-1):
        assert set(spread(os.getpid, [()] * 4)) == {os.getpid()}


def test_a_worker_that_dies_takes_no_data_with_it(client, tmp_path):
    def total(values, number, mark):
        if number == 3 and not Path(mark).exists():
            Path(mark).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return values.sum()

    tasks = [(np.full(10_000, k), k, str(tmp_path / "died")) for k in range(8)]
    with joblib.parallel_config(backend="dask"), workers(-1):
        assert spread(total, tasks) == [10_000 * k for k in range(8)]
    assert (tmp_path / "died").exists()


def test_a_study_survives_the_death_of_a_worker(client, table):
    address, pid = next(iter(client.run(os.getpid).items()))
    before, killed = tasks_by_worker(client)[address], []

    def kill_once_busy():
        while tasks_by_worker(client)[address] < before + 2:
            time.sleep(0.01)
        os.kill(pid, signal.SIGKILL)
        killed.append(pid)

    threading.Thread(target=kill_once_busy, daemon=True).start()
    with joblib.parallel_config(backend="dask"):
        study = mcv.sample_size_study(table, [20, 40], METHODS)
    assert killed
    alone = mcv.sample_size_study(table, [20, 40], METHODS, n_jobs=1)
    assert_frame_equal(study.errors, alone.errors, check_exact=True)


def test_a_task_that_kills_every_worker_ends_in_an_error_not_a_hang(client, cluster):
    def fatal(number):
        if number:
            os.kill(os.getpid(), signal.SIGKILL)

    settings = Settings(scheduler=cluster.scheduler_address)
    with connect(settings), workers(-1), pytest.raises(RuntimeError, match="check its memory"):
        spread(fatal, [(0,), (1,)])
