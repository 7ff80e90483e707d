import numpy as np

from mcvlib.tuning.choice import choose, has_turned

GROUPS = np.arange(100)
NOISE = 5 * (-1.0) ** GROUPS


def flat(*errors):
    return [np.full(100, each) for each in errors]


def test_a_clear_gain_is_not_lost_to_a_larger_but_doubtful_one():
    errors = [*flat(1, 0.9), 0.8 + NOISE]
    assert choose(errors, GROUPS, cautious=True) == 1
    assert choose(errors, GROUPS, cautious=False) == 2


def test_without_a_clear_gain_the_network_is_empty():
    assert choose([*flat(1, 1), 0.8 + NOISE], GROUPS, cautious=True) == 0


def test_the_walk_turns_only_when_a_level_is_clearly_and_much_worse():
    assert has_turned(flat(1, 0.5, 0.52), GROUPS)
    assert not has_turned(flat(1, 0.5, 0.505), GROUPS)
    assert not has_turned([*flat(1, 0.5), 0.6 + NOISE], GROUPS)
