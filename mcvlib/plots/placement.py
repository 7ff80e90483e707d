"""Where each taxon goes: components laid out by stress, packed together, isolated taxa below."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve, svdvals
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from mcvlib._utils.checks import Seed, as_seed, listing
from mcvlib._utils.parallel import workers
from mcvlib.evaluation.comparison import Comparison
from mcvlib.evaluation.conditions import Conditions
from mcvlib.methods import BASELINES
from mcvlib.network import Network
from mcvlib.plots.gradients import gradient_links
from mcvlib.topology import endpoints

type Networks = Network | Comparison | Conditions | Mapping[str, Network] | Iterable[Network]

# Lengths are in units of the least distance between two taxa.
EDGE, BRIDGE, GAP = 2.0, 2.2, 2.0
ASPECT, RING_UP_TO = 1.3, 8


def by_name(networks: Networks) -> dict[str, Network]:
    """Networks by their titles. Of a comparison, the baselines are left out if there are others."""
    if isinstance(networks, Comparison):
        named = networks.networks
        return {k: v for k, v in named.items() if k not in BASELINES} or named
        return {k: v for k, v in named.items() if k not in ("featureless", "depth")} or named
    if isinstance(networks, Conditions):
        return networks.networks
    if isinstance(networks, Mapping):
        pairs = [(str(name), each) for name, each in networks.items()]
    else:
        several = networks if isinstance(networks, Iterable) else [networks]
        pairs = [(getattr(each, "method", ""), each) for each in several]
    if not pairs or not all(isinstance(each, Network) for _, each in pairs):
        raise ValueError(
            "Expected a network from mcv.infer, a list or dict of them, or a comparison."
        )
    if len(dict(pairs)) < len(pairs):
        raise ValueError("Two of these networks have the same method. Pass a dict to name them.")
    return dict(pairs)


def union(networks: Iterable[Network]) -> Network:
    """All the taxa and edges of several networks. An edge weighs more the more of them have it."""
    first, *rest = networks = list(networks)
    if not rest:
        return first
    taxa, taxonomy = (
        pd.concat([getattr(each, part) for each in networks]).groupby(level=0, sort=False).first()
        for part in ("taxa", "taxonomy")
    )
    ends = np.sort(np.concatenate([endpoints(each.edges, taxa.index) for each in networks]))
    signs = np.concatenate([each.edges["sign"] for each in networks])
    pairs = pd.Series(signs).groupby(list(ends.T)).agg(weight="size", sign="max")
    source, target = (taxa.index[pairs.index.get_level_values(k).astype(int)] for k in (0, 1))
    edges = pairs.reset_index(drop=True).assign(source=source, target=target)
    return replace(first, edges=edges, taxa=taxa, taxonomy=taxonomy)


class Arranged(NamedTuple):
    """Networks by their titles, all of them as one, and the positions that they share."""

    named: dict[str, Network]
    whole: Network
    layout: pd.DataFrame


def arranged(networks: Networks, given: pd.DataFrame | None, gradients: bool) -> Arranged:
    """Networks on the given layout or a new one. It has the gradients only if they are drawn."""
    named = by_name(networks)
    whole = union(named.values())
    if given is None:
        source = networks if isinstance(networks, Conditions) else named
        return Arranged(named, whole, layout(source, gradients=gradients))
    if not isinstance(given, pd.DataFrame) or not {"x", "y"} <= set(given.columns):
        raise ValueError("layout must be a DataFrame with columns x and y, as plots.layout gives.")
    given = given[["x", "y"]].dropna().astype(float)
    if len(missing := whole.taxa.index.difference(given.index)):
        raise ValueError(
            f"The layout has no place for {listing(missing)}. Give plots.layout all the networks."
        )
    for gradient, links in pd.concat(map(gradient_links, named.values())).groupby("source"):
        if not gradients:
            given = given.drop(gradient, errors="ignore")
        elif gradient not in given.index:
            given.loc[gradient] = given.loc[links["target"]].mean()
    return Arranged(named, whole, given)


def layout(networks: Networks, *, gradients: bool = True, random_state: Seed = 0) -> pd.DataFrame:
    """Positions x and y for the taxa of one network, or shared by several.

    Distances on the page follow distances in the network, with modules drawn together. Taxa with
    no edge in any of the networks stand in rows underneath. Eight taxa or fewer form a ring.
    A ``latent`` network's ``gradients`` get places too, among the taxa that follow them.
    """
    if isinstance(networks, list | tuple):  # A layout needs no titles, so methods may repeat.
        networks = {str(number): each for number, each in enumerate(networks)}
    parts = by_name(networks).values()
    network, rng = union(parts), np.random.default_rng(as_seed(random_state))
    links = [gradient_links(each) for each in parts if gradients]
    hidden = dict.fromkeys(gradient for each in links for gradient in each["source"])
    links += [networks.differing] if isinstance(networks, Conditions) else []
    taxa = network.taxa.index.append(pd.Index(hidden, dtype=str)).rename(network.taxa.index.name)
    ends = np.concatenate([endpoints(each, taxa) for each in (network.edges, *links)])
    ends = np.unique(np.sort(ends), axis=0).astype(np.int32)
    module = network.nodes["module"].reindex(taxa, fill_value=0).to_numpy()
    bridges = (np.diff(module[ends]).ravel() != 0) & module[ends].all(axis=1)
    lengths = csr_array((EDGE * np.where(bridges, BRIDGE, 1), tuple(ends.T)), (len(taxa),) * 2)
    component = connected_components(lengths, directed=False)[1]
    sizes = np.bincount(component)

    points, shapes = np.zeros((len(taxa), 2)), []
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    members = [np.flatnonzero(component == k) for k in order]
    for rows in members:
        part = lengths[rows][:, rows]
        distances = shortest_path(part, directed=False)
        # In a large network everything is near everything, and modules need a firmer pull.
        together = (module[rows, None] == module[rows]) & (module[rows] > 0)
        distances[together] *= np.interp(len(rows), [60, 300], [1, 0.4])
        with workers(1):  # On a busy machine, BLAS threads would mostly wait for each other.
            points[rows] = shape = _untangle(distances, rng)
        source, target = part.nonzero()
        along = [share * shape[source] + (1 - share) * shape[target] for share in (0.25, 0.5, 0.75)]
        shapes.append(np.concatenate([shape, *along]))
    for rows, centre in zip(members, _pack(shapes), strict=True):
        points[rows] += centre
    alone = sizes[component] == 1
    # A few linked taxa must not be dwarfed by the rows of hundreds that have no edge.
    points *= max(1, 2.5 * np.sqrt(alone.sum()) / max(np.ptp(points, axis=0).max(), EDGE))
    points[alone] = _shelve(alone.sum(), points[~alone])
    if len(taxa) <= RING_UP_TO:
        bearing = np.angle((points - points.mean(axis=0)) @ [1, 1j]).round(6)
        turns = 2 * np.pi * np.argsort(np.argsort(bearing, kind="stable")) / len(taxa)
        points = EDGE * np.column_stack([np.sin(turns), np.cos(turns)])
    return pd.DataFrame(points.round(2) + 0, index=taxa, columns=["x", "y"])


def _untangle(distances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One component, centred, with its long side level and no two taxa touching."""
    points = _least_stress(distances, rng)
    nearest = KDTree(points).query(points, k=[2])[0]
    points *= max(1, 1.05 / np.median(nearest))
    # A crowded middle spreads into the room that the outskirts leave. Large networks keep clumps.
    area_each = svdvals(points - points.mean(axis=0)).prod() / len(points) ** 2
    least = max(1.15, np.sqrt(area_each) * np.interp(len(points), [60, 200], [3, 1]))
    for _ in range(60):
        first, second = KDTree(points).query_pairs(least, output_type="ndarray").T
        apart = points[first] - points[second]
        push = apart * (least / np.linalg.norm(apart, axis=1, keepdims=True) - 1) * 0.4
        np.add.at(points, first, push)
        np.add.at(points, second, -push)
    flat = (points - points.mean(axis=0)) @ [1, 1j]
    flat *= np.exp(-0.5j * np.angle(flat @ flat + 1e-3))
    points = np.column_stack([flat.real * 1.2, flat.imag])
    return points - (points.min(axis=0) + points.max(axis=0)) / 2


def _least_stress(distances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stress majorisation: Kamada and Kawai's energy, minimised far sooner than in networkx."""
    # Classical scaling by power iteration gives a start that the seed alone decides.
    points, squares = rng.normal(size=(len(distances), 2)), distances**2
    for _ in range(30 if len(points) > 2 else 0):
        points = -squares @ (points - points.mean(axis=0))
        points = np.linalg.qr(points - points.mean(axis=0) + rng.normal(0, 1e-3, points.shape))[0]
    points = points / points.std() * distances.mean() + rng.normal(0, 0.3, points.shape)

    inverse = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = inverse**2
    solver = cho_factor(np.diag(weights.sum(axis=1)) - weights + 1 / len(points))
    for _ in range(100 if len(points) > 2 else 1):
        pull = cdist(points, points)
        pull += 1e-9
        np.divide(inverse, pull, out=pull)
        points = cho_solve(solver, pull.sum(axis=1)[:, None] * points - pull @ points, False, False)
    return points


def _pack(shapes: list[np.ndarray]) -> list[np.ndarray]:
    """A centre for each shape in turn: the free spot nearest to the middle of the page."""
    radii = [np.linalg.norm(shape, axis=1).max() for shape in shapes]
    reach = 2.5 * np.linalg.norm(np.add(radii, GAP))
    step = max(0.5, reach / 100)
    line = np.arange(-(reach // step), reach // step + 1) * step
    spots = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    spots = spots[np.argsort((((spots / [ASPECT, 1]) ** 4).sum(axis=1)).round(6), kind="stable")]
    room, centres = np.full(len(spots), np.inf), []
    for shape, radius in zip(shapes, radii, strict=True):
        centres.append(centre := spots[np.argmax(room >= min(radius + GAP, room.max()))])
        # Later shapes are smaller, or not much larger, so distant spots keep their room.
        near = np.abs(spots - centre).max(axis=1) <= radius + max(radii[len(centres) - 1 :]) + GAP
        clear = KDTree(shape + centre).query(spots[near])[0].round(6)
        room[near] = np.minimum(room[near], clear)
    return centres


def _shelve(count: int, linked: np.ndarray) -> np.ndarray:
    """Rows of isolated taxa, centred under the linked ones."""
    low, high = (linked.min(axis=0), linked.max(axis=0)) if len(linked) else np.zeros((2, 2))
    width = max(high[0] - low[0], 3.5 * np.sqrt(count), GAP)
    columns = max(1, min(count, int(width) + 1))
    row, column = np.divmod(np.arange(count), columns)
    x = (low[0] + high[0]) / 2 + (column - (columns - 1) / 2) * np.clip(width / columns, 1, 2 * GAP)
    return np.column_stack([x, low[1] - max(GAP * 0.75, width / 16) - row])
