"""From a fit to a Network: names, and the limits that apply to this result."""

import numpy as np
import pandas as pd
from scipy.sparse import triu

from mcvlib.evaluation.explanation import gradient_tables
from mcvlib.methods import Method, Step
from mcvlib.network import TUNING_COLUMNS, Network
from mcvlib.training.samples import Samples
from mcvlib.training.units import LOG_RATIOS, READS
from mcvlib.tuning.evidence import FOUND_Q, Evidence
from mcvlib.tuning.outlook import Outlook
from mcvlib.tuning.tuner import Fit

FEW_TAXA = 20
ROUGHLY_FROM = 5  # pairs; a forecast of fewer is all noise


def edge_table(step: Step, taxa: pd.Index) -> pd.DataFrame:
    """One row a pair, strongest first."""
    upper = triu(step.weights, k=1, format="coo")
    order = np.lexsort((upper.col, upper.row, -np.abs(upper.data).round(10)))
    source, target, weight = upper.row[order], upper.col[order], upper.data[order]
    signed = weight if step.signs is None or not len(weight) else step.signs[source, target]
    return pd.DataFrame(
        {
            "source": taxa[source].rename(None),
            "target": taxa[target].rename(None),
            "weight": weight,
            "sign": np.sign(signed).astype(int),
        }
    )


def describe(name: str, method: Method, fit: Fit, samples: Samples) -> Network:
    """The public form of a fit."""
    taxa, edges = _taxa(fit, samples), edge_table(fit.step, samples.taxa)
    edges, candidates, false_share = _rated(edges, fit, samples.taxa)
    if len(samples.blocks) > 1:
        for pairs in (edges, candidates):
            pairs["between"] = pairs["source"].map(taxa["table"]) != pairs["target"].map(
                taxa["table"]
            )
    return Network(
        method=name,
        edges=edges,
        taxa=taxa,
        taxonomy=samples.table.taxonomy.reindex(samples.taxa).rename_axis("taxon"),
        tuning=pd.DataFrame(fit.tuning or {column: np.empty(0) for column in TUNING_COLUMNS}),
        level=float(fit.step.level),
        at_path_end=fit.at_path_end,
        criterion=method.criterion(samples.recipe),
        set_aside=samples.set_aside,
        notes=(*samples.notes, *_limits(fit, samples)),
        candidates=candidates,
        false_share=false_share,
        **gradient_tables(fit.axes, samples),
    )


def _taxa(fit: Fit, samples: Samples) -> pd.DataFrame:
    table, taxa, block = samples.table, samples.taxa, samples.block[: len(samples.taxa)]
    values, abundance = samples.values[:, : len(taxa)], np.full(len(taxa), np.nan)
    for k, each in enumerate(samples.blocks):
        if each.depth and samples.recipe.needs_counts:
            inside, reads = (
                values if len(samples.blocks) == 1 else values[:, block == k],
                table.depths(each.name)[samples.ids].to_numpy(),
            )
            if each.units == LOG_RATIOS:
                reads = inside.sum(axis=1)
            elif each.units != READS:
                inside = table.values(samples.ids, taxa[block == k]).to_numpy()
            abundance[block == k] = (
                (1 / np.where(reads > 0, reads, 1)).astype(inside.dtype) @ inside / len(samples)
            )
    seen = np.sum(np.isfinite(values) & ((values != 0) | taxa.isin(table.variables)), axis=0)
    columns = {
        "label": table.labels.reindex(taxa).fillna(taxa.to_series()).to_numpy(),
        "abundance": abundance,
        "prevalence": seen / len(samples),
        "seen": seen,
        "gain": np.nan if fit.gain is None else fit.gain,
        "table": np.array([each.name for each in samples.blocks])[block],
    }
    return pd.DataFrame(columns, index=taxa.rename("taxon"))


def _rated(
    edges: pd.DataFrame, fit: Fit, taxa: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """The edges with their q-values, the likeliest pairs, and the share of false edges."""
    evidence = fit.evidence or Evidence(*np.empty((len(Evidence._fields), 0), dtype=int))
    in_network = evidence.among(fit.step.weights)
    candidates = pd.DataFrame(
        {
            "source": taxa[evidence.source].rename(None),
            "target": taxa[evidence.target].rename(None),
            "weight": evidence.correlation.astype(float),
            "sign": np.sign(evidence.correlation).astype(int),
            "q": evidence.q.astype(float),
            "in_network": in_network,
        }
    )
    unrated = 1.0 if fit.evidence else np.nan  # Only the weakest pairs go unrated.
    edges = edges.merge(candidates.loc[in_network, ["source", "target", "q"]], how="left")
    false = evidence.doubt[in_network].sum() + unrated * (len(edges) - in_network.sum())
    return edges.fillna({"q": unrated}), candidates, float(false / (len(edges) or np.nan))


def _limits(fit: Fit, samples: Samples) -> list[str]:
    """The known limits of the method that bear on this result."""
    if not fit.tuning:
        return []
    notes = []
    if fit.at_path_end:
        notes.append(
            "The chosen level was the last on the path, so a denser network might predict better."
        )
    if not fit.step.edges:
        notes.append(
            "The network is empty: no level clearly predicted better than having no edges."
        )
    if fit.outlook:
        notes.append(_on_size(fit.outlook, len(samples), empty=not fit.step.edges))
    if samples.recipe.depth and len(samples.taxa) <= FEW_TAXA:
        notes.append(
            f"With only {len(samples.taxa)} taxa, only strong edges can be told from depth."
        )
    return notes


def _on_size(outlook: Outlook, samples: int, *, empty: bool) -> str:
    small = (
        f"This is a small study: with {samples} samples, a single pair stands out only from a "
        f"correlation of about {outlook.visible:.2f}, so a missing edge is no evidence of "
        "independence."
    )
    if empty or outlook.found_if_doubled < ROUGHLY_FROM:
        return (
            f"{small} Twice the samples would bring that down to {outlook.visible_if_doubled:.2f}."
        )
    roughly = float(f"{outlook.found_if_doubled:.2g}") // 5 * 5 + 5
    return (
        f"{small} Twice the samples should give roughly {roughly:,.0f} pairs with "
        f"q <= {FOUND_Q}, against {outlook.found:,} now."
    )
