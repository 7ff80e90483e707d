"""The trials of a whole ecosystem: two tables, the environment, gradients, SparCC, two cohorts."""

from itertools import product

import numpy as np
import pandas as pd
from common import reference

import mcvlib as mcv
from mcvlib.methods import BASELINES, METHODS, SparCC
from mcvlib.training import Training

GRAPHS, FIRST_SEED = ("band", "cluster", "scale-free", "random"), 7000
NETWORKS = [name for name in METHODS if name not in BASELINES]


def rounds(method, count):
    """Seeds for a method; forests take too long for many."""
    return range(FIRST_SEED, FIRST_SEED + (4 if method == "forest" else count))


def two_tables():
    """60 bacteria and 40 fungi of one network, sequenced apart; and 100 taxa sequenced as one."""
    rows, design = [], {"depth": 15_000, "depth_spread": 0.9}

    def drawn(graph, seed):
        taxa = {"bacteria": 60, "fungi": 40}
        table, truth = mcv.simulate(graph, taxa=taxa, random_state=seed, **design)
        apart = {name: table.counts.loc[:, table.parts == name] for name in taxa}
        between = truth["source"].map(table.parts) != truth["target"].map(table.parts)
        return mcv.join(apart), truth, truth[between]

    for method in NETWORKS:
        found = []
        for seed in rounds(method, 12):
            table, truth, between = drawn(GRAPHS[seed % 4], seed)
            edges = mcv.infer(table, method).edges
            one = mcv.simulate(GRAPHS[seed % 4], taxa=100, random_state=seed, **design)
            found.append(
                {
                    "f1": mcv.recovery(edges, truth)["f1"],
                    "f1 between": mcv.recovery(edges[edges["between"]], between)["f1"],
                    "f1 as one": mcv.recovery(mcv.infer(one.table, method), one.edges)["f1"],
                    "null": len(mcv.infer(drawn("empty", seed)[0], method).edges),
                }
            )
        scores = pd.DataFrame(found)
        nulls = scores.pop("null")
        rows.append({"method": method, **scores.mean(), "most null edges": nulls.max()})
    return pd.DataFrame(rows)


def environment():
    """A pH that drives six of 60 taxa, and a temperature that drives none: mean edges of each."""
    rows = []
    for method in NETWORKS:
        for graph in ("empty", "cluster"):
            for seed in rounds(method, 12):
                table, truth = mcv.simulate(graph, driven=6, random_state=seed)
                edges = mcv.infer(table, method).edges
                found = mcv.recovery(edges.query("target == 'pH'"), truth.query("target == 'pH'"))
                rows.append(
                    {
                        "method": method,
                        "graph": graph,
                        "of the six": found["true"],
                        "others at pH": found["false"],
                        "at temperature": (edges["target"] == "temperature").sum(),
                    }
                )
    return pd.DataFrame(rows).groupby(["method", "graph"], sort=False, as_index=False).mean()


def gradient_tables(count=24, gradients=2, graphs=GRAPHS, samples=200):
    """Tables of 100 taxa with their true edges, on each graph in turn."""
    design = {"samples": samples, "taxa": 100, "depth": 15_000, "gradients": gradients}
    for k in range(count):
        yield mcv.simulate(graphs[k % len(graphs)], random_state=FIRST_SEED + k, **design)


def gradients():
    """Two hidden gradients that each move 40% of the taxa, or none; with a network, or none."""
    rows, designs = [], [(GRAPHS, 200), (["hub"], 200), (["empty"], 200), (GRAPHS, 60)]
    for hidden, (graphs, samples) in product((2, 0), designs):
        for table, truth in gradient_tables(24, hidden, graphs, samples):
            for method in ("lasso", "latent"):
                network = mcv.infer(table, method)
                rows.append(
                    {
                        "gradients": hidden,
                        "samples": samples,
                        "graphs": ", ".join(graphs),
                        "method": method,
                        "right count": len(network.gradients) == hidden,
                        **mcv.recovery(network, truth)[["f1", "false"]],
                    }
                )
    found = pd.DataFrame(rows).groupby(["gradients", "samples", "graphs", "method"], sort=False)
    return found.mean().assign(**{"most false": found["false"].max()}).reset_index()


def causes():
    """The LASSO's true and false edges in 20 tables, and those of each that are explained."""
    designs = {
        "nothing": ({}, []),
        "nothing, 50 samples": ({"samples": 50}, []),
        "cases and controls": ({"batches": 2}, ["batch"]),
        "three batches": ({"batches": 3}, ["batch"]),
        "three batches, no column": ({"batches": 3}, []),
        "two gradients": ({"gradients": 2}, ["gradient1", "gradient2"]),
        "two gradients, no columns": ({"gradients": 2}, []),
    }
    rows = []
    for (name, (design, kept)), seed in product(designs.items(), rounds("lasso", 20)):
        table, truth = mcv.simulate(GRAPHS[seed % 4], random_state=seed, **design)
        rng, n = np.random.default_rng([seed, 1]), table.shape[0]
        facts = table.metadata[kept].assign(age=rng.normal(size=n), site=rng.choice([*"abcd"], n))
        unaware = mcv.Table(table.counts, metadata=facts)
        edges = mcv.edge_confidence(unaware, subsamples=2, others=()).edges
        scores = ["true", "false"]
        explained = mcv.recovery(edges[edges["explained_by"] != ""], truth)[scores]
        found = {**mcv.recovery(edges, truth)[scores], **explained.add_suffix(" explained")}
        rows.append({"cause": name, **found})
    return pd.DataFrame(rows).groupby("cause", sort=False, as_index=False).sum()


def real_gradients():
    """The LASSO with and without gradients, on twins and on the 400 commonest OTUs of the soils."""
    folder = reference() / "studies" / "wetland-soil"
    facts = [
        pd.read_table(folder / f"{name}.tsv", index_col=0) for name in ("samples", "environment")
    ]
    soils = mcv.load(folder / "counts.tsv.gz", metadata=pd.concat(facts, axis=1))

    def commonest(table):
        return mcv.Table(
            table.counts[table.counts.sum().nlargest(400).index], metadata=table.metadata
        )

    tables = {
        "twins": mcv.load("twins"),
        "soils, 400 OTUs": commonest(soils),
        "soils of TW, 400 OTUs": commonest(soils.select("Group=TW")),
    }
    rows = []
    for name, table in tables.items():
        errors = (
            mcv.compare(table, ["depth", "lasso", "latent"]).errors.groupby("method")["mse"].mean()
        )
        for method in ("lasso", "latent"):
            network = mcv.infer(table, method)
            rows.append(
                {
                    "table": name,
                    "samples": len(network.scores),
                    "taxa": len(network.taxa),
                    "method": method,
                    "edges": len(network.edges),
                    "test error": errors[method],
                    "of depth alone": errors["depth"],
                    "gradients": len(network.gradients),
                    "following": ", ".join(filter(None, network.gradients["follows"])),
                }
            )
    return pd.DataFrame(rows)


def basis():
    """The root mean squared error of correlations from the reads of 500 samples."""
    rows = []
    for taxa in (10, 20, 50, 200):
        for seed in rounds("sparcc", 8):
            design = {"samples": 500, "taxa": taxa, "depth": 500 * taxa}
            table, truth = mcv.simulate("random", abundance_spread=1, random_state=seed, **design)
            ends, precision = mcv.topology.endpoints(truth, table.counts.columns).T, np.eye(taxa)
            precision[*ends] = precision[*ends[::-1]] = -truth["weight"]
            covariance = np.linalg.inv(precision)
            true = covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
            shares = table.counts.div(table.depths(), axis=0)
            found = {
                "sparcc": SparCC().correlation(Training(mcv.prepare(table)))[0],
                "pearson on shares": shares.corr().to_numpy(),
            }
            upper = np.triu_indices(taxa, 1)
            errors = {k: np.sqrt(np.mean((r - true)[upper] ** 2)) for k, r in found.items()}
            rows.append({"taxa": taxa, **errors})
    return pd.DataFrame(rows).groupby("taxa", as_index=False).mean()


def cohorts():
    """Each colorectal cancer cohort's network, in the largest of the others."""
    paths = [p for p in (reference() / "studies" / "crc").glob("*.csv") if "metadata" not in p.name]
    tables = {path.stem: mcv.load(path) for path in sorted(paths)}
    rows = []
    for name, table in tables.items():
        other = max(tables.keys() - {name}, key=lambda each: tables[each].shape[0])
        found = mcv.replicate(mcv.infer(table), tables[other])
        scores = {each: getattr(found, each) for each in ("tested", "share", "chance", "gain")}
        rows.append({"network": name, "in": other, "edges": len(found.edges), **scores})
    return pd.DataFrame(rows)


SIMULATED = (two_tables, environment, gradients, causes, basis)
REAL = (real_gradients, cohorts)
