"""Results in sentences, as ``plots`` gives them in figures.

The notebooks and the report print these, so that what they say is true of the table at hand.

Example:
    >>> import mcvlib as mcv
    >>> print(mcv.words.network(mcv.infer(mcv.simulate("empty", taxa=30).table)))
    The LASSO finds no edges among 30 taxa: the network is empty.
"""

from collections.abc import Iterable

import pandas as pd

from mcvlib._utils.checks import counted
from mcvlib.evaluation.comparison import Comparison
from mcvlib.evaluation.study import Study
from mcvlib.methods import title
from mcvlib.network import Network
from mcvlib.tuning.evidence import FOUND_Q

REPRODUCIBLE = 0.8  #: the selection frequency from which an edge is called reproducible
FEW_SIGHTINGS = 10  #: in fewer samples than this, one or two of them can make a taxon's edges
NAMED = 3  #: things that a sentence names before it counts the rest
_SIGNS = {1: "positive", -1: "negative", 0: "unsigned"}
_WAYS = {
    1: "which rise and fall together",
    -1: "where one is high when the other is low",
    0: "whose relation has no steady direction",
}


def network(result: Network) -> str:
    """The number of edges, by sign."""
    edges, name = result.edges, sentence(title(result.method))
    tables = result.taxa["table"].nunique() if "table" in result.taxa else 1
    among = f"among {len(result.taxa):,} {'taxa' if tables == 1 else 'nodes'}"
    if edges.empty:
        return f"{name} finds no edges {among}: the network is empty."
    counts = {word: (edges["sign"] == sign).sum() for sign, word in _SIGNS.items()}
    signs = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    if tables > 1:
        signs += f"; {edges['between'].sum():,} between tables"
    return f"{name} finds {counted(len(edges), 'edge')} {among} ({signs})."


def strongest(result: Network) -> str:
    """The number of edges, and the taxa that the strongest one joins."""
    if result.edges.empty:
        return network(result)
    edge = result.edges.iloc[0]
    pair = joined(result.taxa["label"][[edge["source"], edge["target"]]])
    return f"{network(result)} The strongest joins {pair}, {_WAYS[edge['sign']]}."


def tuning(result: Network) -> str:
    """Where the chosen level lies on the tuning curve, and what it gains."""
    curve, name = result.tuning, title(result.method)
    if curve.empty:
        return f"The level of {name} was not tuned."
    if result.edges.empty:
        return f"No level of {name} clearly beats having no edges, so the network is empty."
    chosen = curve.iloc[(curve["level"] - result.level).abs().fillna(0).argmin()]
    lowest, empty = curve.loc[curve["validation"].idxmin()], curve["validation"].iloc[0]
    where = "That is the lowest point of the curve."
    if lowest["level"] != chosen["level"]:
        where = (
            f"The lowest point, {lowest['validation']:.3f}, lies at level {lowest['level']:.3f}, "
            f"with {counted(round(lowest['edges']), 'edge')}."
        )
    return (
        f"At the chosen level, {result.level:.3f}, {name} has "
        f"{counted(len(result.edges), 'edge')}, and the validation error is "
        f"{chosen['validation']:.3f}, against {empty:.3f} with none. {where}"
    )


def overlap(one: Network, other: Network) -> str:
    """How many edges two networks of the same table share."""
    shared = len(one.edges.merge(other.edges, on=["source", "target"]))
    return sentence(
        f"{title(one.method)} has {counted(len(one.edges), 'edge')} and {title(other.method)} "
        f"{len(other.edges):,}. They share {shared:,}."
    )


def against_depth(result: Comparison, method: str, baseline: str = "depth alone") -> str:
    """Whether a method predicts held-out samples clearly better than the ``depth`` baseline."""
    gain, low, high = gain_interval(result, method)
    name = sentence(title(method))
    if not (gain or low or high):
        return f"{name} predicts held-out samples exactly as {baseline} would."
    size = f"{abs(gain):.1%} {'less' if gain >= 0 else 'more'} error"
    size += f" (95% interval of the gain: {low:z.1%} to {high:z.1%})"
    if low > 0:
        return f"{name} clearly beats {baseline} on held-out samples, with {size}."
    return f"{name} does not clearly beat {baseline} on held-out samples: it has {size}."


def gain_interval(result: Comparison, method: str) -> tuple[float, float, float]:
    """The share of the ``depth`` baseline's error that a method removes, and its 95% interval."""
    if not {"depth", method} <= set(result.summary.index):
        raise ValueError(f"This needs a comparison that includes 'depth' and {method!r}.")
    pair = result.differences.set_index(["method", "other"]).loc[("depth", method)]
    shares = pair[["difference", "low", "high"]].astype(float) / result.summary["mse"]["depth"]
    gain, low, high = shares.round(10)  # An empty network scores as depth does, but for rounding.
    return gain, low, high


def learning(result: Study, method: str) -> str:
    """How a method's gain over the ``depth`` baseline changes with the number of samples."""
    gains, name = (1 - result.mse[method] / result.mse["depth"]).round(3), title(method)
    if not (gains > 0).any():
        return f"At no size does {name} have less error than depth alone."
    if gains.iloc[-1] <= 0:
        return f"With {gains.index[-1]:,} samples, {name} has no less error than depth alone."
    said = f"With {gains.index[-1]:,} samples, {name} removes {gains.iloc[-1]:.1%} of the error"
    if len(gains) == 1:
        return f"{said} of depth alone. One size cannot show a trend."
    trend = "The gap has stopped widening."
    if gains.iloc[-1] > gains.iloc[-2]:
        trend = "The gap is still widening, so more samples would probably help."
    before = f"{gains.iloc[-2]:z.1%} with {gains.index[-2]:,}"
    return f"{said} of depth alone, against {before}. {trend}"


def hubs(result: Network, samples: int) -> str:
    """The hubs, and in how many of the ``samples`` behind the network they were seen."""
    found = result.nodes[result.nodes["hub"]].sort_values(["degree", "strength"], ascending=False)
    if found.empty:
        return "No taxon stands out as a hub."
    seen = (found["prevalence"] * samples).round().astype(int)
    rare, names = seen[seen < FEW_SIGHTINGS], abridged(found["label"])
    said = f"The hub is {names}" if len(found) == 1 else f"The {len(found):,} hubs are {names}"
    if rare.empty:
        least = "seen in" if len(found) == 1 else "each seen in at least"
        return f"{said}, {least} {seen.min():,} of the {samples:,} samples."
    who = f"{len(rare):,} of them {'is' if len(rare) == 1 else 'are'}"
    if len(rare) == len(found):
        who = "It is" if len(found) == 1 else "All are"
    return (
        f"{said}. {who} seen in only {counted(rare.max(), 'sample')}"
        f"{' or fewer' * (len(rare) > 1)}, so one or two samples could have made those edges."
    )


def confidence(result: Network) -> str:
    """How many edges of :func:`mcvlib.edge_confidence` most subsamples select again."""
    if result.edges.empty:
        return "The network is empty, so there is no edge to rate."
    count = int((result.edges["frequency"] >= REPRODUCIBLE).sum())
    return (
        f"Of the {counted(len(result.edges), 'edge')}, {count:,} come{'s' * (count == 1)} back in "
        f"at least {REPRODUCIBLE:.0%} of subsamples."
    )


def false_edges(result: Network) -> str:
    """The estimated share of false edges, and how many pairs have a small q, edges or not."""
    if result.candidates.empty:
        return f"The pairs of {title(result.method)} have no q-values."
    sure, limit = result.candidates[result.candidates["q"] <= FOUND_Q], f"q <= {FOUND_Q}"
    if result.edges.empty:
        if sure.empty:
            return f"No pair has {limit}."
        return f"Taken singly, {counted(len(sure), 'pair has', 'pairs have')} {limit}."
    share = f"about {result.false_share:.0%}" if result.false_share >= 0.01 else "under 1%"
    count = counted(sure["in_network"].sum(), "edge has", "edges have")
    return f"The estimated share of false edges is {share}, and {count} {limit}."


def gradients(result: Network) -> str:
    """The hidden gradients that the edges are net of, and the metadata that they follow."""
    if result.gradients.empty:
        return "No hidden gradient was taken out."
    follows = [
        f"{name} follows {each}" for name, each in result.gradients["follows"].items() if each
    ]
    known = joined(follows) or "no column of the metadata goes with " + (
        "it" if len(result.gradients) == 1 else "them"
    )
    what = "The edges are" if len(result.edges) else "The fit is"
    return f"{what} net of {counted(len(result.gradients), 'hidden gradient')}; {known}."


def explained(result: Network) -> str:
    """How many edges of :func:`mcvlib.edge_confidence` a gradient or a column accounts for."""
    counts = causes(result).value_counts()
    if counts.empty:
        return "No gradient or metadata column accounts for any edge."
    each = abridged(f"{cause} ({count:,})" for cause, count in counts.items())
    return (
        f"{counts.sum():,} of the {counted(len(result.edges), 'edge')} can be put down to "
        f"something that both taxa follow: {each}."
    )


def causes(result: Network) -> pd.Series:
    """What accounts for each edge that something accounts for."""
    column = result.edges.get("explained_by", pd.Series(dtype=str)).dropna()
    return column[column != ""]


def joined(words: Iterable[str]) -> str:
    """Words as a list in a sentence.

    Example:
        >>> joined(["a", "b", "c"]), joined(["a"])
        ('a, b and c', 'a')
    """
    words = list(words)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(words: str) -> str:
    """With a capital at the start, and the rest as it is."""
    return words[:1].upper() + words[1:]


def abridged(names: Iterable[str]) -> str:
    """The first few names, and the number of the others.

    Example:
        >>> abridged("abcdef")
        'a, b, c and 3 more'
    """
    names = list(names)
    if len(names) <= NAMED + 1:
        return joined(names)
    return joined([*names[:NAMED], f"{len(names) - NAMED:,} more"])
