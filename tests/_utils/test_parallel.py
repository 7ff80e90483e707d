"""Spreading tasks over threads, and over a backend that the caller chose."""

import os
import threading

import joblib
import pytest

from mcvlib._utils.parallel import spread, workers


def test_two_tasks_run_at_once_and_results_keep_their_order():
    both = threading.Barrier(2, timeout=30)

    def meet(number):
        both.wait()
        return number

    with workers(2):
        assert spread(meet, [(k,) for k in range(20)]) == list(range(20))


def test_an_error_in_a_task_reaches_the_caller():
    with workers(2), pytest.raises(ValueError, match="seven"):
        spread(int, [("1",), ("seven",), ("3",)])


def test_the_callers_backend_is_used():
    with joblib.parallel_config(backend="loky"), workers(2):
        assert os.getpid() not in spread(os.getpid, [()] * 2)
