from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell, new_notebook

from mcvlib.app.report.notebook_page import write_page


def test_markdown_keeps_its_formulas_tables_and_links(tmp_path):
    page = tmp_path / "page.html"
    text = (
        "## A heading\n\n$a_1 < b_1$ costs \\$5, not `$x$`:\n$$\\sum_j w_j$$\n\n$$\nx^2\n$$\n\n"
        "| a |\n|---|\n| 1 |\n\n[next](02_b.ipynb#A-heading) [absent](09_c.ipynb)"
    )
    write_page(new_notebook(cells=[new_markdown_cell(text)]), page, {"02_b.ipynb"})
    cell = BeautifulSoup(page.read_bytes(), "html.parser").find(class_="jp-Cell")
    assert [each["display"] for each in cell("math")] == ["inline", "block", "block"]
    assert "costs $5, not $x$" in cell.text
    assert (cell.h2["id"], cell.td.text) == ("A-heading", "1")
    assert [link["href"] for link in cell("a")] == ["02_b.html#A-heading"]
