"""Parallel work: on threads, on the cluster that was joined, or on the caller's joblib backend."""

import io
import os
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from multiprocessing.pool import ThreadPool
from numbers import Integral
from operator import call
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=1)
_batch: ContextVar[str] = ContextVar("batch", default="")
_abandoned: set[str] = set()
_PROCESS = uuid.uuid4().hex
#: While a cluster is joined: the function that gives the results of calls made on it.
clusters: list[Callable[[Sequence[Callable]], Iterator]] = []


def as_jobs(n_jobs: int | None) -> int:
    """A number of workers, as joblib counts them; all of them for None."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs is a number of workers, or -1 for all; got {n_jobs!r}.")
    return n_jobs or -1


@contextmanager
def workers(n_jobs: int | None) -> Iterator[None]:
    """Let :func:`spread` use this many workers (-1: all), with BLAS held to one thread each."""
    token = _n_jobs.set(as_jobs(n_jobs))
    try:
        with _blas().limit(limits=1, user_api="blas"):
            yield
    finally:
        _n_jobs.reset(token)


def is_serial() -> bool:
    """Whether :func:`spread` would run its tasks one after another, as it does within a task."""
    return _n_jobs.get() == 1


def spread[T](function: Callable[..., T], tasks: Sequence[tuple], title: str = "") -> list[T]:
    """``function(*task)`` for each task, in order. Calls made inside a task run serially.

    Tasks carry their own seeds, so the result is the same on any number of workers.
    """
    if is_serial() or len(tasks) < 2:
        return list(progress((_serial(function, task) for task in tasks), title, len(tasks)))
    batch = _PROCESS + uuid.uuid4().hex
    # Dask would scatter large arguments, and lose them with a worker. Bound, they survive.
    calls = [partial(_in_worker, batch, function, *task) for task in tasks]
    try:
        return list(progress(_results(calls), title, len(tasks)))
    except BaseException:
        _abandoned.add(batch)  # Threads cannot be killed; they stop at their next subtask.
        raise


def _results[T](calls: Sequence[Callable[[], T]]) -> Iterator[T]:
    backend = get_active_backend(prefer="threads")[0]
    size = backend.effective_n_jobs(_n_jobs.get())  # Dask's waits here for a first worker.
    if clusters:
        yield from clusters[-1](calls)
    elif getattr(backend, "uses_threads", False):
        # joblib looks for results every 10 ms, which is longer than a tuner's level may take.
        with ThreadPool(min(size, len(calls))) as pool:
            yield from pool.imap(call, calls)
    else:
        parallel = Parallel(_n_jobs.get(), return_as="generator", batch_size=1)
        yield from parallel(delayed(each)() for each in calls)


def progress[T](items: Iterable[T], title: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once a titled loop has run for two seconds. MCVLIB_PROGRESS=0 hides it."""
    if not title or _batch.get() or os.environ.get("MCVLIB_PROGRESS") == "0":
        return items
    options = {"file": _CellLine(), "ncols": 80, "position": 0} if _in_notebook() else {}
    return tqdm(items, desc=title, total=total, delay=2, leave=False, **options)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _CellLine(io.TextIOBase):
    """One output that changes in place and ends empty. On stderr, each bar leaves red lines."""

    encoding = "utf-8"
    _shown: Any = None

    def write(self, text: str) -> int:
        from IPython.display import display

        line = {"text/plain": text.strip()} if text.strip() else {}
        if self._shown:
            self._shown.update(line, raw=True)
        elif line:
            self._shown = display(line, raw=True, display_id=True)
        return len(text)


def _serial[T](function: Callable[..., T], task: tuple) -> T:
    if _batch.get() in _abandoned:
        raise InterruptedError("The call that started this task has stopped.")
    return function(*task)


def _in_worker[T](batch: str, function: Callable[..., T], *task: Any) -> T:
    if not batch.startswith(_PROCESS):  # BLAS on several threads would sum in another order.
        _blas().limit(limits=1, user_api="blas")
    jobs_token, batch_token = _n_jobs.set(1), _batch.set(batch)
    try:
        return function(*task)
    finally:
        _n_jobs.reset(jobs_token)
        _batch.reset(batch_token)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()
