"""What ecologists report: roles, robustness, modules against metadata, and a second cohort."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mcvlib import topology
from mcvlib.evaluation.replication import HOLDS, REVERSED, UNCLEAR, Replication
from mcvlib.network import Network
from mcvlib.plots.graphs import NO_EDGES
from mcvlib.plots.structure import DENSE
from mcvlib.plots.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    VERMILION,
    Figure,
    canvas,
    caption,
    legend_below,
    say,
)
from mcvlib.topology.keystones import HIGH_PI, HIGH_ZI, ROLES

ROLE_STYLES = dict(
    zip(ROLES, [(GREY, "o"), (BLUE, "s"), (VERMILION, "^"), (INK, "D")], strict=True)
)
OUTCOME_STYLES = {HOLDS: (BLUE, "o"), UNCLEAR: (GREY, "."), REVERSED: (VERMILION, "X")}
MOST_NAMES, MOST_MODULES, MOST_COLUMNS, LONGEST_NAME = 8, 15, 20, 40
STARRED_Q = 0.05


def roles(network: Network, *, ax: Axes | None = None) -> Figure:
    """The Zi-Pi plot: connectivity within and between modules, with the hubs and connectors named.

    Example:
        >>> import mcvlib as mcv
        >>> roles(mcv.infer(mcv.load("twins"))).axes[0].get_title(loc="left")
        'lasso: roles among modules'
    """
    figure, ax = canvas(ax, (6.4, 4.6))
    found = topology.roles(network).dropna()
    caption(
        ax,
        f"{network.method}: roles among modules",
        "Between modules (Pi)",
        "Within its module (Zi)",
    )
    if found.empty:
        say(ax, NO_EDGES if network.edges.empty else "The network has no modules.")
        return figure
    entries = {}
    for role, (colour, marker) in ROLE_STYLES.items():
        some = found[found["role"] == role]
        entries[f"{role} ({len(some):,})"] = ax.scatter(
            some["pi"], some["zi"], 24, colour, marker=marker, alpha=0.75, linewidths=0
        )
    ax.axvline(HIGH_PI, color=PALE, linestyle="--", zorder=0)
    ax.axhline(HIGH_ZI, color=PALE, linestyle="--", zorder=0)
    ax.set(
        xlim=(-0.03, 1), ylim=(min(found["zi"].min(), -1) - 0.3, max(found["zi"].max(), 3) + 0.5)
    )
    notable = found[found["role"] != ROLES[0]]
    farthest = np.maximum(notable["zi"] / HIGH_ZI, notable["pi"] / HIGH_PI).nlargest(MOST_NAMES)
    _name_in_margin(ax, found.loc[farthest.index], network.taxa["label"])
    legend_below(ax, entries, columns=2)
    return figure


def _name_in_margin(ax: Axes, points: pd.DataFrame, labels: pd.Series) -> None:
    """Many taxa share a spot, so names stand in a column, each with a line to its own."""
    points, (low, high) = points.sort_values(["zi", "pi"]), ax.get_ylim()
    gap, place = 0.06, -1.0
    for left, (taxon, point) in zip(range(len(points), 0, -1), points.iterrows(), strict=True):
        place = min(max((point["zi"] - low) / (high - low), place + gap), 1 - gap * (left - 1))
        line = {"arrowstyle": "-", "color": PALE, "linewidth": 0.6, "relpos": (0, 0.5)}
        ax.annotate(_short(labels[taxon]), (point["pi"], point["zi"]), (0.9, place),
                    textcoords="axes fraction", va="center", size="small", arrowprops=line,
                    parse_math=False, zorder=0.5)  # fmt: skip


def robustness(data: Network | pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """The largest component as taxa are removed: at random, with one deviation, or by degree.

    It takes a network, or its curves from :func:`mcvlib.topology.robustness`.
    """
    figure, ax = canvas(ax)
    curves = topology.robustness(data) if isinstance(data, Network) else data
    axes = "Share of the linked taxa removed", "Share in the largest component"
    caption(ax, "Robustness to the removal of taxa", *axes)
    if curves.empty:
        say(ax, NO_EDGES)
        return figure
    (random, spread, targeted), area = (curves[name] for name in curves), curves.mean()
    ax.fill_between(curves.index, random - spread, random + spread, color=BLUE, alpha=0.15, lw=0)
    entries = {
        f"at random (R = {area['random']:.2f})": ax.plot(random, color=BLUE)[0],
        f"best linked first (R = {area['targeted']:.2f})": ax.plot(targeted, "--", c=VERMILION)[0],
    }
    ax.set(xlim=(0, 1), ylim=(0, None))
    legend_below(ax, entries)
    return figure


def module_traits(tests: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """A heat map of :func:`mcvlib.module_traits`: the largest modules against the best columns."""
    tests = tests.dropna(subset="p")
    tests = tests[tests["module"].isin(sorted(tests["module"].unique())[:MOST_MODULES])]
    names = tests["column"].unique()[:MOST_COLUMNS]
    cells = tests.set_index(["column", "module"])
    r, q, level = (cells[each].unstack().reindex(names) for each in ("r", "q", "level"))
    figure, ax = canvas(ax, (max(4 + 0.45 * r.shape[1], 6.4), max(1.4 + 0.3 * len(r), 2.4)))
    caption(ax, f"Modules against metadata (* q ≤ {STARRED_Q})", "Module (its number of taxa)")
    if r.empty:
        say(ax, "There are no modules, or no metadata to test them against.")
        return figure
    # With several levels, each module has its own most distinct one, so no sign fits a whole row.
    several = (level.nunique(axis=1) > 1).to_numpy()
    r.loc[several] = r.loc[several].abs()
    image = ax.imshow(r, DENSE, vmin=-1, vmax=1, aspect="auto")
    figure.colorbar(image, ax=ax, label="Correlation", aspect=max(8, 1.5 * len(r)))
    for row, column in np.argwhere(q <= STARRED_Q):
        shade = "white" if abs(r.iat[row, column]) > 0.7 else INK
        ax.text(
            column, row, f"{r.iat[row, column]:.2f}*", ha="center", va="center", size=7, c=shade
        )
    first = level.bfill(axis=1).iloc[:, 0].where(~several, "any level")
    rows = [_short(f"{name}: {each}" if each else name) for name, each in first.items()]
    sizes = tests.groupby("module")["taxa"].first()
    ax.set_yticks(range(len(r)), rows, parse_math=False)
    ax.set_xticks(range(r.shape[1]), [f"{module}\n({sizes[module]})" for module in r])
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color=PALE)
    return figure


def replication(result: Replication, *, ax: Axes | None = None) -> Figure:
    """Each tested edge: its weight in the network against its correlation in the other cohort."""
    figure, ax = canvas(ax)
    title = f"{result.held:,} of {result.tested:,} edges hold in {_short(result.cohort)}"
    caption(ax, title, "Weight in the network, with its sign", "Correlation in the other cohort")
    if not result.tested:
        say(ax, "No edge could be tested.")
        return figure
    entries = {}
    for outcome, (colour, marker) in OUTCOME_STYLES.items():
        some = result.edges[result.edges["outcome"] == outcome]
        weight = some["weight"].abs() * some["sign"]
        entries[f"{outcome} ({len(some):,})"] = ax.scatter(
            weight, some["correlation"], 24, colour, marker=marker, alpha=0.75, linewidths=0
        )
    ax.axvline(0, color=PALE, zorder=0)
    ax.axhline(0, color=PALE, zorder=0)
    legend_below(ax, entries)
    return figure


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
