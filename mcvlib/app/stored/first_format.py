"""Results from a folder of format 1, which has tables and a page but no saved results.

What such a folder never held is empty or NaN, and a note says so.
"""

import re
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, get_origin

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

from mcvlib._utils.checks import listing
from mcvlib.app.series.output import PAGE, Output
from mcvlib.evaluation.comparison import Comparison
from mcvlib.evaluation.conditions import Conditions
from mcvlib.export import read_csv
from mcvlib.network import Network
from mcvlib.result import Result
from mcvlib.training.recipe import Recipe

_PERMUTATIONS = 999  # Every run of this format used as many.
_TAXA = ["label", "abundance", "prevalence", "gain"]
_EDGES = {"weight": float, "sign": int, "frequency": float, "sign_agreement": float}
_LACKS = "This was read from a folder of format 1, which does not hold {}. Run again to get them."


def results(folder: Path, record: dict[str, Any]) -> dict[str, Result]:
    """The network, the comparison and any conditions, by name."""
    names = [name for name in record["files"] if name.startswith("tables/") and name[7].isalpha()]
    if absent := [name for name in [*names, PAGE] if not (folder / name).is_file()]:
        raise ValueError(f"The results in {folder} lack {listing(absent)}. Put that back.")
    page = BeautifulSoup((folder / PAGE).read_text("utf-8"), "html.parser")
    changed = [name for name in Output(folder).obstacles() if name in names]
    edited = (f"Edited since the run: {listing(changed)}.",) * bool(changed)
    made = {
        "recipe": Recipe(**record["recipe"], related=False, screen=False, steady=False),
        "seed": record["seed"],
        "version": record["versions"]["mcvlib"],
    }
    tables = folder / "tables"
    errors = read_csv(tables / "errors.csv")
    notes = (*_bullets(page, "data"), *_bullets(page, "limits"), *edited)
    found: dict[str, Result] = {
        "network": _network(tables, record, page, made | {"notes": notes}),
        "comparison": _filled(
            Comparison,
            summary=read_csv(tables / "comparison.csv").set_index("method"),
            differences=read_csv(tables / "differences.csv"),
            errors=errors,
            folds=errors.groupby(["method", "fold"], sort=False, as_index=False)["mse"].mean(),
            notes=(*edited, _LACKS.format("each method's network, or each sample's error")),
            **made,
        ),
    }
    if condition := record["results"]["condition"]:
        column, lacks = condition["column"], "each condition's network, or the shuffles"
        found["conditions"] = _filled(
            Conditions,
            column=column,
            summary=_indexed(read_csv(tables / "conditions.csv", text=[column])),
            edges=_pairs(tables / "condition_edges.csv").fillna({"found_in": ""}),
            p_value=condition["p"],
            null=np.full(_PERMUTATIONS, np.nan),
            notes=(*_bullets(page, "conditions"), *edited, _LACKS.format(lacks)),
            **made,
        )
    return found


def _network(tables: Path, record: dict[str, Any], page: BeautifulSoup, rest: dict) -> Network:
    columns = list(read_csv(tables / "nodes.csv"))
    ranks = columns[2 : columns.index("degree")]
    nodes = _indexed(read_csv(tables / "nodes.csv", text=ranks))
    tuning, method = read_csv(tables / "tuning.csv"), record["results"]["method"]
    edges = _pairs(tables / "edges.csv").astype(_EDGES).assign(q=np.nan)
    # Only the methods paragraph says which level was chosen, and it rounds.
    level = np.nan if len(edges) else np.inf
    if stated := re.search(r"Its \w+ \(([\d.e+-]+)\) was chosen", str(page.blockquote)):
        level = tuning["level"][(tuning["level"] - float(stated[1])).abs().idxmin()]
    likelihood = record["recipe"]["likelihood"] and method == "ggm"
    network = _filled(
        Network,
        method=method,
        edges=edges,
        taxa=nodes[_TAXA].assign(table=record["data"]["name"]),
        taxonomy=nodes[ranks],
        tuning=tuning,
        level=float(level),
        at_path_end=bool(len(edges) and level == tuning["level"].min()),
        criterion="negative log-likelihood" if likelihood else "mean squared error",
        set_aside=read_csv(tables / "set_aside.csv"),
        **rest,
    )
    network.nodes[["module", "hub"]] = nodes[["module", "hub"]]  # as that report shows them
    return network


def _pairs(path: Path) -> pd.DataFrame:
    return read_csv(path, text=["found_in", "found_by"]).drop(
        columns=["source_label", "target_label"]
    )


def _indexed(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_index(table.columns[0])


def _bullets(page: BeautifulSoup, section: str) -> list[str]:
    """The points that are listed under one of the page's headings."""
    return [
        item.text
        for item in page.select(f"h2#{section} ~ ul > li")
        if (heading := item.find_previous("h2")) and heading.get("id") == section
    ]


def _filled[R: Result](kind: type[R], **known: Any) -> R:
    """A result whose other fields are empty."""
    for each in fields(kind):
        if each.name not in known and each.default is each.default_factory is MISSING:
            empty: Any = get_origin(each.type) or each.type
            known[each.name] = np.nan if empty is float else empty()
    return kind(**known)
