"""A table before any fit: what the filter cuts, and what the transforms do."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.stats import norm, skew

from mcvlib.plots.lettering import as_typed
from mcvlib.plots.style import (
    BLUE,
    INK,
    VERMILION,
    Figure,
    canvas,
    caption,
    legend_below,
    panels,
    plain_numbers,
    say,
)
from mcvlib.tables.table import Table
from mcvlib.topology import position
from mcvlib.training.filter import prepare
from mcvlib.training.recipe import Recipe
from mcvlib.training.transform import Scaler

BINS = 30
TRANSFORM_NAMES = {"scale": "Scaling alone", "log": "Log", "yeo-johnson": "Yeo-Johnson"}


def depths(
    data: Table | pd.DataFrame, *, recipe: str | Recipe = "adjusted", ax: Axes | None = None
) -> Figure:
    """The reads in each sample, with the filter's cut."""
    samples = prepare(data, recipe=recipe)
    figure, ax = canvas(ax)
    reads = samples.table.depths(samples.blocks[0].name)
    if not (samples.recipe.needs_counts and samples.blocks[0].depth):
        caption(ax, "Sequencing depth")
        say(ax, "These values are not counts,\nso samples have no depth.")
        return figure
    kept, some = reads.index.isin(samples.ids), (reads > 0).to_numpy()
    cut = samples.recipe.min_depth * reads[some].median()
    low, high = np.log10([min(reads[some].min(), cut or np.inf) / 1.5, reads.max() * 1.5])
    ax.set_xscale("log")
    bins = 10 ** _bins(low, high, np.log10(cut) if cut else low)
    _histogram(
        ax, reads[some], kept[some], bins, cut, f"{100 * samples.recipe.min_depth:g}% of median"
    )
    plain_numbers(ax.xaxis)
    unseen = "" if some.all() else f"; {(~some).sum():,} with none not shown"
    unit = "Reads per sample" if samples.blocks[0].units == "reads" else "Total per sample"
    title = f"Depth: {kept.sum():,} of {len(kept):,} samples kept"
    caption(ax, title, f"{unit} (log scale{unseen})", "Samples")
    return figure


def prevalence(
    data: Table | pd.DataFrame, *, recipe: str | Recipe = "adjusted", ax: Axes | None = None
) -> Figure:
    """The share of the kept samples in which each taxon is present, with the filter's cut."""
    samples = prepare(data, recipe=recipe)
    figure, ax = canvas(ax)
    share = samples.table.prevalence(samples.ids)
    kept, cut = share.index.isin(samples.taxa), samples.recipe.min_prevalence
    top = 1 - 1e-6  # A taxon that is present everywhere belongs in the last bin, not beyond it.
    _histogram(
        ax,
        share.clip(upper=top),
        kept,
        _bins(0, top, cut - 1e-9),
        cut,
        f"{100 * cut:g}% of samples",
    )
    ax.set_xlim(-0.02, 1.02)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    title = f"Prevalence: {kept.sum():,} of {len(kept):,} taxa kept"
    caption(ax, title, "Samples in which the taxon is present", "Taxa")
    return figure


def transforms(
    data: Table | pd.DataFrame, taxon: str | None = None, *, recipe: str | Recipe = "adjusted"
) -> Figure:
    """One taxon under each transform, beside a normal curve. By default, the most prevalent."""
    samples = prepare(data, recipe=recipe)
    labels = samples.table.labels.reindex(samples.taxa).fillna(samples.taxa.to_series())
    values = samples.values[:, : len(samples.taxa)]
    present = (values != 0).sum(axis=0) * (samples.block[: len(labels)] == 0)  # in the first table
    column = present.argmax() if taxon is None else position(labels, taxon)
    values = values[~np.isnan(values[:, column])][:, [column]]
    names = TRANSFORM_NAMES if values.min() >= 0 else {"scale": TRANSFORM_NAMES["scale"]}
    figure, axes = panels(len(names), size=(3.4, 3.2))
    for ax, (transform, name) in zip(axes, names.items(), strict=True):
        z = Scaler(values, transform)(values).ravel()
        sns.histplot(x=z, bins=BINS, stat="density", color=BLUE, edgecolor="white", ax=ax)
        grid = np.linspace(min(z.min(), -3), max(z.max(), 3), 200)
        (curve,) = ax.plot(grid, norm.pdf(grid), color=INK, linewidth=1.2, linestyle="--")
        title = f"{name}: skew {round(skew(z), 1) + 0:.1f}"
        caption(ax, title, "Standard deviations from the mean", "Density")
    legend_below(axes[len(axes) // 2], {"samples": ax.patches[0], "normal curve": curve})
    figure.suptitle(labels.iloc[column], **as_typed(labels.iloc[column]))
    return figure


def _bins(low: float, high: float, cut: float) -> np.ndarray:
    """Even bins that cover the range, with an edge at the cut."""
    width = (high - low) / BINS
    return cut + width * np.arange(np.floor((low - cut) / width), (high - cut) / width + 1)


def _histogram(
    ax: Axes, values: pd.Series, kept: np.ndarray, bins: np.ndarray, cut: float, rule: str
) -> None:
    colours = {"kept": BLUE, "set aside": VERMILION}
    ax.hist([values[kept], values[~kept]], list(bins), stacked=True, color=list(colours.values()),
            edgecolor="white", linewidth=0.5)  # fmt: skip
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    entries: dict = {name: Patch(color=colour) for name, colour in colours.items()}
    if cut:
        entries[f"cut: {rule}"] = ax.axvline(cut, color=INK, linewidth=1.2, linestyle="--")
    legend_below(ax, entries)
