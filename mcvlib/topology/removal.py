"""How a network falls apart as taxa are taken out."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from mcvlib._utils.checks import Seed, as_seed, check_count
from mcvlib.topology.forms import Linked, endpoints


def robustness(network: Linked, *, repeats: int = 20, random_state: Seed = 0) -> pd.DataFrame:
    """The largest component that is left as taxa are removed (Albert, Jeong and Barabási 2000).

    Only taxa with edges take part, and edges of either sign hold a component together. The mean of
    a column is about the robustness R of Schneider and others (2011), which is at most 0.5.

    Args:
        network: The network.
        repeats: How many orders of removal are averaged.
        random_state: Seeds them.

    Returns:
        A row for each share of the taxa ``removed``, and none without edges. ``random`` is the
        share in the largest component after removal in any order, and ``random_sd`` its standard
        deviation. ``targeted`` removes the highest degrees of the whole network first.

    Example:
        >>> import mcvlib as mcv
        >>> means = robustness(mcv.infer(mcv.simulate("hub").table)).mean()
        >>> bool(means["targeted"] < means["random"])
        True
    """
    check_count("repeats", repeats, 1)
    rng, ends = np.random.default_rng(as_seed(random_state)), network.taxa.index
    _, ends, degrees = np.unique(
        endpoints(network.edges, ends).ravel(), return_inverse=True, return_counts=True
    )
    taxa, curves = len(degrees), {}
    for name, priority in {"random": 0 * degrees, "targeted": degrees}.items():
        # Taxa are put back in reverse, since components are quick to merge and slow to split.
        orders = (np.argsort(priority + rng.random(taxa)) for _ in range(repeats))
        curves[name] = np.array([_growth(np.argsort(each)[ends], taxa)[::-1] for each in orders])
    columns = {
        "random": curves["random"].mean(axis=0),
        "random_sd": curves["random"].std(axis=0),
        "targeted": curves["targeted"].mean(axis=0),
    }
    removed = pd.Index(np.linspace(0, 1, taxa + 1), name="removed")
    return (pd.DataFrame(columns, removed) / max(taxa, 1)).iloc[: len(removed) * bool(taxa)]


def _growth(ends: np.ndarray, taxa: int) -> np.ndarray:
    """The largest component among the first 0, 1, 2, ... taxa, given both ends of each edge."""
    a, b = ends.reshape(-1, 2).T.astype(np.int32)
    largest, sets = np.arange(taxa + 1).clip(max=1), DisjointSet(range(taxa))
    # Only the edges of this tree ever join two components.
    tree = minimum_spanning_tree(coo_array((np.maximum(a, b) + 1, (a, b)), (taxa, taxa))).tocoo()
    for count, one, other in sorted(np.c_[tree.data.astype(int), tree.row, tree.col].tolist()):
        sets.merge(one, other)
        largest[count] = max(largest[count], sets.subset_size(one))
    return np.maximum.accumulate(largest)
