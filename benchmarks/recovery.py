"""Edge recovery under the defaults: reference tables beside SpiecEasi, and fresh simulations."""

import pandas as pd
from common import reference
from ecosystems import gradient_tables

import mcvlib as mcv

LINEAR = ["pearson", "spearman", "sparcc", "lasso", "ggm"]


def on_reference_tables():
    """F1 on each table with a network, and the number of edges on those without."""
    folder, scores = reference() / "known-networks" / "simulated", {}
    for path in sorted(folder.glob("*.edges.csv")):
        name, truth = path.name.replace(".edges", ""), pd.read_csv(path)
        table = mcv.load(folder / name, taxa="columns")
        for method in [*LINEAR, "forest"]:
            found = mcv.recovery(mcv.infer(table, method), truth)
            scores[name, method] = found["f1" if len(truth) else "edges"]
    for row in pd.read_csv(folder / "spieceasi.tsv", sep="\t", comment="#").itertuples():
        scores[row.table, f"SpiecEasi {row.method}"] = row.f1 if row.true_edges else row.edges
    table = pd.Series(scores).unstack()
    table.loc["mean F1"] = table[~table.index.str.contains("independent")].mean()
    return table.reset_index(names="table")


def auto():
    """Mean F1 of each fixed method, and of the one that the comparison picks for each table."""
    folder, rows = reference() / "known-networks", []
    tables = [("two gradients", *each) for each in gradient_tables(12)]
    for path in sorted(folder.glob("[se]*/*.edges.csv")):
        if len(truth := pd.read_csv(path)):
            table = mcv.load(str(path).replace(".edges", ""), taxa="columns")
            tables.append((path.parent.name, table, truth))
    for kind, table, truth in tables:
        found = mcv.compare(table, ["depth", *LINEAR, "latent", "forest"])
        f1 = {name: mcv.recovery(each, truth)["f1"] for name, each in found.networks.items()}
        rows.append({"tables": kind, "auto": f1[found.choice], **f1})
    return pd.DataFrame(rows).drop(columns="depth").groupby("tables").mean().reset_index()
