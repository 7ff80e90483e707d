import numpy as np

from mcvlib.kernels.bins import N_BINS, SLOT_BITS, bin_columns


def test_bins_keep_order_and_ties():
    column = np.random.default_rng(0).lognormal(0, 3, 9000).round(2)
    bins = bin_columns(column[:, None])[0].astype(int)
    order = np.argsort(column)
    assert (np.diff(bins[order]) >= 0).all()
    assert (np.diff(bins[order])[np.diff(column[order]) == 0] == 0).all()
    assert (bins.min(), bins.max()) == (0, N_BINS - 1)


def test_few_values_never_share_a_wide_slot():
    bins = bin_columns(np.geomspace(1, 1e9, 63)[:, None])[0]
    assert np.diff(bins).min() >= 2**SLOT_BITS


def test_a_held_out_value_joins_the_nearest_training_value():
    train, held_out = np.random.default_rng(0).lognormal(size=(2, 300, 3)).round(3)
    held_out += 1e-4
    bins = bin_columns(train, held_out)
    nearest = abs(held_out[:, None] - train).argmin(axis=1).T
    np.testing.assert_array_equal(bins[:, 300:], np.take_along_axis(bins, nearest, axis=1))


def test_held_out_rows_move_no_bin_and_stay_in_range():
    train = np.column_stack([np.random.default_rng(0).normal(size=200), np.ones(200)])
    bins = bin_columns(train, np.array([[-1e9, -5.0], [1e9, 5.0]]))
    np.testing.assert_array_equal(bins[:, :200], bin_columns(train))
    np.testing.assert_array_equal(bins[:, 200:], [[0, N_BINS - 1], [0, 0]])
