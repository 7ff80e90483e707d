"""A figure at the width of a journal's column."""

import math
from numbers import Real
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text

from mcvlib.plots.lettering import wrap
from mcvlib.plots.style import Figure, legend, legend_below

MM_PER_INCH = 25.4
NARROWEST, WIDEST = 40, 2000
MARGIN = 0.12  # inches
TIGHT = {"columnspacing": 1.0, "handlelength": 1.6, "handletextpad": 0.5}


def inches(width_mm: float) -> float:
    """A figure's width, checked."""
    if not isinstance(width_mm, Real) or not NARROWEST <= width_mm <= WIDEST:
        raise ValueError(
            f"width_mm must be from {NARROWEST} to {WIDEST:,} millimetres, not {width_mm!r}. One "
            "column of a journal is about 85, and two are about 180."
        )
    return width_mm / MM_PER_INCH


def fit_width(figure: Figure, width_mm: float) -> Figure:
    """Give any figure of this module an exact width, while its type keeps its size.

    Titles wrap, and legends move below and take the rows that they need. Save it without
    ``bbox_inches="tight"``, which would change the width again.

    Example:
        >>> import mcvlib as mcv
        >>> figure = mcv.plots.fit_width(mcv.plots.depths(mcv.load("twins")), 85)
        >>> round(figure.get_figwidth() * 25.4)
        85
    """
    width, figure.exact_width = inches(width_mm), True
    # Axis labels keep their size too, so the height shrinks less than the width.
    shrink = width / figure.get_figwidth()
    figure.set_size_inches(width, figure.get_figheight() * max(shrink, math.sqrt(shrink)))
    whole, taller, titles = (width - MARGIN) * figure.dpi, 0.0, 0.0
    for text in figure.texts:
        wrap(text, whole)
    for ax in figure.axes:
        if not (spec := ax.get_subplotspec()):
            continue
        rows, columns = spec.get_gridspec().get_geometry()
        room = whole * len(spec.colspan) / columns
        if ax.axison:  # The title starts, and the legend is centred, beyond the axis's labels.
            room -= ax.bbox.x0 - cast(Any, ax.get_tightbbox(for_layout_only=True)).x0
        title = ax.get_title("left")
        for child in ax.get_children():
            if isinstance(child, Text) and title and child.get_text() == title:
                before = child.get_window_extent().height
                wrap(child, room)
                titles = max(titles, rows * (child.get_window_extent().height - before))
        wrap(ax.xaxis.label, room)
        if box := ax.get_legend():
            taller = max(taller, _reflow(ax, box, room))
    taller += sum(_reflow(figure, box, whole) for box in list(figure.legends))
    figure.set_figheight(figure.get_figheight() + (taller + titles) / figure.dpi)
    return figure


def key_below(figure: Figure, entries: dict[str, Any], **options: Any) -> Legend:
    """Add a legend under all panels, in as many columns as fit, and make the figure taller."""
    box = _columns(figure, entries, (figure.get_figwidth() - MARGIN) * figure.dpi, options)
    figure.set_figheight(figure.get_figheight() + box.get_window_extent().height / figure.dpi)
    return box


def _reflow(owner: Axes | Figure, box: Legend, room: float) -> float:
    """Replace a legend with one below that fits. Gives the pixels by which it is taller."""
    if isinstance(owner, Figure) and box.get_window_extent().width <= room:
        return 0
    before = box.get_window_extent().height
    entries = dict(zip((each.get_text() for each in box.texts), box.legend_handles, strict=True))
    box.remove()
    return max(0, _columns(owner, entries, room, {}).get_window_extent().height - before)


def _columns(owner: Axes | Figure, entries: dict[str, Any], room: float, options: dict) -> Legend:
    columns = min(len(entries), 8)
    while True:
        if isinstance(owner, Axes):
            box = legend_below(owner, entries, columns)
        else:
            box = legend(
                owner, entries, loc="outside lower center", ncols=columns, **TIGHT, **options
            )
        if (width := box.get_window_extent().width) <= room or columns == 1:
            break
        columns = max(1, min(columns - 1, math.ceil(columns * room / width)))
        box.remove()
    if width > room:
        beside = width - max(text.get_window_extent().width for text in box.texts)
        for text in box.texts:
            wrap(text, room - beside)
    return box
