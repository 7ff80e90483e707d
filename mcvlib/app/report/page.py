"""index.html, and the figures and tables that it shows."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import pandas as pd

from mcvlib import plots, topology
from mcvlib._utils.checks import counted
from mcvlib.app.report.findings import REPRODUCIBLE, Findings, joined
from mcvlib.app.report.methods_text import SUBSAMPLES, methods_paragraph
from mcvlib.app.report.saving import save_figure, save_table
from mcvlib.evaluation import confidence
from mcvlib.methods import METHODS
from mcvlib.network import Network

MOST_ROWS = 12  #: of any table on the page; the CSV files hold the rest


def write_report(findings: Findings, record: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Write the page and its files beside the notebooks. Returns the results, for run.json."""
    network, comparison, conditions = findings.network, findings.comparison, findings.conditions
    tables = _tables(findings)
    for name, table in tables.items():
        save_table(table, folder, name)
    with plt.rc_context():
        plots.use_style()
        layout = plots.layout(network)
        figures = {
            "network": plots.network(network, layout=layout),
            "comparison": plots.comparison(comparison),
            "tuning": plots.tuning(network),
        }
        if len(network.edges):
            figures["confidence"] = plots.confidence(network)
        if conditions:
            figures["condition_test"] = plots.condition_test(conditions)
            if conditions.summary["edges"].any():
                figures["conditions"] = plots.conditions(conditions)
        for name, figure in figures.items():
            save_figure(figure, folder, name)
    render(
        "report.html",
        folder,
        findings=findings,
        record=record,
        tables=tables,
        hubs=topology.hubs(network),
        explorer=None if network.edges.empty else plots.interactive(network, layout=layout).html(),
        paragraph=methods_paragraph(findings, record),
        weight=METHODS[network.method].weight,
        resampling={"count": SUBSAMPLES, "share": confidence.SHARE, "enough": REPRODUCIBLE},
        witnesses=joined([*dict.fromkeys([network.method, *confidence.WITNESSES])]),
        notebooks=[path.stem for path in sorted(folder.glob("notebooks/*.ipynb"))],
        figures=[path.stem for path in sorted(folder.glob("figures/*.png"))],
        csv_files=[path.stem for path in sorted(folder.glob("tables/*.csv"))],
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


def render(template: str, folder: Path, **context: Any) -> None:
    """Fill a template into the folder's index.html. Every value is escaped."""

    def embedded(figure: str) -> str:
        image = (folder / "figures" / f"{figure}.png").read_bytes()
        return f"data:image/png;base64,{base64.b64encode(image).decode()}"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mcvlib.app.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "embedded": embedded, "n": _number}
    environment.filters["rows"] = lambda table: table.head(MOST_ROWS).to_dict("records")
    page = environment.get_template(template).render(most_rows=MOST_ROWS, **context)
    (folder / "index.html").write_text(page, encoding="utf-8")


def _number(value: float | None, style: str = ",") -> str:
    """A number for the page: a dash if it is missing, and no sign on a rounded zero."""
    return (
        "\N{EN DASH}" if pd.isna(value) else format(value, style if style == "," else f"z{style}")
    )


def _tables(findings: Findings) -> dict[str, pd.DataFrame]:
    network, comparison, conditions = findings.network, findings.comparison, findings.conditions
    labels = findings.samples.table.labels
    tables = {
        "edges": _labelled(network.edges, labels),
        "nodes": network.nodes,
        "modules": _modules(network),
        "network_summary": network.summary,
        "tuning": network.tuning,
        "comparison": comparison.summary,
        "differences": comparison.differences,
        "errors": comparison.errors,
        "set_aside": network.set_aside,
    }
    if conditions:
        tables["conditions"] = conditions.summary
        tables["condition_edges"] = _labelled(conditions.edges, labels)
    return tables


def _labelled(edges: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    return edges.assign(**{f"{end}_label": edges[end].map(labels) for end in ("source", "target")})


def _modules(network: Network) -> pd.DataFrame:
    """One row a module: its taxa, their share of the reads, and its best connected members."""
    nodes = network.nodes.sort_values(["degree", "strength"], ascending=False)
    rows = [
        (number, len(part), part["abundance"].sum(min_count=1), ", ".join(part["label"][:5]))
        for number, part in nodes[nodes["module"] > 0].groupby("module")
    ]
    return pd.DataFrame(rows, columns=["module", "taxa", "abundance", "best_connected"])
