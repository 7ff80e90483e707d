"""index.html, and the figures and tables that it shows."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt

from mcvlib import plots, topology
from mcvlib.app.report import community, listings
from mcvlib.app.report.findings import Findings
from mcvlib.app.report.methods_text import SUBSAMPLES, methods_paragraph
from mcvlib.app.report.rendering import render
from mcvlib.app.report.saving import save_figure, save_table
from mcvlib.evaluation import confidence
from mcvlib.export import write_graphml
from mcvlib.methods import METHODS
from mcvlib.words import joined


class Parts(NamedTuple):
    """What a report needs that no notebook makes."""

    tables: dict[str, Any]
    graphs: list[Path]
    explorer: str | None


def write_parts(findings: Findings, folder: Path) -> Parts:
    """Write the report's tables, graphs and own figures, and lay out its viewer."""
    network, conditions, tables = findings.network, findings.conditions, listings.saved(findings)
    for name, table in tables.items():
        save_table(table, folder, name)
    if not (graph := folder / "network.graphml").exists():  # A run writes it before its notebooks.
        write_graphml(network, graph)
    stems = listings.condition_stems(findings)
    graphs = [graph, *(folder / "tables" / f"{stem}.graphml" for stem in stems.values())]
    for each, path in zip(
        conditions.networks.values() if conditions else [], graphs[1:], strict=True
    ):
        write_graphml(each, path)
    with plt.rc_context():
        plots.use_style()
        save_figure(plots.tuning(network), folder, "tuning")
        if len(network.edges):
            save_figure(plots.roles(network), folder, "roles")
            save_figure(plots.robustness(tables["robustness"]), folder, "robustness")
        if "module_traits" in tables:
            save_figure(plots.module_traits(tables["module_traits"]), folder, "module_traits")
    return Parts(tables, graphs, _explorer(findings))


def write_report(
    findings: Findings, record: dict[str, Any], folder: Path, parts: Parts | None = None
) -> dict[str, Any]:
    """Write the page and its files beside the notebooks. Returns the results, for run.json."""
    network, comparison, conditions = findings.network, findings.comparison, findings.conditions
    tables, graphs, explorer = parts or write_parts(findings, folder)
    _share_figures(findings, folder)
    render(
        "report.html",
        folder,
        [*graphs, *(folder / "tables" / f"{name}.csv" for name in tables)],
        findings=findings,
        record=record,
        tables=tables,
        condition_stems=listings.condition_stems(findings),
        shown=listings.shown(findings, tables),
        community=community.shown(network, tables),
        hubs=topology.hubs(network),
        explorer=explorer,
        paragraph=methods_paragraph(findings, record),
        weight=METHODS[network.method].weight,
        direct=METHODS[network.method].direct,
        resampling={"count": SUBSAMPLES, "share": confidence.SHARE},
        witnesses=joined(dict.fromkeys([network.method, *confidence.WITNESSES])),
        rivals=[f"edges_{method}.csv" for method in findings.rivals],
        notebooks=[path.stem for path in sorted(folder.glob("notebooks/*.ipynb"))],
        figures=[path.stem for path in sorted(folder.glob("figures/*.png"))],
        saved=[path.name for path in sorted(folder.glob("saved/*.zip"))],
        csv_files=[path.name for path in sorted(folder.glob("tables/*.csv"))],
    )
    return {
        "answer": "\n".join(findings.answer),
        "samples": len(findings.samples),
        "taxa": len(network.taxa),
        "method": network.method,
        "edges": len(network.edges),
        "reproducible_edges": findings.reproducible,
        "best": comparison.best,
        "contenders": comparison.contenders,
        "comparison": json.loads(comparison.summary.reset_index().to_json(orient="records")),
        "condition": {"column": conditions.column, "p": conditions.p_value} if conditions else None,
    }


def _share_figures(findings: Findings, folder: Path) -> None:
    """Copy each figure that a notebook of this run has drawn, and draw the others."""
    network, comparison, conditions = findings.network, findings.comparison, findings.conditions
    with_forests = "04" if "forest" in comparison.summary.index else "03"

    def write(name: str, notebook: str, draw: Callable[[Any], Any], result: Any) -> None:
        drawn = folder / "figures" / f"{notebook}_{name}.png"
        if drawn.exists():
            for source in (drawn, drawn.with_suffix(".pdf")):
                shutil.copyfile(source, source.with_stem(name))
        else:
            save_figure(draw(result), folder, name)

    with plt.rc_context():
        plots.use_style()
        write("network", "06", plots.network, network)
        write("comparison", with_forests, plots.comparison, comparison)
        if len(network.edges):
            write("confidence", "06", plots.confidence, network)
        if findings.replication:
            write("replication", "06", plots.replication, findings.replication)
        if conditions:
            write("condition_test", "06", plots.condition_test, conditions)
            if conditions.summary["edges"].any():
                write("conditions", "06", plots.conditions, conditions)


def _explorer(findings: Findings) -> str | None:
    """The viewer, which opens on the headline network, unless that has nothing to explore."""
    network, conditions = findings.network, findings.conditions
    if network.edges.empty:
        return None
    rivals = {name: each for name, each in findings.rivals.items() if len(each.edges)}
    if conditions and not conditions.summary["edges"].any():
        conditions = None
    return plots.interactive({network.method: network} | rivals, conditions=conditions).html()
