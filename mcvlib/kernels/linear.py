"""Least squares of every taxon on its neighbours, from one covariance matrix."""

import numpy as np
from numba import njit

CONSTANT = 1e-10  # An input with less variance holds only rounding errors.

kernel = njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nsz"}, error_model="numpy")


@kernel
def refit(
    data: np.ndarray,
    covariance: np.ndarray,
    home: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regress each taxon on its neighbours and on the nuisance terms, with a ridge of 1/n.

    ``data`` has a row for each taxon, then for each term, and ``covariance`` is  data @ data.T.
    ``columns`` and ``offsets`` list each taxon's neighbours. A term may be a sum that holds
    taxon j with the weight ``home[j, term]``, so j is first taken out of it.

    Returns the neighbours' coefficients, taxa x terms coefficients, and each training error.
    """
    taxa, n = len(home), data.shape[1]
    terms = len(data) - taxa
    room = terms + 1
    for j in range(taxa):
        room = max(room, offsets[j + 1] - offsets[j] + terms + 1)
    slopes, nuisance, errors = np.empty(len(columns)), np.zeros((taxa, terms)), np.empty(taxa)
    system, inputs = np.empty((min(room, n), min(room, n))), np.empty(room, np.uint32)
    target, solution, damping = np.empty(room), np.empty(room), np.empty(room)
    own = np.empty(room)

    for j in range(taxa):
        degree = offsets[j + 1] - offsets[j]
        size = degree + terms
        for a in range(size):
            inputs[a] = i = columns[offsets[j] + a] if a < degree else taxa + a - degree
            own[a] = 0.0 if a < degree else home[j, a - degree]
            target[a] = covariance[j, i] - own[a] * covariance[j, j]
            variance = covariance[i, i] - own[a] * (covariance[j, i] + target[a])
            solution[a], damping[a] = target[a], variance / n if variance > CONSTANT else 1.0

        if size <= n:
            for a in range(size):
                for b in range(a + 1):
                    system[a, b] = covariance[inputs[a], inputs[b]]
                system[a, a] += damping[a]
            for a in range(degree, size):
                for b in range(a + 1):
                    system[a, b] -= own[a] * covariance[j, inputs[b]] + own[b] * target[a]
            _cholesky_solve(system, solution, size)
        else:
            _solve_wide(data, j, inputs, own, size, damping, system, solution)

        errors[j] = covariance[j, j]
        for a in range(size):
            errors[j] -= solution[a] * (target[a] + damping[a] * solution[a])
            if a < degree:
                slopes[offsets[j] + a] = solution[a]
            else:
                nuisance[j, a - degree] = solution[a]
    return slopes, nuisance, errors


@kernel
def _solve_wide(
    data: np.ndarray,
    j: int,
    inputs: np.ndarray,
    own: np.ndarray,
    size: int,
    damping: np.ndarray,
    system: np.ndarray,
    solution: np.ndarray,
) -> None:
    """The same ridge solution through an n x n system, for more inputs than samples."""
    n = data.shape[1]
    x, dual = np.empty((n, size)), np.empty(n)
    for a in range(size):
        solution[a] = scale = 1 / np.sqrt(damping[a])
        for s in range(n):
            x[s, a] = scale * (data[inputs[a], s] - own[a] * data[j, s])
    for s in range(n):
        dual[s] = data[j, s]
        for t in range(s + 1):
            value = 1.0 * (s == t)
            for a in range(size):
                value += x[s, a] * x[t, a]
            system[s, t] = value
    _cholesky_solve(system, dual, n)
    for a in range(size):
        value = 0.0
        for s in range(n):
            value += x[s, a] * dual[s]
        solution[a] *= value


@kernel
def _cholesky_solve(system: np.ndarray, vector: np.ndarray, size: int) -> None:
    """Solve a positive definite system, given by its lower triangle. Overwrites both.

    The systems are many and small, so a LAPACK call would cost more than its arithmetic.
    """
    for a in range(size):
        for b in range(a + 1):
            value = system[a, b]
            for c in range(b):
                value -= system[a, c] * system[b, c]
            system[a, b] = value * system[b, b] if b < a else 1 / np.sqrt(value)
        value = vector[a]
        for c in range(a):
            value -= system[a, c] * vector[c]
        vector[a] = value * system[a, a]
    for a in range(size - 1, -1, -1):
        vector[a] = value = vector[a] * system[a, a]
        for c in range(a):
            vector[c] -= value * system[a, c]
