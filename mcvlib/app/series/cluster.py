"""Joining a Dask cluster. Only imported when a scheduler is named."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import joblib
from distributed import Client, KilledWorker

from mcvlib._utils.cache import code_version
from mcvlib._utils.parallel import clusters

ANSWER_SECONDS, WORKER_SECONDS = 10, 3600


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Send parallel work to the workers of this scheduler."""
    try:
        client = Client(address, timeout=ANSWER_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address}. Start one, and give the address that it "
            "prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client, warnings.catch_warnings():
        # Tasks carry their data on purpose: what is scattered dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        _check_workers(client)
        clusters.append(partial(_results, client))
        try:
            with joblib.parallel_config("dask", wait_for_workers_timeout=WORKER_SECONDS):
                yield
        finally:
            clusters.pop()


def _results(client: Client, calls: Sequence[Callable]) -> Iterator:
    """joblib would wait for ever once Dask gives up on a task that keeps killing workers."""
    futures = [client.submit(each, pure=False) for each in calls]
    try:
        yield from (future.result() for future in futures)
    except KilledWorker as error:
        raise RuntimeError(f"The cluster gave up on a fit; check its memory. {error}") from error
    finally:
        client.cancel(futures)


def _check_workers(client: Client) -> None:
    def version() -> str:  # A local function travels whole, even to a worker without mcvlib.
        from mcvlib._utils.cache import code_version

        return code_version()

    for worker, found in client.run(version, on_error="return").items():
        if found != code_version():
            raise ValueError(
                f"The Dask worker at {worker} lacks this version of mcvlib, NumPy, SciPy, numba or "
                "scikit-learn. Start the workers from the environment that runs mcv."
            )
