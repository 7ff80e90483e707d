"""Networks as the plain columns that the viewer's scripts read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcvlib.evaluation.conditions import Conditions
from mcvlib.export import as_cell
from mcvlib.plots.colouring import Colouring, Column, colour_nodes
from mcvlib.plots.marks import headline, marks
from mcvlib.plots.placement import Arranged, Networks, arranged, by_name
from mcvlib.plots.style import HIGHLIGHT, INK, SIGN_COLOURS, SIGN_NAMES
from mcvlib.topology import endpoints

MOST_EDGES = 20_000  # Beyond this a page grows slow, and its picture is solid ink.
DIGITS = 4


def content(
    sets: Sequence[tuple[Networks, pd.DataFrame | None]],
    colour: Column,
    size: Column,
    gradients: bool,
) -> dict[str, Any]:
    """A view for each network of each set, and the lineages of all their taxa."""
    views: list[dict] = []
    lineages: dict[str, str] = {}
    for networks, layout in sets:
        result = networks if isinstance(networks, Conditions) else None
        # Conditions differ in a few edges, which show best when nothing else moves.
        parts = [result] if result else [{name: each} for name, each in by_name(networks).items()]
        for shown in (arranged(part, layout, gradients) for part in parts):
            taxonomy, tables = shown.whole.taxonomy, shown.whole.nodes.get("table", [])
            offered = ["module", *taxonomy.columns, *["table"] * (len(set(tables)) > 1)]
            offered += [*shown.whole.taxa.columns.intersection(["abundance", "prevalence"])]
            offered = [by for by in offered if by != getattr(colour, "name", colour)]
            colourings = [colour_nodes(shown, by) for by in (colour, *offered)]
            for name in shown.named:
                views.append(_view(shown, name, [each[name] for each in colourings], size, result))
            ranks = zip(taxonomy.index, taxonomy.to_numpy(dtype=object), strict=True)
            lineages |= {taxon: " > ".join(map(str, row[pd.notna(row)])) for taxon, row in ranks}
    signs = {sign: [SIGN_NAMES[sign], fill] for sign, fill in SIGN_COLOURS.items()}
    return {
        "views": views,
        "lineages": list(lineages.items()),
        "style": {"signs": signs, "ink": INK, "highlight": HIGHLIGHT},
    }


def _view(
    shown: Arranged, name: str, colourings: list[Colouring], size: Column, result: Conditions | None
) -> dict[str, Any]:
    network, whole = shown.named[name], shown.whole
    nodes, edges, shapes, sizes, _ = marks(shown, name, size)
    facts = network.edges.drop(columns=["source", "target", "weight", "sign"])
    facts = facts.reset_index(drop=True).reindex(edges.index)
    edges["q"] = facts.pop("q").astype(float) if "q" in facts else np.nan
    edges["absent"] = edges["differs"] = False
    if result:
        edges = _with_differences(edges, endpoints(result.differing, nodes.index))
    rank = edges["weight"].abs().rank(ascending=False, method="first")
    edges = edges[(rank <= MOST_EDGES) | edges["loading"] | edges["differs"]]

    about = network.nodes.drop(columns=network.taxonomy.columns, errors="ignore")
    about = about.drop(columns=["label", "hub", "positive", "negative"])
    about["module"] = whole.nodes["module"].where(whole.nodes["module"] > 0)
    if not shapes:
        about = about.drop(columns="table", errors="ignore")
    points = nodes.reset_index(names="id")
    return {
        "name": name,
        "set": f"By {result.column}" if result else "",
        "title": headline(f"{result.column} {name}" if result else name, network),
        "total": len(network.edges),
        "nodes": _columns(points) | points[["x", "y"]].to_dict("list"),
        "nodeFacts": _columns(about.reindex(nodes.index).dropna(axis=1, how="all")),
        "edges": _columns(edges.round({"width": 2, "opacity": 2})),
        "edgeFacts": _columns(facts.reindex(edges.index).dropna(axis=1, how="all")),
        "shapes": [[str(table), shape] for table, shape in shapes.items()],
        "sizes": list(sizes.items()),
        "colourings": [_colours(each, nodes.index) for each in colourings],
    }


def _with_differences(edges: pd.DataFrame, pairs: np.ndarray) -> pd.DataFrame:
    """Mark the pairs that differ between conditions. One that is no edge here is `absent`."""
    differing = pd.MultiIndex.from_arrays(np.sort(pairs).T, names=["source", "target"])
    here = pd.MultiIndex.from_arrays(np.sort(edges[["source", "target"]]).T)
    absent = differing[~differing.isin(here)].to_frame(index=False)
    absent = absent.reindex(columns=edges.columns)  # which must be there without any edge too
    absent = absent.assign(sign=0, loading=False, absent=True, differs=True)
    parts = [edges.assign(differs=here.isin(differing)), absent]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def _colours(colouring: Colouring, nodes: pd.Index) -> dict[str, Any]:
    """Each node's row in the key, or its own colour where that comes from a scale."""
    rows = pd.Index(list(colouring.key)).get_indexer(colouring.groups.reindex(nodes))
    fills = colouring.fills.reindex(nodes, fill_value=INK)
    return {
        "name": colouring.name,
        "key": [[name, fill, colouring.tags.get(name)] for name, fill in colouring.key.items()],
        "nodes": [int(row) if row >= 0 else fill for row, fill in zip(rows, fills, strict=True)],
    }


def _columns(table: pd.DataFrame) -> dict[str, list]:
    """Columns that JSON can hold: numbers rounded, and None for what is missing."""

    def plain(value: object) -> object:
        if isinstance(value, float):
            return float(f"{value:.{DIGITS}g}") if np.isfinite(value) else None
        if isinstance(value, int) or value is None:
            return value
        return None if value is pd.NA else str(as_cell(value))

    return {str(name): [*map(plain, values.tolist())] for name, values in table.items()}
