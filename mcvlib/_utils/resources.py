"""Where the bundled data and notebooks are."""

from pathlib import Path
from typing import Literal


def folder(name: Literal["data", "notebooks"]) -> Path:
    """The folder inside the installed package or, in a checkout, beside it."""
    package = Path(__file__).resolve().parents[1]
    return package / name if (package / "data").is_dir() else package.parent / name
