"""Finding related samples from the table itself, and the units that folds must keep together."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import bdtrc, ndtr, ndtri

from mcvlib._utils.checks import counted
from mcvlib._utils.parallel import workers
from mcvlib._utils.spelling import option
from mcvlib.tables.times import as_numbers
from mcvlib.training.adjustment import Adjustment
from mcvlib.training.folds import INNER_FOLDS, MIN_GROUPS
from mcvlib.training.kinship import Kin, pieces
from mcvlib.training.samples import Samples
from mcvlib.training.transform import NEGLIGIBLE, standardise

FEWEST_TAXA, FEWEST_SAMPLES = 15, 12  # With fewer, strangers look alike too often.
MOST_TAXA = 500  # The commonest ones; more add time, and little evidence.
DAMPED_SHARE = 0.1  # of the principal components are cut down, so that no guild passes for kinship
FALSE_SHARE = 0.05  # of the pairs that are called related may be strangers (Benjamini-Hochberg)
COMPARED = 200  # samples show how alike strangers are
LEAST_Z = 2.3  # A pair that is less alike could pass only if a fifth of all pairs did.
LARGEST_R = 0.99  # keeps Fisher's z finite for copies
ROWS_AT_ONCE = 1000  # which bounds memory
CLOSE = 0.05  # of the samples lie between two that are close in a column
MATCH = 0.3  # A column matches if this share of the pairs agree in it, beyond chance.
MATCH_BY_LUCK = 0.01  # Of many columns, one would match a few pairs anyway.
TYPED = 0.01  # in favour of numbers and dates, over ids that were numbered in the same order
STRETCHES = 10  # A long series is cut into about this many, two for each inner fold.


def with_relatives(samples: Samples) -> Samples:
    """The samples with their ``kin``, and with groups that hold relatives together."""
    table, n = samples.table, len(samples)
    series, times = samples.groups, table.times()
    if times is not None:
        times = times[table.cells.index.get_indexer(samples.ids)]
        series = series if table.groups else np.zeros(n, dtype=int)
    order = samples.order()  # so that ties fall the same way in any order of the rows
    kin = Kin(series, times, csr_array((n, n))).take(order)
    if n >= FEWEST_SAMPLES and len(samples.taxa) >= FEWEST_TAXA:
        with workers(1):  # On a busy machine, BLAS threads make the eigenvectors 100 times slower.
            kin = kin._replace(found=_look_alikes(_profiles(samples.take(order))))
    if not (kin.found.nnz or kin.chain().nnz):
        return samples
    restore = np.argsort(order)
    samples = replace(samples, groups=_units(kin)[restore], kin=(kin := kin.take(restore)))
    return replace(samples, on_kin=_notes(kin, samples))


def _notes(kin: Kin, samples: Samples) -> tuple[str, ...]:
    table, notes = samples.table, []
    if table.time:
        within = f" within each {table.groups}" * bool(table.groups)
        notes.append(f"Samples that are close in {table.time}{within} are weighed as related.")
    a, b = kin.found.nonzero()
    a, b = (each[kin.series[a] != kin.series[b]] for each in (a, b))
    if len(a):
        beyond = f", beyond those with the same {table.groups}" * bool(table.groups)
        notes.append(
            f"Found {counted(len(a), 'pair')} of look-alike samples{beyond}, among "
            f"{len(np.union1d(a, b)):,} of the {len(samples):,}. They are weighed as related, and "
            f"kept together in folds.{_match(table.metadata.loc[samples.ids], a, b)}"
        )
    return tuple(notes)


def _match(metadata: pd.DataFrame, a: np.ndarray, b: np.ndarray) -> str:
    """The column in which these pairs agree, or lie close, furthest beyond chance."""
    matches: dict[tuple, tuple[float, float]] = {}
    for name, values in metadata.items():
        codes = pd.factorize(values)[0]
        sizes, agree = np.bincount(codes + 1)[1:], (codes[a] == codes[b]) & (codes[a] >= 0)
        chance = float(sizes @ (sizes - 1) / len(codes) / (len(codes) - 1))
        matches[name, "have the same", "groups"] = agree.mean(), chance
        with suppress(ValueError):
            if len(sizes) > 1 / CLOSE:
                ranks = pd.Series(as_numbers(values.dropna())[0], values.dropna().index).rank(
                    pct=True
                )
                ranks = ranks.reindex(values.index).to_numpy()
                typed = TYPED * (values.dtype.kind in "iufM")
                close = abs(ranks[a] - ranks[b]) <= CLOSE
                matches[name, "lie close in", "time"] = close.mean(), 2 * CLOSE - typed
    excess = {key: share - chance for key, (share, chance) in matches.items()}
    best = max(excess, key=excess.__getitem__, default=None)
    share, chance = matches[best] if best else (0, 1)
    luck = len(matches) * bdtrc(round(share * len(a)) - 1, len(a), chance)
    if best is None or excess[best] < MATCH + 1 / len(a) or luck > MATCH_BY_LUCK:
        return " No column of the metadata matches them." * bool(len(metadata.columns))
    name, how, role = best
    usable = metadata[name].notna().all() and metadata[name].nunique() >= MIN_GROUPS
    role = role if usable else "covariates" * bool(metadata[name].notna().all())
    advice = f"; if that is why, give {option(f'{role}={name!r}')}" * bool(role)
    return f" Of those pairs, {share:.0%} {how} {name}{advice}."


def _units(kin: Kin) -> np.ndarray:
    """Sets of relatives, if there are enough for folds; otherwise stretches of them."""
    chain, n = kin.chain(), len(kin.series)
    named, whole = pieces([chain], n), pieces([chain, kin.found], n)
    if whole.max() + 1 >= INNER_FOLDS and np.bincount(whole).max() <= n / 3:
        return whole
    largest = max(n / STRETCHES, 2)
    if kin.times is not None and named.max() + 1 < INNER_FOLDS:
        return _stretches(kin, largest)
    # Named groups stay whole, and are joined as far as they stay small.
    joined = pieces([chain, kin.found], largest)
    return np.where(np.bincount(named)[named] > largest, n + named, joined)


def _stretches(kin: Kin, largest: float) -> np.ndarray:
    order = np.lexsort((kin.times, kin.series))  # type: ignore[arg-type]
    stretch = np.argsort(order) // largest
    return np.unique(np.column_stack([kin.series, stretch]), axis=0, return_inverse=True)[1].ravel()


def _profiles(samples: Samples) -> np.ndarray:
    """The commonest taxa, net of depth and covariates."""
    prevalence = np.count_nonzero(samples.values[:, : len(samples.taxa)], axis=0)
    kept = np.zeros(len(samples.columns), dtype=bool)
    kept[np.argsort(-prevalence, kind="stable")[:MOST_TAXA]] = True
    return standardise(Adjustment(samples.only(kept)).residuals()[0])


def _look_alikes(profiles: np.ndarray) -> csr_array:
    """The pairs of samples that are more alike than strangers are, with their correlations.

    Damping the largest components uncovers relatives behind guilds and gradients. But a few
    subjects with many visits are such components, so the profiles are also tried as they are.
    """
    small = profiles if len(profiles) > profiles.shape[1] else profiles.T
    variances, axes = np.linalg.eigh(small.T @ small)
    count = max(1, int(DAMPED_SHARE * len(variances)))
    axes, lost = axes[:, -count:], 1 - np.sqrt(abs(variances[-count - 1] / variances[-count:]))
    damped = small - (small @ axes * lost) @ axes.T
    return _outliers(damped if small is profiles else damped.T).maximum(_outliers(profiles))


def _outliers(profiles: np.ndarray) -> csr_array:
    """Fisher's z of each pair is set against the bulk of all pairs, and of its samples' pairs."""
    n = len(profiles)
    unit = (profiles / (np.linalg.norm(profiles, axis=1, keepdims=True) + NEGLIGIBLE)).astype("f4")
    usual = np.arctanh((unit @ unit[:: 1 + n // COMPARED].T).clip(-LARGEST_R, LARGEST_R))
    centre = np.median(usual)
    spreads = np.median(abs(usual - centre), axis=1) / ndtri(0.75) + NEGLIGIBLE
    spread, parts = np.median(spreads), []
    for first in range(0, n, ROWS_AT_ONCE):
        r = unit[first : first + ROWS_AT_ONCE] @ unit[first:].T
        a, b = np.nonzero(r > np.tanh(centre + LEAST_Z * spread))
        parts.append([each[a < b] for each in (r[a, b].clip(max=LARGEST_R), first + a, first + b)])
    r, a, b = map(np.concatenate, zip(*parts, strict=True))
    p = ndtr((centre - np.arctanh(r, dtype=float)) / np.sqrt(spreads[a] * spreads[b]).clip(spread))
    ordered = np.sort(p)
    passing = ordered[ordered <= FALSE_SHARE * np.arange(1, len(p) + 1) / (n * (n - 1) / 2)]
    kept = p <= passing.max(initial=-1)
    return csr_array((r[kept].astype(float), (a[kept], b[kept])), shape=(n, n))
