"""One table, one figure and one page across the runs of a batch."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from mcvlib import plots
from mcvlib._utils.checks import counted
from mcvlib.app.report.rendering import render
from mcvlib.app.report.saving import save_figure, save_table
from mcvlib.methods import BASELINES
from mcvlib.plots.style import GREY, METHOD_STYLES, Figure, caption, legend
from mcvlib.words import abridged, sentence, title

_COLUMNS = {"taxa": "taxa_in", "method": "headline_method"}  # Results use these names too.
_TALLEST = 150  # inches; matplotlib draws no image of over 65,536 pixels a side


def write_overview(
    entries: list[dict[str, Any]], parameters: list[dict[str, Any]], folder: Path
) -> None:
    """Gather the runs: for each, an entry (run, folder, error, results) and its settings."""
    summary = _gather(entries, parameters)
    save_table(summary, folder, "summary")
    finished = summary[summary["error"].isna()]
    if len(finished):
        with plt.rc_context():
            plots.use_style()
            save_figure(_figure(finished), folder, "summary")
    files = [folder / "tables" / "summary.csv"]
    render("batch.html", folder, files, entries=entries, answer=_answer(entries))


def _answer(entries: list[dict[str, Any]]) -> list[str]:
    """How the runs ended, by name: a number alone would read like the number of a run."""
    by_winner: dict[str | None, list[str]] = {}
    for entry in entries:
        if results := entry["results"]:
            winner = results["best"] if len(results["contenders"]) == 1 else None
            by_winner.setdefault(winner, []).append(f"“{entry['run']}”")
    failed = [f"“{entry['run']}”" for entry in entries if not entry["results"]]
    said = [f"{len(entries) - len(failed):,} of {counted(len(entries), 'run')} finished."]
    if failed:
        said[0] += f" Failed, for the reason in the table: {abridged(failed)}."
    for winner, runs in sorted(by_winner.items(), key=lambda each: (not each[0], -len(each[1]))):
        who = f"{title(winner)} predicts clearly best" if winner else "no method is clearly ahead"
        said.append(sentence(f"{who} in {counted(len(runs), 'run')}: {abridged(runs)}."))
    return said


def _gather(entries: list[dict[str, Any]], parameters: list[dict[str, Any]]) -> pd.DataFrame:
    """One row for each run and method, or a single row with the error for a run that failed."""
    first, rows = parameters[0], []
    varied = [name for name in first if any(each[name] != first[name] for each in parameters)]
    for entry, settings in zip(entries, parameters, strict=True):
        results = entry["results"]
        run = {"run": entry["run"]} | {_COLUMNS.get(name, name): settings[name] for name in varied}
        if not results:
            rows.append(run | {"error": entry["error"]})
            continue
        run |= {"samples": results["samples"], "taxa": results["taxa"]}
        for scores in results["comparison"]:
            contender = scores["method"] in results["contenders"]
            rows.append(run | scores | {"contender": contender, "error": None})
    table = pd.DataFrame(rows)
    return table[[*table.columns.drop("error"), "error"]].convert_dtypes()


def _figure(summary: pd.DataFrame) -> Figure:
    runs = pd.Index(summary["run"].unique())
    networks = summary[~summary["method"].isin(BASELINES)]
    height = min(1.5 + 0.5 * len(runs), _TALLEST)
    figure, (gain, edges) = plots.panels(2, size=(5.2, height), sharey=True)
    methods = networks.groupby("method", sort=False)
    offsets, entries = np.linspace(-0.27, 0.27, len(methods)), {}
    for offset, (method, rows) in zip(offsets, methods, strict=True):
        marker = METHOD_STYLES[method][1] if method in METHOD_STYLES else "*"
        style: dict[str, Any] = {"color": plots.method_colour(method), "marker": marker, "ls": ""}
        position = runs.get_indexer(rows["run"]) + offset
        (entries[method],) = gain.plot(rows["gain"].astype(float), position, **style)
        edges.plot(rows["edges"].astype(float), position, **style)
    for ax in (gain, edges):
        for row in range(0, len(runs), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
        ax.tick_params(axis="y", length=0)
    gain.axvline(0, color=GREY, linewidth=1, linestyle="--", zorder=1)
    gain.xaxis.set_major_formatter(PercentFormatter(1))
    names = [name if len(name) <= 50 else f"{name[:20]}…{name[-29:]}" for name in runs]
    gain.set_yticks(range(len(runs)), names, parse_math=False)
    gain.set_ylim(len(runs) - 0.5, -0.5)
    edges.set_xscale("symlog", linthresh=1, linscale=0.5)
    edges.set_xlim(-0.3, max(10, 2 * networks["edges"].max()))
    edges.xaxis.set_major_formatter("{x:,.0f}")
    caption(gain, "Prediction", "Test error removed, against depth alone", "Run")
    caption(edges, "Size", "Edges (log scale)")
    legend(figure, entries, loc="outside right center")
    return figure
