"""R's .rds, .rda and .RData files: phyloseq, SummarizedExperiment, matrices and data frames.

The rdata package parses the file. Only the parts that are needed are converted, so trees,
functions and whatever else a workspace holds do no harm.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib._utils.spelling import option
from mcvlib.tables import matrix
from mcvlib.tables.readers import files
from mcvlib.tables.readers.content import Content

_MAGIC = re.compile(rb"(RD[XAB][23]\n)?(X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n)")
_BYTES_PARSED = 8  # in memory, for each byte of the file


def is_r(data: bytes) -> bool:
    return bool(_MAGIC.match(data))


class _Node:
    """One R value. Attributes, slots and the named items of lists are all reached by name."""

    def __init__(self, parsed: Any) -> None:
        self.raw = parsed.referenced_object or parsed
        self.type = self.raw.info.type.name
        self.attributes = dict(_pairs(self.raw.attributes))

    def __getitem__(self, path: str) -> _Node | None:
        name, _, rest = path.partition("/")
        found = self.attributes.get(name) or self.items().get(name)
        if found is None or found.type in ("NILVALUE", "SYM"):  # An empty slot holds a symbol.
            return None
        return found[rest] if rest else found

    def words(self, path: str) -> list[Any]:
        found = self[path]
        return [] if found is None else list(found.vector())

    def items(self) -> dict[str, _Node]:
        if self.type == "ENV":
            buckets = [self.raw.value.frame, *(self.raw.value.hash_table.value or ())]
            return {name: item for each in buckets for name, item in _pairs(each)}
        if self.type != "VEC":
            return dict(_pairs(self.raw))
        names = self.attributes["names"].vector() if "names" in self.attributes else []
        given = dict(enumerate(names))
        return {given.get(n) or str(n + 1): _Node(each) for n, each in enumerate(self.raw.value)}

    def vector(self) -> Any:
        if self.type == "STR":
            return np.array(list(map(_text, self.raw.value)), dtype=object)
        values = self.raw.value
        if np.ma.is_masked(values):
            values = values.astype(float).filled(np.nan)
        values, classes = np.asarray(values), self.words("class")
        if "factor" in classes:
            codes = np.nan_to_num(values).astype(int) - 1
            if "ordered" in classes:
                return pd.Categorical.from_codes(codes, self.words("levels"), ordered=True)
            return np.array([*self.words("levels"), None], dtype=object)[codes]
        if "Date" in classes or "POSIXct" in classes:
            return pd.to_datetime(values, unit="D" if "Date" in classes else "s")
        return values

    def table(self) -> Any:
        """A matrix or a data frame of any of R's kinds, as labelled cells; or None."""
        columns = self["listData"] or (self if self["row.names"] else None)
        if columns is not None:
            plain = ("STR", "INT", "REAL", "LGL")
            kept = {
                k: v.vector()
                for k, v in columns.items().items()
                if v.type in plain and not v["dim"]
            }
            ids = self.words("rownames") or self.words("row.names")
            size = int(self.words("nrows")[0]) if self["nrows"] else len(ids)
            if len(ids) == 2 and pd.isna(ids[0]):  # R's short way to number the rows
                ids, size = [], abs(int(ids[1]))
            return pd.DataFrame(kept, index=pd.Index(ids) if ids else pd.RangeIndex(1, size + 1))
        shape = tuple(map(int, self.words("dim") or self.words("Dim")))
        if len(shape) != 2 or (self.type == "S4" and not self["p"]):
            return None
        names = self["dimnames"] or self["Dimnames"]
        given = list(names.items().values()) if names else [self, self]
        axes = [
            pd.Index(each.vector()) if names and each.type == "STR" else pd.RangeIndex(1, size + 1)
            for each, size in zip(given, shape, strict=True)
        ]
        if self.type != "S4":
            return pd.DataFrame(self.vector().reshape(shape, order="F"), *axes)
        from scipy.sparse import csc_array

        values = csc_array(tuple(self.attributes[slot].vector() for slot in "xip"), shape)
        values.check_format()
        return matrix.labelled(values, *axes)

    def table_at(self, path: str) -> Any:
        found = self[path]
        return None if found is None else found.table()


def _pairs(parsed: Any) -> Iterator[tuple[str, _Node]]:
    while parsed is not None and parsed.info.type.name == "LIST":
        if parsed.tag is not None:
            symbol = parsed.tag.referenced_object or parsed.tag
            yield str(_text(symbol.value)), _Node(parsed.value[0])
        parsed = parsed.value[1]


def _text(parsed: Any) -> str | None:
    from rdata.conversion import convert_char

    return convert_char(parsed, default_encoding="utf-8")  # type: ignore[return-value]


def read(data: bytes, choice: str | None) -> Content | pd.DataFrame:
    """The study in a file or, if it holds none, its one matrix or data frame."""
    import rdata

    files.check_memory(_BYTES_PARSED * len(data))
    try:
        top = _Node(
            rdata.parser.parse_data(data, extension=".rda" if data[:2] == b"RD" else ".rds").object
        )
        objects = (
            {"": top}
            if data[:2] != b"RD" and (_reader(top) or top["dim"] or top["Dim"] or top["row.names"])
            else top.items()
        )
        studies = [name for name, each in objects.items() if _reader(each)]
        tables = [n for n, each in objects.items() if n not in studies and each.table() is not None]
    except (ValueError, LookupError, NotImplementedError, AssertionError, TypeError) as error:
        raise ValueError(f"It is damaged, or holds what only R can read ({error!r}).") from error
    if not studies + tables:
        raise ValueError("It holds no phyloseq, SummarizedExperiment, matrix or data frame.")
    if len(studies or tables) > 1 if not choice else choice not in studies + tables:
        raise ValueError(
            f"It holds {listing(studies + tables, 20)}. Say which to read, as in "
            f"{option(f'sheet={(studies + tables)[0]!r}')}."
        )
    chosen = objects[choice or (studies or tables)[0]]
    return reader(chosen) if (reader := _reader(chosen)) else chosen.table()


def _reader(node: _Node) -> Callable[[_Node], Content] | None:
    if node.attributes.keys() & {"otu_table", "taxa_are_rows"}:
        return _phyloseq
    return _experiment if node.attributes.keys() >= {"assays", "colData"} else None


def _phyloseq(node: _Node) -> Content:
    values = node["otu_table"] or node
    in_rows = values.words("taxa_are_rows")[0]
    counts = values.table().T if in_rows else values.table()
    about = node.table_at("tax_table"), node.table_at("sam_data")
    return Content.annotated(counts, "a phyloseq object", "rows" if in_rows else "columns", *about)


def _experiment(node: _Node) -> Content:
    """Its assays need not repeat the ids, which stand with the data on rows and on columns."""
    held = node["assays/data/listData"] or node["assays/.xData/.->data/listData"]
    assays = held.items() if held else {}
    name = "counts" if "counts" in assays else next(iter(assays), "")
    if not name or (values := assays[name].table()) is None:
        raise ValueError("Its assay is no matrix in memory. Convert it in R with as.matrix.")
    samples = node.table_at("colData")
    taxa = node.table_at("rowRanges/elementMetadata" if node["rowRanges"] else "elementMetadata")
    ids = node.words("NAMES") or node.words("rowRanges/partitioning/NAMES")
    ids = ids or node.words("rowRanges/ranges/NAMES") or values.index
    counts = matrix.labelled(matrix.array(values).T, samples.index, ids)
    kind = f"the assay {name!r} of a {node.words('class')[0]}"
    return Content.annotated(counts, kind, "rows", taxa.set_axis(ids), samples)
