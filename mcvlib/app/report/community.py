"""The report's part on what ecologists report: keystones, robustness and module traits."""

import pandas as pd

from mcvlib import topology
from mcvlib.evaluation.traits import module_abundance, module_traits
from mcvlib.network import Network
from mcvlib.tables.table import Table
from mcvlib.topology.keystones import NO_ROLE, ROLES

#: Betweenness follows every edge from every linked taxon. Beyond so many such steps, which take a
#: few seconds, a run estimates it from some of the taxa.
MOST_STEPS, FEWEST_SOURCES = 5_000_000, 100
CLEAR_Q = 0.05


def sources(network: Network) -> int | None:
    """From how many taxa a run estimates betweenness; None if it is exact."""
    affordable = max(MOST_STEPS // max(len(network.edges), 1), FEWEST_SOURCES)
    return affordable if affordable < (network.nodes["degree"] > 0).sum() else None


def saved(network: Network, table: Table) -> dict[str, pd.DataFrame]:
    """The content of each CSV file, by name. There are none for an empty network."""
    if network.edges.empty:
        return {}
    seed = network.seed or 0
    central = topology.centrality(network, sources=sources(network), random_state=seed)
    tables = {
        "centrality": network.nodes[["label", "degree"]].join([central, topology.roles(network)]),
        "robustness": topology.robustness(network, random_state=seed),
    }
    if not (abundance := module_abundance(network, table)).empty:
        tables["module_abundance"] = abundance.add_prefix("module ").rename_axis(
            index="sample", columns=None
        )
        if len(tests := module_traits(network, table).dropna(subset="p")):
            tables["module_traits"] = tests.reset_index(drop=True)
    return tables


def shown(network: Network, tables: dict[str, pd.DataFrame]) -> dict[str, object]:
    """What the page makes of those tables."""
    if network.edges.empty:
        return {}
    central, tests = tables["centrality"], tables.get("module_traits", pd.DataFrame({"q": []}))
    return {
        "central": central[central["degree"] > 0]
        .sort_values(["betweenness", "degree"], ascending=False)
        .reset_index(),
        "sources": sources(network),
        "keystones": int((~central["role"].isin([ROLES[0], NO_ROLE])).sum()),
        "areas": tables["robustness"].mean(),
        "associations": tests[tests["q"] <= CLEAR_Q],
        "clear_q": CLEAR_Q,
    }
