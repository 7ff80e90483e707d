"""Methods side by side: their test errors, how those fall with sample size, and their edges."""

from collections.abc import Iterable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mcvlib.evaluation.comparison import Comparison
from mcvlib.evaluation.study import Study
from mcvlib.methods import BASELINES
from mcvlib.network import Network
from mcvlib.plots.lettering import as_typed
from mcvlib.plots.placement import Networks, by_name
from mcvlib.plots.style import (
    GREY,
    INK,
    METHOD_STYLES,
    SIGN_COLOURS,
    SIGN_NAMES,
    Figure,
    canvas,
    caption,
    legend,
    legend_below,
    method_colour,
    panels,
    plain_numbers,
    say,
)

ERROR, NONE_HAS_EDGES = "Test mean squared error", "No network has any edges."


def comparison(result: Comparison) -> Figure:
    """:func:`errors` and :func:`differences` side by side."""
    figure, (left, right) = panels(2, size=(4.9, _height(len(result.summary))), sharey=True)
    errors(result, ax=left)
    differences(result, ax=right)
    right.set_ylabel("")
    return figure


def errors(result: Comparison, *, ax: Axes | None = None) -> Figure:
    """The test error of each method, over all samples and in each fold."""
    figure, ax = canvas(ax, (6.4, _height(len(result.summary))))
    for row, (method, style) in enumerate(_styles(result.summary.index).items()):
        by_fold = result.folds.loc[result.folds["method"] == method, "mse"]
        ax.plot(by_fold, [row] * len(by_fold), "|", color=style["color"], markersize=11, mew=1.5)
        ax.plot(result.summary.loc[method, "mse"], row, markersize=8, **style)
    _rows(ax, result.summary.index)
    caption(ax, "Test error", f"{ERROR} (lower is better)", "Method")
    keys = {"all samples": "o", "one fold": "|"}
    legend_below(ax, {k: Line2D([], [], color=INK, marker=m, ls="") for k, m in keys.items()})
    return figure


def differences(result: Comparison, *, ax: Axes | None = None) -> Figure:
    """How far each method is behind the best on the same samples, with a 95% interval.

    The axis fits the close calls. A method that is far behind has its numbers written instead.
    """
    figure, ax = canvas(ax, (6.4, _height(len(result.summary))))
    against = result.differences[result.differences["other"] == result.best].set_index("method")
    zero = ax.axvline(0, color=GREY, linewidth=1, linestyle="--")
    apart = against[against["high"] > 1e-12]  # The same edges tie exactly, and set no scale.
    reach = apart.loc[apart["low"] <= 2 * apart["high"].min(), "high"].max()
    for row, (method, style) in enumerate(_styles(result.summary.index).items()):
        behind = 0.0
        if method in apart.index:
            behind, low, high = apart.loc[method, ["difference", "low", "high"]]
            if high > reach:
                words = f"off the scale: {behind:.3f} ({low:.3f} to {high:.3f}) →"
                ax.text(1, row, words, transform=ax.get_yaxis_transform(), ha="right", va="center",
                        size="small", color=INK, backgroundcolor="white")  # fmt: skip
                continue
            ax.plot([low, high], [row, row], "|-", color=style["color"], lw=2, ms=8, mew=1.5)
        ax.plot(behind, row, markersize=8, **style)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    _rows(ax, result.summary.index)
    title = f"Clear winner: {result.winner}" if result.winner else "No clear winner"
    title = title if len(result.summary) > 1 else "Only one method was scored"
    caption(ax, title, f"Error in excess of {result.best}", "Method")
    legend_below(ax, {"paired 95% interval": Line2D([], [], color=INK, lw=2.2), "a tie": zero})
    return figure


def sample_size(study: Study | Mapping[str, Study], *, ax: Axes | None = None) -> Figure:
    """Test error against sample size, with bars of one standard deviation over subsamples.

    A dict of studies gives one panel each, under its key, on a shared error axis. But if a
    study's errors span a wide range, it gets a log scale and each panel keeps its own axis.
    """
    studies = study if isinstance(study, Mapping) else {"Test error by sample size": study}
    ranges = {title: each.summary["mse"].agg(["min", "max"]) for title, each in studies.items()}
    wide = {title for title, (least, most) in ranges.items() if most > 3 * least > 0}
    if len(studies) == 1:
        figure, ax = canvas(ax, (7.2, 4.2))
        axes = [ax]
    elif ax is None:
        figure, axes = panels(
            len(studies), size=(3.6 if len(studies) > 2 else 4.8, 3.8), sharey=not wide
        )
    else:
        raise ValueError("Several studies need a panel each. Leave out ax, or pass one study.")
    styles = _styles(method for each in studies.values() for method in each.errors["method"])
    entries: dict = {}
    for panel, (title, each) in zip(axes, studies.items(), strict=True):
        entries |= _by_size(panel, each.summary, "mse", styles)
        if title in wide:
            panel.set(yscale="log", ylim=tuple(ranges[title] * [0.7, 2]))
            plain_numbers(panel.yaxis)
        error = ERROR + " (log scale)" * (title in wide) if panel.get_yticklabels() else ""
        caption(panel, str(title), "Samples (log scale)", error)
    entries["± SD over\nsubsamples"] = Line2D([], [], color=GREY, marker="|", ms=12, ls="")
    if len(axes) == 1:
        legend(axes[0], entries, loc="center left", bbox_to_anchor=(1, 0.5))
    else:
        legend(figure, entries, loc="outside right center")
    return figure


def edges_by_size(study: Study, *, ax: Axes | None = None) -> Figure:
    """The mean number of edges that each method keeps, against sample size."""
    figure, ax = canvas(ax, (7.2, 3.8))
    caption(ax, "Edges by sample size", "Samples (log scale)", "Mean number of edges")
    curves = study.summary[~study.summary["method"].isin(BASELINES)]
    if not curves["edges"].any():
        say(ax, NONE_HAS_EDGES)
        return figure
    entries = _by_size(ax, curves, "edges", _styles(curves["method"]))
    legend(ax, entries, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _by_size(ax: Axes, summary: pd.DataFrame, column: str, styles: dict[str, dict]) -> dict:
    """Draw a curve for each method, and return them by name. Errors get bars."""
    sizes, curves, lines = np.unique(summary["size"]), summary.groupby("method", sort=False), {}
    # Methods often tie exactly, so each stands a little aside from the one before.
    aside = max(sizes[-1] / sizes[0], 2) ** 0.011
    for k, (method, curve) in enumerate(curves):
        x, y, style = (
            curve["size"] * aside ** (k - (len(curves) - 1) / 2),
            curve[column],
            styles[method],
        )
        if column == "mse":
            sd = curve["sd"].fillna(0)
            ax.vlines(x, (y - sd).clip(lower=0), y + sd, color=style["color"], alpha=0.6, lw=1)
        (lines[method],) = ax.plot(x, y, markersize=7, linewidth=1.4, **style)
    ax.set_xscale("log")
    plain_numbers(ax.xaxis)
    if len(sizes) < 2 or np.diff(np.log(sizes)).min() > np.log(sizes[-1] / sizes[0]) / 9:
        ax.set_xticks(sizes)
        ax.set_xticks([], minor=True)
    ax.grid(axis="y", color="#EEEEEE")
    ax.set_axisbelow(True)
    return lines


def edge_counts(networks: Networks, *, ax: Axes | None = None) -> Figure:
    """The positive, negative and unsigned edges of each network. A comparison's are its medians."""
    named: dict[str, Network] = by_name(networks)
    counts = pd.DataFrame([each.edges["sign"].value_counts() for each in named.values()])
    counts = counts.reindex(columns=list(SIGN_NAMES)).fillna(0).astype(int)
    signs = [1, -1, 0] if counts[0].any() else [1, -1]
    figure, ax = canvas(ax, (6.4, 1.5 + 0.19 * len(signs) * len(named)))
    if not counts.any(axis=None):
        caption(ax, "Edges by sign")
        say(ax, NONE_HAS_EDGES)
        return figure
    height, entries = 0.8 / len(signs), {}
    for k, sign in enumerate(signs):
        rows = np.arange(len(named)) - 0.4 + (k + 0.5) * height
        bars = ax.barh(rows, counts[sign], height, color=SIGN_COLOURS[sign], linewidth=0)
        numbers = [f"{count:,}" if count or sign else "" for count in counts[sign]]
        ax.bar_label(bars, numbers, padding=3, fontsize="small")
        entries[SIGN_NAMES[sign]] = bars[0]
    _rows(ax, named)
    ax.grid(False)
    ax.margins(x=0.12)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    caption(ax, "Edges by sign", "Edges", "Network")
    legend_below(ax, entries)
    return figure


def _styles(methods: Iterable[str]) -> dict[str, dict]:
    """A colour and a marker for each method, so that colour is never the only cue."""
    spare = cycle("hp<>d*")
    return {
        method: {
            "color": method_colour(method),
            "marker": METHOD_STYLES[method][1] if method in METHOD_STYLES else next(spare),
            "markeredgecolor": "white",
            "markeredgewidth": 0.6,
        }
        for method in dict.fromkeys(methods)
    }


def _height(rows: int) -> float:
    return 1.6 + 0.34 * rows


def _rows(ax: Axes, names: Iterable[str]) -> None:
    names = list(names)
    ax.set_yticks(range(len(names)), names, **as_typed(*names))
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color="#EEEEEE")
    ax.set_axisbelow(True)
    sns.despine(ax=ax, left=True)
