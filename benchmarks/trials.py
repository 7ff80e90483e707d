"""The trials of a real study: related samples, few samples, q-values, steadiness.

Those on simulated tables need nothing else. Those on real tables are skipped without them.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from common import reference
from scipy.stats import norm, rankdata, zscore

import mcvlib as mcv

GRAPHS, TAXA = ("band", "cluster", "scale-free", "random"), (60, 80, 100)
LINEAR = ("lasso", "ggm", "pearson", "spearman")
FIRST_SEED = 5000


def simulated(count, samples, graph=None, **design):
    """Tables of 60 to 100 taxa at about 15,000 reads, on four kinds of graph."""
    for k in range(count):
        size = {"samples": samples, "taxa": TAXA[k % 3], "depth": 15_000}
        yield mcv.simulate(graph or GRAPHS[k % 4], random_state=FIRST_SEED + k, **size, **design)


def pairs(edges):
    return set(map(frozenset, edges[["source", "target"]].to_numpy()))


def overlap(first, second):
    return len(first & second) / len(first | second) if first | second else 1.0


def related():
    """Fifty subjects seen three times, and a series of 250 days in shuffled order."""
    designs = {
        "repeats": {"samples": 150, "repeats": 3, "subject_share": 0.8},
        "series": {"samples": 250, "autocorrelation": 0.85},
    }
    rows = []
    for name, design in designs.items():
        for named in (False, True):

            def given(table, named=named):
                table = table.take(np.random.default_rng(0).permutation(table.shape[0]))
                return table if named else table.counts

            f1 = [mcv.recovery(mcv.infer(given(t)), e)["f1"] for t, e in simulated(12, **design)]
            nulls = [given(table) for table, _ in simulated(6, graph="empty", **design)]
            false = {m: max(len(mcv.infer(each, m).edges) for each in nulls) for m in LINEAR}
            false["forest"] = len(mcv.infer(nulls[0], "forest").edges)
            rows.append({"trial": name, "named": named, "f1": np.mean(f1), **false})
    return pd.DataFrame(rows)


def few():
    """Recovery, q-values and the forecast for twice the samples, by the size of the study."""
    rows = []
    for samples in (25, 40, 80, 160):
        found = []
        for table, truth in simulated(36, samples):
            network = mcv.infer(table)
            edges, sure = (
                mcv.recovery(network, truth),
                mcv.recovery(network.candidates.query("q <= 0.1"), truth),
            )
            found.append(
                {
                    "f1": edges["f1"],
                    "precision": edges["precision"],
                    "estimated precision": 1 - network.false_share,
                    "pairs at q <= 0.1": sure["edges"],
                    "their false share": sure["false"] / max(sure["edges"], 1),
                    "their f1": sure["f1"],
                }
            )
        nulls = [len(mcv.infer(table).edges) <= 2 for table, _ in simulated(40, samples, "empty")]
        means = pd.DataFrame(found).mean()
        rows.append({"samples": samples, **means, "nulls with at most 2 edges": np.mean(nulls)})
    return pd.DataFrame(rows)


def steady():
    """Shared edges over all edges, between fits that should agree."""
    rows = []
    for samples in (30, 60, 100):
        for table, _ in simulated(8, samples):
            counts = table.counts
            seeds = [pairs(mcv.infer(counts, random_state=seed).edges) for seed in range(3)]
            others = {
                "rows shuffled": counts.sample(frac=1, random_state=0).reset_index(drop=True),
                "one sample fewer": counts[1:],
            }
            row = {name: overlap(seeds[0], pairs(mcv.infer(c).edges)) for name, c in others.items()}
            row["other folds"] = overlap(seeds[0], pairs(mcv.infer(counts, inner_folds=6).edges))
            row["two seeds"] = min(overlap(*two) for two in combinations(seeds, 2))
            rows.append({"samples": samples, **row})
    return pd.DataFrame(rows).groupby("samples", as_index=False).mean()


def resequenced(counts, rearranged, rng):
    """Each taxon's shares rearranged on their own, then read again at the real depths."""
    depths = counts.sum(axis=1).to_numpy()
    shares = np.column_stack([rearranged(each) for each in counts.to_numpy().T / depths]) + 1e-12
    reads = rng.multinomial(depths.astype(int), shares / shares.sum(axis=1, keepdims=True))
    return pd.DataFrame(reads, counts.index, counts.columns)


def shuffled():
    """Real tables in which no taxon has anything to do with another."""
    rows = []
    for name in ("twins", "amgut1", "glne007", "hmp216S", "ioral"):
        counts = mcv.prepare(mcv.load(name)).counts
        for samples, seed in np.ndindex(3, 6):
            rng = np.random.default_rng([samples, seed])
            part = counts.iloc[rng.permutation(len(counts))[: (25, 50, 150)[samples]]]
            network = mcv.infer(resequenced(part, rng.permutation, rng))
            sure = (network.candidates["q"] <= 0.1).any()
            rows.append({"table": name, "any q <= 0.1": sure, "any edge": len(network.edges) > 0})
    return pd.DataFrame(rows).groupby("table", as_index=False).mean()


def shifted():
    """The 150 commonest taxa of each Moving Pictures series, each rotated in time on its own."""
    folder, day = reference() / "large", "days_since_experiment_start"
    table = mcv.load(
        folder / "movingpictures_counts.tsv.gz", metadata=folder / "movingpictures_metadata.csv"
    )
    rows, rng = [], np.random.default_rng(0)
    for key, days in table.metadata.groupby(["host_subject_id", "common_sample_site"])[day]:
        counts = table.take(table.metadata.index.get_indexer(days.sort_values().index)).counts
        counts = counts.loc[counts.sum(axis=1) > 2000, (counts > 0).sum().nlargest(150).index]
        null = resequenced(counts, lambda each: np.roll(each, rng.integers(len(each))), rng)
        named = mcv.Table(null, metadata=days.to_frame(), time=day)
        edges = {"not named": len(mcv.infer(null).edges), "named": len(mcv.infer(named).edges)}
        rows.append({"series": " ".join(key), "days": len(null), **edges})
    return pd.DataFrame(rows)


def judge(cohorts):
    """The sign of each pair that stands out in these samples, by a method unlike ours; else 0."""
    parts = []
    for counts in cohorts:
        shares = counts.div(counts.sum(axis=1), axis=0)
        z = norm.ppf((rankdata(shares, axis=0) - 0.5) / len(counts))
        x = np.column_stack([np.ones(len(z)), z.mean(axis=1), (counts > 0).sum(axis=1)])
        parts.append(z - x @ np.linalg.lstsq(x, z)[0])
    z = np.nan_to_num(zscore(np.vstack(parts).round(9)))
    precision = np.linalg.inv(z.T @ z / len(z) + 0.5 * np.eye(z.shape[1]))
    partial = -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    upper = partial[np.triu_indices(len(partial), 1)]
    partial -= np.median(upper)
    stands_out = abs(partial) > 2 * np.median(abs(upper - np.median(upper))) / norm.ppf(0.75)
    return pd.DataFrame(np.sign(partial) * stands_out, cohorts[0].columns, cohorts[0].columns)


def confirmed_by(edges, signs):
    found = signs.to_numpy()[tuple(map(signs.index.get_indexer, (edges.source, edges.target)))]
    return {"edges": len(edges), "confirmed": np.sum(found == edges["sign"])}


def confirmed():
    """Edges that samples which the fit never saw show with the same sign."""
    table, rows = mcv.load("glne007"), []
    for samples in (30, 50):
        found = []
        for seed in range(8):
            order = np.random.default_rng(FIRST_SEED + seed).permutation(table.shape[0])
            signs = judge([table.counts.iloc[order[samples:]]])
            found.append(confirmed_by(mcv.infer(table.take(order[:samples])).edges, signs))
        rows.append({"fit": f"{samples} of glne007, mean", **pd.DataFrame(found).mean()})
    paths = [p for p in (reference() / "studies" / "crc").glob("*.csv") if "metadata" not in p.name]
    cohorts = [pd.read_csv(path, index_col=0) for path in paths]
    found = [
        confirmed_by(mcv.infer(counts).edges, judge([c for c in cohorts if c is not counts]))
        for counts in cohorts
    ]
    return pd.DataFrame([*rows, {"fit": "seven cohorts, sum", **pd.DataFrame(found).sum()}])


def known():
    """Tables with true edges, from other people's simulators, beside the peers' scores."""
    rows = []
    for path in sorted((reference() / "known-networks").glob("[se]*/*.edges.csv")):
        if (truth := pd.read_csv(path)).empty:
            continue
        network = mcv.infer(mcv.load(str(path).replace(".edges", ""), taxa="columns"))
        sure = mcv.recovery(network.candidates.query("q <= 0.1"), truth)
        row = {
            "table": path.name.split(".")[0],
            **mcv.recovery(network, truth)[["f1", "precision"]],
        }
        rows.append(row | {"false at q <= 0.1": sure["false"] / max(sure["edges"], 1)})
    peers = pd.read_csv(reference() / "known-networks" / "peers.tsv", sep="\t")
    found = pd.DataFrame(rows).set_index("table").join(peers.pivot_table("f1", "table", "tool"))
    kinds = found.index.str.extract(r"(hirano|weiss|micone_glv_p\d+)")[0].fillna("simulated")
    # A peer that was run on only some tables of a kind gets no mean.
    return found.groupby(kinds.to_numpy()).mean(skipna=False).reset_index(names="tables")


SIMULATED, REAL = (related, few, steady), (shuffled, shifted, confirmed, known)
