"""Which nodes of a figure are named, and with what words."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcvlib._utils.checks import check_count
from mcvlib.plots.colouring import Colouring, node_values
from mcvlib.plots.labelling import Name
from mcvlib.plots.placement import Arranged
from mcvlib.topology import position

type LabelChoice = int | str | pd.Series | Mapping[str, str] | Iterable[str]

ALL_NAMED_UP_TO = 30  # Among so few taxa there is room to name even those without edges.
BEFORE_MODULES = 12  # So many taxa get the pick of the room before the modules' numbers do.


class Naming(NamedTuple):
    """By taxon id, the words for each; those that must be named; and how many more may be."""

    words: pd.Series
    required: pd.Index
    most: int


def naming(shown: Arranged, labels: LabelChoice, most: int) -> dict[str, Naming]:
    """Each network's reading of ``labels``. ``most`` holds where that only gives other words."""
    words = shown.whole.taxa["label"].astype(object)
    if isinstance(labels, str) and labels not in shown.whole.nodes:
        labels = [labels]
    if isinstance(labels, str | pd.Series):
        return {
            name: _from_column(node_values(network, labels, "label"), words, most)
            for name, network in shown.named.items()
        }
    if not isinstance(labels, Iterable):
        check_count("labels", labels, 0)
        return dict.fromkeys(shown.named, Naming(words, words.index[:0], labels))
    chosen = list(labels)
    required = words.index[[position(words, str(taxon)) for taxon in chosen]]
    if isinstance(labels, Mapping):
        words = words.copy()
        words[required] = [str(labels[taxon]) for taxon in chosen]
    return dict.fromkeys(shown.named, Naming(words, required, 0))


def _from_column(values: pd.Series, words: pd.Series, most: int) -> Naming:
    if pd.api.types.infer_dtype(values) == "boolean":
        return Naming(words, values.index[values.eq(True)], 0)
    known = values.dropna().map(str).astype(object)
    return Naming(known.combine_first(words), words.index[:0], most)


def names_for(nodes: pd.DataFrame, choice: Naming, colouring: Colouring) -> list[Name]:
    """The names to try on a panel's nodes, in order: required ones first, then by degree."""
    words = [choice.words.get(node, label) for node, label in nodes["label"].items()]
    nodes = nodes.assign(row=np.arange(len(nodes)), label=words).sort_values("rank")
    required = nodes.index.isin(choice.required) | nodes["gradient"]
    others = nodes[~required & (nodes["linked"] | (len(nodes) <= ALL_NAMED_UP_TO))]

    def named(part: pd.DataFrame, required: bool) -> list[Name]:
        rows = zip(part["row"], part["label"], part["hub"] | part["gradient"], strict=True)
        return [Name(row, label, bold, required) for row, label, bold in rows]

    tags, groups = [], colouring.groups.reindex(nodes.index).where(nodes["linked"])
    for group, tag in colouring.tags.items():
        if len(members := nodes[groups == group]):
            off = (members[["x", "y"]] - members[["x", "y"]].median()).pow(2).sum(axis=1)
            middle = members["row"].iloc[off.round(6).argmin()]
            tags.append(Name(middle, tag, bold=True, rim=colouring.key[group]))
    rest = named(others[: 2 * choice.most], False)
    return [*named(nodes[required], True), *rest[:BEFORE_MODULES], *tags, *rest[BEFORE_MODULES:]]
