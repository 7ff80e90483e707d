"""Networks as nodes and edges: one, or several on a shared layout."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import AffineDeltaTransform, Bbox

from mcvlib.network import Network
from mcvlib.plots.colouring import Colouring, Column, colour_nodes
from mcvlib.plots.labelling import Labels
from mcvlib.plots.lettering import as_typed, wrap
from mcvlib.plots.marks import NO_EDGES, Marks, headline, marks
from mcvlib.plots.naming import LabelChoice, Naming, names_for, naming
from mcvlib.plots.placement import Arranged, Networks, arranged
from mcvlib.plots.sizing import fit_width, inches, key_below
from mcvlib.plots.style import (
    GREY,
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
from mcvlib.topology import degree

LABELS = 60
PANEL_LABELS = 12
NARROWEST_PANEL = 2.2  # inches
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "hex": "H",
           "inverted_triangle": "v", "star": "*"}  # fmt: skip
DASHES = (0, (4, 3))


def network(
    network: Network,
    *,
    colour: Column = "module",
    size: Column = "degree",
    layout: pd.DataFrame | None = None,
    labels: LabelChoice = LABELS,
    width_mm: float | None = None,
    gradients: bool = True,
    ax: Axes | None = None,
) -> Figure:
    """One network. Edges grow with absolute weight, and each table has a shape of its own.

    Args:
        network: From :func:`mcvlib.infer`, or one of a comparison's.
        colour: A column of ``network.nodes``, such as a rank, or a Series indexed by taxon.
            Numbers get a scale, and the nine largest categories a colour each. More than nine
            modules share the colours, and are numbered in the figure.
        size: The same, for numbers.
        layout: Positions from :func:`layout`, to share them with other figures.
        labels: The most names to show: hubs first, in bold, then others where they fit. Or the
            taxa to name: a list, a dict that also renames them, or a column or Series of True and
            False. A column or Series of text replaces the names.
        width_mm: The exact width of the figure, with the key inside it.
        gradients: Draw a ``latent`` network's gradients, each linked to the taxa that follow it
            most closely.
        ax: Where to draw.

    Example:
        >>> import mcvlib as mcv
        >>> found = mcv.infer(mcv.simulate("band", taxa=12).table)
        >>> figure = mcv.plots.network(found, size="abundance", labels=["t01"], width_mm=85)
        >>> round(figure.get_figwidth() * 25.4)
        85
    """
    if not isinstance(network, Network):
        raise ValueError("Expected a network from mcv.infer. For several, use plots.networks.")
    shown = arranged(network, layout, gradients)
    if width_mm is not None:
        if ax is not None:
            raise ValueError("Give width_mm or ax, not both. plots.fit_width sizes any figure.")
        return side_by_side(shown, colour, size, labels, width_mm, most=LABELS)
    side = _side(network) * 1.25
    figure, ax = canvas(ax, (side * _aspect(shown.layout) + 1.7, side))
    drawn, entries = _panels([ax], shown, colour, size, labels, LABELS, ())
    box = legend(ax, entries, loc="center left", bbox_to_anchor=(1, 0.5), **_spacing(drawn))
    drawn[0].show_sizes_in(box, list(entries))
    return figure


def networks(
    networks: Networks,
    *,
    colour: Column = "module",
    size: Column = "degree",
    layout: pd.DataFrame | None = None,
    labels: LabelChoice = PANEL_LABELS,
    width_mm: float | None = None,
    gradients: bool = True,
) -> Figure:
    """A comparison's networks, or a list or dict of them, with each taxon always in one place.

    Colours and node sizes mean the same in every panel; the modules are those of all the edges
    together. Edge widths are relative within a panel. :func:`network` explains the options.
    """
    return side_by_side(arranged(networks, layout, gradients), colour, size, labels, width_mm)


def side_by_side(
    shown: Arranged,
    colour: Column,
    size: Column,
    labels: LabelChoice,
    width_mm: float | None,
    *,
    most: int = PANEL_LABELS,
    title: str = "",
    named: Iterable[str] = (),
    extras: Mapping[str, Line2D] | None = None,
) -> Figure:
    """A panel for each network, over one key, which also gets the ``extras``.

    The ``named`` taxa are named whatever ``labels`` says.
    """
    count, aspect = len(shown.named), _aspect(shown.layout)
    columns = min(count, 2 if count <= 6 else 3)
    width = min(_side(shown.whole) * aspect, 11 / columns)  # Any wider, a page would shrink names.
    if width_mm is not None:
        columns = int(np.clip(inches(width_mm) // NARROWEST_PANEL, 1, columns))
        width = inches(width_mm) / columns
    figure, axes = panels(count, columns=columns, size=(width, width / aspect + 0.2))
    drawn, entries = _panels(axes, shown, colour, size, labels, most, named)
    if title:
        wrap(figure.suptitle(title, fontsize="medium", **as_typed(title)), figure.bbox.width - 10)
    entries |= extras or {}
    drawn[0].show_sizes_in(key_below(figure, entries, **_spacing(drawn)), list(entries))
    return figure if width_mm is None else fit_width(figure, width_mm)


class _Nodes(PathCollection):
    """Nodes whose size is in the layout's units, so that they never overlap at any figure size."""

    def __init__(self, ax: Axes, drawn: Marks, **options: Any) -> None:
        outlines: dict[str, Any] = {}
        for shape in set(drawn.nodes["shape"]):
            marker = MarkerStyle(MARKERS[shape])
            outlines[shape] = marker.get_path().transformed(marker.get_transform())
        paths = [
            Path(outlines[shape].vertices * 2 * radius, outlines[shape].codes)
            for shape, radius in zip(drawn.nodes["shape"], drawn.nodes["radius"], strict=True)
        ]
        data: Any = ax.transData
        super().__init__(paths, offsets=drawn.nodes[["x", "y"]].to_numpy(), offset_transform=data,
                         transform=AffineDeltaTransform(data), zorder=2, **options)  # fmt: skip
        self.sizes = drawn.sizes
        self.samples: list[tuple[Any, float]] = []

    def show_sizes_in(self, box: Legend, names: list[str]) -> None:
        """Keep the key's samples of size as large as nodes with those values."""
        handles = dict(zip(names, box.legend_handles, strict=True))
        self.samples = [(handles[name], radius) for name, radius in self.sizes.items()]

    def draw(self, renderer: RendererBase) -> None:
        points = self.get_transform().transform([1, 0])[0] / renderer.points_to_pixels(1)
        for handle, radius in self.samples:
            handle.set_markersize(2 * radius * points)
        super().draw(renderer)


def _spacing(drawn: list[_Nodes]) -> dict[str, float]:
    return {"labelspacing": 0.9} if drawn[0].sizes else {}


def _aspect(layout: pd.DataFrame) -> float:
    """The width of a panel over its height, with room for labels at the sides."""
    width, height = np.ptp(layout.to_numpy(dtype=float), axis=0)
    return 1.7 if len(layout) <= 12 else float(np.clip(1.15 * width / (height or 1), 1.15, 1.7))


def _side(network: Network) -> float:
    """The height in inches that this many taxa need."""
    return float(np.interp(np.count_nonzero(degree(network)), [8, 60, 800], [3.4, 5.0, 7.2]))


def _panels(
    axes: list[Axes],
    shown: Arranged,
    colour: Column,
    size: Column,
    labels: LabelChoice,
    most: int,
    named: Iterable[str],
) -> tuple[list[_Nodes], dict[str, Line2D]]:
    """Draw each network. Gives their nodes, and the entries of their key."""
    colourings, choices = colour_nodes(shown, colour), naming(shown, labels, most)
    every, collections = [], []
    for ax, (name, each) in zip(axes, shown.named.items(), strict=True):
        every.append(drawn := marks(shown, name, size))
        choice = choices[name]._replace(required=choices[name].required.union(list(named)))
        collections.append(_draw(ax, drawn, shown.layout, colourings[name], choice))
        caption(ax, headline(name, each))
    return collections, _key(every, colourings[name])


def _draw(
    ax: Axes, drawn: Marks, layout: pd.DataFrame, colouring: Colouring, choice: Naming
) -> _Nodes:
    nodes, edges = drawn.nodes, drawn.edges.iloc[::-1]  # The strongest lie on top.
    points, radii = nodes[["x", "y"]].to_numpy(), nodes["radius"].to_numpy()
    lines = points[edges[["source", "target"]].to_numpy()]
    # Lines are in points, so in a small panel they must be thinner to leave the same picture.
    thin = float(np.clip(ax.bbox.width / ax.figure.dpi / 4.5, 0.5, 1))
    if len(edges):
        colours = to_rgba_array(list(edges["sign"].map(SIGN_COLOURS)), edges["opacity"].to_numpy())
        dashes: list = [DASHES if loading else "solid" for loading in edges["loading"]]
        ax.add_collection(
            LineCollection(list(lines), colors=colours, linewidths=thin * edges["width"], zorder=1,
                           linestyles=dashes if edges["loading"].any() else "solid")
        )  # fmt: skip
    if empty := edges["loading"].all():
        ax.text(0.5, 0.99, NO_EDGES, transform=ax.transAxes, ha="center", va="top", color=INK)
    fills = to_rgba_array(list(colouring.fills.reindex(nodes.index, fill_value=INK)))
    fills[~nodes["linked"], 3] = 0.6
    rim = thin * np.interp(len(layout), [100, 1000], [0.7, 0.3])
    collection = _Nodes(ax, drawn, facecolors=fills,
                        edgecolors=np.where(nodes["hub"], INK, "white").tolist(),
                        linewidths=np.where(nodes["hub"], rim + 0.5 * thin, rim))  # fmt: skip
    ax.add_collection(collection, autolim=False)

    everywhere = layout.to_numpy()
    span = np.ptp(everywhere, axis=0).max() or 1
    beside = np.interp(len(layout), [8, 40], [0.6, 0.07])
    margin = span * np.array([beside, 0.01]) + 2 * drawn.largest
    if empty or len(layout) <= 12:
        margin[1] += 0.1 * span
    ax.update_datalim([everywhere.min(axis=0) - margin, everywhere.max(axis=0) + margin])
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axes_locator(_refitted)
    ax.set_axis_off()

    size = float(np.interp(len(layout), [10, 100], [9, 7.5])) - (thin < 0.8)
    names = names_for(nodes, choice, colouring)
    ax.add_artist(Labels(ax, points, radii, lines, names, choice.most, size))
    return collection


def _refitted(ax: Any, renderer: object) -> Bbox:
    """Reset the limits at each drawing. Equal scales would otherwise only ever widen them."""
    ax.autoscale_view()
    return ax.get_position(original=True)


def _key(every: list[Marks], colouring: Colouring) -> dict[str, Line2D]:
    def dot(fill: str, shape: str = "circle", rim: str = "white", size: float = 8) -> Line2D:
        return Line2D([], [], ls="", marker=MARKERS[shape], ms=size, color=fill, mec=rim, mew=0.8)

    nodes, edges = (pd.concat(part) for part in zip(*(each[:2] for each in every), strict=True))
    fills, shapes, sizes = colouring.key, every[0].shapes, every[0].sizes
    entries = {}
    if colouring.tags:
        span = f"M1 to M{len(colouring.tags)}: modules"
        entries[span] = dot("white", "square", next(iter(fills.values())))
    for name in [*(group for group in fills if group not in colouring.tags), *shapes, *sizes]:
        entries[name] = dot(fills.get(name, GREY), shapes.get(name, "circle"))
    if nodes["hub"].any():
        entries["hub taxon"] = dot("white", rim=INK)
    if not sizes and not nodes["linked"].all():
        entries["taxon without edges"] = dot(PALE, size=4.5)
    if nodes["gradient"].any():
        entries["hidden gradient"] = dot(INK, "star", size=13)
    kinds = set(zip(edges["loading"], edges["sign"], strict=True))
    for loading, sign in filter(kinds.__contains__, product((False, True), SIGN_NAMES)):
        name = f"{SIGN_NAMES[sign]} {'loading' if loading else 'edge'}"
        style: Any = DASHES if loading else "solid"
        entries[name] = Line2D([], [], color=SIGN_COLOURS[sign], lw=2 - loading, ls=style)
    return entries
