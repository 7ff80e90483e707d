"""What all figures share: colours, panels, and text that is shown as typed."""

import io
import math
import zlib
from collections.abc import Mapping
from typing import Any, cast

import matplotlib.figure
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.legend import Legend
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from mcvlib._utils.checks import check_count
from mcvlib.methods import METHODS
from mcvlib.plots.lettering import as_typed

# The colours come from the schemes of Okabe and Ito and of Paul Tol, for colour-blind readers.
INK, GREY, PALE = "#2B2B2B", "#8C8C8C", "#C8C8C8"
BLUE, VERMILION = "#0072B2", "#D55E00"
METHOD_STYLES = {name: method.style for name, method in METHODS.items() if method.style}
EXTRA_COLOURS = ("#882255", "#999933", "#661100", "#EE3377", "#225555", "#CC3311", "#AA4499")
SIGN_COLOURS = {1: BLUE, -1: VERMILION, 0: GREY}
SIGN_NAMES = {1: "positive", -1: "negative", 0: "unsigned"}
HIGHLIGHT = "#F0E442"
PANEL = (6.4, 4.0)


class Figure(matplotlib.figure.Figure):
    """A figure that a notebook can show without pyplot."""

    exact_width = False  #: whether the user chose its width, which saving must then keep

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=self.dpi)
        return image.getvalue()


def use_style() -> None:
    """Set matplotlib's defaults to suit these figures, with editable text in SVG and PDF."""
    settings = {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": "medium",
        "axes.titleweight": "bold",
        "figure.constrained_layout.use": True,
        "figure.figsize": PANEL,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "savefig.dpi": 200,
        "svg.fonttype": "none",
        "svg.hashsalt": "mcvlib",
    }
    sns.set_theme("paper", "ticks", "colorblind", "DejaVu Sans", font_scale=1.05, rc=settings)


def method_colour(method: str) -> str:
    """A method's colour, which depends on its name alone.

    >>> method_colour("lasso")
    '#332288'
    """
    if method in METHOD_STYLES:
        return METHOD_STYLES[method][0]
    return EXTRA_COLOURS[zlib.crc32(method.encode()) % len(EXTRA_COLOURS)]


def panels(
    count: int = 1, *, columns: int = 3, size: tuple[float, float] = (4.4, 3.6), **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with ``count`` panels of ``size`` inches. It takes ``sharex``, ``sharey``."""
    check_count("The number of panels", count, 1)
    check_count("columns", columns, 1)
    rows = math.ceil(count / columns)
    columns = math.ceil(count / rows)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    FigureCanvasAgg(figure)  # Other libraries, such as scikit-learn, measure their text on it.
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    for ax in axes[:count]:
        sns.despine(ax=ax)
    return figure, axes[:count]


def canvas(ax: Axes | None, size: tuple[float, float] = PANEL) -> tuple[Figure, Axes]:
    """The given axes with their figure, or new ones."""
    if ax is None:
        ax = panels(size=size)[1][0]
    return cast(Figure, ax.figure.figure), ax


def caption(ax: Axes, title: str, x: str = "", y: str = "") -> None:
    """Set the title and the axis labels, as typed."""
    ax.set_title(title, loc="left", fontsize="medium", **as_typed(title, bold=True))
    ax.set_xlabel(x, **as_typed(x))
    ax.set_ylabel(y, **as_typed(y))


def legend(owner: Axes | Figure, entries: Mapping[str, Artist], **options: Any) -> Legend:
    """Add a legend whose names are shown as typed, even those that start with an underscore."""
    options = {"frameon": False, "fontsize": "small", "alignment": "left", **options}
    box = owner.legend(list(entries.values()), ["?"] * len(entries), **options)
    for text, name in zip(box.get_texts(), entries, strict=True):
        text.set(text=name, **as_typed(name))
    return box


def legend_below(ax: Axes, entries: Mapping[str, Artist], columns: int = 3) -> Legend:
    """Add a legend under the axis label, where it can cover nothing."""
    below = 4.4 + 1.5 * ax.get_xlabel().count("\n")
    return legend(ax, entries, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=below,
                  ncols=columns, columnspacing=1.2)  # fmt: skip


def say(ax: Axes, message: str) -> None:
    """Fill a panel that has nothing to show with the reason."""
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", color=INK,
            **as_typed(message))  # fmt: skip
    ax.set_axis_off()


def plain_numbers(axis: Axis) -> None:
    """Label a logarithmic axis with 20 and 500, not powers of ten."""
    low, high = sorted(axis.get_view_interval())
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 10 * low else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_formatter(NullFormatter())
