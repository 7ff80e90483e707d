"""The partial correlation of each taxon with every other, given its other neighbours."""

import numpy as np
from numba import njit

RIDGE = 1e-6  # keeps the system solvable where two neighbours are copies of each other
TILE = 64  # rows, which stay in the cache while the matrix is made symmetric


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nsz"}, error_model="numpy")
def given_neighbours(matrix: np.ndarray, columns: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The correlation of taxa j and k given j's other neighbours, averaged with that from k's end.

    ``matrix`` holds the correlations, and ``columns`` and ``offsets`` list the neighbours.
    """
    taxa = len(matrix)
    result, left = np.empty((taxa, taxa), np.float32), np.empty(taxa)
    for j in range(taxa):
        given = columns[offsets[j] : offsets[j + 1]]
        size = len(given)
        # Gram-Schmidt: basis[a] is every taxon's covariance with the a-th orthonormal input.
        basis, covariance = np.empty((size, taxa)), matrix[j].copy()
        left[:] = 1 + RIDGE
        for a in range(size):
            row, scale = basis[a], 1 / np.sqrt(max(left[given[a]], RIDGE))
            for k in range(taxa):
                row[k] = matrix[given[a], k] * scale
            for b in range(a):
                share = basis[b, given[a]] * scale
                for k in range(taxa):
                    row[k] -= share * basis[b, k]
            row[given[a]], own = 1 / scale, row[j]
            for k in range(taxa):
                covariance[k] -= own * row[k]
                left[k] -= row[k] * row[k]
        unexplained = max(left[j], RIDGE)
        for k in range(taxa):
            result[j, k] = covariance[k] / np.sqrt(unexplained * max(left[k], RIDGE))

        # For a neighbour, it follows from its slope and from that slope's variance.
        inverse = np.zeros(size)
        for a in range(size):
            slope = variance = 0.0
            for b in range(a, size):
                value = 1.0 * (a == b)
                for c in range(a, b):
                    value -= basis[c, given[b]] * inverse[c]
                inverse[b] = value / basis[b, given[b]]
                slope += inverse[b] * basis[b, j]
                variance += inverse[b] ** 2
            result[j, given[a]] = slope / np.sqrt(slope**2 + variance * unexplained)
        result[j, j] = 0
    for first in range(0, taxa, TILE):
        for j in range(first, taxa):
            for k in range(first, min(first + TILE, j)):
                result[j, k] = result[k, j] = (result[j, k] + result[k, j]) / 2
    return result
