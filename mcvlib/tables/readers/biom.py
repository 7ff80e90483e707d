"""BIOM 1 (JSON) and BIOM 2 (HDF5), through the biom-format package."""

import json
import re
from typing import Any

import pandas as pd

from mcvlib._utils.checks import text_ids
from mcvlib.tables import matrix
from mcvlib.tables.readers import files
from mcvlib.tables.readers.content import Annotations, Content

_BYTES_PARSED = 20  # in memory, for each byte of JSON


def is_json(data: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', data))


def is_table(source: Any) -> bool:
    return hasattr(type(source), "matrix_data")


def from_object(table: Any) -> Content:
    """The counts of a ``biom.Table``, with any taxonomy and sample metadata that it embeds."""
    samples, taxa = (list(map(str, table.ids(axis))) for axis in ("sample", "observation"))
    return Content.annotated(
        matrix.labelled(table.matrix_data.T, samples, taxa),
        "a BIOM table",
        "rows",
        _annotations(table.metadata(axis="observation"), taxa),
        Annotations(_annotations(table.metadata(axis="sample"), samples)),
    )


def from_file(file: Any) -> Content:
    """From an open HDF5 file."""
    import biom

    files.check_cells(len(file["observation/matrix/data"]))
    _check_ids(*(file[f"{axis}/ids"][:] for axis in ("observation", "sample")))
    return from_object(biom.Table.from_hdf5(file))


def from_json(data: bytes) -> Content:
    import biom

    files.check_memory(_BYTES_PARSED * len(data))
    files.check_cells(data.count(b",") // 3)  # A cell of a sparse table is three numbers.
    content = json.loads(data)
    _check_ids(*([each["id"] for each in content[axis]] for axis in ("rows", "columns")))
    # R's biomformat writes bare lists, which biom-format refuses. Only a lineage needs no names.
    for axis in ("rows", "columns"):
        for each in content[axis]:
            if isinstance(each["metadata"], list):
                each["metadata"] = {"taxonomy": each["metadata"]} if axis == "rows" else None
    # Some writers declare "int" and store fractions, which must not be cut off.
    return from_object(biom.Table.from_json(content | {"matrix_element_type": "float"}))


def _check_ids(taxa: Any, samples: Any) -> None:
    """biom-format refuses repeated ids without naming them."""
    for ids, kind in ((taxa, "taxon"), (samples, "sample")):
        text_ids((i.decode() if isinstance(i, bytes) else i for i in ids), kind, "the table")


def _annotations(records: Any, ids: list[str]) -> pd.DataFrame:
    def word(value: Any) -> str:
        if isinstance(value, list | tuple):
            return ";".join(map(word, value))
        return "" if value is None else str(value)

    rows = [{name: word(value) for name, value in (each or {}).items()} for each in records or ()]
    return pd.DataFrame(rows or None, index=ids, dtype=object).fillna("")
