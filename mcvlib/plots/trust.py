"""How far results can be trusted: the confidence of edges, and differences between conditions."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mcvlib._utils.checks import counted
from mcvlib.evaluation.conditions import CLOSEST, Conditions
from mcvlib.network import Network
from mcvlib.plots import graphs, placement
from mcvlib.plots.style import (
    GREY,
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

HIGHLIGHT, LONGEST_NAME = "#F0E442", 26
CONDITION_COLOURS = ("#332288", "#CC6677", "#44AA99", "#882255", "#88CCEE", "#117733")


def confidence(network: Network, *, ax: Axes | None = None) -> Figure:
    """How often subsamples select each edge of :func:`mcvlib.edge_confidence`, by its weight."""
    if "frequency" not in network.edges:
        raise ValueError("These edges carry no confidence. Get them from mcv.edge_confidence.")
    figure, ax = canvas(ax)
    edges, title = network.edges, f"{network.method}: {counted(len(network.edges), 'edge')}"
    caption(ax, title, "Absolute weight", "Subsamples that select the edge")
    if edges.empty:
        say(ax, graphs.NO_EDGES)
        return figure
    alone, entries = edges["found_by"] == network.method, {}
    size, opacity = (
        np.interp(len(edges), [100, 2000], [30, 8]),
        graphs.edge_opacity(len(edges) // 4),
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


def conditions(result: Conditions, *, colour: str = "module", labels: int = 12) -> Figure:
    """Each condition's network on one layout, with the edges that differ marked in yellow."""
    title = f"By {result.column}, {result.summary['drawn'].iloc[0]:,} samples each"
    if not result.summary["edges"].any():
        figure, ax = canvas(None, (6.4, 1.2))
        caption(ax, title)
        say(ax, "No edge stands out at this size: every network is empty.")
        return figure
    layout = placement.layout(result.networks)
    figure = graphs.networks(result.networks, colour=colour, layout=layout, labels=labels)
    if len(changed := result.differing.query("found_in != ''")):
        title += "; yellow marks edges that differ beyond chance"
        lines = list(layout.to_numpy()[endpoints(changed, layout.index)])
        for ax in figure.axes:
            marks = LineCollection(
                lines, colors=HIGHLIGHT, linewidths=7, capstyle="round", zorder=0
            )
            ax.add_collection(marks)
    figure.suptitle(title, fontsize="medium", parse_math=False)
    return figure


def condition_test(result: Conditions) -> Figure:
    """The real conditions among the shuffled ones, and the pairs that come closest to differing."""
    figure, (left, right) = panels(2, size=(5.4, 4.2), width_ratios=[1, 1.1])
    left.hist(result.null, bins=30, color=PALE, linewidth=0)
    real = left.axvline(result.statistic, color=VERMILION, linewidth=2)
    left.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    title = f"Do the networks differ? p = {result.p_value:.3g}"
    caption(left, title, "Difference between the conditions' correlations", "Shuffles")
    legend_below(left, {"conditions shuffled": left.patches[0], "real conditions": real})
    _pairs(right, result)
    return figure


def _pairs(ax: Axes, result: Conditions) -> None:
    top = result.edges.head(CLOSEST)
    title = f"Largest differences: {counted(len(result.differing), 'pair')} beyond chance"
    caption(ax, title, "Correlation within the condition")
    r, rows = top[[f"r_{name}" for name in result.networks]], np.arange(len(top))
    ax.axvline(0, color=PALE, linewidth=1)
    ax.hlines(rows, r.min(axis=1), r.max(axis=1), color=GREY, linewidth=1)
    styles = zip(result.networks, cycle(CONDITION_COLOURS), cycle("os^Dv"))
    entries: dict = {
        name: ax.plot(r[f"r_{name}"], rows, marker, color=colour, markersize=6.5)[0]
        for name, colour, marker in styles
    }
    for row in rows[top["differs"]]:
        entries["beyond chance"] = ax.axhspan(row - 0.4, row + 0.4, color=HIGHLIGHT, alpha=0.35,
                                              linewidth=0, zorder=0)  # fmt: skip
    label = next(iter(result.networks.values())).taxa["label"]
    label = label.where(label.str.len() <= LONGEST_NAME, label.str[:12] + "…" + label.str[-13:])
    names = top["source"].map(label) + " and " + top["target"].map(label)
    ax.set_yticks(rows, list(names), parse_math=False, fontsize="x-small")
    ax.set_ylim(len(top) - 0.4, -0.6)
    legend_below(ax, entries, 2)
