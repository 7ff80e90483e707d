"""The notebooks as documents: finding them, cutting versions of them, and executing them."""

import ast
import copy
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any
from weakref import WeakSet

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode
from traitlets.config import Config

from mcvlib._utils import resources

TEACHING = {"lesson", "exercise", "solution"}

_managers: WeakSet[AsyncKernelManager] = WeakSet()


def series() -> list[Path]:
    """All the notebooks, in order."""
    return sorted(resources.folder("notebooks").glob("[0-9][0-9]_*.ipynb"))


def read(path: Path) -> NotebookNode:
    """A notebook from its file."""
    return nbformat.read(path, as_version=4)


def tags(cell: NotebookNode) -> set[str]:
    """A cell's tags."""
    return set(cell.metadata.get("tags", ()))


def for_a_run(notebook: NotebookNode) -> NotebookNode:
    """Without the lessons and exercises, which do not concern the user's table."""
    return _with_cells(notebook, [cell for cell in notebook.cells if not tags(cell) & TEACHING])


def for_students(notebook: NotebookNode) -> NotebookNode:
    """With a blank for the last assignment of each solution, and no outputs to give it away."""
    cells = []
    for cell in copy.deepcopy(notebook.cells):
        if "solution" in tags(cell):
            if cell.cell_type != "code":
                continue
            cell.source = f"# Your turn: replace the dots.\n{answer_name(cell)} = ..."
            cell.metadata.tags = ["exercise"]
        cells.append(cell)
    return _with_cells(notebook, cells)


def answer_name(solution: NotebookNode) -> str:
    """The variable that an exercise asks for, which is the last that its solution assigns."""
    last = [each for each in ast.parse(solution.source).body if isinstance(each, ast.Assign)][-1]
    return ast.unparse(last.targets[0])


def _with_cells(notebook: NotebookNode, cells: list[NotebookNode]) -> NotebookNode:
    result = copy.deepcopy(nbformat.from_dict({**notebook, "cells": cells}))
    for cell in result.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return result


def execute(source: Path, target: Path, parameters: dict[str, Any], *, cwd: Path) -> NotebookNode:
    """Run a notebook through papermill, in the Python that is running now."""
    for name in ("MCVLIB_CACHE", "MCVLIB_DATA"):  # The kernel starts in another folder.
        if folder := os.environ.get(name):
            os.environ[name] = str(Path(folder).expanduser().resolve())
    # papermill reads braces in a path as a template.
    paths = (str(path.resolve()).replace("{", "{{").replace("}", "}}") for path in (source, target))
    logging.getLogger("papermill").addFilter(_is_news)
    with _private_sockets() as sockets:
        return papermill.execute_notebook(
            *paths,
            parameters,
            kernel_name="python3",
            language="python",
            resources={"metadata": {"path": str(cwd.resolve())}},  # cwd= would move every thread
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=_ThisPython,
            shutdown_kernel="immediate",
            config=Config(KernelManager=sockets),
        )


@contextmanager
def side_by_side(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads on which to :func:`execute`. Leaving early stops the kernels that they started."""
    loops, others = [], set(_managers)
    pool = ThreadPoolExecutor(count, initializer=lambda: loops.append(ensure_event_loop()))
    try:
        yield pool
    finally:
        closing = Thread(target=pool.shutdown, kwargs={"cancel_futures": True})
        closing.start()
        while closing.is_alive():
            closing.join(0.2)
            for manager in set(_managers) - others:
                if process := getattr(manager.provisioner, "process", None):
                    process.kill()
        for loop in loops:
            loop.close()


def _is_news(record: logging.LogRecord) -> bool:
    """A dead kernel raises an error too, and so does a parameter that is really unknown."""
    return not any(words in record.getMessage() for words in ("Kernel died", "unknown parameter"))


@contextmanager
def _private_sockets() -> Iterator[dict[str, str]]:
    """Other users of a shared machine could read a kernel's outputs from its TCP ports."""
    if os.name != "posix":
        yield {}
        return
    short = len(tempfile.gettempdir()) < 60  # A socket's path holds about 100 characters.
    with tempfile.TemporaryDirectory(dir=None if short else "/tmp") as folder:
        yield {"transport": "ipc", "ip": f"{folder}/kernel"}


class _OneKernel(KernelSpecManager):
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


class _ThisPython(AsyncKernelManager):
    """The user's own ``python3`` kernel may belong to another environment."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=_OneKernel(), **options)
        _managers.add(self)
