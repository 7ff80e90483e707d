"""Joining a Dask cluster. Only imported when a scheduler is named."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import joblib
from distributed import Client
from joblib._dask import DaskDistributedBackend

from mcvlib._utils.cache import code_version

ANSWER_SECONDS, WORKER_SECONDS = 10, 3600


class _Backend(DaskDistributedBackend):
    """joblib's own waits for ever once Dask gives up on a task that keeps killing workers."""

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future:
        def report_loss(future: Future) -> None:
            if error := future.exception():
                callback(RuntimeError(f"The cluster gave up on a fit; check its memory. {error}"))

        future = super().submit(func, callback)
        future.add_done_callback(report_loss)
        return future


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Send joblib's work to the workers of this scheduler."""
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
        with joblib.parallel_config(
            _Backend(client=client, wait_for_workers_timeout=WORKER_SECONDS)
        ):
            yield


def _check_workers(client: Client) -> None:
    def version() -> str:  # A local function travels whole, even to a worker without mcvlib.
        from mcvlib._utils.cache import code_version

        return code_version()

    for worker, found in client.run(version, on_error="return").items():
        if found != code_version():
            raise ValueError(
                f"The Dask worker at {worker} lacks this version of mcvlib, NumPy, SciPy or numba. "
                "Start the workers from the environment that runs mcv."
            )
