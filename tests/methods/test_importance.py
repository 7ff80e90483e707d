import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import zscore

from mcvlib.methods.importance import monotone_signs
from mcvlib.training.transform import curves, regress_out


@pytest.mark.parametrize(
    ("relation", "sign"),
    [
        (lambda x: x, 1),
        (lambda x: -np.exp(x), -1),
        (lambda x: x > 1, 1),
        (lambda x: x**2, 0),
        (lambda x: (x - 0.3) ** 2, 0),
        (lambda x: np.sin(3 * x) + x / 2, 0),
        (lambda x: 0 * x, 0),
    ],
)
def test_only_monotone_relations_get_a_sign(relation, sign):
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    values = zscore(np.column_stack([x, relation(x) + 0.3 * noise]))
    signs = monotone_signs(values, csr_array(1 - np.eye(2)), units=600)
    np.testing.assert_array_equal(signs.toarray(), [[0, sign], [sign, 0]])


def test_curves_and_shifts_are_taken_out_and_the_rest_stays():
    age, batch, rest = np.random.default_rng(0).normal(size=(3, 2000))
    nuisance = zscore(np.column_stack([age, batch > 0]))
    values = np.maximum(age, 0) * 2 + nuisance[:, 1] + rest
    left = regress_out(values - values.mean(), curves(nuisance))
    assert np.mean((left - rest) ** 2) < 0.03
