"""AnnData, as an object or an .h5ad file: samples are its observations, and taxa its variables."""

from typing import Any

import numpy as np
import pandas as pd

from mcvlib.tables import matrix
from mcvlib.tables.readers import files
from mcvlib.tables.readers.content import Content

_LAYER = "counts"  # where scanpy's users keep the counts, once X is transformed


def is_anndata(source: Any) -> bool:
    return all(hasattr(source, part) for part in ("X", "obs", "var", "layers"))


def from_object(data: Any) -> Content:
    data = data.to_memory() if data.isbacked else data
    values = data.layers.get(_LAYER, data.X)
    return _content(values, data.obs, data.var, _LAYER in data.layers)


def from_file(file: Any) -> Content:
    """From an open HDF5 file, laid out as AnnData's specification of its format says."""
    stored = file.get(f"layers/{_LAYER}", file.get("X"))
    if stored is None:
        values = None
    elif hasattr(stored, "keys"):
        from scipy.sparse import csc_array, csr_array

        files.check_cells(len(stored["data"]))
        layout = csr_array if stored.attrs["encoding-type"] == "csr_matrix" else csc_array
        arrays = tuple(stored[part][:] for part in ("data", "indices", "indptr"))
        values = layout(arrays, shape=tuple(stored.attrs["shape"]))
        values.check_format()
    else:
        files.check_cells(stored.size)
        values = stored[:]
    return _content(values, _frame(file["obs"]), _frame(file["var"]), f"layers/{_LAYER}" in file)


def _content(values: Any, samples: pd.DataFrame, taxa: pd.DataFrame, is_layer: bool) -> Content:
    if values is None:
        raise ValueError(f"This AnnData has neither X nor a layer called {_LAYER!r}.")
    values = values if hasattr(values, "nnz") else np.asarray(values)
    counts = matrix.labelled(values, samples.index.map(str), taxa.index.map(str))
    kind = f"the layer {_LAYER!r} of AnnData" if is_layer else "AnnData"
    return Content.annotated(counts, kind, "columns", taxa, samples)


def _frame(group: Any) -> pd.DataFrame:
    columns = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return pd.DataFrame(columns, index=_column(group[group.attrs["_index"]]))


def _column(stored: Any) -> Any:
    if not hasattr(stored, "keys"):
        return (stored.asstr() if stored.dtype.kind in "OS" else stored)[:]
    if "codes" in stored:
        levels = _column(stored["categories"])
        return pd.Categorical.from_codes(stored["codes"][:], levels, bool(stored.attrs["ordered"]))
    return pd.Series(_column(stored["values"])).mask(stored["mask"][:]).array
