"""Who is related to whom, as a graph; and taking that out, so that samples count as independent."""

from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from mcvlib.training.transform import NEGLIGIBLE, less, mean_squares

#: Larger sets of relatives are cut up. That loses a few links, and keeps the work linear.
LARGEST_PIECE = 200
#: Samples at one time are taken to lie this share of the usual gap apart.
LEAST_GAP = 0.2
#: The models that a taxon chooses from. A share of its variance stays within a set of relatives,
#: and a share of the rest fades along the links, over a reach of about the root of this many steps.
LASTING, FADING = (0, 0.2, 0.4, 0.6, 0.8, 0.92), (0.3, 0.55, 0.75, 0.9, 0.995)
REACHES = (0.5, 3, 15, 80, 600)
PRIOR_ROUNDS = 20  # of expectation-maximisation, for how common each model is among the taxa


class Kin(NamedTuple):
    """What relates samples: the named groups, their times, and the pairs found to look alike."""

    series: np.ndarray  #: each sample's named group, as a number
    times: np.ndarray | None
    found: csr_array  #: samples x samples, the likeness of each pair once

    def take(self, rows: np.ndarray) -> Self:
        """These rows, by position or mask."""
        rows = np.arange(len(self.series))[rows]
        times = None if self.times is None else self.times[rows]
        found = self.found[rows][:, rows] if self.found.nnz else csr_array((len(rows),) * 2)
        return type(self)(self.series[rows], times, found)

    def chain(self) -> csr_array:
        """A link from each sample to the next of its group, which is weaker over a longer gap."""
        n = len(self.series)
        times = np.zeros(n) if self.times is None else self.times
        order = np.lexsort((times, self.series))
        same = np.diff(self.series[order]) == 0
        gaps = np.diff(times[order])[same]
        gaps = gaps / np.median(gaps[gaps > 0]) if gaps.any() else gaps + 1
        ends = order[:-1][same], order[1:][same]
        return csr_array((1 / gaps.clip(min=LEAST_GAP), ends), shape=(n, n))

    def links(self) -> csr_array:
        """The closeness of each pair, about 1 for a usual neighbour."""
        found = self.found.tocoo()
        if self.times is not None:  # Within a series, its known order is the better guide.
            kept = self.series[found.row] != self.series[found.col]
            found = coo_array((found.data[kept], (found.row[kept], found.col[kept])), found.shape)
        # In a series, samples look alike far beyond their neighbours. The tree finds the thread.
        # Older releases of SciPy take only 32-bit indices here.
        negated = coo_array((-found.data, np.array(found.coords, np.int32)), found.shape)
        tree = coo_array(minimum_spanning_tree(negated))
        odds = -tree.data / (1 + tree.data)  # which goes as one over the time between them
        odds = (odds / np.median(odds)).clip(max=1 / LEAST_GAP) if len(odds) else odds
        links = csr_array((odds, tree.coords), found.shape)
        return links if self.times is None else links + self.chain()


def pieces(links: list[Any], largest: float) -> np.ndarray:
    """Number the connected sets of samples, and cut any with over ``largest`` at their weak links.

    The links of the first matrix go before those of the next.
    """
    label = connected_components(sum(links[1:], links[0]), directed=False)[1]
    large = np.bincount(label)[label] > largest
    if not large.any():
        return label
    sets = DisjointSet(np.flatnonzero(large).tolist())
    for each in map(coo_array, links):
        order = np.argsort(-each.data.round(9), kind="stable")
        for a, b in np.transpose(each.coords)[order[large[each.row[order]]]].tolist():
            if sets.subset_size(a) + sets.subset_size(b) <= largest:
                sets.merge(a, b)
    label[large] = [len(label) + sets[each] for each in sets]
    return np.unique(label, return_inverse=True)[1]


class Modes:
    """The patterns over samples that are independent, however strong their kinship is.

    They are the eigenvectors of the Laplacian of the graph of relatives. For repeated visits, that
    means each subject's mean and the contrasts between its visits, as in a mixed model. For a time
    series, it means slow and fast waves. Kinship gives the slow patterns more variance than the
    fast ones, and dividing by its root leaves samples that count as independent.

    Attributes:
        variances: Models x patterns. The first model is that of unrelated samples.
    """

    def __init__(self, kin: Kin) -> None:
        links = kin.links().tocoo()
        piece = pieces([kin.chain(), links], LARGEST_PIECE)
        sizes, order = np.bincount(piece)[piece], np.argsort(piece, kind="stable")
        inside = piece[links.row] == piece[links.col]
        lasting, fading = np.ones(len(piece)), np.ones((len(REACHES), len(piece)))
        self._blocks = []
        for size in np.unique(sizes[sizes > 1]):
            rows = order[sizes[order] == size].reshape(-1, size)
            # Faint links hold a group together, without hiding any order that was found within it.
            weights = (kin.series[rows][:, :, None] == kin.series[rows][:, None]) / size**2
            place, here = np.zeros_like(piece), inside & (sizes[links.row] == size)
            place[rows.ravel()] = np.arange(rows.size)
            a, b = place[links.row[here]], place[links.col[here]]
            weights[a // size, a % size, b % size] += links.data[here]
            weights = weights + weights.transpose(0, 2, 1)
            roughness, vectors = np.linalg.eigh(
                np.eye(size) * weights.sum(axis=2)[:, None] - weights
            )
            self._blocks.append((rows, vectors))
            lasting[rows] = size * (np.arange(size) == 0)
            smooth = 1 / (1 + np.multiply.outer(REACHES, roughness.clip(min=0)))
            fading[:, rows] = smooth / smooth.mean(axis=2, keepdims=True)
        rests = [np.ones(len(piece)), *(1 - h + h * each for h, each in product(FADING, fading))]
        self.variances = np.array(
            [h * lasting + (1 - h) * rest for h, rest in product(LASTING, rests)]
        )

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def turn(self, values: np.ndarray, *, back: bool = False) -> np.ndarray:
        """From samples x columns to patterns x columns, or back."""
        turned = np.array(values, order="C")
        for rows, vectors in self._blocks:
            turning = vectors if back else vectors.transpose(0, 2, 1)
            turned[rows] = turning.astype(turned.dtype) @ turned[rows]
        return turned

    def fit(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each column's likeliest model, and how common each model is (empirical Bayes)."""
        squares = np.square(turned := self.turn(residuals), out=turned)
        scale = np.asarray((1 / self.variances).astype(squares.dtype) @ squares, float) + NEGLIGIBLE
        deviance = len(residuals) * np.log(scale) + np.log(self.variances).sum(axis=1)[:, None]
        likelihood = np.exp((deviance.min(axis=0) - deviance) / 2)
        mix = np.ones(len(likelihood)) / len(likelihood)
        for _ in range(PRIOR_ROUNDS):
            mix = mix * (likelihood @ (1 / (mix @ likelihood))) / likelihood.shape[1]
        return (mix[:, None] * likelihood).argmax(axis=0), mix

    def evened(self, values: np.ndarray, mix: np.ndarray) -> np.ndarray:
        """The values as if from unrelated samples, under the mean model.

        All columns are treated alike, so a linear relation between them survives exactly.
        """
        evened, scale = np.array(values, order="C"), (mix @ self.variances) ** -0.5
        for rows, vectors in self._blocks:
            evening = vectors * scale[rows][:, None] @ vectors.transpose(0, 2, 1)
            evened[rows] = evening.astype(evened.dtype) @ evened[rows]
        return evened

    def whitened(self, residuals: np.ndarray, models: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """The same under each column's own model, with its variance unchanged.

        The ``terms`` that the residuals are net of are fitted again, by generalised least squares.
        Otherwise the error in their slopes would grow with the fast patterns, and link the columns.
        """
        used, model = np.unique(models, return_inverse=True)
        precision, turned = 1 / self.variances[used], self.turn(residuals)
        terms = self.turn(np.column_stack([np.ones(len(terms)), terms]))
        inverses = np.linalg.pinv((precision[:, None] * terms.T) @ terms, 1e-10, hermitian=True)
        weights = precision.T.astype(turned.dtype)[:, model]
        products = terms.T.astype(turned.dtype) @ (weights * turned)
        turned = less(turned, terms, np.einsum("jab,bj->aj", inverses[model], products))
        turned *= np.sqrt(weights, out=weights)
        left = self.turn(turned, back=True)
        left -= left.mean(axis=0)
        left *= np.sqrt(mean_squares(residuals) / (mean_squares(left) + NEGLIGIBLE))
        return left
