"""What is drawn for a network, in a figure and in the viewer alike: places, sizes and shapes."""

from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from mcvlib._utils.checks import counted
from mcvlib.network import Network
from mcvlib.plots.colouring import Column, is_quantity, pooled_values, scale_of
from mcvlib.plots.gradients import gradient_label, gradient_links
from mcvlib.plots.placement import Arranged
from mcvlib.topology import degree, endpoints

NO_EDGES = "No edges: the network is empty."
TABLE_SHAPES = ("circle", "square", "triangle", "diamond", "hex", "inverted_triangle")
GRADIENT_SHAPE, GRADIENT_SIZE = "star", 1.5
SMALLEST = 0.36  # of the largest node's diameter


class Marks(NamedTuple):
    """One network, ready to draw.

    Attributes:
        nodes: The taxa, then the gradients: label, x, y, radius (in the units of x), shape, hub,
            linked, gradient, and rank (0 is the first to be named).
        edges: The edges, then the gradients' links: source and target (rows of ``nodes``),
            weight, sign, loading (whether it is such a link), width in points, and opacity.
        shapes: Each table's shape, if there are several.
        sizes: For a key, the radii of a few values; none when nodes grow with degree.
        largest: The radius that no taxon exceeds, in any of the networks.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    shapes: dict[str, str]
    sizes: dict[str, float]
    largest: float


def marks(shown: Arranged, name: str, size: Column) -> Marks:
    """The marks of one of several networks, on scales that they share."""
    network, whole, layout = shown.named[name], shown.whole, shown.layout
    taxa, links = network.nodes, gradient_links(network)
    links = links[links["source"].isin(layout.index)]
    gradients = pd.Index(links["source"].unique())
    nodes = layout.loc[[*taxa.index, *gradients]].astype(float)
    edges = _edges(network.edges, links, nodes.index)

    everywhere = layout.to_numpy(dtype=float)
    span = np.ptp(everywhere, axis=0).max() or 1
    gaps = pd.Series(KDTree(everywhere).query(everywhere, k=[2])[0].ravel(), layout.index)
    near = gaps[whole.taxa.index[degree(whole) > 0]] if len(whole.edges) else gaps
    # Of the gap between neighbours, enough is left for a short edge to show.
    fill = np.interp(len(near), [20, 100, 500], [0.33, 0.42, 0.6])
    room = (near.quantile(0.1) or span / 50) * fill
    largest = min(room, span * np.interp(len(layout), [5, 40, 300], [0.1, 0.025, 0.016]))
    shares, key = _sizes(shown, name, size)
    if key:  # The key draws them at their true size.
        largest = min(largest, span * 0.022)
    radii = largest * shares.reindex(nodes.index, fill_value=GRADIENT_SIZE)
    linked = np.isin(np.arange(len(nodes)), edges[["source", "target"]])
    if not key:
        radii = radii.where(linked, np.minimum(radii, 0.3 * gaps[nodes.index]))

    tables = whole.nodes.get("table", pd.Series(index=whole.nodes.index)).astype(object)
    names = tables.dropna().unique()
    shapes = dict(zip(names, cycle(TABLE_SHAPES))) if len(names) > 1 else {}
    order = np.lexsort((-taxa["strength"].round(9), -taxa["degree"]))
    nodes = nodes.assign(
        label=[*taxa["label"], *(gradient_label(network, each) for each in gradients)],
        radius=radii,
        shape=[shapes.get(table, TABLE_SHAPES[0]) for table in tables[taxa.index]]
        + [GRADIENT_SHAPE] * len(gradients),
        hub=taxa["hub"].reindex(nodes.index, fill_value=False),
        linked=linked,
        gradient=np.arange(len(nodes)) >= len(taxa),
        rank=np.r_[np.argsort(order) + len(gradients), np.arange(len(gradients))],
    )
    sizes = {value: largest * share for value, share in key.items()}
    return Marks(nodes, edges, shapes, sizes, largest)


def headline(title: str, network: Network) -> str:
    """A network's title, with its size."""
    linked, taxa = np.count_nonzero(degree(network)), len(network.taxa)
    among = f"{linked:,} of {taxa:,}" if 0 < linked < taxa else f"{taxa:,}"
    return f"{title}: {counted(len(network.edges), 'edge')} among {among} taxa"


def edge_opacity(edges: int) -> float:
    """Edges fade as they multiply, so that nodes stay in front."""
    return float(np.clip(33 / (edges + 1) ** 0.6, 0.06, 0.8))


def _edges(edges: pd.DataFrame, links: pd.DataFrame, nodes: pd.Index) -> pd.DataFrame:
    weights = edges["weight"].abs().to_numpy(dtype=float)
    # A few outliers must not make all the others faint.
    top = np.quantile(weights, 0.98) if len(weights) else 1
    share = np.r_[np.minimum(weights / (top or 1), 1), np.full(len(links), 0.2)]
    loading = np.arange(len(share)) >= len(edges)
    source, target = np.concatenate([endpoints(each, nodes) for each in (edges, links)]).T
    widest = np.interp(np.log10(len(share) or 1), [1, 3.5], [3.2, 1.3])
    opacity = np.minimum(edge_opacity(len(edges)) * (0.7 + share), 0.9)
    return pd.DataFrame(
        {
            "source": source,
            "target": target,
            "weight": np.r_[edges["weight"], links["weight"]].astype(float),
            "sign": np.r_[edges["sign"], links["sign"]].astype(int),
            "loading": loading,
            "width": widest * (0.25 + 0.75 * share),
            "opacity": np.where(loading, 0.7, opacity),
        }
    )


def _sizes(shown: Arranged, name: str, by: Column) -> tuple[pd.Series, dict[str, float]]:
    """Each taxon's diameter up to 1, and those of a few values for a key."""

    def diameter(share: np.ndarray) -> np.ndarray:
        return SMALLEST + (1 - SMALLEST) * np.sqrt(np.clip(share, 0, 1))

    if isinstance(by, str) and by == "degree":
        most = max(degree(shown.whole).max(), 1)
        return pd.Series(diameter(degree(shown.named[name]) / most)), {}
    values = pooled_values(shown, by, "size")
    if not is_quantity(values):
        raise ValueError(f"Cannot size by {values.name!r}, which does not hold numbers.")
    scale, ticks = scale_of(values)
    shares = pd.Series(diameter(scale(values.to_numpy())), values.index)
    key = {f"{values.name} {tick:g}": float(diameter(scale(tick))) for tick in ticks[::-1]}
    return shares.where(values.notna(), SMALLEST / 2).loc[name], key
