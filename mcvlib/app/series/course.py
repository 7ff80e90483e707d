"""A working copy of the series, for JupyterLab."""

from pathlib import Path

import nbformat

from mcvlib._utils import resources
from mcvlib.app.series import notebooks


def copy_series(folder: Path, *, student: bool = False) -> dict[str, str]:
    """Copy the notebooks and their map. Says of each file: written, unchanged, or kept."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Choose another name.")
    contents = {path.name: path.read_bytes() for path in resources.folder("notebooks").glob("*.md")}
    for path in notebooks.series():
        contents[path.name] = path.read_bytes()
        if student:
            blanked = notebooks.for_students(notebooks.read(path))
            contents[path.name] = f"{nbformat.writes(blanked)}\n".encode()
    folder.mkdir(parents=True, exist_ok=True)
    return {name: _write_new(folder / name, contents[name]) for name in sorted(contents)}


def _write_new(path: Path, content: bytes) -> str:
    try:
        with open(path, "xb") as file:
            file.write(content)
    except FileExistsError:
        return "unchanged" if path.is_file() and path.read_bytes() == content else "kept"
    return "written"
