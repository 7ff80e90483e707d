"""Figures and tables on disk, in the layout that the notebooks and the report share."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from mcvlib.export import write_csv

DPI = 200


def save_table(table: pd.DataFrame | pd.Series, folder: Path, name: str) -> None:
    """Write tables/NAME.csv."""
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    write_csv(table, folder / "tables" / f"{name}.csv")


def save_figure(drawing: Any, folder: Path, name: str) -> Figure:
    """Write figures/NAME.png and .pdf, from a figure or from anything that is drawn on one."""
    figure = drawing.figure
    plt.close(figure)
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "figures" / f"{name}.png", dpi=DPI, bbox_inches="tight")
    undated = {"CreationDate": None}  # so that the same run gives the same bytes
    figure.savefig(folder / "figures" / f"{name}.pdf", bbox_inches="tight", metadata=undated)
    return figure
