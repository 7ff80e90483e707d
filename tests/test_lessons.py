"""What the lessons' prose says of their outputs. nbval keeps those stored outputs current."""

import re

import pytest

from mcvlib.app.series import notebooks


def printed(number):
    cells = notebooks.read(notebooks.series()[number - 1]).cells
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", ()))


@pytest.mark.parametrize("number", [1, 2, 3, 5, 6])
def test_the_work_by_hand_matches_the_library(number):
    assert set(re.findall(r"Matches the library: (\w+)", printed(number))) == {"True"}


def test_the_lead_changes_hands_between_deals():
    assert set(re.findall(r"Deal \d: (\w+) leads", printed(3))) == {"lasso", "ggm"}


def test_on_the_titanic_sex_ranks_first_and_the_raffle_last():
    assert re.search(r"Most important first: sex, \w+, \w+, raffle\n", printed(4))


def test_only_the_forest_finds_the_hump():
    assert "Methods that join A to B: forest\n" in printed(4)


def test_sham_conditions_mislead_the_eye_but_not_the_test():
    text = printed(6)
    patients, controls = map(int, re.findall(r"(?:patient|control): (\d+) edges", text))
    assert 2 * patients < controls
    assert re.findall(r"(no clear evidence that the|The) associations differ by status", text) == [
        "no clear evidence that the",
        "The",
    ]
