"""Executed notebooks are made to be sent, so they say nothing of where the user's files are."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode


def hide_paths(notebook: NotebookNode, parameters: dict[str, Any], folder: Path) -> None:
    """Take absolute paths out of a notebook that papermill ran, and that will lie in ``folder``."""
    ways: dict[str, str] = {}

    def public(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(public, value))
        return (
            ways.setdefault(str(value), _shown(value, folder)) if isinstance(value, Path) else value
        )

    source = "".join(f"{name} = {public(value)!r}\n" for name, value in parameters.items())
    for name in ("input_path", "output_path", "parameters"):
        notebook.metadata.papermill.pop(name, None)
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", ()):
            cell.source = f"# Parameters\n{source}"
        for output in cell.get("outputs", ()):
            parts = output.get("data", output)
            for kind in [kind for kind in parts if kind.startswith("text")]:
                for path in sorted(ways, key=len, reverse=True):
                    parts[kind] = parts[kind].replace(path, ways[path])
            # A warning names the file that gave it, which may lie in the user's home.
            if output.output_type == "stream" and Path.home().name:
                output.text = output.text.replace(f"{Path.home()}{os.sep}", f"~{os.sep}")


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
