"""Nested values as a zip of JSON and CSV, and back again exactly. Reading runs nothing in it.

``contents.json`` holds the structure. Text, finite numbers, booleans, None and lists stand as they
are; anything else is an object whose ``type`` says how to read it. docs/saving.md has the format.
"""

import csv
import dataclasses
import io
import json
import math
from importlib import import_module
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import pandas as pd
from scipy import sparse

from mcvlib._utils.quoting import inert, restored

CONTENTS = "contents.json"
FORMAT = 1  #: Raise it with any change that an earlier reader would misread.

_PACKAGE = __name__.partition(".")[0]
_MISSING = {"NA": pd.NA, "NaT": pd.NaT}
_TIMES = {"Timestamp": pd.Timestamp, "Timedelta": pd.Timedelta}
_SPARSE = {"csr_array": sparse.csr_array, "csc_array": sparse.csc_array}


class NewerFormatError(ValueError):
    """The archive is sound, but a later version wrote it."""


def dump(value: Any, file: IO[bytes], *, binary: bool = False) -> None:
    """Write a value; TypeError if part of it is not plain data. Equal values give equal bytes.

    ``binary`` is for speed: arrays are written as .npy, and nothing is compressed.

    >>> dump({"ids": ("007", "NA"), 2: np.eye(1)}, file := io.BytesIO())
    >>> load(file)
    {'ids': ('007', 'NA'), 2: array([[1.]])}
    """
    writer = _Writer(binary)
    contents = {"format": FORMAT, "value": writer.value(value, "")}
    text = json.dumps(contents, indent=None if binary else 1, allow_nan=False)
    with ZipFile(file, "w") as archive:
        for name, data in {CONTENTS: text.encode(), **writer.files}.items():
            member = ZipInfo(name)  # undated
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, ZIP_STORED if binary else ZIP_DEFLATED)


def load(file: IO[bytes]) -> Any:
    """The value that :func:`dump` wrote. The zip's checksums make any damage an error."""
    with ZipFile(file) as archive:
        contents = json.loads(archive.read(CONTENTS))
        if contents["format"] > FORMAT:
            raise NewerFormatError(f"It has format {contents['format']}, not {FORMAT}.")
        return _Reader(archive).value(contents["value"])


class _Writer:
    """Turns values into JSON, and collects the files that the JSON names."""

    def __init__(self, binary: bool) -> None:
        self.binary = binary
        self.files: dict[str, bytes] = {}

    def value(self, value: Any, place: str) -> Any:
        kind = type(value).__name__

        def inner(part: Any, name: object) -> Any:
            return self.value(part, f"{place}/{name}".lstrip("/"))

        if value is None or isinstance(value, str) or type(value) in (bool, int):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else {"type": "float", "value": str(value)}
        if isinstance(value, np.number | np.bool_):
            return {"type": "scalar", "dtype": value.dtype.name, "value": inner(value.item(), "")}
        if value is pd.NA or value is pd.NaT:
            return {"type": "missing", "value": "NA" if value is pd.NA else "NaT"}
        if kind in _TIMES:
            return {"type": kind, "value": value.isoformat()}
        if type(value) in (list, tuple):
            items = [inner(each, k) for k, each in enumerate(value)]
            return items if kind == "list" else {"type": "tuple", "items": items}
        if type(value) is dict:
            pairs = enumerate(value.items())
            items = [[inner(key, f"key{k}"), inner(each, k)] for k, (key, each) in pairs]
            return {"type": "dict", "items": items}
        if isinstance(value, np.ndarray):
            return self.array(value, place)
        if isinstance(value, pd.Index):
            return self.index(value, place)
        if isinstance(value, pd.Series):
            name = inner(value.name, "name")
            return self.table(value.to_frame(), place) | {"type": "Series", "name": name}
        if isinstance(value, pd.DataFrame):
            return self.table(value, place)
        if kind in _SPARSE:
            parts = {
                name: inner(getattr(value, name), name) for name in ("data", "indices", "indptr")
            }
            return {"type": kind, "shape": list(map(int, value.shape)), **parts}
        if (names := _fields(type(value))) is not None:
            # Under its public name, a class can still be found after it has moved.
            public = getattr(import_module(_PACKAGE), kind, None) is type(value)
            return {
                "type": "record",
                "class": f"{_PACKAGE if public else type(value).__module__}.{kind}",
                "fields": {name: inner(getattr(value, name), name) for name in names},
            }
        raise TypeError(f"Cannot store the {kind} at {place or 'the top'}: it is not plain data.")

    def array(self, array: np.ndarray, place: str) -> dict[str, Any]:
        if self.binary and array.dtype != object:
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            self.files[f"{place}.npy"] = buffer.getvalue()
            return {"type": "npy", "file": f"{place}.npy"}
        flat = pd.Series(array.ravel(), dtype=object if array.dtype.kind in "OU" else None)
        table = self.table(flat.to_frame("value"), place)
        return table | {"type": "array", "dtype": array.dtype.str, "shape": list(array.shape)}

    def index(self, index: pd.Index, place: str) -> dict[str, Any]:
        names = self.value(list(index.names), f"{place}/names")
        if isinstance(index, pd.RangeIndex):
            return {"type": "range", "names": names, "range": [index.start, index.stop, index.step]}
        levels = [index.get_level_values(k) for k in range(index.nlevels)]
        columns = [self.column(level, f"{place}/{k}") for k, level in enumerate(levels)]
        return {"type": "Index", "names": names, "levels": columns}

    def table(self, frame: pd.DataFrame, place: str) -> dict[str, Any]:
        """The cells go to a CSV file, those of the index first. The JSON keeps their types."""
        index = self.index(frame.index, f"{place}/index")
        levels = index.get("levels", [])
        columns = [self.column(each, f"{place}/{k}") for k, (_, each) in enumerate(frame.items())]
        header = [*frame.index.names[: len(levels)], *frame.columns]
        writer = csv.writer(text := io.StringIO(newline=""))
        writer.writerow("" if name is None else inert(str(name)) for name in header)
        writer.writerows(zip(*(each.pop("cells") for each in levels + columns), strict=True))
        name = f"{place or 'table'}.csv"
        self.files[name] = text.getvalue().encode()
        return {
            "type": "DataFrame",
            "file": name,
            "index": index,
            "header": self.index(frame.columns, f"{place}/header"),
            "columns": columns,
        }

    def column(self, values: pd.Series | pd.Index, place: str) -> dict[str, Any]:
        """Cells as text. In numbers and text, only a missing value is empty."""
        dtype, items = values.dtype, values.tolist()
        about: dict[str, Any] = {"dtype": str(dtype)}
        if isinstance(dtype, pd.CategoricalDtype):
            about["categories"] = self.index(dtype.categories, f"{place}/categories")
            about["ordered"] = bool(dtype.ordered)
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return about | {"as": "numbers", "cells": [str(x) if x == x else "" for x in items]}
        if isinstance(dtype, pd.StringDtype) or all(map(_is_text, items)):
            cells = [(inert(x) or "'") if isinstance(x, str) else "" for x in items]
            return about | {"as": "text", "cells": cells}
        cells = [json.dumps(self.value(x, f"{place}/{k}")) for k, x in enumerate(items)]
        return about | {"as": "json", "cells": cells}


class _Reader:
    """The inverse of _Writer."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive

    def value(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.value(each) for each in node]
        if not isinstance(node, dict):
            return node
        match kind := node["type"]:
            case "float":
                return float(node["value"])
            case "scalar":
                return np.dtype(node["dtype"]).type(self.value(node["value"]))
            case "missing":
                return _MISSING[node["value"]]
            case "Timestamp" | "Timedelta":
                return _TIMES[kind](node["value"])
            case "tuple":
                return tuple(self.value(node["items"]))
            case "dict":
                return dict(self.value(node["items"]))
            case "npy":
                return np.load(io.BytesIO(self.archive.read(node["file"])), allow_pickle=False)
            case "array":
                return np.array(self.table(node)["value"], node["dtype"]).reshape(node["shape"])
            case "range" | "Index":
                return self.index(node)
            case "Series":
                return self.table(node).iloc[:, 0].rename(self.value(node["name"]))
            case "DataFrame":
                return self.table(node)
            case "record":
                fields = {name: self.value(each) for name, each in node["fields"].items()}
                return _record_class(node["class"])(**fields)
        parts = tuple(self.value(node[name]) for name in ("data", "indices", "indptr"))
        matrix = _SPARSE[kind](parts, shape=tuple(node["shape"]))
        matrix.check_format()  # Compiled loops trust the indices.
        return matrix

    def index(self, node: dict[str, Any]) -> pd.Index:
        names = self.value(node["names"])
        if node["type"] == "range":
            return pd.RangeIndex(*node["range"], name=names[0])
        levels = [pd.Index(each, dtype=each.dtype) for each in map(self.column, node["levels"])]
        return (pd.MultiIndex.from_arrays(levels) if levels[1:] else levels[0]).set_names(names)

    def table(self, node: dict[str, Any]) -> pd.DataFrame:
        _, *rows = csv.reader(io.StringIO(self.archive.read(node["file"]).decode(), newline=""))
        for k, column in enumerate(node["index"].get("levels", []) + node["columns"]):
            column["cells"] = [row[k] for row in rows]
        index = self.index(node["index"])
        columns = dict(enumerate(map(self.column, node["columns"])))
        frame = pd.DataFrame(columns, pd.RangeIndex(len(index)))
        return frame.set_axis(index).set_axis(self.index(node["header"]), axis=1)

    def column(self, node: dict[str, Any]) -> pd.Series:
        dtype, cells = node["dtype"], node["cells"]
        if dtype == "bool":
            return pd.Series([cell == "True" for cell in cells], dtype=bool)
        if node["as"] == "numbers":
            return pd.Series(np.array([cell or "nan" for cell in cells], dtype))
        if dtype == "category":
            dtype = pd.CategoricalDtype(self.index(node["categories"]), node["ordered"])
        if node["as"] == "text":
            items = [restored(cell) if cell else np.nan for cell in cells]
        else:
            items = [self.value(json.loads(cell)) for cell in cells]
        return pd.Series(np.fromiter(items, object, len(items)), dtype=dtype)


def _is_text(item: Any) -> bool:
    return isinstance(item, str) or (isinstance(item, float) and math.isnan(item))


def _fields(kind: Any) -> list[str] | None:
    """The fields of one of this package's dataclasses or named tuples; None for anything else."""
    if not isinstance(kind, type) or kind.__module__.partition(".")[0] != _PACKAGE:
        return None
    if dataclasses.is_dataclass(kind):
        return [each.name for each in dataclasses.fields(kind) if each.init]
    return getattr(kind, "_fields", None)


def _record_class(path: str) -> type:
    module, _, name = path.rpartition(".")
    if module.partition(".")[0] == _PACKAGE:
        kind = getattr(import_module(module), name)
        if _fields(kind) is not None:
            return kind
    raise ValueError(f"{path} is not one of {_PACKAGE}'s records.")
