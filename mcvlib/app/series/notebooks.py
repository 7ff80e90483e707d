"""The notebooks as documents: finding them, and cutting versions of them."""

import ast
import copy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mcvlib._utils import resources

TEACHING = {"lesson", "exercise", "solution"}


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
