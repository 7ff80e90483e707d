"""Parallel work through joblib: threads by default, or the backend that the caller configured."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")

_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=1)
_batch: ContextVar[str] = ContextVar("batch", default="")
_abandoned: set[str] = set()
_PROCESS = uuid.uuid4().hex


class _Threads(ThreadingBackend):
    """joblib's threads, waiting for each result instead of looking for it every 10 ms.

    A tuner waits once for every level, so on a small table looking took longer than the work.
    """

    supports_retrieve_callback = False
    supports_return_generator = True

    def retrieve_result(self, out: Any, timeout: float | None = None) -> Any:
        return self.retrieve_result_callback(out.get(timeout))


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


def spread(function: Callable[..., T], tasks: Sequence[tuple], title: str = "") -> list[T]:
    """``function(*task)`` for each task, in order. Calls made inside a task run serially.

    Tasks carry their own seeds, so the result is the same on any number of workers.
    """
    if _n_jobs.get() == 1 or len(tasks) < 2:
        return list(progress((_serial(function, task) for task in tasks), title, len(tasks)))
    batch = _PROCESS + uuid.uuid4().hex
    threads = type(get_active_backend(prefer="threads")[0]) is ThreadingBackend
    backend = _Threads() if threads else None
    parallel = Parallel(_n_jobs.get(), backend, return_as="generator", batch_size=1)
    try:
        # Dask would scatter large arguments, and lose them with a worker. Bound, they survive.
        results = parallel(delayed(partial(_in_worker, batch, function, *t))() for t in tasks)
        return list(progress(results, title, len(tasks)))
    except BaseException:
        _abandoned.add(batch)  # Threads cannot be killed; they stop at their next subtask.
        raise


def progress(items: Iterable[T], title: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once a titled loop has run for two seconds. MCVLIB_PROGRESS=0 hides it."""
    if not title or _batch.get() or os.environ.get("MCVLIB_PROGRESS") == "0":
        return items
    return tqdm(items, desc=title, total=total, delay=2, leave=False)


def _serial(function: Callable[..., T], task: tuple) -> T:
    if _batch.get() in _abandoned:
        raise InterruptedError("The call that started this task has stopped.")
    return function(*task)


def _in_worker(batch: str, function: Callable[..., T], *task: Any) -> T:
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
