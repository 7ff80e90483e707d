"""Networks as nodes and edges: one, or several on a shared layout."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from scipy.spatial import KDTree

from mcvlib._utils.checks import check_count, counted, listing
from mcvlib.network import Network
from mcvlib.plots import placement
from mcvlib.plots.labelling import Labels
from mcvlib.plots.placement import Networks, by_name, union
from mcvlib.plots.style import (
    INK,
    PALE,
    SIGN_COLOURS,
    SIGN_NAMES,
    Figure,
    canvas,
    caption,
    legend,
    panels,
)
from mcvlib.topology import degree, endpoints

NODE_COLOURS = (
    "#44AA99", "#DDCC77", "#CC6677", "#332288", "#88CCEE",
    "#117733", "#882255", "#999933", "#AA4499",
)  # fmt: skip
NO_EDGES = "No edges: the network is empty."


class Colouring(NamedTuple):
    """Each taxon's group, and the colour of each group."""

    groups: pd.Series
    palette: dict[str, str]


def network(
    network: Network,
    *,
    colour: str = "module",
    layout: pd.DataFrame | None = None,
    labels: int = 60,
    ax: Axes | None = None,
) -> Figure:
    """One network. Nodes grow with degree, and edges with absolute weight.

    Args:
        network: From :func:`mcvlib.infer`, or one of a comparison's.
        colour: ``"module"`` or a taxonomic rank. The nine largest groups get a colour.
        layout: Positions from :func:`layout`, to share them with other figures.
        labels: The most names to show: hubs first, in bold, then others where they fit.
        ax: Where to draw.
    """
    colouring, points = colour_nodes(network, colour), positions(network, layout)
    side = _side(network) * 1.25
    figure, ax = canvas(ax, (side * _aspect(points) + 1.7, side))
    _draw(ax, network.method, network, points, colouring, labels, network)
    legend(ax, _key([network], colouring), loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def networks(
    networks: Networks,
    *,
    colour: str = "module",
    layout: pd.DataFrame | None = None,
    labels: int = 12,
) -> Figure:
    """A comparison's networks, or a list or dict of them, with each taxon always in one place.

    Colours and node sizes mean the same in every panel; the modules are those of all the edges
    together. Edge widths are relative within a panel. :func:`network` explains the options.
    """
    named = by_name(networks)
    whole = union(named.values())
    colouring, points = colour_nodes(whole, colour), positions(whole, layout)
    columns, aspect = 2 if len(named) <= 6 else 3, _aspect(points)
    width = min(_side(whole) * aspect, 11 / columns)  # Any wider, a page would shrink the names.
    figure, axes = panels(len(named), columns=columns, size=(width, width / aspect))
    for ax, (title, each) in zip(axes, named.items(), strict=True):
        _draw(ax, title, each, points, colouring, labels, whole)
    figure.set_figheight(figure.get_figheight() + 0.6)  # Beneath, the key takes no panel's width.
    legend(figure, _key(list(named.values()), colouring), loc="outside lower center",
           ncols=int(figure.get_figwidth() / 1.6))  # fmt: skip
    return figure


def positions(network: Network, layout: pd.DataFrame | None) -> pd.DataFrame:
    """The given layout, checked, or a new one."""
    if layout is None:
        return placement.layout(network)
    if not isinstance(layout, pd.DataFrame) or not {"x", "y"} <= set(layout.columns):
        raise ValueError("layout must be a DataFrame with columns x and y, as plots.layout gives.")
    layout = layout[["x", "y"]].dropna()
    if len(missing := network.taxa.index.difference(layout.index)):
        raise ValueError(
            f"The layout has no place for {listing(missing)}. Give plots.layout all the networks."
        )
    return layout


def colour_nodes(network: Network, by: str) -> Colouring:
    """Group the taxa by module or rank. The groups with most linked taxa get the colours."""
    nodes = network.nodes
    if by == "module":
        groups = nodes["module"].map("module {}".format).where(nodes["module"] > 0)
        order = [f"module {number + 1}" for number in range(nodes["module"].max())]
        rest = "no module"
    elif by in network.taxonomy.columns:
        groups, rest = network.taxonomy[by].reindex(nodes.index), f"unknown {by}"
        sizes = (nodes["degree"] > 0).groupby(groups).sum()
        order = list(sizes.sort_values(ascending=False, kind="stable").index)
    else:
        choices = listing(["module", *network.taxonomy.columns], 20)
        raise ValueError(f"Cannot colour by {by!r}. This network has {choices}.")
    palette = dict(zip(order, NODE_COLOURS, strict=False))
    if len(order) > len(palette):
        rest = f"other or {rest}" if groups.isna().any() else "other"
    groups = groups.astype(object).where(groups.isin(list(palette)), rest)
    return Colouring(groups, palette | ({rest: PALE} if rest in set(groups) else {}))


def headline(title: str, network: Network) -> str:
    """A network's title, with its size."""
    linked, taxa = np.count_nonzero(degree(network)), len(network.taxa)
    among = f"{linked:,} of {taxa:,}" if 0 < linked < taxa else f"{taxa:,}"
    return f"{title}: {counted(len(network.edges), 'edge')} among {among} taxa"


def edge_opacity(edges: int) -> float:
    """Edges fade as they multiply, so that nodes stay in front."""
    return float(np.clip(33 / (edges + 1) ** 0.6, 0.06, 0.8))


def relative_weights(edges: pd.DataFrame) -> np.ndarray:
    """Absolute weights from 0 to 1. A few outliers must not make all the others faint."""
    weights = edges["weight"].abs().to_numpy(dtype=float)
    top = np.quantile(weights, 0.98) if len(weights) else 1
    return np.minimum(weights / (top or 1), 1)


def relative_sizes(degrees: np.ndarray, most: int) -> np.ndarray:
    """Node diameters up to 1, which grow with degree."""
    return 0.36 + 0.64 * np.sqrt(degrees / max(most, 1))


def _aspect(layout: pd.DataFrame) -> float:
    """The width of a panel over its height, with room for labels at the sides."""
    width, height = np.ptp(layout.to_numpy(dtype=float), axis=0)
    return 1.7 if len(layout) <= 12 else float(np.clip(1.15 * width / (height or 1), 1.15, 1.7))


def _side(network: Network) -> float:
    """The height in inches that this many taxa need."""
    return float(np.interp(np.count_nonzero(degree(network)), [8, 60, 800], [3.4, 5.0, 7.2]))


def _draw(
    ax: Axes,
    title: str,
    network: Network,
    layout: pd.DataFrame,
    colouring: Colouring,
    labels: int,
    whole: Network,
) -> None:
    check_count("labels", labels, 0)
    nodes, edges = network.nodes, network.edges.iloc[::-1]  # The strongest lie on top.
    points, degrees = layout.loc[nodes.index].to_numpy(dtype=float), nodes["degree"].to_numpy()
    everywhere = layout.to_numpy(dtype=float)
    span = np.ptp(everywhere, axis=0).max() or 1
    gaps = pd.Series(KDTree(everywhere).query(everywhere, k=[2])[0].ravel(), layout.index)
    linked = gaps[whole.taxa.index[degree(whole) > 0]] if len(whole.edges) else gaps
    # Of the gap between neighbours, enough is left for a short edge to show.
    fill = np.interp(len(linked), [20, 100, 500], [0.33, 0.42, 0.6])
    room = (linked.quantile(0.1) or span / 50) * fill
    largest = min(room, span * np.interp(len(layout), [5, 40, 300], [0.1, 0.025, 0.016]))
    radii = largest * relative_sizes(degrees, degree(whole).max())
    radii = np.where(degrees, radii, np.minimum(radii, 0.3 * gaps[nodes.index]))
    lines = points[endpoints(edges, nodes.index)]

    if len(edges):
        share = relative_weights(edges)
        colours = to_rgba_array(list(edges["sign"].map(SIGN_COLOURS)))
        colours[:, 3] = np.minimum(edge_opacity(len(edges)) * (0.7 + share), 0.9)
        widths = np.interp(np.log10(len(edges)), [1, 3.5], [3.2, 1.3]) * (0.25 + 0.75 * share)
        ax.add_collection(LineCollection(list(lines), colors=colours, linewidths=widths, zorder=1))
    else:
        ax.text(0.5, 0.99, NO_EDGES, transform=ax.transAxes, ha="center", va="top", color=INK)
    fills = to_rgba_array(list(colouring.groups[nodes.index].map(colouring.palette)))
    fills[degrees == 0, 3] = 0.6
    rim = np.interp(len(layout), [100, 1000], [0.7, 0.3])
    ax.add_collection(
        EllipseCollection(2 * radii, 2 * radii, 0, units="xy", offsets=points, zorder=2,
                          offset_transform=ax.transData, facecolors=fills,
                          edgecolors=np.where(nodes["hub"], INK, "white").tolist(),
                          linewidths=np.where(nodes["hub"], rim + 0.5, rim))
    )  # fmt: skip

    margin = span * np.array([np.interp(len(layout), [8, 40], [0.6, 0.07]), 0.01]) + 2 * largest
    if edges.empty or len(layout) <= 12:
        margin[1] += 0.1 * span
    ax.update_datalim([everywhere.min(axis=0) - margin, everywhere.max(axis=0) + margin])
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axes_locator(_refitted)
    ax.set_axis_off()
    caption(ax, headline(title, network))

    ranked = np.lexsort((-nodes["strength"].round(9), -degrees))
    ranked = ranked if len(nodes) <= 30 else ranked[degrees[ranked] > 0]
    names = {node: nodes["label"].iloc[node] for node in ranked}
    hubs = list(ranked[nodes["hub"].to_numpy()[ranked]])
    size = np.interp(len(layout), [10, 100], [9, 7.5])
    ax.add_artist(Labels(ax, points, radii, lines, names, hubs, labels, float(size)))


def _refitted(ax: Any, renderer: object) -> Bbox:
    """Reset the limits at each drawing. Equal scales would otherwise only ever widen them."""
    ax.autoscale_view()
    return ax.get_position(original=True)


def _key(networks: list[Network], colouring: Colouring) -> dict[str, Line2D]:
    def dot(fill: str, rim: str = "white") -> Line2D:
        return Line2D([], [], ls="", marker="o", markersize=8, color=fill, mec=rim, mew=1)

    entries = {group: dot(colour) for group, colour in colouring.palette.items()}
    if any(each.nodes["hub"].any() for each in networks):
        entries["hub taxon"] = dot("white", INK)
    if any((each.nodes["degree"] == 0).any() for each in networks):
        entries["taxon without edges"] = Line2D([], [], ls="", marker="o", ms=3.5, color=PALE)
    for sign, name in SIGN_NAMES.items():
        if any((each.edges["sign"] == sign).any() for each in networks):
            entries[f"{name} edge"] = Line2D([], [], color=SIGN_COLOURS[sign], linewidth=2)
    return entries
