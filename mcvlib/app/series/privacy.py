"""Executed notebooks are made to be sent, so they say nothing of where the user's files are."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode


def hide_paths(notebook: NotebookNode, parameters: dict[str, Any], folder: Path) -> None:
    """Take absolute paths out of a notebook that papermill ran, and that will lie in ``folder``."""
    paths = {
        value: _shown(value, folder) for value in parameters.values() if isinstance(value, Path)
    }
    for name in ("input_path", "output_path", "parameters"):
        notebook.metadata.papermill.pop(name, None)
    # A warning names the file that gave it, which may lie in the user's home.
    texts = {str(path): shown for path, shown in paths.items()}
    if (home := Path.home()).name:
        texts[f"{home}{os.sep}"] = f"~{os.sep}"
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", ()):
            values = {k: paths[v] if isinstance(v, Path) else v for k, v in parameters.items()}
            cell.source = "# Parameters\n" + "".join(f"{k} = {v!r}\n" for k, v in values.items())
        for output in cell.get("outputs", ()):
            parts = output.get("data", output)
            for kind in [kind for kind in parts if kind.startswith("text")]:
                for private in sorted(texts, key=len, reverse=True):
                    parts[kind] = parts[kind].replace(private, texts[private])


def _shown(path: Path, folder: Path) -> str:
    """The way from the notebook to a file nearby, so that it runs again. Of others, only the name.

    A way that climbs to the root, or out of the home folder, would spell out the absolute path.
    """
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    with suppress(ValueError):  # They are on two drives.
        shared = Path(os.path.commonpath([path, folder]))
        if shared.name and shared not in Path.home().resolve().parents:
            return Path(os.path.relpath(path, folder)).as_posix()
    return path.name
