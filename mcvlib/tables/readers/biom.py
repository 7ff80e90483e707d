"""BIOM 1 (JSON) and BIOM 2 (HDF5), through the biom-format package."""

import io
import json
import re
from typing import Any

import pandas as pd

from mcvlib._utils.checks import text_ids
from mcvlib.tables import taxonomy
from mcvlib.tables.readers import files
from mcvlib.tables.readers.content import Annotations, Content

_HDF5 = b"\x89HDF"


def is_biom(data: bytes) -> bool:
    return data.startswith(_HDF5) or bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', data))


def read(data: bytes) -> Content:
    """The counts, with any taxonomy and sample metadata that the file embeds."""
    from biom.exception import BiomException

    try:
        table = _from_hdf5(data) if data.startswith(_HDF5) else _from_json(data)
    except (BiomException, json.JSONDecodeError, LookupError, OSError, TypeError) as error:
        raise ValueError(f"It is damaged, or not a BIOM table ({error!r}).") from error
    samples, taxa = (list(map(str, table.ids(axis))) for axis in ("sample", "observation"))
    counts = pd.DataFrame(table.matrix_data.toarray().T, index=samples, columns=taxa, copy=False)
    about_taxa = _annotations(table.metadata(axis="observation"), taxa)
    return Content(
        counts,
        "a BIOM table",
        taxonomy=about_taxa if taxonomy.has_ranks(about_taxa.columns) else None,
        metadata=Annotations(_annotations(table.metadata(axis="sample"), samples)),
    )


def _from_hdf5(data: bytes) -> Any:
    import biom
    import h5py

    with h5py.File(io.BytesIO(data)) as file:
        files.check_cells(len(file["observation/ids"]) * len(file["sample/ids"]))
        _check_ids(*(file[f"{axis}/ids"][:] for axis in ("observation", "sample")))
        return biom.Table.from_hdf5(file)


def _from_json(data: bytes) -> Any:
    import biom

    content = json.loads(data)
    files.check_cells(len(content["rows"]) * len(content["columns"]))
    _check_ids(*([each["id"] for each in content[axis]] for axis in ("rows", "columns")))
    # R's biomformat writes bare lists, which biom-format refuses. Only a lineage needs no names.
    for axis in ("rows", "columns"):
        for each in content[axis]:
            if isinstance(each["metadata"], list):
                each["metadata"] = {"taxonomy": each["metadata"]} if axis == "rows" else None
    # Some writers declare "int" and store fractions, which must not be cut off.
    return biom.Table.from_json(content | {"matrix_element_type": "float"})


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
