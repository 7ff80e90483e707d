"""The colour of each node: by module, by a rank or other category, or by a number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize, to_hex
from matplotlib.ticker import LogLocator, MaxNLocator
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype
from scipy.spatial import KDTree

from mcvlib._utils.checks import listing
from mcvlib.network import Network
from mcvlib.plots.placement import Arranged
from mcvlib.plots.style import PALE

type Column = str | pd.Series

NODE_COLOURS = (
    "#44AA99", "#DDCC77", "#CC6677", "#332288", "#88CCEE",
    "#117733", "#882255", "#999933", "#AA4499",
)  # fmt: skip
DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#762A83", "#E8DC9C", "#1B7837"])
LOG_BEYOND = 100  # On a linear scale, all but the largest of such values would look alike.


class Colouring(NamedTuple):
    """How nodes are coloured.

    Attributes:
        name: What the colours show.
        fills: Each taxon's colour.
        groups: Each taxon's entry in the key; missing where its colour comes from a scale.
        key: The colour of each group, or of a few values along the scale.
        tags: Where there are more modules than colours, the name to write on each module.
    """

    name: str
    fills: pd.Series
    groups: pd.Series
    key: dict[str, str]
    tags: dict[str, str]


def node_values(network: Network, column: Column, verb: str) -> pd.Series:
    """A column of ``network.nodes``, or a Series by taxon id or label, with a row for each node."""
    nodes = network.nodes
    if isinstance(column, pd.Series):
        if column.index.has_duplicates:
            twice = listing(column.index[column.index.duplicated()].unique())
            raise ValueError(f"The Series to {verb} by has more than one value for {twice}.")
        column = column.rename(index=str)
        keys = nodes.index.where(nodes.index.isin(column.index), nodes["label"].to_numpy())
        if not keys.isin(column.index).any():
            raise ValueError(
                f"The Series to {verb} by must be indexed by taxon, such as "
                f"{listing(nodes.index, 2)}, and its index has {listing(column.index, 2)}."
            )
        name = verb if column.name is None else str(column.name)
        values = column.astype(object).reindex(keys).set_axis(nodes.index).rename(name)
        return values.where(values.notna(), np.nan).infer_objects()
    if not isinstance(column, str) or column not in nodes:
        raise ValueError(
            f"Cannot {verb} by {column!r}. Give a Series indexed by taxon, or one of "
            f"{listing(nodes.columns, 30)}."
        )
    return nodes[column]


def is_quantity(values: pd.Series) -> bool:
    """Whether these are numbers, and not categories."""
    return is_numeric_dtype(values) and not is_bool_dtype(values)


def scale_of(values: pd.Series) -> tuple[Callable[..., np.ndarray], np.ndarray]:
    """A function that maps these numbers onto 0 to 1, and a few round ones for a key."""
    low, high = values.min(), values.max()
    if not low < high:
        return lambda each: np.full(np.shape(each), 0.5), values.dropna().unique()
    if low > 0 and high > LOG_BEYOND * low:
        norm: Normalize = LogNorm(low, high)
        ticks = LogLocator(numticks=8).tick_values(low, high)
    else:
        reach = max(-low, high)
        norm = Normalize(-reach, reach) if _spans_zero(values) else Normalize(low, high)
        whole = bool((values.dropna() % 1 == 0).all())
        ticks = MaxNLocator(5, steps=[1, 2, 5], integer=whole).tick_values(low, high)
    ticks = np.asarray(ticks) + 0.0
    return lambda each: np.ma.filled(norm(each), 0), ticks[(ticks >= low) & (ticks <= high)]


def pooled_values(shown: Arranged, column: Column, verb: str) -> pd.Series:
    """Each network's values, indexed by its title and the taxon, to put them on one scale."""
    parts = {name: node_values(each, column, verb) for name, each in shown.named.items()}
    values = pd.concat(parts)
    return (
        values.astype(float).replace([np.inf, -np.inf], np.nan) if is_quantity(values) else values
    )


def colour_nodes(shown: Arranged, by: Column) -> dict[str, Colouring]:
    """Each network's colours, under one key. The modules are those of all the edges together."""
    if isinstance(by, str) and by == "module":
        module = shown.whole.nodes["module"]
        colouring = _by_module(module, shown.layout.loc[module.index].to_numpy())
        return dict.fromkeys(shown.named, colouring)
    values = pooled_values(shown, by, "colour")
    linked = pooled_values(shown, "degree", "colour") > 0
    all_of = _by_number(values) if is_quantity(values) else _by_category(values, linked)
    return {
        name: all_of._replace(fills=all_of.fills.loc[name], groups=all_of.groups.loc[name])
        for name in shown.named
    }


def _spans_zero(values: pd.Series) -> bool:
    """Whether both signs matter. A gain that is a hair below zero does not make them."""
    reaches = -values.min(), values.max()
    return bool(min(reaches) > 0.1 * max(reaches))


def _by_category(values: pd.Series, linked: pd.Series) -> Colouring:
    """The categories with most linked taxa get the colours."""
    name, flags = str(values.name), infer_dtype(values) == "boolean"
    words = {True: name, False: f"not {name}"}.get if flags else str
    groups = values.astype(object).map(words, na_action="ignore")
    order = linked.groupby(groups).sum().sort_values(ascending=False, kind="stable").index
    key, rest = dict(zip(order, NODE_COLOURS, strict=False)), f"unknown {name}"
    if len(order) > len(key):
        rest = f"other or {rest}" if groups.isna().any() else f"other {name}"
    return _grouped(name, groups, key, rest, {})


def _grouped(
    name: str, groups: pd.Series, key: dict[str, str], rest: str, tags: dict[str, str]
) -> Colouring:
    groups = groups.astype(object).where(groups.isin(list(key)), rest)
    key = key | ({rest: PALE} if rest in set(groups) else {})
    return Colouring(name, groups.map(key), groups, key, tags)


def _by_module(module: pd.Series, points: np.ndarray) -> Colouring:
    """When the colours run out, a module takes the one that is used farthest away from it."""
    count, colours = module.max(), len(NODE_COLOURS)
    chosen = module.to_numpy() - 1
    for number in range(colours + 1, count + 1):
        inside = (module == number).to_numpy()
        tree, earlier = KDTree(points[inside]), (module < number).to_numpy()
        room = [tree.query(points[earlier & (chosen == k)])[0].min() for k in range(colours)]
        chosen[inside] = np.argmax(np.round(room, 6))
    first = pd.Series(chosen).groupby(module.to_numpy()).first()
    key = {f"module {k}": NODE_COLOURS[first[k]] for k in range(1, count + 1)}
    tags = {f"module {k}": f"M{k}" for k in range(1, count + 1)} if count > colours else {}
    return _grouped("module", module.map("module {}".format), key, "no module", tags)


def _by_number(values: pd.Series) -> Colouring:
    name, (scale, ticks) = str(values.name), scale_of(values)
    colours = DIVERGING if _spans_zero(values) else colormaps["viridis"]
    fills = pd.Series([to_hex(each) for each in colours(scale(values.to_numpy()))], values.index)
    key = {f"{name} {tick:g}": to_hex(colours(float(scale(tick)))) for tick in ticks[::-1]}
    unknown, rest = values.isna(), f"unknown {name}"
    key |= {rest: PALE} if unknown.any() else {}
    return Colouring(name, fills.mask(unknown, PALE), unknown.map({True: rest}), key, {})
