"""The Bokeh plot that the viewer draws on: its layers, still empty, and its gestures."""

from functools import cache
from typing import Any

from bokeh import models
from bokeh.embed import json_item
from bokeh.resources import Resources

from mcvlib.plots.style import INK


@cache
def bokeh_js() -> str:
    """BokehJS, with its licence, from the installed package."""
    return "\n".join(Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw)


@cache
def empty_plot() -> Any:
    """The plot as JSON. ``stage.js`` fills each layer's source, which it finds by name."""
    line: dict = {"x0": "x0", "y0": "y0", "x1": "x1", "y1": "y1", "line_color": "colour"}
    line |= {"line_width": "width", "line_alpha": "opacity"}
    text: dict = {"x": "x", "y": "y", "text": "text", "x_offset": "dx", "y_offset": "dy"}
    text |= {"text_align": "center", "text_baseline": "middle", "text_font_size": "12px"}
    text |= {"text_font": {"value": "sans-serif"}, "text_font_style": {"field": "style"}}
    text |= {"text_color": INK, "background_fill_color": "white", "padding": 1, "border_radius": 4}
    layers = {
        "highlights": models.Segment(**line, line_cap="round"),
        "edges": models.Segment(**line),
        "loadings": models.Segment(**line, line_dash=[5, 4]),
        "nodes": models.Scatter(x="x", y="y", size="size", marker="shape", fill_color="fill",
                                fill_alpha="opacity", line_color="rim", line_alpha="opacity",
                                line_width="rimWidth"),
        "names": models.Text(**text, background_fill_alpha=0.75),
        "tags": models.Text(**text, border_line_color="colour", border_line_width=2),
    }  # fmt: skip
    plot = models.Plot(x_range=models.Range1d(), y_range=models.Range1d(), toolbar_location=None,
                       sizing_mode="stretch_both", min_border=0, outline_line_color=None,
                       lod_threshold=None, name="plot")  # fmt: skip
    for name, glyph in layers.items():
        columns = [
            field
            for value in glyph.properties_with_values(include_defaults=False).values()
            if (field := getattr(value, "field", None))
        ]
        plot.add_glyph(models.ColumnDataSource({key: [] for key in columns}, name=name), glyph)
    plot.add_tools(models.PanTool(name="pan"))
    return json_item(plot)
