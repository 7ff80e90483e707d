"""A network's structure without a layout: its degree distribution and its matrix."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch, Rectangle

from mcvlib import topology
from mcvlib._utils.checks import Seed
from mcvlib.network import Network
from mcvlib.plots.lettering import as_typed
from mcvlib.plots.marks import NO_EDGES
from mcvlib.plots.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    VERMILION,
    Figure,
    canvas,
    caption,
    legend,
    legend_below,
    method_colour,
    plain_numbers,
    say,
)

# In a network, white is kept for no edge at all, so that the weakest edge still shows.
SIGNED = LinearSegmentedColormap.from_list(
    "signed", [(0, VERMILION), (0.5, "#FAE6D5"), (0.5, "#D9EAF4"), (1, BLUE)]
)
DENSE = LinearSegmentedColormap.from_list("dense", [VERMILION, "white", BLUE])
UNSIGNED = LinearSegmentedColormap.from_list("unsigned", ["#E6E6E6", INK])
MOST_NUMBERED, MOST_NAMED = 10, 60


def degrees(network: Network, *, random_state: Seed = 0, ax: Axes | None = None) -> Figure:
    """The share of taxa with at least each degree, beside random and scale-free graphs.

    Both axes are logarithmic, so a power law is a straight line. Judge that with
    :func:`mcvlib.topology.scale_free_test`, not by eye.
    """
    figure, ax = canvas(ax)
    title = f"{network.method}: degree distribution"
    if network.edges.empty:
        caption(ax, title)
        say(ax, NO_EDGES)
        return figure
    shares = topology.degree_distribution(network, random_state=random_state)
    at_least = shares.iloc[::-1].cumsum().iloc[::-1].iloc[1:]
    at_least = at_least.where(at_least >= 0.5 / len(network.taxa))
    seen = at_least.loc[shares["observed"].iloc[1:] > 0, "observed"]
    entries = {
        "observed": ax.plot(seen, "o", color=method_colour(network.method), ms=5, zorder=3)[0],
        "random": ax.plot(at_least["random"], "--", color=GREY)[0],
        "scale-free": ax.plot(at_least["scale_free"], color=INK, linewidth=1.2)[0],
    }
    ax.set(xscale="log", yscale="log", ylim=(0.45 / len(network.taxa), 1.3))
    ax.set_xlim(0.9 * seen.index[0], 1.2 * max(at_least.dropna(how="all").index[-1], 2))
    plain_numbers(ax.xaxis)
    plain_numbers(ax.yaxis)
    if ax.get_xlim()[1] < 10:
        ax.set_xticks(range(seen.index[0], int(ax.get_xlim()[1]) + 1))
    caption(ax, title, "Degree k (log scale)", "Share of taxa with degree ≥ k")
    legend_below(ax, entries)
    return figure


def matrix(data: Network | pd.DataFrame, *, name: str = "", ax: Axes | None = None) -> Figure:
    """A heat map of a network's adjacency matrix, or of any matrix such as ``importances_``.

    A network shows its linked taxa, with a box round each module; unsigned edges are grey. A
    DataFrame is shown in its own order, with the names of its index and columns on the axes.
    ``name`` says what the values are.
    """
    if isinstance(data, Network):
        table, signs, module = _by_module(data)
        title, name = f"{data.method}: adjacency matrix", name or "Edge weight"
    elif isinstance(data, pd.DataFrame):
        table, signs, module = data.astype(float), np.sign(data.to_numpy(float)), np.empty(0)
        title, name = name, name or "Value"
    else:
        raise ValueError(f"Expected a network or a DataFrame, not {type(data).__name__}.")
    count = max(table.shape)
    side = float(np.clip(1.8 + 0.13 * count, 3.2, 7)) if count <= MOST_NAMED else 6.5
    longest = max(map(len, map(str, table.index)), default=0) if count <= MOST_NAMED else 0
    figure, ax = canvas(ax, (side + 1.3 + 0.06 * longest, side + 0.06 * longest))
    if table.empty:
        caption(ax, title)
        say(ax, NO_EDGES)
        return figure

    sizes = np.abs(table.to_numpy())
    # A few strong cells among thousands would leave all the others white.
    top = (
        np.quantile(sizes[sizes > 0], 0.95 if count > MOST_NAMED else 1) if (sizes > 0).any() else 1
    )
    colours = SIGNED if isinstance(data, Network) else DENSE
    image = ax.imshow(np.ma.masked_equal(sizes * signs, 0), colours, vmin=-top, vmax=top)
    extend = "neither" if not (sizes > top).any() else "both" if (signs < 0).any() else "max"
    bar = figure.colorbar(image, ax=ax, shrink=0.6, extend=extend)
    bar.set_label(name, **as_typed(name))
    if not (signs < 0).any():
        bar.ax.set_ylim(0, top)
    if (unsigned := (signs == 0) & (sizes > 0)).any():
        ax.imshow(np.where(unsigned, sizes, np.nan), UNSIGNED, vmin=0, vmax=top)
        legend(
            bar.ax, {"unsigned": Patch(color=GREY)}, loc="upper left", bbox_to_anchor=(-0.5, -0.05)
        )
    for number in np.unique(module[module > 0]):
        corner, length = np.argmax(module == number) - 0.5, (module == number).sum()
        ax.add_patch(Rectangle((corner, corner), length, length, fill=False, ec=GREY, lw=0.6))
    if count <= MOST_NUMBERED:
        for row, column in np.argwhere(sizes > 0):
            ax.text(column, row, f"{table.iat[row, column]:.2g}", ha="center", va="center",
                    color="white" if sizes[row, column] > 0.7 * top else INK,
                    size=min(9, 45 / count))  # fmt: skip
    _name_cells(ax, table)
    ax.spines[:].set(visible=True, color=PALE)
    x, y = (str(names.name or "taxon").capitalize() for names in (table.columns, table.index))
    caption(ax, title, x, y)
    return figure


def _by_module(network: Network) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The linked taxa's weights and signs, sorted by module, and their modules."""
    nodes = network.nodes[network.nodes["degree"] > 0]
    nodes = nodes.iloc[np.lexsort((-nodes["degree"], nodes["module"], nodes["module"] == 0))]
    table = topology.adjacency(network).loc[nodes.index, nodes.index]
    source, target = topology.endpoints(network.edges, nodes.index).T
    signs = np.zeros(table.shape)
    signs[source, target] = signs[target, source] = network.edges["sign"]
    labels = pd.Index(nodes["label"], name="Taxa with edges, by module")
    return table.set_axis(labels).set_axis(labels, axis=1), signs, nodes["module"].to_numpy()


def _name_cells(ax: Axes, table: pd.DataFrame) -> None:
    """Name the rows and columns if each name can have a line of legible type."""
    size = min(9, 0.7 * min(ax.bbox.size) * 72 / ax.figure.dpi / max(table.shape))
    if max(table.shape) > MOST_NAMED or size < 4.5:
        ax.set(xticks=[], yticks=[])
        return
    options: dict = {"size": size, **as_typed(*table.index, *table.columns)}
    turn = 90 if max(len(str(name)) for name in table.columns) > 1 else 0
    ax.set_xticks(range(table.shape[1]), map(str, table.columns), rotation=turn, **options)
    ax.set_yticks(range(table.shape[0]), map(str, table.index), **options)
    ax.tick_params(length=0)
