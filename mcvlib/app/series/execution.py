"""Executing notebooks through papermill, in the Python that is running now."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Thread, local
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

_thread = local()


def execute(source: Path, target: Path, parameters: dict[str, Any], *, cwd: Path) -> NotebookNode:
    """Run a notebook: in the kernel of a thread of :func:`side_by_side`, or else in a new one."""
    if not (kernel := getattr(_thread, "kernel", None)):
        with side_by_side(1) as pool:
            return pool.submit(execute, source, target, parameters, cwd=cwd).result()
    for name in ("MCVLIB_CACHE", "MCVLIB_DATA"):  # The kernel starts in another folder.
        if folder := os.environ.get(name):
            os.environ[name] = str(Path(folder).expanduser().resolve())
    # papermill reads braces in a path as a template.
    paths = (str(path.resolve()).replace("{", "{{").replace("}", "}}") for path in (source, target))
    logging.getLogger("papermill").addFilter(_is_news)
    try:
        return papermill.execute_notebook(
            *paths,
            parameters,
            kernel_name="python3",
            language="python",
            resources={"metadata": {"path": str(cwd.resolve())}},  # cwd= would move every thread
            progress_bar=False,
            request_save_on_cell_execute=False,
            km=kernel,
            on_notebook_start=kernel.forget,
        )
    finally:
        kernel.hang_up()


@contextmanager
def side_by_side(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads on which to :func:`execute` in one folder. Leaving stops their kernels at once.

    Each thread keeps its kernel, since imports take as long as all the rest of a notebook.
    """
    kernels: list[_Kernel] = []

    def begin() -> None:
        _thread.kernel = _Kernel(sockets)
        kernels.append(_thread.kernel)

    def end() -> None:
        pool.shutdown(cancel_futures=True)
        for kernel in kernels:
            kernel.close()

    short = len(tempfile.gettempdir()) < 60 or os.name != "posix"  # A socket's path holds 100.
    with tempfile.TemporaryDirectory(dir=None if short else "/tmp") as sockets:
        pool = ThreadPoolExecutor(count, initializer=begin)
        try:
            yield pool
        finally:
            (closing := Thread(target=end)).start()
            while closing.is_alive():
                closing.join(0.2)
                for kernel in kernels:
                    if process := getattr(kernel.provisioner, "process", None):
                        process.kill()


def _is_news(record: logging.LogRecord) -> bool:
    """A dead kernel raises an error too, and so does a parameter that is really unknown."""
    return not any(words in record.getMessage() for words in ("Kernel died", "unknown parameter"))


class _ThisPython(KernelSpecManager):
    """The user's own ``python3`` kernel may belong to another environment."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        environment = {
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "MCVLIB_PROGRESS": "0",
        }
        return KernelSpec(
            argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
            env=environment,
            language="python",
        )


class _Kernel(AsyncKernelManager):
    """A kernel that serves one notebook after another, on the thread that made it."""

    def __init__(self, sockets: str) -> None:
        super().__init__(kernel_spec_manager=_ThisPython())
        self._events, self._callers = ensure_event_loop(), list[Any]()
        if os.name == "posix":  # Other users of a shared machine could read its TCP ports.
            self.transport, self.ip = "ipc", f"{sockets}/{id(self):x}"

    def client(self, **options: Any) -> Any:
        self._callers.append(caller := super().client(**options))
        return caller

    async def forget(self, notebook: NotebookNode) -> None:
        """Clear the variables, the history and the numbering of the notebook before."""
        await self._callers[-1].execute_interactive("get_ipython().reset()", silent=True)

    def hang_up(self) -> None:
        """papermill leaves its connection open to a kernel that it does not own."""
        while self._callers:
            self._callers.pop().stop_channels()

    def close(self) -> None:
        """Stop the kernel, once its thread has ended."""
        if self.has_kernel:
            self._events.run_until_complete(self.shutdown_kernel(now=True))
        self._events.close()
