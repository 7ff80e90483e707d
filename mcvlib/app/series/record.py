"""run.json: enough to tell two runs apart, and to repeat one."""

import hashlib
import json
import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy import sparse

import mcvlib
from mcvlib._utils.cache import code_version
from mcvlib.app.series.run import Run
from mcvlib.tables import matrix
from mcvlib.tables.table import Table

_PACKAGES = ("numpy", "scipy", "numba", "pandas", "networkx", "matplotlib", "seaborn", "papermill")


def versions() -> dict[str, str]:
    """Of mcvlib, its source, Python, and the packages that shape results."""
    ours = {"mcvlib": mcvlib.__version__, "source": code_version()[:16]}
    return ours | {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES}


def data_hash(table: Table) -> str:
    """SHA-256 of the ids, counts, taxonomy and metadata as read, whatever the files' format."""
    digest = hashlib.sha256(json.dumps([*table.cells.index, *table.cells.columns]).encode())
    values = matrix.array(table.cells)
    for each in [values] if isinstance(values, np.ndarray) else sparse.find(values):
        digest.update(np.ascontiguousarray(each, dtype="<f8").data)
    for frame in (table.taxonomy, table.metadata):
        digest.update(frame.to_csv(lineterminator="\n").encode())
    return digest.hexdigest()


def identity(run: Run) -> dict[str, Any]:
    """The parts of the record that make two runs the same analysis."""
    rows, columns = run.table.shape
    return {
        "parameters": run.settings.analysis(),
        "data": {
            "name": run.table.name,
            "samples": rows,
            "taxa": columns,
            "sha256": data_hash(run.table),
            **({"replicate_sha256": data_hash(run.cohort)} if run.cohort else {}),
        },
    }


def new_record(run: Run) -> dict[str, Any]:
    """What is known before the run starts."""
    return identity(run) | {
        "seed": run.seed,
        "recipe": asdict(run.recipe),
        "methods": run.methods,
        "workers": {"n_jobs": run.settings.n_jobs, "dask": bool(run.settings.scheduler)},
        "versions": versions(),
    }
