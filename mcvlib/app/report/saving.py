"""Figures and tables on disk, in the layout that the notebooks and the report share."""

import io
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from PIL import Image

from mcvlib.export import write_csv

DPI = 200
MARGIN = 0.1  #: inches around what is drawn


def save_table(table: pd.DataFrame | pd.Series, folder: Path, name: str) -> None:
    """Write tables/NAME.csv."""
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    write_csv(table, folder / "tables" / f"{name}.csv")


def labelled(edges: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Pairs of taxa, with a label beside each id."""
    return edges.assign(**{f"{end}_label": edges[end].map(labels) for end in ("source", "target")})


def save_figure(drawing: Any, folder: Path, name: str) -> None:
    """Write figures/NAME.png and .pdf, from a figure or from anything that is drawn on one."""
    figure = drawing.figure
    plt.close(figure)
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    # Left to itself, savefig would work out the layout and the margins again for each format.
    figure.draw_without_rendering()
    engine, box = figure.get_layout_engine(), figure.get_tightbbox().padded(MARGIN)
    box = figure.bbox_inches if getattr(figure, "exact_width", False) else box
    with plt.rc_context({"figure.constrained_layout.use": False, "figure.autolayout": False}):
        figure.set_layout_engine(None)
        figure.savefig(folder / "figures" / f"{name}.png", dpi=DPI, bbox_inches=box)
        undated = {"CreationDate": None}  # so that the same run gives the same bytes
        figure.savefig(folder / "figures" / f"{name}.pdf", bbox_inches=box, metadata=undated)
        figure.set_layout_engine(engine)


def for_screen(png: Path) -> bytes:
    """A saved figure at half its resolution, which is much quicker than drawing it again."""
    with Image.open(png) as image:
        image.convert("RGB").reduce(2).save(small := io.BytesIO(), "png")
    return small.getvalue()
