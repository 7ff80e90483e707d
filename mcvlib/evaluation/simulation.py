"""Count tables with a known network, and how much of that network a method recovers."""

from collections.abc import Mapping
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import softmax

from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib.network import Network
from mcvlib.tables.table import Table

GRAPHS = ("band", "cluster", "hub", "scale-free", "random", "empty")
CLUSTER_SIZE, HUB_SIZE = 20, 10
SHIFTED_SHARE = 0.3  # of the taxa, which differ between batches
MOVED_SHARE = 0.4  # of the taxa, which follow each gradient


class Simulation(NamedTuple):
    """A table of reads, and the true edges: source, target, weight (partial correlation), sign."""

    table: Table
    edges: pd.DataFrame


def simulate(
    graph: str = "cluster",
    *,
    samples: int = 200,
    taxa: int | Mapping[str, int] = 60,
    degree: int = 2,
    strength: float = 0.95,
    depth: int = 20_000,
    depth_spread: float = 0.6,
    abundance_spread: float = 1.5,
    batches: int = 1,
    repeats: int = 1,
    subject_share: float = 0.9,
    autocorrelation: float = 0,
    gradients: int = 0,
    driven: int = 0,
    random_state: Seed = 0,
) -> Simulation:
    """Draw log abundances from a Gaussian graphical model, and sequence them at uneven depth.

    The network depends on the seed but not on ``samples``, so sample sizes can be compared.

    Args:
        graph: One of band, cluster, hub, scale-free, random and empty.
        samples: The number of samples.
        taxa: The number of taxa; or that of each table, as in ``{"bacteria": 60, "fungi": 40}``.
            The tables share one network, are sequenced apart, and come joined.
        degree: The rough mean number of neighbours. A hub graph is always stars of ten taxa.
        strength: From 0 to below 1; at 1, some taxa would determine another exactly.
        depth: The median number of reads in a sample.
        depth_spread: The standard deviation of log depth.
        abundance_spread: The standard deviation, over taxa, of mean log abundance.
        batches: With more than one, some taxa shift with ``batch``, the table's covariate.
        repeats: With more than one, each ``subject`` gives that many similar samples, and the
            table is grouped by it.
        subject_share: The share of the variance of log abundance that those samples have in common.
        autocorrelation: Above 0, the samples are a series, with this correlation between one
            ``day`` and the next, and the table has that column as its time.
        gradients: Each moves 40% of the taxa, about as far as they vary by themselves. The metadata
            holds them as ``gradient1`` and so on, but the table does not adjust for them.
        driven: So many taxa rise or fall with ``pH``, as far as they vary by themselves, and none
            follows ``temperature``. Both are the table's variables, and the true edges include
            those of pH, weighted by the correlation.
        random_state: The seed.

    Example:
        >>> table, edges = simulate("band", samples=50, taxa=10)
        >>> table.counts.shape, len(edges)
        ((50, 10), 9)
    """
    if graph not in GRAPHS:
        raise ValueError(f"Unknown graph {graph!r}. Use {', '.join(GRAPHS)}.")
    if not 0 < strength < 1:
        raise ValueError(f"strength must lie between 0 and 1, not {strength!r}.")
    for name, share in {"subject_share": subject_share, "autocorrelation": autocorrelation}.items():
        if not 0 <= share < 1:
            raise ValueError(f"{name} must be at least 0 and below 1, not {share!r}.")
    sizes = dict(taxa) if isinstance(taxa, Mapping) and taxa else {graph: taxa}
    for size in sizes.values():
        check_count("taxa", size, 2)  # type: ignore[arg-type]
    part = np.repeat(list(sizes), list(sizes.values()))  # type: ignore[arg-type]
    taxa = len(part)
    check_count("driven", driven, 0)
    if driven > taxa:
        raise ValueError(f"pH cannot drive {driven} of {taxa} taxa.")
    check_count("gradients", gradients, 0)
    counts = dict(samples=samples, degree=degree, depth=depth, batches=batches, repeats=repeats)  # noqa: C408
    for name, value in counts.items():
        check_count(name, value, 1)
    rng = np.random.default_rng(as_seed(random_state))

    partial = _partial_correlations(_graph(graph, taxa, degree, rng), strength, rng)
    covariance = np.linalg.inv(np.eye(taxa) - partial)
    factor = np.linalg.cholesky(covariance) / np.sqrt(np.diag(covariance))[:, None]
    means = rng.normal(0, abundance_spread, taxa)
    shifts = rng.normal(0, 1, (batches, taxa)) * (rng.random(taxa) < SHIFTED_SHARE) * (batches > 1)

    subject = np.arange(samples) // repeats
    batch = subject % batches
    lasting, passing = rng.normal(size=(2, samples, taxa))
    noise = np.sqrt(subject_share) * lasting[subject] + np.sqrt(1 - subject_share) * passing
    for day in range(1, samples if autocorrelation else 0):
        noise[day] = autocorrelation * noise[day - 1] + np.sqrt(1 - autocorrelation**2) * noise[day]
    positions = rng.normal(size=(samples, gradients))
    loadings = rng.normal(size=(gradients, taxa)) * (rng.random((gradients, taxa)) < MOVED_SHARE)
    logs = means + shifts[batch] + noise @ factor.T + positions @ loadings
    variables, response = {}, np.zeros(taxa)
    if driven:
        response[rng.choice(taxa, driven, replace=False)] = rng.choice([-1, 1], driven)
        acidity, warmth = rng.normal(size=(2, samples))
        variables = {"pH": 7 + acidity, "temperature": 15 + 5 * warmth}
        logs += np.outer(acidity, response)
    part = rng.permutation(part) if len(sizes) > 1 else part
    reads = np.empty((samples, taxa), dtype=int)
    for name in sizes:
        depths = np.ceil(depth * rng.lognormal(0, depth_spread, samples)).astype(int)
        reads[:, part == name] = rng.multinomial(depths, softmax(logs[:, part == name], axis=1))

    names, ids = _numbered("t", np.arange(taxa)), _numbered("s", np.arange(samples))
    facts = {"subject": _numbered("subject", subject), "batch": _numbered("batch", batch)}
    facts |= {"day": np.arange(1, samples + 1)} if autocorrelation else {}
    facts |= {f"gradient{k}": each for k, each in enumerate(positions.T, 1)}
    table = Table(
        pd.DataFrame(reads, index=ids, columns=names),
        metadata=pd.DataFrame(facts | variables, ids),
        groups="subject" if repeats > 1 else None,
        time="day" if autocorrelation else None,
        covariates=["batch"] if batches > 1 else [],
        variables=list(variables),
        parts=pd.Series(part, names) if len(sizes) > 1 else None,
        name=" + ".join(sizes),
    )
    weights = np.column_stack([np.triu(partial), response / np.sqrt(2)])
    (i, j), names = np.nonzero(weights), pd.Index([*names, "pH"])
    edges = pd.DataFrame({"source": names[i], "target": names[j], "weight": weights[i, j]})
    return Simulation(table, edges.assign(sign=np.sign(weights[i, j]).astype(int)))


def recovery(found: Network | pd.DataFrame, truth: pd.DataFrame) -> pd.Series:
    """Edges found, true and false among them, precision, recall and F1, whatever their direction.

    A score with nothing to count, such as the precision of an empty network, is NaN.

    >>> truth = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
    >>> found = pd.DataFrame({"source": ["b"], "target": ["a"]})
    >>> recovery(found, truth)[["precision", "recall"]].tolist()
    [1.0, 0.5]
    """
    ours, known = _pairs(found.edges if isinstance(found, Network) else found), _pairs(truth)
    hits = len(ours & known)
    totals = {"precision": len(ours), "recall": len(known), "f1": (len(ours) + len(known)) / 2}
    scores = {name: hits / total if total else np.nan for name, total in totals.items()}
    return pd.Series({"edges": len(ours), "true": hits, "false": len(ours) - hits} | scores)


def _pairs(edges: pd.DataFrame) -> set[frozenset[str]]:
    if not {"source", "target"} <= set(getattr(edges, "columns", ())):
        raise ValueError("An edge table needs the columns source and target.")
    return set(map(frozenset, edges[["source", "target"]].astype(str).to_numpy()))


def _numbered(prefix: str, numbers: np.ndarray) -> pd.Index:
    width = len(str(numbers.max() + 1))
    return pd.Index([f"{prefix}{number + 1:0{width}}" for number in numbers])


def _graph(kind: str, taxa: int, degree: int, rng: np.random.Generator) -> np.ndarray:
    """The upper triangle of an adjacency matrix."""
    i, j = np.ogrid[:taxa, :taxa]
    reach = min(max(1, degree // 2), taxa - 1)
    if kind == "band":
        linked = j - i <= reach
    elif kind == "hub":
        linked = i == j - j % HUB_SIZE
    elif kind == "scale-free":
        linked = nx.to_numpy_array(nx.barabasi_albert_graph(taxa, reach, seed=rng)) > 0
    else:
        size = min(CLUSTER_SIZE, taxa) if kind == "cluster" else taxa
        chance = 0 if kind == "empty" else degree / (size - 1)
        linked = (i // size == j // size) & (rng.random((taxa, taxa)) < chance)
    return np.triu(linked, k=1)


def _partial_correlations(
    upper: np.ndarray, strength: float, rng: np.random.Generator
) -> np.ndarray:
    """Random signs and sizes on the edges, scaled so that the model exists."""
    weights = upper * rng.uniform(2, 3, upper.shape) * rng.choice([-1, 1], upper.shape)
    weights += weights.T
    return weights * strength / np.linalg.eigvalsh(weights)[-1] if upper.any() else weights
