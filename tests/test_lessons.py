"""What the lessons' prose says of their outputs. nbval keeps those stored outputs current."""

import re

import pytest

from mcvlib.app.series import notebooks


def outputs(number):
    cells = notebooks.read(notebooks.series()[number - 1]).cells
    return [output for cell in cells for output in cell.get("outputs", ())]


def printed(number):
    return "".join(output.get("text", "") for output in outputs(number))


def rows(number, word):
    """The last three numbers in each row of the first table that holds this word."""
    tables = (output.get("data", {}).get("text/plain", "") for output in outputs(number))
    _, *lines = next(table for table in tables if word in table).splitlines()
    return [[float(cell) for cell in line.split()[-3:]] for line in lines]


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


def test_repeated_visits_make_correlations_that_the_library_weighs_away():
    strangers, visits, weighed = map(int, re.findall(r": (\d+) strong correlations", printed(1)))
    assert visits > 10 > 2 >= max(strangers, weighed)
    assert "give groups='subject'" in printed(1)


def test_p_values_keep_mostly_false_pairs_and_q_values_mostly_true_ones():
    text = printed(2)
    (by_p, false_p), (by_q, false_q) = (
        map(int, each) for each in re.findall(r"keeps (\d+): (\d+) are false", text)
    )
    assert false_p > by_p / 2
    assert false_q < false_p / 10
    assert by_q - false_q > 10
    assert abs(int(re.search(r"library's q <= 0.1 keeps (\d+)", text)[1]) - by_q) <= 2


def test_tuning_finds_nothing_where_the_round_number_found_dozens():
    assert int(re.search(r" 50 samples: +(\d+) false", printed(2))[1]) >= 24
    assert "so the network is empty" in printed(2)


def test_an_empty_network_has_candidates_far_better_than_chance():
    best, blind = map(float, re.findall(r"True among .*: (\S+)", printed(5)))
    assert "finds no edges among 60 taxa" in printed(5)
    assert best > 5 * blind


def test_two_conditions_differ_in_their_edges_but_not_by_the_test():
    text = printed(6)
    before, after = (
        sorted(map(int, each)) for each in re.findall(r"Edges: lean (\d+) obese (\d+)", text)
    )
    assert after[1] > 2 * after[0] > 2 * before[1]
    assert "no clear evidence that the associations differ by weight_class" in text


def test_the_search_finds_plain_relatives_and_naming_finds_faint_ones():
    visits, slow, quick = rows(7, "taken for strangers")
    assert min(visits[0], slow[0], quick[0], quick[1]) > 10
    assert visits[1:] + slow[1:] + quick[2:] == [0] * 5


def test_q_values_keep_their_promise_and_the_false_share_errs_high():
    *strict, drawn = (row[-1] for row in rows(7, "share_false"))
    assert all(share <= q for share, q in zip(strict, (0.05, 0.1, 0.2), strict=True))
    assert max(strict) < drawn < float(re.search(r"on average: (\S+)", printed(7))[1])


def test_joining_and_gradients_remove_false_edges():
    (_, pasted, _), (_, joined, _) = rows(9, "joined")
    (_, lasso, _), (_, latent, _) = rows(9, "latent")
    assert pasted > 3 * joined
    assert lasso > 3 * latent


def test_ph_is_linked_to_the_taxa_that_it_drives():
    driven, linked = re.findall(r"(?:Driven by|Linked to) pH: (.+)", printed(9))
    assert driven == linked


def test_few_edges_hold_among_strangers_and_no_random_trait_survives():
    text = printed(9)
    assert int(re.search(r"By luck, (\d+)% of the edges hold", text)[1]) <= 10
    assert int(re.search(r"(\d+) of \d+ correlations look significant", text)[1]) > 20
    assert re.search(r"\b0 of \d+ tests have q", text)
