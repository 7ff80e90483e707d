"""Are frequent edges the true ones, and how often do conditions differ when they should not?"""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import mcvlib as mcv

OPTIONS = {"recipe": mcv.Recipe(min_depth=0), "permutations": 39, "n_jobs": 1}


def simulated(seed, samples, **options):
    table = mcv.simulate(samples=samples, taxa=40, depth=2000, random_state=seed, **options).table
    return table.counts.to_numpy().astype(int)


def draw(source, change, first, second, seed):
    rng, size, groups = np.random.default_rng([seed, 1]), first + second, None
    states = np.repeat(["a", "b"], [first, second])
    if source == "twins":
        twins = mcv.load("twins")
        subject = twins.metadata["subject"]
        chosen = subject.isin(rng.permutation(subject.unique().tolist())[:first])
        return mcv.Table(
            twins.counts, metadata=twins.metadata.assign(state=chosen), groups="subject"
        )
    if source == "amgut1":
        counts = mcv.load(source).counts.to_numpy().astype(int)
        counts = counts[rng.permutation(len(counts))[:size]]
    elif source == "simulated":
        counts = simulated(seed, size)
    elif source.endswith("series"):
        counts = simulated(seed, size, autocorrelation=0.85)
    else:
        counts = simulated(seed, size, repeats=4)
        groups = None if source == "unnamed" else "subject"
        states = rng.permutation(states) if source == "crossed" else states
    if change in ("depth", "proportions"):
        counts[:first] = rng.binomial(counts[:first], 0.2)
    if change == "abundance":
        for rows in (slice(first), slice(first, None)):
            kept = np.where(rng.random(counts.shape[1]) < 0.3, 0.15, 1)
            counts[rows] = rng.binomial(counts[rows], kept)
    if change == "network":
        other = mcv.simulate("empty", samples=first, taxa=40, depth=2000, random_state=seed)
        counts[:first] = other.table.counts
    if change == "two taxa":
        counts[:first, [3, 23]] = counts[:first, [23, 3]]
    if change == "proportions":
        counts = counts / counts.sum(axis=1, keepdims=True)
    metadata = pd.DataFrame({"state": states, "subject": np.arange(size) // 4})
    metadata["day"], time = np.arange(size), "day" if source == "series" else None
    table = mcv.Table(pd.DataFrame(counts), metadata=metadata, groups=groups, time=time)
    if change == "repeats":  # The first condition has one visit for each subject.
        return table.take(np.r_[0:first:4, first:size])
    return table


CASES = [
    ("simulated", "none", 20, 100, 500),
    ("amgut1", "none", 20, 100, 300),
    ("twins", "none", 20, 134, 200),
    ("nested", "none", 40, 120, 200),
    ("crossed", "none", 60, 60, 200),
    ("unnamed", "none", 40, 120, 200),
    ("nested", "repeats", 80, 160, 200),
    ("series", "none", 60, 140, 200),
    ("unnamed series", "none", 60, 140, 200),
    ("series", "two taxa", 100, 100, 50),
    ("simulated", "depth", 20, 100, 200),
    ("simulated", "depth", 140, 140, 200),
    ("amgut1", "depth", 140, 140, 100),
    ("simulated", "proportions", 140, 140, 200),
    ("simulated", "abundance", 140, 140, 200),
    ("amgut1", "abundance", 140, 140, 100),
    ("simulated", "network", 20, 100, 50),
    ("simulated", "network", 50, 50, 50),
    ("simulated", "two taxa", 20, 100, 50),
    ("simulated", "two taxa", 50, 50, 50),
    ("simulated", "two taxa", 140, 140, 50),
]


def calibration():
    rows = []
    for *case, tables in CASES:
        results = [
            mcv.compare_conditions(
                draw(*case, k), "state", "featureless", random_state=k, **OPTIONS
            )
            for k in range(tables)
        ]
        found = [
            (r.p_value <= 0.05, len(r.differing) > 0, r.degrees["differs"].any()) for r in results
        ]
        rows.append((*case, tables, *np.mean(found, axis=0)))
    columns = [
        "source",
        "change",
        "first",
        "second",
        "tables",
        "differ",
        "pair_named",
        "taxon_named",
    ]
    return pd.DataFrame(rows, columns=columns)


def frequency():
    rows, graphs = [], ("band", "cluster", "hub", "scale-free")
    for method in ("lasso", "ggm", "pearson"):
        rated = []
        for graph, samples, seed in product(graphs, (80, 200), (10, 11, 12)):
            table, truth = mcv.simulate(graph, samples=samples, random_state=seed)
            edges = mcv.edge_confidence(table, method, others=[], n_jobs=1).edges
            rated.append(edges.merge(truth[["source", "target"]], "left", indicator="true"))
        edges = pd.concat(rated, ignore_index=True)
        true = edges["true"] == "both"
        bands = true.groupby(pd.cut(edges["frequency"], [-1, 0.5, 0.9, 1]), observed=False)
        shares = {str(band): f"{each.mean():.0%} ({len(each):,})" for band, each in bands}
        auc = {f"AUC of {x}": roc_auc_score(true, edges[x].abs()) for x in ("frequency", "weight")}
        rows.append({"method": method} | shares | auc)
    return pd.DataFrame(rows)
