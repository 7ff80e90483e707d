"""`mcv.read`: results as they were saved, without fitting anything."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mcvlib._utils import archive
from mcvlib.app.series.output import BATCH_RECORD, FORMAT, SAVED, Output
from mcvlib.app.stored import first_format
from mcvlib.export import read_csv
from mcvlib.result import Result

_UPGRADE = "A later version of mcvlib wrote {}. Upgrade mcvlib to open it."


@dataclass(frozen=True, eq=False)
class Analysis:
    """What one ``mcv run`` found.

    Attributes:
        folder: Where it was read from.
        record: The content of run.json: parameters, recipe, seed, versions and headline results.
        saved: Every result in the folder, by name.
    """

    folder: Path
    record: dict[str, Any]
    saved: dict[str, Any]

    @property
    def network(self) -> Any:
        """The headline :class:`Network`."""
        return self.saved["network"]

    @property
    def comparison(self) -> Any:
        """The :class:`Comparison` of methods."""
        return self.saved["comparison"]

    @property
    def conditions(self) -> Any:
        """The :class:`Conditions`, or None if none were compared."""
        return self.saved.get("conditions")

    @property
    def study(self) -> Any:
        """The :class:`Study` of sample sizes, or None if the folder has none."""
        return self.saved.get("study")

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The files in tables/, by name."""
        return {path.stem: read_csv(path) for path in sorted(self.folder.glob("tables/*.csv"))}

    def __repr__(self) -> str:
        head = f"Results for {self.record['data']['name']}: {', '.join(self.saved)}"
        return f"{head}\n{self.record['results']['answer']}"


def read(path: str | Path) -> Any:
    """Open saved results. Nothing is fitted, and nothing in the files is run.

    Args:
        path: A file that a result's ``save`` wrote, or a folder of ``mcv run`` or ``mcv batch``.

    Returns:
        For a file, the result as it was saved. For a run, an :class:`Analysis`, with ``network``,
        ``comparison``, ``conditions``, ``study``, ``tables`` and ``record``. For a batch, a dict
        with an ``Analysis`` for each run that finished, by its name.

    Example:
        >>> import tempfile
        >>> import mcvlib as mcv
        >>> network = mcv.infer(mcv.load("twins"), "pearson")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     network.save(f"{folder}/network.zip")
        ...     mcv.read(f"{folder}/network.zip").edges.equals(network.edges)
        True
    """
    path = Path(path).expanduser()
    if not path.is_dir():
        return _read_file(path)
    record = Output(path).record() or Output(path, BATCH_RECORD).record()
    if not record:
        raise ValueError(
            f"{path} is not a folder of results: it has no readable run.json or {BATCH_RECORD}. "
            "Give the folder that holds index.html, or a saved .zip."
        )
    written = record.get("format", 1)
    if written > FORMAT:
        raise ValueError(_UPGRADE.format(path))
    if "runs" in record:
        return {run["run"]: read(path / run["folder"]) for run in record["runs"] if run["folder"]}
    if written == 1:
        return Analysis(path, record, first_format.results(path, record))
    files = [path / name for name in record["files"] if Path(name).parent.name == SAVED]
    return Analysis(path, record, {file.stem: _read_file(file) for file in files})


def _read_file(path: Path) -> Result:
    if not path.is_file():
        raise ValueError(f"There is no file or folder {str(path)!r}.")
    content = io.BytesIO(path.read_bytes())
    advice = (
        f"{path} is not a result that mcvlib saved, or it is damaged. Give a file that save() "
        "wrote, or a folder of results. For a table of counts, use mcv.load."
    )
    try:
        result = archive.load(content)
    except archive.NewerFormatError:
        raise ValueError(_UPGRADE.format(path)) from None
    except Exception as error:  # Damage can show as any error.
        raise ValueError(advice) from error
    if not isinstance(result, Result):
        raise ValueError(advice)
    return result
