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


def test_even_depth_cures_the_correlation():
    uneven, even = map(float, re.findall(r"Mean correlation: (\S+)\n", printed(1)))
    assert uneven > 0.3 > 0.05 > abs(even)


def test_a_copy_takes_some_of_the_credit_and_ranks_miss_the_hump():
    text = printed(4)
    alone, beside = map(float, re.search(r"sex: (\S+) alone, (\S+) beside", text).groups())
    assert beside < alone
    assert abs(float(re.search(r"Spearman's correlation: (\S+)", text)[1])) < 0.25


def test_the_centre_is_not_the_taxon_with_most_edges():
    assert "Least total distance: D. Most edges: C." in printed(6)


def test_most_edges_of_the_papers_recipe_are_false():
    true, false = map(int, re.search(r"paper: (\d+) true edges and (\d+)", printed(7)).groups())
    assert false > true > 0


def test_sham_conditions_mislead_the_eye_but_not_the_test():
    text = printed(6)
    patients, controls = map(int, re.findall(r"(?:patient|control): (\d+) edges", text))
    assert 2 * patients < controls
    assert re.findall(r"(no clear evidence that the|The) associations differ by status", text) == [
        "no clear evidence that the",
        "The",
    ]
