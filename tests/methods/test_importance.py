import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import zscore

from mcvlib.methods.importance import monotone_signs, screen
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


@pytest.mark.parametrize(
    "relation", [np.negative, np.square, np.abs, lambda x: x > 1.5, lambda x: np.cos(2 * x)]
)
def test_the_screen_finds_a_link_of_any_shape_among_many_taxa(relation):
    values = np.random.default_rng(0).normal(size=(300, 400))
    values[:, 0] += 0.5 * zscore(relation(values[:, 7]).astype(float))
    values[:, 1] = 0
    candidates = screen(values - values.mean(axis=0), 2)
    assert 7 in candidates[0]
    assert (candidates != np.arange(400)[:, None]).all()
