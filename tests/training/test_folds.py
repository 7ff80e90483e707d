import numpy as np
import pytest

from mcvlib.training.folds import assign_folds, check_enough, disjoint_subsamples, inner_fold_count


@pytest.mark.parametrize("seed", range(10))
def test_folds_and_subsamples_take_whole_groups(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 25, 90)
    fold, largest = assign_folds(groups, 5, seed), np.bincount(groups).max()
    assert all(len(set(fold[groups == group])) == 1 for group in set(groups))
    assert np.ptp(np.bincount(fold, minlength=5)) <= largest

    subsamples = disjoint_subsamples(groups, 20, rng, most=3)
    assert len(subsamples) == 3
    assert len(set(np.concatenate(subsamples))) == sum(map(len, subsamples))
    for rows in subsamples:
        assert 20 <= len(rows) < 20 + largest
        assert np.isin(groups, groups[rows]).sum() == len(rows)


def test_folds_follow_the_seed():
    first, again, other = (assign_folds(np.arange(30), 3, seed) for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()


def test_inner_folds_shrink_with_samples_and_groups():
    assert [inner_fold_count(np.arange(n), 5) for n in (4, 7, 10, 99)] == [2, 3, 5, 5]
    assert inner_fold_count(np.arange(60) % 3, 5) == 3


def test_too_few_samples_or_groups_say_how_many_are_needed():
    with pytest.raises(ValueError, match=r"3 usable samples.*at least 9"):
        check_enough(np.arange(3), 3)
    with pytest.raises(ValueError, match=r"2 groups.*at least 3.*covariate"):
        check_enough(np.arange(40) % 2)
