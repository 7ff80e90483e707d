"""Quantiles of the binomial distribution, for which SciPy's exact search is too slow."""

import numpy as np
from numba import njit

NEARLY_NORMAL = 16  # From this variance, a normal curve with the right skew is within one read.


@njit(cache=True, nogil=True)
def quantiles(
    trials: np.ndarray, chance: np.ndarray, share: np.ndarray, deviate: np.ndarray
) -> np.ndarray:
    """The least count that has this ``share`` at or below it, for each entry of flat arrays.

    ``deviate`` holds the same shares as quantiles of the standard normal distribution.
    """
    result = np.empty(len(trials))
    for i in range(len(trials)):
        n, p, u, z = trials[i], chance[i], share[i], deviate[i]
        variance = n * p * (1 - p)
        if variance >= NEARLY_NORMAL:
            near = n * p + np.sqrt(variance) * z + (1 - 2 * p) * (z * z - 1) / 6
            result[i] = min(max(np.rint(near), 0), n)
            continue
        failures = p > 0.5  # Counting the rarer outcome takes few steps.
        rare, left = min(p, 1 - p), 1 - u if failures else u
        count, mass = 0, (1 - rare) ** n
        while left > mass and count < n and mass > 0:
            left -= mass
            mass *= (n - count) / (count + 1) * rare / (1 - rare)
            count += 1
        result[i] = n - count if failures else count
    return result
