"""From a fit to a Network: names, and the limits that apply to this result."""

import numpy as np
import pandas as pd
from scipy.sparse import triu

from mcvlib.methods import Method, Step
from mcvlib.network import TUNING_COLUMNS, Network
from mcvlib.training.samples import Samples
from mcvlib.tuning.tuner import Fit

FEW_TAXA, FEW_SAMPLES = 20, 40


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
    table, recipe, taxa = samples.table, samples.recipe, samples.taxa
    values = samples.values[:, : len(taxa)]
    abundance = np.nan
    if recipe.needs_counts:
        reads = table.depths()[samples.ids].to_numpy()
        abundance = (1 / np.where(reads > 0, reads * samples.factor, 1)) @ values / len(samples)
    return Network(
        method=name,
        edges=edge_table(fit.step, taxa),
        taxa=pd.DataFrame(
            {
                "label": table.labels[taxa].to_numpy(),
                "abundance": abundance,
                "prevalence": (values != 0).mean(axis=0),
                "gain": np.nan if fit.gain is None else fit.gain,
            },
            index=taxa.rename("taxon"),
        ),
        taxonomy=table.taxonomy.reindex(taxa).rename_axis("taxon"),
        tuning=pd.DataFrame(fit.tuning or {column: np.empty(0) for column in TUNING_COLUMNS}),
        level=float(fit.step.level),
        at_path_end=fit.at_path_end,
        criterion=method.criterion(recipe),
        set_aside=samples.set_aside,
        notes=(*samples.notes, *_limits(fit, samples)),
    )


def _limits(fit: Fit, samples: Samples) -> list[str]:
    """The known limits of the method that bear on this result."""
    if not fit.tuning:
        return []
    notes = []
    units = len(np.unique(samples.groups))
    if fit.at_path_end:
        notes.append(
            "The chosen level was the last on the path, so a denser network might predict better."
        )
    if not fit.step.edges:
        notes.append(
            "The network is empty: no level clearly predicted better than having no edges."
        )
        if units <= FEW_SAMPLES:
            unit = "samples" if units == len(samples) else "groups"
            notes.append(f"With only {units} {unit}, that is no evidence of independence.")
    if samples.recipe.depth and len(samples.taxa) <= FEW_TAXA:
        notes.append(
            f"With only {len(samples.taxa)} taxa, only strong edges can be told from depth."
        )
    return notes
