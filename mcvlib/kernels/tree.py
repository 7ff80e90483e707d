"""One regression tree on binned columns: grow it, predict with it, permute its inputs.

`bins` is columns x rows. Indices are unsigned throughout, which spares the inner loops numba's
test for negative ones.
"""

from typing import Any

import numpy as np
from numba import boolean, njit, uint64
from numba.extending import intrinsic

from mcvlib.kernels.bins import N_BINS, SLOT_BITS

# A tally packs a sum of responses (high bits) and a count of rows (low bits) in one integer, so
# that one addition updates both. Splits are therefore chosen on responses rounded to a millionth
# of their range; leaves hold exact means.
COUNT_BITS = 21
MAX_ROWS = 2**COUNT_BITS - 1
RESOLUTION = 2**20
ZERO, ONE = np.uint64(0), np.uint64(1)  # With a plain 0 or 1, an unsigned sum would become signed.
WORD, HALF_WORD = np.uint64(64), np.uint64(32)  # in bits
# The increment, and the shifts and multipliers, of SplitMix64 (Steele, Lea and Flood 2014).
INCREMENT = np.uint64(0x9E3779B97F4A7C15)
SHIFTS = np.uint64(30), np.uint64(27)
MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)

# The best gain so far and its cut, the tally on the left, and the last slot visited.
Scan = tuple[float, np.uint64, int, np.uint64]

# A node owns rows[start:stop]. A leaf has left == 0; otherwise bins up to `cut` of `column` go to
# node `left`, and the rest to `left + 1`.
NODE = np.dtype(
    [(name, "u4") for name in ("start", "stop", "column", "cut", "left")] + [("mean", "f8")],
    align=True,
)


@njit(cache=True, nogil=True)
def draw(state: np.uint64, n: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state of a SplitMix64 generator, and a random integer below n."""
    state += INCREMENT
    z = (state ^ (state >> SHIFTS[0])) * MULTIPLIERS[0]
    z = (z ^ (z >> SHIFTS[1])) * MULTIPLIERS[1]
    return state, ((z >> HALF_WORD) * n) >> HALF_WORD


@intrinsic
def _lowest_bit(typing: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, in one machine instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _scan(
    histogram: np.ndarray, first: np.uint64, occupied: np.uint64, size: int, at: Scan
) -> Scan:
    """Try a cut before each slot marked in `occupied`, counting from `first`, and clear the slot.

    With the responses centred, a split lowers the squared error in proportion to
    (sum on the left)**2 / (rows on the left * rows on the right).
    """
    best, cut, left, previous = at
    while occupied:
        slot = first + _lowest_bit(occupied)  # type: ignore[call-arg]
        n_left = left & MAX_ROWS
        gain = float(left >> COUNT_BITS) ** 2 / float(n_left * (size - n_left))  # NaN at first
        cut = (previous + slot) >> ONE if gain > best else cut
        best = gain if gain > best else best
        left, previous = left + histogram[slot], slot
        histogram[slot] = 0
        occupied &= occupied - ONE
    return best, cut, left, previous


@njit(cache=True, nogil=True, error_model="numpy")
def grow(
    bins: np.ndarray,
    y: np.ndarray,
    rounded: np.ndarray,
    weight: np.ndarray,
    rows: np.ndarray,
    pool: np.ndarray,
    mtry: int,
    node_size: int,
    state: np.uint64,
    nodes: np.ndarray,
) -> np.uint64:
    """Fill `nodes` with a tree on `rows`, each counted `weight` times; return the random state.

    A node of more than `node_size` rows takes the best split of `mtry` columns drawn from `pool`.
    `rows` and `pool` get shuffled.
    """
    tally, histogram = np.empty(len(rows), np.int64), np.zeros(N_BINS, np.int64)
    words = np.zeros(WORD, np.uint64)
    nodes[0].start, nodes[0].stop = 0, len(rows)
    n_nodes, n_done = 1, 0
    while n_done < n_nodes:
        node = nodes[n_done]
        n_done += 1
        start, stop = uint64(node.start), uint64(node.stop)
        size, total, rounded_total = 0, 0.0, 0
        for i in range(start, stop):
            row = rows[i]
            size += weight[row]
            total += weight[row] * y[row]
            rounded_total += weight[row] * rounded[row]
        node.mean, node.left = total / size, 0
        if size <= node_size:
            continue
        centre, varies = int(rounded_total / size), False
        for i in range(start, stop):
            row = rows[i]
            tally[i] = weight[row] * (((rounded[row] - centre) << COUNT_BITS) + 1)
            varies |= rounded[row] != centre
        if not varies:
            continue

        # Candidates compete in 64 wide slots, whose edges move from node to node. Most nodes are
        # tiny, so one machine word marks the slots in use, and only those are visited.
        state, offset = draw(state, ONE << uint64(SLOT_BITS))
        best = 0.0
        for k in range(uint64(mtry)):
            state, skip = draw(state, uint64(len(pool)) - k)
            pool[k], pool[k + skip] = pool[k + skip], pool[k]
            candidate, occupied = uint64(pool[k]), ZERO
            for i in range(start, stop):
                slot = (bins[candidate, rows[i]] + offset) >> uint64(SLOT_BITS)
                histogram[slot] += tally[i]
                occupied |= ONE << slot
            gain = _scan(histogram, ZERO, occupied, size, (best, ZERO, 0, ZERO))[0]
            if gain > best or k == 0:
                best, column = gain, candidate

        # The winner's cut is then chosen among all its bins, which take a word for every 64.
        occupied = ZERO
        for i in range(start, stop):
            slot = uint64(bins[column, rows[i]])
            histogram[slot] += tally[i]
            words[slot // WORD] |= ONE << slot % WORD
            occupied |= ONE << slot // WORD
        scan = 0.0, ZERO, 0, ZERO
        while occupied:
            word: np.uint64 = _lowest_bit(occupied)  # type: ignore[call-arg]
            scan = _scan(histogram, word * WORD, words[word], size, scan)
            words[word] = 0
            occupied &= occupied - ONE
        best, cut = scan[:2]
        if best == 0.0:
            continue

        middle = _partition(rows, start, stop, bins, column, cut)
        node.column, node.cut, node.left = column, cut, n_nodes
        nodes[n_nodes].start, nodes[n_nodes].stop = start, middle
        nodes[n_nodes + 1].start, nodes[n_nodes + 1].stop = middle, stop
        n_nodes += 2
    return state


@njit(cache=True, nogil=True)
def predict(bins: np.ndarray, nodes: np.ndarray, rows: np.ndarray, predicted: np.ndarray) -> None:
    """Write the mean of each row's leaf to `predicted`.

    The rows go down together, which is several times faster than a turn at a time.
    """
    rows, bounds = rows.copy(), np.empty((len(nodes), 2), np.uint64)
    bounds[0, 0], bounds[0, 1] = 0, len(rows)
    n_nodes, n_done = 1, 0
    while n_done < n_nodes:
        node, start, stop = nodes[n_done], bounds[n_done, 0], bounds[n_done, 1]
        n_done += 1
        if node.left:
            middle = _partition(rows, start, stop, bins, node.column, node.cut)
            bounds[n_nodes, 0], bounds[n_nodes, 1] = start, middle
            bounds[n_nodes + 1, 0], bounds[n_nodes + 1, 1] = middle, stop
            n_nodes += 2
        else:
            for i in range(start, stop):
                predicted[rows[i]] = node.mean


@njit(inline="always")
def _partition(
    rows: np.ndarray, start: Any, stop: Any, bins: np.ndarray, column: Any, cut: Any
) -> np.uint64:
    """Put the rows that go left first in rows[start:stop], and return where the others begin."""
    middle = start
    for i in range(start, stop):
        row = rows[i]
        rows[i], rows[middle] = rows[middle], row
        middle += uint64(bins[column, row] <= cut)
    return middle


@njit(cache=True, nogil=True)
def permute(
    bins: np.ndarray,
    y: np.ndarray,
    nodes: np.ndarray,
    rows: np.ndarray,
    predicted: np.ndarray,
    shift: np.ndarray,
    increase: np.ndarray,
) -> None:
    """Add to `increase` the squared error that permuting each column among `rows` costs.

    `rows` come in random order, and a column is permuted by rotating it `shift[column]` places.
    A row is routed again only from the first node at which its new value turns the other way.
    """
    n = uint64(len(rows))
    last_rerouted = np.zeros(len(shift), np.uint64)
    for i in range(n):
        row = rows[i]
        error = (y[row] - predicted[row]) ** 2
        node = nodes[0]
        while node.left:
            column = node.column
            donor = i + shift[column]
            swapped = bins[column, rows[donor - n if donor >= n else donor]]
            right = bins[column, row] > node.cut
            if (right != (swapped > node.cut)) & (last_rerouted[column] <= i):
                last_rerouted[column] = i + ONE
                other = nodes[uint64(node.left) + uint64(not right)]
                while other.left:
                    value = bins[other.column, row]
                    value = swapped if other.column == column else value
                    other = nodes[uint64(other.left) + uint64(value > other.cut)]
                increase[column] += (y[row] - other.mean) ** 2 - error
            node = nodes[uint64(node.left) + uint64(right)]
