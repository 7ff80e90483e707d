"""Folds and subsamples. All of them take whole groups."""

import numpy as np

OUTER_FOLDS, INNER_FOLDS = 3, 5
MIN_GROUPS, SAMPLES_PER_FOLD = 3, 3


def assign_folds(groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """The fold of each sample: shuffled groups, largest first, each join the smallest fold.

    >>> assign_folds(np.array([0, 0, 0, 1, 2, 2]), folds=2, seed=0)
    array([0, 0, 0, 1, 1, 1])
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, filled = np.empty(len(sizes), dtype=int), [0] * folds
    for each in order[np.argsort(-sizes[order], kind="stable")]:
        fold_of[each] = smallest = filled.index(min(filled))
        filled[smallest] += sizes[each]
    return fold_of[group]


def inner_fold_count(groups: np.ndarray, wanted: int) -> int:
    """As many folds as wanted, or fewer (down to 2), so each has a group and two samples."""
    return max(2, min(wanted, len(np.unique(groups)), len(groups) // 2))


def disjoint_subsamples(
    groups: np.ndarray, size: int, rng: np.random.Generator, most: int = 1
) -> list[np.ndarray]:
    """Up to ``most`` sets of rows that share no group, each just reaching ``size`` samples."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    subsamples: list[np.ndarray] = []
    taken, filled = [], 0
    for each in rng.permutation(len(sizes)):
        taken.append(each)
        filled += sizes[each]
        if filled >= size:
            subsamples.append(np.flatnonzero(np.isin(group, taken)))
            taken, filled = [], 0
            if len(subsamples) == most:
                break
    return subsamples


def check_enough(groups: np.ndarray, outer_folds: int = 2, what: str = "The table") -> None:
    """Refuse samples that are too few to split; the default suits tuning alone."""
    samples_needed = SAMPLES_PER_FOLD * outer_folds
    if len(groups) < samples_needed:
        raise ValueError(
            f"{what} has {len(groups)} usable sample{'s' * (len(groups) != 1)}, and "
            f"cross-validation needs at least {samples_needed}."
        )
    found, groups_needed = len(np.unique(groups)), max(MIN_GROUPS, outer_folds)
    if found < groups_needed:
        raise ValueError(
            f"{what} has {found} group{'s' * (found != 1)}, and folds of whole groups need at "
            f"least {groups_needed}. Give that column as a covariate instead of as groups."
        )
