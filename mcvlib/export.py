"""Results as files for other programs: GraphML for Cytoscape and Gephi, CSV for spreadsheets."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pandas.api.types import is_integer_dtype, is_list_like, is_numeric_dtype

from mcvlib._utils.quoting import inert, restored
from mcvlib.network import Network

_IDS = ("source", "target", "source_label", "target_label", "taxon", "label", "sample", "id")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(network: Network, path: str | Path) -> None:
    """Write every taxon and edge, with the columns of ``network.nodes`` and ``network.edges``.

    Layouts and clustering in other programs need positive weights, so ``weight`` is absolute;
    ``sign`` and ``signed_weight`` keep the rest. Missing values are left out.
    """
    import networkx as nx

    graph = network.to_networkx()
    # The id is Cytoscape's name for the network. Gephi takes no other attribute of a graph.
    graph.graph = {"id": network.method}
    for *_, edge in graph.edges(data=True):
        edge.update({name: as_cell(value) for name, value in edge.items()})
        edge.update(signed_weight=edge["weight"], weight=abs(edge["weight"]))
    for taxon, node in graph.nodes(data=True):
        if _NOT_XML.search("".join(map(str, [taxon, *node.values()]))):
            raise ValueError(
                f"GraphML cannot hold the control character in the name or taxonomy of {taxon!r}. "
                "Remove it from the table."
            )
    nx.write_graphml_xml(graph, path, named_key_ids=True)


def write_csv(table: pd.DataFrame | pd.Series, path: str | Path) -> None:
    """Write a table that a spreadsheet opens without running any of it.

    Text that would start a formula gets an apostrophe in front, and so does text that starts with
    one: removing one leading apostrophe always gives the original back. Numbers are untouched.
    The index is written unless it only numbers the rows. The encoding is UTF-8 with the
    byte-order mark that Excel needs.
    """
    table = pd.DataFrame(table)
    if table.index.names != [None] or not (is_integer_dtype(table.index) or table.index.empty):
        table = table.reset_index(allow_duplicates=True)
    header = [_inert(name) for name in table.columns]
    columns = [each if is_numeric_dtype(each) else each.map(_inert) for _, each in table.items()]
    pd.concat(columns, axis=1).to_csv(path, header=header, index=False, encoding="utf-8-sig")


def read_csv(path: str | Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read a table that :func:`write_csv` wrote, with ids such as 007 or NA as they were.

    Args:
        path: The file.
        text: Columns to keep as text even if they hold only numbers, beside those that hold ids.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     write_csv(pd.DataFrame({"taxon": ["007", "NA"], "degree": 2}), f"{folder}/t.csv")
        ...     read_csv(f"{folder}/t.csv").to_dict("list")
        {'taxon': ['007', 'NA'], 'degree': [2, 2]}
    """
    table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    table, texts = table.rename(columns=restored), {*_IDS, "explained_by", *text}
    for name, cells in table.items():
        table[name] = cells.map(restored, na_action="ignore").astype(cells.dtype)
        if name in texts:
            continue
        if len(cells) and cells.isin(["True", "False"]).all():
            table[name] = cells == "True"
        for kind in (float, int):
            with suppress(ValueError, OverflowError):
                table[name] = cells.to_numpy(object, na_value="nan").astype(kind)
    return table


def as_cell(value: object) -> object:
    """A single value as it is, and several as one text.

    >>> as_cell(("lasso", "ggm"))
    'lasso, ggm'
    """
    return ", ".join(map(str, value)) if is_list_like(value) else value  # type: ignore[call-overload]


def _inert(value: object) -> object:
    value = as_cell(value)
    return inert(value) if isinstance(value, str) else value
