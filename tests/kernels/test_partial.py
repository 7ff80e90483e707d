import numpy as np
from scipy.sparse import csr_array

from mcvlib.kernels.partial import given_neighbours


def test_partial_correlations_agree_with_the_inverse_of_each_submatrix():
    rng = np.random.default_rng(0)
    matrix = np.corrcoef(rng.normal(size=(70, 70)) @ rng.normal(size=(70, 300)))
    linked = (rng.random((70, 70)) < 0.05) & ~np.eye(70, dtype=bool)
    expected = np.zeros((70, 70))
    for j, k in zip(*np.nonzero(1 - np.eye(70)), strict=True):
        used = [j, k, *(set(np.flatnonzero(linked[j])) - {k})]
        precision = np.linalg.inv(matrix[np.ix_(used, used)])
        expected[j, k] = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    rows = csr_array(linked)
    found = given_neighbours(matrix, rows.indices, rows.indptr)
    np.testing.assert_allclose(found, (expected + expected.T) / 2, atol=1e-5)
