"""Each feature on a small table, and on ten times its samples or its taxa."""

import io
import tempfile
import time
import tracemalloc
from pathlib import Path

import pandas as pd

import mcvlib as mcv
from mcvlib import plots, topology

SHAPES = (120, 100), (1200, 100), (120, 1000)


def steps(samples, taxa, folder):
    """The work to time, by name. Tables are simulated beforehand."""

    def simulated(**design):
        return mcv.simulate("band", **{"samples": samples, "taxa": taxa} | design).table

    plain, halves = simulated(), {"bacteria": taxa // 2, "fungi": taxa // 2}
    repeats, series = simulated(repeats=3).counts, simulated(autocorrelation=0.85)
    joined, hidden = simulated(taxa=halves, driven=6), simulated(gradients=2)
    facts = plain.metadata.assign(side=["left", "right"] * (samples // 2))
    sided, network = mcv.Table(plain.counts, metadata=facts), mcv.infer(plain)
    other = simulated(samples=2 * samples).counts[samples:]
    return {
        "infer, lasso": lambda: mcv.infer(plain),
        "infer, ggm": lambda: mcv.infer(plain, "ggm"),
        "infer, sparcc": lambda: mcv.infer(plain, "sparcc"),
        "infer, latent": lambda: mcv.infer(hidden, "latent"),
        "unnamed repeats": lambda: mcv.infer(repeats),
        "a time series": lambda: mcv.infer(series),
        "two tables and variables": lambda: mcv.infer(joined),
        "edge_confidence": lambda: mcv.edge_confidence(hidden),
        "compare_conditions": lambda: mcv.compare_conditions(sided, "side"),
        "replicate": lambda: mcv.replicate(network, other),
        "module_traits": lambda: mcv.module_traits(network, sided),
        "centrality, roles, robustness": lambda: [
            each(network) for each in (topology.centrality, topology.roles, topology.robustness)
        ],
        "save and read": lambda: (network.save(folder / "a.zip"), mcv.read(folder / "a.zip")),
        "figure, as PNG": lambda: plots.network(network).savefig(io.BytesIO()),
        "viewer, as HTML": lambda: plots.interactive(network).html(),
    }


def run():
    """Wall seconds on every core, and in brackets the megabytes that are allocated."""
    cells = {}
    with tempfile.TemporaryDirectory() as folder:
        for work in steps(60, 30, Path(folder)).values():  # compile
            work()
        for samples, taxa in SHAPES:
            column = cells[f"{samples:,} x {taxa:,}"] = {}
            for name, work in steps(samples, taxa, Path(folder)).items():
                start = time.perf_counter()
                work()
                seconds = time.perf_counter() - start
                tracemalloc.start()
                work()
                column[name] = f"{seconds:.2f} ({tracemalloc.get_traced_memory()[1] / 1e6:.0f})"
                tracemalloc.stop()
    return pd.DataFrame(cells).reset_index(names="work")
