"""The LASSO and the graphical lasso: two solvers on one loop of coordinate descent, `_regress`."""

from typing import Any

import numpy as np
from numba import njit

from mcvlib.kernels.sparse import SparseRows, grown

MAX_PASSES = 50_000  # Far more than any fit takes: reaching it means that the descent diverges.
LANES = 8  # Numbers in a cache line. Active sets are padded to it, so loops have no remainder.
BATCH = 16  # Columns written together. One at a time would fetch a cache line for every number.
ROUGH = 0.1  # A rough descent ends when its steps have shrunk to this share of the first.
SLACK = 0.01  # A rough fit stands if it leaves this x level unexplained; exact ones leave far more.
ROW_ERROR = 0.2  # Errors of a row's coefficients add up in W, so they get this share of its bound.
MULTIPLIER, INCREMENT = 1664525, 1013904223  # Numerical Recipes' 32-bit random generator

# No reassociation: it would turn the exact zeros of soft thresholding into rounding errors.
kernel = njit(cache=True, nogil=True, fastmath={"contract", "nsz", "nnan"}, error_model="numpy")


def lasso(
    gram: np.ndarray, level: float, eased: SparseRows, start: SparseRows, tolerance: float
) -> tuple[SparseRows, np.ndarray]:
    """For each taxon j, minimise  b'Gb / 2 - G[j]'b + sum(penalty * |b|),  with b[j] = 0.

    G is ``gram``, with a unit diagonal. The penalty is ``level``, except for the pairs that
    ``eased`` lists. Returns each taxon's b as a row, and b'Gb, the variance of its fitted values.
    """
    solution, explained = _lasso(gram, level, eased, start, tolerance)
    if np.isinf(explained).any():
        raise failure("lasso", level)
    return solution, explained


def failure(name: str, level: float) -> ValueError:
    """A failed fit is reported, never replaced by another estimator."""
    return ValueError(
        f"{name} did not converge at penalty {level:.3g}. Use a higher level, or a higher floor "
        "in the recipe."
    )


@kernel
def _lasso(
    gram: np.ndarray, level: float, eased: SparseRows, start: SparseRows, tolerance: float
) -> tuple[SparseRows, np.ndarray]:
    solution, explained, work = _room(start)
    for j in range(len(gram)):
        size, explained[j] = _regress(gram, gram, j, j, level, eased, start, tolerance, 0.0, work)
        solution = _with_row(solution, j, size, work)
        if explained[j] == np.inf:
            return start, explained
    return _trimmed(solution), explained


@kernel
def graphical_sweep(
    w: np.ndarray,
    s: np.ndarray,
    level: float,
    eased: SparseRows,
    start: SparseRows,
    tolerance: float,
    stride: float,
    rough: bool,
) -> tuple[SparseRows, np.ndarray, float]:
    """One sweep to maximise  log det W,  with  |W - S| <= penalty  and a unit diagonal.

    The inverse of that W is the graphical lasso's precision matrix (Friedman, Hastie and Tibshirani
    2008). The best row j, given the others, is Wb, where b is the LASSO of S[j] on W. Each row and
    column in turn moves ``stride`` (1 to 2) times the way there, in place.

    Returns each taxon's b and b'Wb, and how many entries of W had still to move by over the
    tolerance (infinite on failure).
    """
    solution, explained, work = _room(start)
    active, beta, gradient = work[:3]
    taxa, unsettled, ceiling = len(w), 0.0, 1 - SLACK * level if rough else 0.0
    for j in range(taxa):
        behind = j - j % BATCH
        _catch_up(w, j, behind, j)
        size, explained[j] = _regress(
            w, s, j, behind, level, eased, start, ROW_ERROR * tolerance, ceiling, work
        )
        if explained[j] >= 1:
            return start, explained, np.inf
        solution = _with_row(solution, j, size, work)

        gradient[j], drift, moved = 0.0, 0.0, 0
        for a in range(size):
            drift += beta[a] * (s[j, active[a]] - gradient[active[a]] - w[j, active[a]])
        # Within this bound, W is still positive definite after the longer step.
        length = stride if 4 * drift * (stride - 1) < (1 - explained[j]) * (2 - stride) else 1.0
        for i in range(taxa):
            step = s[j, i] - gradient[i] - w[j, i]
            moved += abs(step) > tolerance
            w[j, i] += length * step
        unsettled += moved
        for i in range(behind, j):
            w[i, j] = w[j, i]
        for i in range(taxa if (j + 1) % BATCH == 0 or j + 1 == taxa else 0):
            _catch_up(w, i, behind, j + 1)
    return _trimmed(solution), explained, unsettled


@njit(inline="always")
def _regress(
    gram: np.ndarray,
    targets: np.ndarray,
    j: int,
    behind: int,
    level: float,
    eased: SparseRows,
    start: SparseRows,
    tolerance: float,
    ceiling: float,
    work: tuple,
) -> tuple[int, float]:
    """Minimise  b'Gb / 2 - targets[j]'b + sum(penalty * |b|),  with b[j] = 0.

    Leaves the active taxa, their b and  targets[j] - Gb  in ``work``. Returns their number, and
    b'Gb (infinite on failure). A rough answer will do if its b'Gb is below ``ceiling``.
    Columns ``behind`` to j of G are out of date, and are taken from its rows.
    """
    active, beta, gradient, penalty, barrier, order, packed = work
    taxa, size, roughness = len(gram), 0, ROUGH
    # An inactive taxon enters when its gradient passes its barrier.
    for i in range(taxa):
        barrier[i] = level
    for at in range(eased[2][j], eased[2][j + 1]):
        barrier[eased[1][at]] = eased[0][at]
    barrier[j] = np.inf
    for at in range(start[2][j], start[2][j + 1]):
        i = start[1][at]
        active[size], beta[size], penalty[size] = i, start[0][at], barrier[i]
        barrier[i], size = np.inf, size + 1
        _catch_up(gram, i, behind, j)

    # Descend on a packed copy of the active block, then look among all taxa for more.
    while True:
        width = (size + LANES - 1) // LANES * LANES
        block = packed[: width * width].reshape((width, width))
        for a in range(size, width):
            active[a], beta[a], penalty[a] = j, 0.0, np.inf
        for a in range(width):
            gradient[a], order[a] = targets[j, active[a]], a
        for a in range(0, size, 4):
            p, q, r, s = active[a], active[a + 1], active[a + 2], active[a + 3]
            for b in range(width):
                i = active[b]
                four = gram[p, i], gram[q, i], gram[r, i], gram[s, i]
                block[a, b], block[a + 1, b], block[a + 2, b], block[a + 3, b] = four
        _subtract(gradient, width, block, order, beta, size)
        if not _settle(gradient, width, block, order, beta, penalty, size, tolerance, roughness):
            return size, np.inf

        for i in range(taxa):
            gradient[i] = targets[j, i]
        _subtract(gradient, taxa, gram, active, beta, size)
        explained, waiting = 0.0, 0
        for a in range(size):
            explained += beta[a] * (targets[j, active[a]] - gradient[active[a]])
        for i in range(taxa):
            waiting += abs(gradient[i]) > barrier[i] + tolerance
        if not waiting and (roughness == 0 or size == 0 or explained < ceiling):
            return size, explained
        if explained >= ceiling:
            roughness = 0.0
        for i in range(taxa if waiting else 0):
            if abs(gradient[i]) > barrier[i] + tolerance:
                active[size], beta[size], penalty[size] = i, 0.0, barrier[i]
                step = _move(beta, penalty, size, gradient[i], 0.0)
                barrier[i], size = np.inf, size + 1
                _catch_up(gram, i, behind, j)
                for k in range(taxa):
                    gradient[k] -= step * gram[i, k]


@njit(inline="always")
def _room(start: SparseRows) -> tuple[SparseRows, np.ndarray, tuple]:
    """Room for a solution, for each taxon's b'Gb, and for the work of `_regress`."""
    taxa = len(start[2]) - 1
    solution = np.empty_like(start[0]), np.empty_like(start[1]), np.zeros_like(start[2])
    n = taxa + LANES
    active, order = np.empty(n, np.uint32), np.empty(n, np.uint32)
    work = active, np.empty(n), _aligned(n), np.empty(n), np.empty(n), order, _aligned(n * n)
    return solution, np.zeros(taxa), work


@njit(inline="always")
def _with_row(solution: SparseRows, j: int, size: int, work: tuple) -> SparseRows:
    """The solution, with the coefficients that are not zero as its row j."""
    (values, columns, offsets), (active, beta) = solution, work[:2]
    end = offsets[j]
    if end + size > len(values):
        values, columns = grown(values, end + size), grown(columns, end + size)
    for a in range(size):
        values[end], columns[end] = beta[a], active[a]
        end += beta[a] != 0
    offsets[j + 1] = end
    return values, columns, offsets


@njit(inline="always")
def _trimmed(solution: SparseRows) -> SparseRows:
    values, columns, offsets = solution
    return values[: offsets[-1]], columns[: offsets[-1]], offsets


@njit(inline="always")
def _catch_up(gram: np.ndarray, row: int, first: int, end: int) -> None:
    """Copy a row's entries in these columns from their mirror images."""
    for k in range(np.uint32(first), np.uint32(end)):
        gram[np.uint32(row), k] = gram[k, np.uint32(row)]


@njit(inline="always")
def _aligned(size: int) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector write straddles two."""
    spare = np.empty(size + LANES)
    first = LANES - np.int64(spare.ctypes.data) // spare.itemsize % LANES
    return spare[first : first + size]


@njit(inline="always")
def _settle(
    gradient: np.ndarray,
    width: int,
    block: np.ndarray,
    order: np.ndarray,
    beta: np.ndarray,
    penalty: np.ndarray,
    size: int,
    tolerance: float,
    roughness: float,
) -> bool:
    """Descend until steps fall below the tolerance, or below ``roughness`` times the first.

    Coordinates go in fours, which share one update of the gradient. The fours are shuffled on each
    pass: in a fixed order, taxa that all correlate with each other converge several times slower.
    """
    fours, state = (size + 3) // 4, np.uint32(size)
    for done in range(MAX_PASSES):
        for k in range(fours):
            state = np.uint32(state * MULTIPLIER + INCREMENT)
            other = (np.uint64(state) * np.uint64(k + 1)) >> np.uint64(32)
            order[k] = order[other]
            order[other] = 4 * k
        largest = 0.0
        for k in range(fours):
            p = order[k]
            q, r, s = np.uint32(p + 1), np.uint32(p + 2), np.uint32(p + 3)
            dp = _move(beta, penalty, p, gradient[p], 0.0)
            dq = _move(beta, penalty, q, gradient[q], dp * block[p, q])
            dr = _move(beta, penalty, r, gradient[r] - dp * block[p, r], dq * block[q, r])
            left = gradient[s] - dp * block[p, s] - dq * block[q, s]
            ds = _move(beta, penalty, s, left, dr * block[r, s])
            largest = max(largest, max(max(abs(dp), abs(dq)), max(abs(dr), abs(ds))))
            _subtract_four(gradient, width, block, (p, q, r, s), (dp, dq, dr, ds))
        if done == 0:
            tolerance = max(tolerance, roughness * largest)
        if largest <= tolerance:
            return True
    return False


@njit(inline="always")
def _move(beta: np.ndarray, penalty: np.ndarray, a: Any, gradient: float, less: float) -> float:
    """Set one coefficient to its best value at  gradient - less,  and return the step.

    This is soft thresholding, arranged so that little has to wait for ``less``, which comes late.
    """
    step = min(max(-beta[a], gradient - penalty[a] - less), gradient + penalty[a] - less)
    beta[a] += step
    return step


@njit(inline="always")
def _subtract(
    gradient: np.ndarray,
    width: int,
    gram: np.ndarray,
    rows: np.ndarray,
    beta: np.ndarray,
    size: int,
) -> None:
    """Take ``beta`` times these rows from the gradient."""
    for a in range(0, size, 4):
        four = rows[a], rows[a + 1], rows[a + 2], rows[a + 3]
        _subtract_four(
            gradient, width, gram, four, (beta[a], beta[a + 1], beta[a + 2], beta[a + 3])
        )


@njit(inline="always")
def _subtract_four(
    gradient: np.ndarray, width: int, gram: np.ndarray, rows: tuple, times: tuple
) -> None:
    (p, q, r, s), (a, b, c, d) = rows, times
    for i in range(width):
        gradient[i] = (
            gradient[i] - a * gram[p, i] - b * gram[q, i] - c * gram[r, i] - d * gram[s, i]
        )
