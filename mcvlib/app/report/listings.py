"""The report's tables: as they are saved, and with what the page adds to them."""

import re
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from mcvlib import words
from mcvlib.app.report import community
from mcvlib.app.report.findings import Findings
from mcvlib.app.report.saving import labelled
from mcvlib.network import Network

NAMED = 5  #: taxa named for each module, and at each end of a gradient
FEW_EDGES, LEADS = 20, 48  #: a network with fewer edges is shown with that many further pairs
LONGEST_STEM = 40  #: letters of a condition in the name of a file


def saved(findings: Findings) -> dict[str, pd.DataFrame]:
    """The content of each CSV file, by name."""
    network, comparison, conditions = findings.network, findings.comparison, findings.conditions
    labels = findings.labels
    tables = {
        "edges": labelled(network.edges, labels),
        "candidates": labelled(network.candidates, labels),
        "nodes": network.nodes,
        "modules": _modules(network),
        "network_summary": network.summary,
        "tuning": network.tuning,
        "comparison": comparison.summary,
        "differences": comparison.differences,
        "errors": comparison.errors,
        "set_aside": network.set_aside,
    }
    if len(network.gradients):
        tables["gradients"] = network.gradients.rename_axis("gradient")
        tables["loadings"] = network.loadings.rename_axis("taxon").assign(label=labels)
        tables["scores"] = network.scores.rename_axis("sample")
    tables |= community.saved(network, findings.samples.table)
    if findings.replication:
        tables["replication"] = labelled(findings.replication.edges, labels)
    for method, rival in findings.rivals.items():
        tables[f"edges_{method}"] = labelled(rival.edges, labels)
    if conditions:
        gone = next(iter(conditions.networks.values())).set_aside.query("kind == 'taxon'")
        gone = gone.loc[gone["id"].isin(network.taxa.index), ["id", "reason"]]
        tables["conditions"] = conditions.summary
        tables["condition_edges"] = labelled(conditions.edges, labels)
        tables["condition_degrees"] = conditions.degrees
        for name, stem in condition_stems(findings).items():
            tables[f"{stem}_nodes"] = conditions.networks[name].nodes
            tables[f"{stem}_edges"] = labelled(conditions.networks[name].edges, labels)
        tables["condition_set_aside"] = gone.assign(label=gone["id"].map(labels))
    return tables


def condition_stems(findings: Findings) -> dict[str, str]:
    """How each condition's files begin. A name may hold anything, so a number keeps them apart."""
    names = findings.conditions.networks if findings.conditions else {}
    return {
        name: "_".join(["condition", str(k), *re.findall("[A-Za-z0-9]+", name[:LONGEST_STEM])])
        for k, name in enumerate(names, 1)
    }


def shown(findings: Findings, tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Those of the saved tables that the page words or orders in its own way."""
    edges, nodes, gone = tables["edges"], tables["nodes"], tables["set_aside"]
    if (edges["sign"] != edges["weight"].gt(0) * 2 - 1).any():  # An importance has no sign.
        edges = edges.assign(way=edges["sign"].map({1: "positive", -1: "negative", 0: "unsigned"}))
    nodes = nodes.assign(module=nodes["module"].where(nodes["module"] > 0))
    labels = gone["id"].map(findings.labels).where(gone["kind"] == "taxon")
    if words.causes(findings.network).empty:
        edges = edges.drop(columns="explained_by", errors="ignore")
    further = tables["candidates"][~tables["candidates"]["in_network"]]
    links = edges[:0]
    if "between" in edges:
        ends = [edges[end].map(nodes["table"]) for end in ("source", "target")]
        edges = edges.assign(
            tables=[words.joined(sorted({*pair})) for pair in zip(*ends, strict=True)]
        )
        nodes, links = nodes.assign(origin=nodes["table"]), _links(edges, nodes["table"])
    return {
        "edges": edges,
        "leads": further.head(LEADS if len(edges) < FEW_EDGES else 0),
        "links": links,
        "gradients": _gradients(findings.network),
        "nodes": nodes.sort_values(["degree", "strength"], ascending=False).reset_index(),
        "set_aside": gone.assign(label=labels.fillna(gone["id"])),
    }


def _links(edges: pd.DataFrame, origins: pd.Series) -> pd.DataFrame:
    """The edges within each table and between each two, even where there are none."""
    rows = []
    for pair in combinations_with_replacement(origins.unique(), 2):
        name = words.joined(sorted({*pair}))
        signs = edges.loc[edges["tables"] == name, "sign"]
        where = f"{'within' if pair[0] == pair[1] else 'between'} {name}"
        rows.append((where, len(signs), (signs > 0).sum(), (signs < 0).sum()))
    return pd.DataFrame(rows, columns=["where", "edges", "positive", "negative"])


def _gradients(network: Network) -> pd.DataFrame:
    """Each gradient, with the taxa that rise and fall most along it."""

    def leading(loadings: pd.Series) -> str:
        return ", ".join(network.taxa["label"][loadings[loadings > 0].nlargest(NAMED).index])

    names = network.gradients.index
    return network.gradients.assign(
        gradient=names,
        rising=[leading(network.loadings[name]) for name in names],
        falling=[leading(-network.loadings[name]) for name in names],
    )


def _modules(network: Network) -> pd.DataFrame:
    """One row a module: its taxa, their share of the reads, and its best connected members."""
    nodes = network.nodes.sort_values(["degree", "strength"], ascending=False)
    rows = []
    for k, part in nodes[nodes["module"] > 0].groupby("module"):
        reads = part.dropna(subset="abundance")
        # Shares of two tables' reads cannot be added up.
        share = reads["abundance"].sum() if reads["table"].nunique() == 1 else np.nan
        rows.append((k, len(part), share, ", ".join(part["label"][:NAMED])))
    return pd.DataFrame(rows, columns=["module", "taxa", "abundance", "best_connected"])
