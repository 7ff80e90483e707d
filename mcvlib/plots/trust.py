"""How far results can be trusted: the confidence of edges, and differences between conditions."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mcvlib._utils.checks import counted, listing
from mcvlib.evaluation.conditions import CLOSEST, Conditions
from mcvlib.network import Network
from mcvlib.plots import graphs
from mcvlib.plots.colouring import Column
from mcvlib.plots.lettering import as_typed
from mcvlib.plots.marks import NO_EDGES, edge_opacity
from mcvlib.plots.naming import LabelChoice
from mcvlib.plots.placement import arranged
from mcvlib.plots.sizing import fit_width
from mcvlib.plots.style import (
    GREY,
    HIGHLIGHT,
    INK,
    PALE,
    VERMILION,
    Figure,
    canvas,
    caption,
    legend_below,
    method_colour,
    panels,
    say,
)
from mcvlib.topology import endpoints

LONGEST_NAME, MOST_NAMED_PAIRS = 26, 20
CONDITION_COLOURS = ("#332288", "#CC6677", "#44AA99", "#882255", "#88CCEE", "#117733")


def confidence(network: Network, *, ax: Axes | None = None) -> Figure:
    """How often subsamples select each edge of :func:`mcvlib.edge_confidence`, by its weight."""
    if "frequency" not in network.edges:
        raise ValueError("These edges carry no confidence. Get them from mcv.edge_confidence.")
    figure, ax = canvas(ax)
    edges, title = network.edges, f"{network.method}: {counted(len(network.edges), 'edge')}"
    caption(ax, title, "Absolute weight", "Subsamples that select the edge")
    if edges.empty:
        say(ax, NO_EDGES)
        return figure
    alone, entries = edges["found_by"] == network.method, {}
    size, opacity = (
        np.interp(len(edges), [100, 2000], [30, 8]),
        edge_opacity(len(edges) // 4),
    )
    kinds = {
        "another method found it too": (edges[~alone], method_colour(network.method), "o"),
        f"only {network.method} found it": (edges[alone], INK, "x"),
    }
    for name, (part, colour, marker) in kinds.items():
        if len(part):
            entries[name] = ax.scatter(part["weight"].abs(), part["frequency"], size, colour,
                                       marker=marker, alpha=opacity, linewidths=1)  # fmt: skip
    ax.set(xlim=(0, None), ylim=(-0.04, 1.04))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend_below(ax, entries)
    return figure


def conditions(
    result: Conditions,
    *,
    names: Mapping[str, str] | None = None,
    colour: Column = "module",
    size: Column = "degree",
    layout: pd.DataFrame | None = None,
    labels: LabelChoice = graphs.PANEL_LABELS,
    width_mm: float | None = None,
    gradients: bool = True,
) -> Figure:
    """Each condition's network on one layout, with the pairs that differ marked and named.

    ``names`` gives new names for conditions, such as ``{"CD": "Crohn's disease"}``; if it has them
    all, they are drawn in its order. :func:`network` explains the other options.
    """
    titles = _titles(result, names)
    title = f"By {result.column}"
    if not result.summary["edges"].any():
        figure, ax = canvas(None, (6.4, 1.2))
        caption(ax, title)
        say(ax, "No edge stands out at this size:\nevery network is empty.")
        return figure if width_mm is None else fit_width(figure, width_mm)
    shown = arranged(result, layout, gradients)
    shown = shown._replace(named={new: shown.named[old] for old, new in titles.items()})
    if len(result.differing) > MOST_NAMED_PAIRS:
        title += f"; the {MOST_NAMED_PAIRS} clearest differences are named"
    named = result.differing.head(MOST_NAMED_PAIRS)[["source", "target"]].to_numpy().ravel()
    extras = {"pair that differs beyond chance": Line2D([], [], color=HIGHLIGHT, linewidth=7)}
    figure = graphs.side_by_side(shown, colour, size, labels, width_mm, title=title, named=named,
                                 extras=extras if len(named) else {})  # fmt: skip
    lines = list(shown.layout.to_numpy()[endpoints(result.differing, shown.layout.index)])
    for ax in figure.axes if lines else ():
        ax.add_collection(
            LineCollection(lines, colors=HIGHLIGHT, linewidths=7, capstyle="round", zorder=0)
        )
    return figure


def condition_test(result: Conditions, *, names: Mapping[str, str] | None = None) -> Figure:
    """The real conditions among the shuffled ones, and the pairs that come closest to differing.

    ``names`` gives new names for conditions, as in :func:`conditions`.
    """
    figure, (left, right) = panels(2, size=(5.4, 4.2), width_ratios=[1, 1.1])
    left.hist(result.null, bins=30, color=PALE, linewidth=0)
    real = left.axvline(result.statistic, color=VERMILION, linewidth=2)
    left.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    title = f"Do the networks differ? p = {result.p_value:.3g}"
    caption(left, title, "Difference between the conditions' correlations", "Shuffles")
    legend_below(left, {"conditions shuffled": left.patches[0], "real conditions": real})
    _pairs(right, result, _titles(result, names))
    return figure


def _titles(result: Conditions, names: Mapping[str, str] | None) -> dict[str, str]:
    """What to call each condition, in the order in which to draw them."""
    titles = {str(old): str(new) for old, new in (names or {}).items()}
    if unknown := [old for old in titles if old not in result.networks]:
        raise ValueError(
            f"names has {listing(unknown)}, but the conditions are {listing(result.networks, 12)}."
        )
    rest = {old: old for old in result.networks if old not in titles}
    titles = {old: titles.get(old, old) for old in result.networks} if rest else titles
    if len(set(titles.values())) < len(titles):
        raise ValueError("names gives two conditions the same name.")
    return titles


def _pairs(ax: Axes, result: Conditions, titles: dict[str, str]) -> None:
    top = result.edges.head(CLOSEST)
    title = f"Largest differences: {counted(len(result.differing), 'pair')} beyond chance"
    caption(ax, title, "Correlation within the condition")
    r, rows = top[[f"r_{name}" for name in result.networks]], np.arange(len(top))
    ax.axvline(0, color=PALE, linewidth=1)
    ax.hlines(rows, r.min(axis=1), r.max(axis=1), color=GREY, linewidth=1)
    styles = zip(titles, cycle(CONDITION_COLOURS), cycle("os^Dv"))
    entries: dict = {
        titles[name]: ax.plot(r[f"r_{name}"], rows, marker, color=colour, markersize=6.5)[0]
        for name, colour, marker in styles
    }
    for row in rows[top["differs"]]:
        entries["beyond chance"] = ax.axhspan(row - 0.4, row + 0.4, color=HIGHLIGHT, alpha=0.35,
                                              linewidth=0, zorder=0)  # fmt: skip
    label = next(iter(result.networks.values())).taxa["label"]
    label = label.where(label.str.len() <= LONGEST_NAME, label.str[:12] + "…" + label.str[-13:])
    names = top["source"].map(label) + " and " + top["target"].map(label)
    ax.set_yticks(rows, list(names), fontsize="x-small", **as_typed(*names))
    ax.set_ylim(len(top) - 0.4, -0.6)
    legend_below(ax, entries, 2)
