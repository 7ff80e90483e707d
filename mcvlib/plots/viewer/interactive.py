"""The viewer as a web page, as a part of one, and as a notebook's output."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment

from mcvlib.evaluation.conditions import Conditions
from mcvlib.plots import graphs
from mcvlib.plots.colouring import Column
from mcvlib.plots.placement import Networks, by_name
from mcvlib.plots.style import Figure
from mcvlib.plots.viewer.content import content

STILL_WIDTH = 800  # pixels; JupyterLab crops a wider one instead of shrinking it
SCRIPTS = ("elements", "camera", "stage", "scene", "panel", "picture", "viewer")


@dataclass(frozen=True, eq=False)
class Interactive:
    """An interactive network. Leave it as the last line of a cell, or put ``html()`` in a page.

    A notebook gets the whole viewer, and a still image for wherever scripts do not run, such as
    GitHub or a notebook that is not trusted.

    Attributes:
        content: What the viewer shows, as plain lists and dicts.
        still: Draws the first network with matplotlib.
    """

    content: dict[str, Any]
    still: Callable[[], Figure]

    def html(self, *, page: bool = False, library: bool = True) -> str:
        """The viewer as HTML that works offline.

        Args:
            page: Give a whole page, to save as a file, instead of a ``<div>`` to put in one.
            library: Include BokehJS (1.3 MB). Without it, the ``<div>`` borrows that of another
                viewer on the same page.
        """
        from mcvlib.plots.viewer.plot import bokeh_js, empty_plot  # Bokeh is slow to import.

        template = Environment(autoescape=True).from_string(_asset("page.html"))
        template.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        whole = template.render(
            content=self.content,
            plot=empty_plot(),
            library=bokeh_js() if library or page else "",
            style=_asset("look.css"),
            script="\n".join(_asset(f"{name}.js") for name in SCRIPTS),
        )
        if page:
            return whole
        # A frame keeps the viewer's keys, styles and scripts apart from those of its host.
        source = whole.replace("&", "&amp;").replace("'", "&#39;")
        return (
            f'<div><iframe class="mcv-viewer" title="Interactive network, {escape(self._title)}" '
            f"style=\"display:block;width:100%;height:640px;border:0\" srcdoc='{source}'>"
            "</iframe></div>"
        )

    @property
    def _title(self) -> str:
        return self.content["views"][0]["title"]

    def __repr__(self) -> str:
        return f"<Interactive network, {self._title}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        still = self.still()
        still.set_dpi(STILL_WIDTH / still.get_figwidth())
        # Unlike HTML, a script gives way to the image in a notebook that is not trusted.
        script = f"element.innerHTML = {json.dumps(self.html())};".replace("<", "\\x3c")
        return {"application/javascript": script, "image/png": still._repr_png_()}


def interactive(
    network: Networks,
    *,
    conditions: Conditions | None = None,
    colour: Column = "module",
    size: Column = "degree",
    layout: pd.DataFrame | None = None,
    gradients: bool = True,
) -> Interactive:
    """Networks to explore: search for a taxon, list its neighbours, filter by q, save a picture.

    Args:
        network: A network; or a comparison, conditions, or a list or dict of networks, to switch
            between. The first opens first.
        conditions: From :func:`mcvlib.compare_conditions`, to switch to beside ``network``.
        colour: The colouring to open with, as in :func:`network`. The viewer also offers the
            modules, ranks, tables, abundance and prevalence.
        size: As in :func:`network`.
        layout: Positions from :func:`layout` for everything in ``network``. Without them each
            method has its own, and conditions share theirs.
        gradients: Draw a ``latent`` network's gradients as nodes.

    Example:
        >>> import mcvlib as mcv
        >>> viewer = mcv.plots.interactive(mcv.infer(mcv.simulate("band", taxa=12).table))
        >>> viewer.html(page=True)[:15]
        '<!doctype html>'
    """
    if conditions is not None and not isinstance(conditions, Conditions):
        raise ValueError("conditions must be the result of mcv.compare_conditions.")
    sets = [(network, layout), *([(conditions, None)] if conditions else [])]
    shown = content(sets, colour, size, gradients)
    first = next(iter(by_name(network).values()))
    options: dict = {"colour": colour, "size": size, "layout": layout, "gradients": gradients}
    return Interactive(shown, lambda: graphs.network(first, **options))


@cache
def _asset(name: str) -> str:
    return (files(__package__) / "web" / name).read_text(encoding="utf-8")
