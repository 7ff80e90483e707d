"""A working copy of the series, for JupyterLab."""

import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat

from mcvlib._utils import resources
from mcvlib.app.series import notebooks

MAP = "README.md"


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


def lab_command(folder: Path) -> list[str]:
    """The command that opens a copy of the series in JupyterLab, on its map."""
    if not find_spec("jupyterlab"):
        raise ValueError("JupyterLab is not installed. Add it with: pip install jupyterlab")
    if not (folder / MAP).is_file():
        raise ValueError(f"{folder} holds no copy of the series. Make one with mcv init.")
    return [
        *(sys.executable, "-m", "jupyterlab", str(folder.resolve())),
        f"--LabApp.default_url=/lab/tree/{MAP}",
        # Without these settings, the map would open as Markdown's source.
        f"--LabApp.app_settings_dir={Path(__file__).with_name('lab')}",
    ]


def _write_new(path: Path, content: bytes) -> str:
    try:
        with open(path, "xb") as file:
            file.write(content)
    except FileExistsError:
        return "unchanged" if path.is_file() and path.read_bytes() == content else "kept"
    return "written"
