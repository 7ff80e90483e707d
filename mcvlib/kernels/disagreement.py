"""How far the correlations of several sets of samples lie apart. Pairs go as in triu_indices."""

import numpy as np
from numba import njit

ONE = np.float32(1)
FAST = {"contract", "reassoc", "nsz", "arcp", "nnan", "ninf"}


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def disagreement(
    products: np.ndarray,
    means: np.ndarray,
    scales: np.ndarray,
    variances: np.ndarray,
    lasting: np.ndarray,
    threshold: np.float32,
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's weighted sum of squares of Fisher's z, and each taxon's degree in each set.

    In set k, taxa j and i have the correlation
    (products[k, j, i] - means[k, j] means[k, i]) scales[k, j] scales[k, i],  and its z has the
    variance  variances[k, 0] + variances[k, 1] lasting[j] lasting[i].  A degree counts the
    correlations whose size reaches ``threshold``.

    Fisher's z is a Pade approximant, within 1% up to 0.7. Unlike the real one it is finite at 1,
    which two rare taxa reach by meeting in one sample.
    """
    sets, taxa = means.shape
    result = np.empty(taxa * (taxa - 1) // 2, np.float32)
    degrees, sums = np.zeros((sets, taxa), np.float32), np.empty((3, taxa), np.float32)
    first = 0
    for j in range(taxa - 1):
        size, stays = taxa - 1 - j, lasting[j + 1 :]
        sums[:, :size] = 0
        weights, firsts, seconds = sums[0], sums[1], sums[2]
        for k in range(sets):
            row, mean, scale = products[k, j, j + 1 :], means[k, j + 1 :], scales[k, j + 1 :]
            own_mean, own_scale, degree = means[k, j], scales[k, j], degrees[k, j + 1 :]
            alone, together, linked = variances[k, 0], variances[k, 1] * lasting[j], np.float32(0)
            for i in range(size):
                r = min(max((row[i] - own_mean * mean[i]) * own_scale * scale[i], -ONE), ONE)
                z = r * (ONE - np.float32(4 / 15) * r * r) / (ONE - np.float32(0.6) * r * r)
                weight = ONE / (alone + together * stays[i])
                weights[i] += weight
                firsts[i] += weight * z
                seconds[i] += weight * z * z
                strong = np.float32(abs(r) >= threshold)
                degree[i] += strong
                linked += strong
            degrees[k, j] += linked
        found = result[first : first + size]
        for i in range(size):
            found[i] = max(seconds[i] - firsts[i] * firsts[i] / weights[i], np.float32(0))
        first += size
    return result, degrees


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def influence(z: np.ndarray, ends: np.ndarray, r: np.ndarray) -> np.ndarray:
    """Each pair's sum, over runs of rows, of the run's squared pull on their correlation ``r``.

    A row pulls on the correlation of standardised x and y by  xy - r (xx + yy) / 2.
    """
    taxa = z.shape[1]
    result, pull = np.zeros(taxa * (taxa - 1) // 2, np.float32), np.zeros(taxa, np.float32)
    first = 0
    for j in range(taxa - 1):
        size, start = taxa - 1 - j, 0
        found, half = result[first : first + size], r[j, j + 1 :] / np.float32(2)
        for end in ends:
            for row in range(start, end):
                x, y = z[row, j], z[row, j + 1 :]
                for i in range(size):
                    pull[i] += x * y[i] - half[i] * (x * x + y[i] * y[i])
            for i in range(size):
                found[i] += pull[i] * pull[i]
                pull[i] = 0
            start = end
        first += size
    return result
