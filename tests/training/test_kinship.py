"""Taking kinship out, against the mixed model and the autoregression that it stands for."""

import numpy as np
from scipy.linalg import block_diag
from scipy.signal import lfilter
from scipy.sparse import csr_array

from mcvlib.training.kinship import Kin, Modes, pieces


def named(series, times=None):
    return Kin(np.array(series), times, csr_array((len(series),) * 2))


def covariance(modes, mix):
    whitening = modes.evened(np.eye(modes.variances.shape[1]), mix)
    return np.linalg.inv(whitening @ whitening)


def test_repeated_visits_get_the_covariance_of_a_mixed_model():
    sizes, rng = [1, 2, 3, 5] * 10, np.random.default_rng(0)
    expected = block_diag(*(0.6 + 0.4 * np.eye(size) for size in sizes))
    values = np.linalg.cholesky(expected) @ rng.normal(size=(len(expected), 400))
    modes = Modes(named(np.repeat(np.arange(40), sizes)))
    np.testing.assert_allclose(covariance(modes, modes.fit(values)[1]), expected, atol=0.03)


def test_each_taxon_of_a_series_loses_its_own_autocorrelation():
    rng, memories = np.random.default_rng(0), np.repeat([0, 0.5, 0.9], 30)
    values = np.column_stack([lfilter([1], [1, -m], rng.normal(size=300)) for m in memories])
    values -= values.mean(axis=0)
    modes = Modes(named([0] * 300, np.arange(300.0)))
    left = modes.whitened(values, modes.fit(values)[0], np.empty((300, 0)))
    lagged = np.mean(left[1:] * left[:-1], axis=0) / left.var(axis=0)
    assert abs(lagged.reshape(3, 30).mean(axis=1)).max() < 0.06
    np.testing.assert_allclose(left.var(axis=0), values.var(axis=0))


def test_a_longer_gap_is_a_weaker_link_and_groups_are_not_linked():
    chain = named([0, 0, 0, 0, 1], np.array([11.0, 0, 1, 2, 3])).chain().toarray()
    assert dict(zip(zip(*chain.nonzero(), strict=True), chain[chain > 0], strict=True)) == {
        (1, 2): 1,
        (2, 3): 1,
        (3, 0): 1 / 9,
    }


def test_a_large_set_is_cut_at_its_weakest_link():
    links = csr_array(([3.0, 1, 2, 2], ([0, 1, 2, 4], [1, 2, 3, 5])), shape=(7, 7))
    assert len(set(pieces([links], 4))) == 3
    a, b, c, d, *_ = pieces([links], 3)
    assert a == b != c == d
