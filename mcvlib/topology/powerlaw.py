"""Do degrees follow a power law? The test of Clauset, Shalizi and Newman (2009)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, zeta

LEAST_TAIL, LEAST_DEGREES = 50, 5
SIGNIFICANCE, RESAMPLES = 0.1, 200
EXPONENTS = np.arange(1.5, 5.005, 0.01)


@dataclass(frozen=True)
class ScaleFreeTest:
    """A power law fitted to the upper degrees, and two ways in which it could fail.

    Attributes:
        scale_free: True if the power law fits and clearly beats an exponential tail; False if it
            does not fit or clearly loses; None if there is too little to tell.
        verdict: The result in a sentence.
        exponent: The share of taxa with degree k falls as k to the minus this power.
        min_degree: The degree from which the power law fits best.
        tail: The taxa with that degree or more.
        p_fit: How often a true power law fits as badly. Under 0.1 rules it out.
        z_exponential: Vuong's statistic against an exponential tail; positive favours the law.
    """

    scale_free: bool | None
    verdict: str
    exponent: float = np.nan
    min_degree: int = 0
    tail: int = 0
    p_fit: float = np.nan
    z_exponential: float = np.nan

    def __repr__(self) -> str:
        return self.verdict


class Tail(NamedTuple):
    """A fitted power law, with its Kolmogorov-Smirnov distance from the degrees."""

    distance: float
    exponent: float
    start: int


def fit_power_law(degrees: np.ndarray, rng: np.random.Generator) -> ScaleFreeTest:
    """Fit the tail, test the fit by a bootstrap, and set it against an exponential tail."""
    degrees = degrees[degrees > 0]
    if len(degrees) < LEAST_TAIL:
        return ScaleFreeTest(
            None,
            f"Too little to tell whether the network is scale-free: the test needs {LEAST_TAIL} "
            f"taxa with edges, and there are {len(degrees)}.",
        )
    if (different := len(np.unique(degrees))) < LEAST_DEGREES:
        return ScaleFreeTest(
            None,
            f"Too little to tell whether the network is scale-free: the test needs {LEAST_DEGREES} "
            f"different degrees, and there are {different}.",
        )
    norms = zeta(EXPONENTS[:, None], np.arange(1, degrees.max() + 1))
    distance, exponent, start = fitted = _best_tail(degrees, np.log(norms))
    tail = degrees[degrees >= start]
    p_fit = float(np.mean(_resampled_distances(degrees, fitted, np.log(norms), rng) >= distance))
    z = _against_exponential(tail, fitted)

    answer: bool | None
    law = f"a power law (exponent {exponent:.1f}, from degree {start}, {len(tail):,} taxa)"
    decisive = 2 * ndtr(-abs(z)) < SIGNIFICANCE
    if p_fit < SIGNIFICANCE:
        p = f"p = {p_fit:.2f}" if p_fit >= 0.01 else "p < 0.01"
        answer, verdict = False, f"Not scale-free: {law} does not fit the degrees ({p})."
    elif decisive and z < 0:
        answer, verdict = False, f"Not scale-free: an exponential tail fits better than {law}."
    elif decisive:
        answer = True
        verdict = f"Consistent with scale-free: {law} fits, and beats an exponential tail."
    else:
        answer = None
        verdict = f"Too little to tell: {law} fits, but not clearly better than an exponential."
    return ScaleFreeTest(answer, verdict, exponent, start, len(tail), p_fit, z)


def _best_tail(degrees: np.ndarray, log_norms: np.ndarray) -> Tail:
    """For each start, the likeliest exponent; of those, the closest fit."""
    values, counts = np.unique(degrees, return_counts=True)
    above = counts[::-1].cumsum()[::-1]
    mean_logs = (counts * np.log(values))[::-1].cumsum()[::-1] / above
    tails = []
    for k in np.flatnonzero((above >= LEAST_TAIL) & (values <= log_norms.shape[1])):
        if k and len(values) - k < LEAST_DEGREES:
            break
        exponent = EXPONENTS[np.argmin(EXPONENTS * mean_logs[k] + log_norms[:, values[k] - 1])]
        # The largest gap lies at one side or the other of an observed degree.
        expected = zeta(exponent, [values[k:], values[k:] + 1]) / zeta(exponent, values[k])
        observed = np.array([above[k:], above[k:] - counts[k:]]) / above[k]
        tails.append(Tail(np.abs(expected - observed).max(), float(exponent), int(values[k])))
    return min(tails)


def _resampled_distances(
    degrees: np.ndarray, fitted: Tail, log_norms: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The distances of degrees whose tail truly is the fitted law, each fitted afresh."""
    body = degrees[degrees < fitted.start]
    support = np.arange(fitted.start, 100 * degrees.max())
    law = support**-fitted.exponent
    chances = np.concatenate([np.ones(len(body)), law / law.sum() * (len(degrees) - len(body))])
    drawn = rng.choice(np.r_[body, support], (RESAMPLES, len(degrees)), p=chances / len(degrees))
    return np.array([_best_tail(each, log_norms).distance for each in drawn])


def _against_exponential(tail: np.ndarray, fitted: Tail) -> float:
    excess = tail - fitted.start
    stop = 1 / (1 + excess.mean())
    power = -fitted.exponent * np.log(tail) - np.log(zeta(fitted.exponent, fitted.start))
    ratios = power - np.log(stop) - excess * np.log1p(-stop)
    return float(ratios.mean() / ratios.std() * np.sqrt(len(tail)))
