"""Cross-validation at work: the folds, one taxon's predictions, and the choice of a level."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from mcvlib._utils.checks import Seed, as_seed, check_count, counted
from mcvlib.network import Network
from mcvlib.plots.style import (
    BLUE,
    GREY,
    INK,
    VERMILION,
    Figure,
    canvas,
    caption,
    legend_below,
    method_colour,
    plain_numbers,
    say,
)
from mcvlib.tables.table import Table
from mcvlib.topology import position
from mcvlib.training.filter import prepare
from mcvlib.training.folds import (
    INNER_FOLDS,
    OUTER_FOLDS,
    assign_folds,
    check_enough,
    inner_fold_count,
)
from mcvlib.training.recipe import Recipe

if TYPE_CHECKING:
    from mcvlib.evaluation.estimators import NetworkEstimator

ROLE_COLOURS = {"train": BLUE, "test": VERMILION, "subtrain": "#BBDDF2", "validation": "#E69F00"}


def folds(
    data: Table | pd.DataFrame,
    *,
    recipe: str | Recipe = "adjusted",
    outer_folds: int = OUTER_FOLDS,
    inner_folds: int = INNER_FOLDS,
    random_state: Seed = 0,
    ax: Axes | None = None,
) -> Figure:
    """The part that each sample plays in :func:`mcvlib.compare` with the same arguments."""
    check_count("outer_folds", outer_folds, 2)
    check_count("inner_folds", inner_folds, 2)
    samples, seed = prepare(data, recipe=recipe), as_seed(random_state)
    check_enough(samples.groups, outer_folds)
    outer = assign_folds(samples.groups, outer_folds, seed)
    inner = np.full((outer_folds, len(samples)), -1)
    for k in range(outer_folds):
        groups = samples.groups[outer != k]
        inner[k, outer != k] = assign_folds(groups, inner_fold_count(groups, inner_folds), seed)
    order = np.lexsort((*inner[::-1], outer))

    figure, ax = canvas(ax, (7.5, 1.5 + 0.17 * outer_folds * (inner_folds + 2)))
    ticks, top = {}, 0.0
    for k, fold in enumerate(inner[:, order]):
        _strip(ax, top, 1.6, train=fold >= 0, test=fold < 0)
        ticks[top + 0.8] = f"Outer fold {k + 1}"
        for j in range(count := fold.max() + 1):
            _strip(ax, top + 1.9 + j, 0.8, subtrain=(fold >= 0) & (fold != j), validation=fold == j)
        ticks[top + 1.8 + count / 2] = f"its {count} inner folds"
        top += count + 2.8
    ax.set(xlim=(0, len(samples)), ylim=(top - 0.8, 0))
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.tick_params(axis="y", length=0)
    sns.despine(ax=ax, left=True)
    whole = f"; each {samples.table.groups} stays whole" if samples.table.groups else ""
    caption(ax, "Nested cross-validation", f"Samples, sorted by fold{whole}", "Split")
    legend_below(ax, {role: Patch(color=colour) for role, colour in ROLE_COLOURS.items()}, 4)
    return figure


def _strip(ax: Axes, top: float, height: float, **roles: np.ndarray) -> None:
    for role, members in roles.items():
        runs = np.flatnonzero(np.diff(members, prepend=False, append=False)).reshape(-1, 2)
        spans = [(start, stop - start) for start, stop in runs]
        ax.broken_barh(spans, (top, height), color=ROLE_COLOURS[role], linewidth=0, label=role)


def predictions(
    model: NetworkEstimator,
    data: Table | pd.DataFrame,
    taxon: str | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """One taxon in ``data``, observed against what a fitted model predicts from the others.

    Pass samples that the model has not seen. The default is the taxon that gained most in tuning.
    """
    observed, predicted, taxa = model.transform(data), model.predict(data), model.network_.taxa
    column = taxa["gain"].fillna(0).argmax() if taxon is None else position(taxa["label"], taxon)
    x, y = predicted.iloc[:, column].to_numpy(), observed.iloc[:, column].to_numpy()
    figure, ax = canvas(ax, (4.8, 4.8))
    method = model.network_.method
    sns.scatterplot(x=x, y=y, color=method_colour(method), alpha=0.7, s=26, ax=ax)
    line = ax.axline((0, 0), slope=1, color=INK, linewidth=1, linestyle="--")
    ax.update_datalim([(limit, limit) for limit in (min(*x, *y), max(*x, *y))])
    ax.autoscale_view()
    scale = "(transformed abundance)"
    caption(ax, taxa["label"].iloc[column], f"Predicted by {method} {scale}", f"Observed {scale}")
    points = f"{counted(len(x), 'sample')}, MSE {np.mean((x - y) ** 2):.2f}"
    legend_below(ax, {points: ax.collections[-1], "perfect prediction": line})
    return figure


def tuning(
    network: Network, *, x: Literal["edges", "level"] = "edges", ax: Axes | None = None
) -> Figure:
    """Subtrain and validation error from the empty network onwards, and the level chosen.

    The band is one standard error of the difference from the empty network.
    """
    if x not in ("edges", "level"):
        raise ValueError(f'x must be "edges" or "level", not {x!r}.')
    figure, ax = canvas(ax)
    path, colour = network.tuning, method_colour(network.method)
    title = f"{network.method}: {counted(len(network.edges), 'edge')}"
    if len(path) < 2 or not path["edges"].any():
        caption(ax, title)
        why = "No level was tuned" if path.empty else "No edge rose above the noise"
        say(ax, f"{why},\nso there is no curve to show.")
        return figure

    along = _edge_axis(ax, path["edges"]) if x == "edges" else _level_axis(ax, path["level"])
    error, se = path["validation"], path["se"]
    ax.fill_between(along, error - se, error + se, color=colour, alpha=0.15, linewidth=0)
    entries: dict = {
        "subtrain": ax.plot(along, path["subtrain"], "--", color=colour, linewidth=1.3)[0],
        "validation ± SE": ax.plot(along, error, "o-", color=colour, markersize=3.5)[0],
        "empty network": ax.axhline(error.iloc[0], color=GREY, linewidth=1, linestyle=":"),
    }
    if not np.isnan(network.level):
        # A consensus network's level is a median, which may lie between two of the path's.
        chosen = np.abs(1 / path["level"] - 1 / network.level).argmin()
        ring: dict = {"color": INK, "markersize": 11, "fillstyle": "none", "markeredgewidth": 1.5}
        (entries["chosen"],) = ax.plot(along[chosen], error.iloc[chosen], "o", **ring)
        if np.isfinite(network.level):
            title += f" at level {network.level:.3g}" + ", the last tried" * network.at_path_end
        else:
            title = f"{network.method}: the empty network was kept"
    name = "Edges" if x == "edges" else "Level, from sparse to dense"
    caption(ax, title, f"{name} (log scale)", network.criterion.capitalize())
    legend_below(ax, entries, 4 if ax.bbox.width > 4.5 * figure.dpi else 2)
    return figure


def _edge_axis(ax: Axes, edges: pd.Series) -> np.ndarray:
    ax.set_xscale("symlog", linthresh=1, linscale=0.4, subs=range(2, 10))
    most = max(edges.max(), 1)
    marks = [step * 10**power for power in range(9) for step in ((1,) if most > 300 else (1, 3))]
    ax.set_xticks([0, *(mark for mark in marks if mark <= 1.3 * most)])
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set_xlim(-0.3, 1.3 * most)
    return edges.to_numpy()


def _level_axis(ax: Axes, levels: pd.Series) -> np.ndarray:
    """The empty network, whose level is infinite, stands a little before the first."""
    first, last = levels.iloc[1], levels.iloc[-1]
    step = max(first / last, 2) ** 0.16
    ax.set_xscale("log")
    ax.set_xlim(first * step**1.3, last / step**0.3)
    plain_numbers(ax.xaxis)
    marks = [mark for mark in ax.get_xticks() if last / step**0.3 <= mark <= first * 1.001]
    ax.set_xticks([first * step, *marks], ["empty", *(f"{mark:.3g}" for mark in marks)])
    ax.tick_params(axis="x", which="minor", length=0)
    return np.r_[first * step, levels.iloc[1:]]
