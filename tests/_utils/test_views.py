import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import mcvlib as mcv
from mcvlib._utils.views import view


def parsed(html):
    page = BeautifulSoup(html, "html.parser")
    return page, [[cell.get_text() for cell in row.children] for row in page.find_all("tr")]


def test_shows_a_corner_and_says_so():
    page, rows = parsed(view("Wide", pd.DataFrame(np.ones((2000, 30)))))
    assert (len(rows), len(rows[0])) == (1 + 5, 1 + 8)
    assert "Showing 5 of 2,000 rows and 8 of 30 columns." in page.get_text()


def test_numbers_are_short_and_never_rounded_to_nothing():
    frame = pd.DataFrame([[12345.6, 3.0, -0.12345, 2e-7, np.nan, True]])
    assert parsed(view("", frame))[1][1][1:] == ["12,346", "3", "-0.123", "2e-07", "", "True"]


def test_text_stays_text():
    frame = pd.DataFrame({"<u>": ["<script>"]}, index=pd.Index(["<s>"], name="<i>"))
    page, rows = parsed(view("<em>", frame, ["<img>"]))
    assert rows == [["<i>", "<u>"], ["<s>", "<script>"]]
    assert not page.find_all(["u", "script", "s", "i", "em", "img"])


@pytest.fixture(scope="module")
def table():
    counts = mcv.simulate("band", samples=120, taxa=12).table.counts
    names = pd.DataFrame({"genus": [f"Genus{k}" for k in range(12)]}, index=counts.columns)
    sites = pd.DataFrame({"site": ["gut", "skin"] * 60}, index=counts.index)
    return mcv.Table(counts, taxonomy=names, metadata=sites)


def test_a_table_and_a_network_show_their_first_rows_by_label(table):
    assert parsed(table._repr_html_())[1][0][1:] == table.labels[:8].tolist()
    network = mcv.infer(table)
    source, target, weight = network.edges.iloc[0][["source", "target", "weight"]]
    first = parsed(network._repr_html_())[1][1]
    assert first[1:4] == [table.labels[source], table.labels[target], f"{weight:.3f}"]


def test_summaries_are_shown_whole(table):
    methods = ["featureless", "depth", "pearson", "spearman", "lasso", "ggm"]
    for result, names in [
        (mcv.compare(table, methods), methods),
        (mcv.sample_size_study(table, [60, 120], "depth"), ["60", "120"]),
        (mcv.compare_conditions(table, "site", permutations=19), ["gut", "skin"]),
    ]:
        assert [row[0] for row in parsed(result._repr_html_())[1][1:]] == names
