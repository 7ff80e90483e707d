"""Inferred networks against a known one."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mcvlib.evaluation.simulation import recovery
from mcvlib.network import Network
from mcvlib.plots.placement import Networks, by_name
from mcvlib.plots.results import _styles
from mcvlib.plots.style import (
    BLUE,
    GREY,
    INK,
    VERMILION,
    Figure,
    canvas,
    caption,
    legend,
    method_colour,
    panels,
    plain_numbers,
)
from mcvlib.topology import endpoints


def recovered(networks: Networks, truth: pd.DataFrame) -> Figure:
    """A panel for each network, with a mark for each true, false or missed edge."""
    named = by_name(networks)
    figure, axes = panels(len(named), size=(3.5, 3.9))
    marks = {"true edge, found": (BLUE, "s"), "false edge": (VERMILION, "x"), "missed": (GREY, "o")}
    known = {*truth["source"], *truth["target"]}
    taxa = pd.Index(sorted(known.union(*(each.taxa.index for each in named.values()))))
    true, size = _adjacency(truth, taxa), np.clip(190 / len(taxa), 1, 5)
    for ax, (name, network) in zip(axes, named.items(), strict=True):
        found = _adjacency(network.edges, taxa)
        kinds = found & true, found & ~true, true & ~found
        for cells, (colour, marker) in zip(kinds, marks.values(), strict=True):
            ax.plot(*np.add(cells.nonzero(), 1), marker, color=colour, markersize=size, mew=1)
        hits, wrong, missed = (cells.sum() // 2 for cells in kinds)
        caption(ax, f"{name}\n{hits:,} true, {wrong:,} false, {missed:,} missed", "Taxon", "Taxon")
        ax.set(xlim=(0, len(taxa) + 1), ylim=(len(taxa) + 1, 0), aspect="equal")
    keys = {name: Line2D([], [], color=c, marker=m, ls="", mew=1) for name, (c, m) in marks.items()}
    legend(figure, keys, loc="outside lower center", ncols=3)
    return figure


def precision_recall(
    paths: Mapping[str, Mapping[float, pd.DataFrame]],
    truth: pd.DataFrame,
    *,
    chosen: Iterable[Network] = (),
    ax: Axes | None = None,
) -> Figure:
    """Each method's :func:`mcvlib.network_path`, with a ring round the networks in ``chosen``."""
    figure, ax = canvas(ax, (7.2, 4.2))
    entries: dict = {}
    for method, style in _styles(paths).items():
        scores = pd.DataFrame([recovery(edges, truth) for edges in paths[method].values()])
        (entries[method],) = ax.plot(scores["recall"], scores["precision"], markersize=6, **style)
    for network in chosen:
        x, y = recovery(network, truth)[["recall", "precision"]]
        ax.plot(x, y, "o", color=method_colour(network.method), markersize=14,
                fillstyle="none", markeredgewidth=2)  # fmt: skip
        entries["chosen by\ncross-validation"] = Line2D(
            [], [], ls="", marker="o", color=INK, markersize=11, fillstyle="none", mew=1.5
        )
    ax.set(xlim=(0, 1.05), ylim=(0, 1.07))
    x, y = "Recall: share of true edges found", "Precision: share of found edges that are true"
    caption(ax, "From sparse (left) to dense (right)", x, y)
    legend(ax, entries, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def recovery_by_size(scores: pd.DataFrame) -> Figure:
    """Mean precision, recall and F1 from rows of :func:`mcvlib.recovery`, method and samples."""
    titles = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    if lacking := [name for name in ("method", "samples", *titles) if name not in scores]:
        raise ValueError(f"The scores lack the columns {', '.join(lacking)}.")
    figure, axes = panels(3, size=(3.5, 3.2), sharey=True)
    means, entries = scores.groupby(["method", "samples"])[list(titles)].mean(), {}
    for ax, (score, title) in zip(axes, titles.items(), strict=True):
        for method, style in _styles(scores["method"]).items():
            (entries[method],) = ax.plot(means.loc[method, score], markersize=6, **style)
        ax.set(xscale="log", ylim=(-0.03, 1.03))
        plain_numbers(ax.xaxis)
        ax.set_xticks(scores["samples"].unique())
        ax.set_xticks([], minor=True)
        caption(ax, title, "Samples (log scale)", "Score (1 is perfect)" * (ax is axes[0]))
    legend(figure, entries, loc="outside right center")
    return figure


def _adjacency(edges: pd.DataFrame, taxa: pd.Index) -> np.ndarray:
    linked = np.zeros((len(taxa), len(taxa)), dtype=bool)
    linked[tuple(endpoints(edges, taxa).T)] = True
    return linked | linked.T
