"""Making conditions alike in all but their associations: in depth, abundance, mean and spread."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from mcvlib._utils.parallel import spread
from mcvlib.kernels.binomial import quantiles
from mcvlib.training.adjustment import Adjustment
from mcvlib.training.samples import Samples
from mcvlib.training.transform import NEGLIGIBLE

#: The share of reads to keep is found by halving this range of its logarithm, to within 1%.
LOG_RANGE, HALVINGS = 10, 10


def with_conditions(samples: Samples, labels: np.ndarray) -> Samples:
    """The samples with their conditions, numbered from 0, among the covariates."""
    return replace(
        samples, design=np.hstack([samples.design, np.eye(labels.max() + 1)[labels, 1:]])
    )


def levelled(samples: Samples, labels: np.ndarray) -> np.ndarray:
    """The taxa net of depth, the covariates, and each condition's own mean and spread.

    A gap becomes 0, the mean of its condition.
    """
    z = Adjustment(replace(with_conditions(samples, labels), scalers=())).residuals()[0]
    seen, result = np.isfinite(samples.values[:, : z.shape[1]]), np.empty(z.shape, np.float32)
    for rows in _members(labels):
        part, count = z[rows] * seen[rows], seen[rows].sum(axis=0)
        part = (part - part.sum(axis=0) / count) * seen[rows]
        variance = np.einsum("ij,ij->j", part, part) / count
        result[rows] = part / np.sqrt(np.where(variance > NEGLIGIBLE, variance, np.inf))
    return result


def thinnings(
    samples: Samples, labels: np.ndarray, draws: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """:func:`levelled`, after each of several draws that drop reads; just one if none need go.

    Counting noise weakens the correlations of a scarce taxon, which no rescaling can undo. So a
    condition with more reads, of one taxon or of all, would seem to have another network.

    Over the draws, each count takes one value from each slice of its distribution (a Latin
    hypercube; McKay et al. 1979), so a mean over them hardly depends on chance.
    """
    is_reads = np.array([block.depth for block in samples.blocks])[samples.block]
    values = np.where(is_reads & samples.recipe.depth, samples.values.round(), samples.values)
    is_reads &= samples.recipe.needs_counts & ~(values % 1).any(axis=0)
    kept = np.ones(values.shape)
    kept[:, is_reads] = kept_shares(values[:, is_reads], labels)[labels]
    thin = (kept < 1) & (values > 0)
    samples, draws = replace(samples, values=values).bare(), draws if thin.any() else 1
    slices = np.repeat(np.arange(draws, dtype=np.uint8)[:, None], thin.sum(), axis=1)
    shared = samples, labels, thin, kept[thin], draws
    tasks = zip(rng.permuted(slices, axis=0), rng.spawn(draws), strict=True)
    return spread(_thinned, [(*shared, *task) for task in tasks])


def kept_shares(counts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Conditions x taxa: the share of reads to keep, for as much counting noise as the noisiest.

    The noise of a log count is about 1 / (count + 1). If each of c reads is kept with chance p,
    its mean is  (1 - (1 - p)^(c + 1)) / ((c + 1) p).

    Example:
        >>> kept_shares(np.array([[9.0], [99.0]]), np.array([0, 1])).round(2).ravel()
        array([1. , 0.1])
    """
    parts = [counts[rows] + 1 for rows in _members(labels)]
    noise = np.array([np.mean(1 / part, axis=0) for part in parts])
    target, shares = noise.max(axis=0), np.ones(noise.shape)
    for part, share, quieter in zip(parts, shares, noise < target, strict=True):
        part, log = part[:, quieter], np.full(quieter.sum(), -LOG_RANGE / 2)
        for step in LOG_RANGE / 2 ** np.arange(2, HALVINGS + 2):
            p = np.exp(log)
            now = -np.mean(np.expm1(part * np.log1p(-p)) / part, axis=0) / p
            log += np.where(now > target[quieter], step, -step)
        share[quieter] = np.exp(log)
    return shares


def _thinned(
    samples: Samples,
    labels: np.ndarray,
    thin: np.ndarray,
    kept: np.ndarray,
    draws: int,
    slices: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    values, share = samples.values.copy(), (slices + rng.random(len(slices))) / draws
    values[thin] = quantiles(values[thin], kept, share, ndtri(share))
    return levelled(replace(samples, values=values), labels)


def _members(labels: np.ndarray) -> list[np.ndarray]:
    return [labels == k for k in range(labels.max() + 1)]
