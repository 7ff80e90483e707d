from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import mcvlib as mcv
from mcvlib.app.report.methods_text import methods_paragraph
from mcvlib.app.report.notebook_page import write_page
from mcvlib.app.report.page import write_report
from mcvlib.app.report.saving import save_figure
from mcvlib.app.series.record import data_hash

NAMES = ["<b>x</b>", "</script>", "$a_b$", "=1+1"]
COLUMN = "<i>site</i>"


def table(link):
    """In one condition only, the awkward names form two linked pairs."""
    rng = np.random.default_rng(1)
    latent = rng.normal(size=(120, 12))
    latent[:80, [1, 3]] = link * latent[:80, [0, 2]] + (1 - link**2) ** 0.5 * latent[:80, [1, 3]]
    counts = pd.DataFrame(rng.poisson(np.exp(4 + latent)), columns=[*NAMES, *"abcdefgh"])
    metadata = pd.DataFrame({COLUMN: ["<u>gut</u>"] * 80 + ["skin"] * 40})
    return mcv.Table(counts, metadata=metadata, name="<s>study</s>")


def written(findings, record, folder):
    results = write_report(findings, record, folder)
    return results, BeautifulSoup((folder / "index.html").read_bytes(), "html.parser")


def fetched(page):
    """The addresses that a browser would load by itself."""
    tags = page.find_all(["script", "img", "link", "iframe"])
    addresses = [tag.get("src") or tag.get("href") for tag in tags]
    return [each for each in addresses if each and not each.startswith("data:")]


@pytest.fixture(scope="module")
def linked(analysed):
    return analysed(table(0.97), COLUMN)


def test_the_page_is_offline_complete_and_shows_names_as_typed(linked, tmp_path):
    findings, record = linked
    results, page = written(findings, record, tmp_path)
    assert results["edges"] == len(findings.network.edges) >= 2
    assert page.select_one(".answer").get_text("\n").strip() == results["answer"]
    assert not fetched(page)
    assert all(page.find(id=link["href"][1:]) for link in page.select("a[href]"))
    assert {*NAMES, "<u>gut</u>"} <= {cell.get_text() for cell in page.find_all("td")}
    assert "r in <u>gut</u>" in {cell.get_text() for cell in page.find_all("th")}
    assert page.h1.get_text() == "<s>study</s>"
    assert not page.find_all(["u", "s"])
    for script in page.find_all("script"):
        script.decompose()
    assert "p-value" not in page.get_text()
    for path in tmp_path.glob("tables/*.csv"):
        assert not pd.read_csv(path, header=None).isin(["=1+1"]).any(axis=None)


def test_an_empty_network_is_reported_as_a_result(analysed, tmp_path):
    results, page = written(*analysed(table(0), COLUMN), tmp_path)
    assert results["edges"] == 0
    assert "the network is empty" in results["answer"]
    assert "No network predicts held-out samples clearly better" in results["answer"]
    assert "no edges" in page.blockquote.get_text()
    assert pd.read_csv(tmp_path / "tables" / "edges.csv").empty
    assert len(page.select("#table-leads tbody tr")) == 12


def test_the_gain_is_over_depth_and_names_the_covariates(linked):
    findings, _ = linked
    errors = findings.comparison.sample_errors.mean()
    assert (
        f"{1 - errors.min() / errors['depth']:.1%} less error than depth alone"
        in findings.on_methods
    )
    adjusted = mcv.prepare(findings.samples.table.using(covariates=[COLUMN]))
    assert "than depth and the covariates" in replace(findings, samples=adjusted).on_methods


def scored(findings, scores, lows):
    """With these (mse, edges), and these lower ends of the intervals behind the first method."""
    best, *others = scores
    summary = pd.DataFrame(scores, index=["mse", "edges"]).T.astype({"edges": int})
    rows = [(name, best, low) for name, low in zip(others, lows, strict=True)]
    rows += [("depth", "lasso", lows[-1])] * (best != "lasso")
    rows = pd.DataFrame(rows, columns=["method", "other", "low"]).assign(difference=0.1, high=0.2)
    return replace(
        findings, comparison=replace(findings.comparison, summary=summary, differences=rows)
    )


def test_a_headline_that_was_asked_for_points_to_the_choice(linked):
    findings = linked[0]
    assert findings.on_choice == findings.comparison.reason
    asked = replace(findings, network=replace(findings.network, method="pearson"))
    assert "as was asked. The choice is the LASSO" in asked.on_choice
    assert asked.on_choice.endswith("network of 2 edges is in edges_lasso.csv.")


def test_the_lead_doubts_a_network_that_does_not_clearly_beat_depth(linked):
    scores = {"lasso": (0.8, 2), "depth": (0.9, 0)}
    assert "holds up" in scored(linked[0], scores, [0.05]).answer[0]
    verdict, *rest = scored(linked[0], scores, [-0.05]).answer
    assert "leads to confirm" in verdict
    assert "does not clearly beat depth" in " ".join(rest)


def test_the_lead_doubts_edges_that_seldom_come_back(linked):
    findings, _ = linked
    shaky = replace(findings.network, edges=findings.network.edges.assign(frequency=0.5))
    assert "few of them come back" in replace(findings, network=shaky).answer[0]


def test_the_lead_gives_the_share_of_false_edges_and_doubts_a_large_one(linked):
    findings, _ = linked
    for share, doubted in ((0.08, False), (0.45, True)):
        verdict, found, *_ = replace(
            findings, network=replace(findings.network, false_share=share)
        ).answer
        assert f"false edges is about {share:.0%}" in found
        assert ("45% of them may be false" in verdict) == doubted
        assert ("rely on the" in verdict) == doubted


def test_a_method_has_one_edge_count(linked, tmp_path):
    findings, _ = linked
    _, page = written(*linked, tmp_path)
    rows = page.select("#table-comparison tbody tr")
    counts = {row.td.get_text(): int(row.select("td")[-1].get_text()) for row in rows}
    assert counts["lasso"] == len(findings.network.edges)
    for method in ("pearson", "ggm"):
        alone = mcv.infer(findings.samples.table, method).edges
        assert (
            counts[method]
            == len(pd.read_csv(tmp_path / f"tables/edges_{method}.csv"))
            == len(alone)
        )


def test_joined_tables_show_their_edges_within_and_between(analysed, tmp_path):
    counts = mcv.simulate("band", samples=200, taxa=30).table.counts
    joined = mcv.join({"bacteria": counts.iloc[:, :15], "fungi": counts.iloc[:, 15:]})
    findings, record = analysed(joined)
    results, page = written(findings, record, tmp_path)
    rows = {
        row.td.get_text(): int(row.select("td")[1].get_text())
        for row in page.select("#table-links tbody tr")
    }
    between = findings.network.edges["between"].sum()
    assert list(rows) == ["within bacteria", "between bacteria and fungi", "within fungi"]
    assert rows["between bacteria and fungi"] == between > 0
    assert sum(rows.values()) == results["edges"]
    assert f"{between} between tables" in results["answer"]


def test_hidden_gradients_are_shown_with_their_taxa(analysed, tmp_path):
    reads = mcv.simulate("band", samples=150, taxa=30, gradients=1).table
    findings, record = analysed(reads, method="latent")
    results, page = written(findings, record, tmp_path)
    loadings = findings.network.loadings
    rows = page.select("#table-gradients tbody tr")
    assert len(rows) == loadings.shape[1] > 0
    rising, falling = (cell.get_text().split(", ")[0] for cell in rows[0].select("td")[-2:])
    assert (rising, falling) == (loadings.iloc[:, 0].idxmax(), loadings.iloc[:, 0].idxmin())
    assert "hidden gradient" in results["answer"]
    assert pd.read_csv(tmp_path / "tables/scores.csv")["sample"].tolist() == [*findings.samples.ids]


def test_the_lead_doubts_edges_that_something_else_explains(linked):
    findings, _ = linked

    def answer(cause):
        network = replace(findings.network, edges=findings.network.edges.assign(explained_by=cause))
        return replace(findings, network=network).answer

    verdict, found, *_ = answer("batch")
    assert "most of them can be put down" in verdict
    assert f"batch ({len(findings.network.edges)})" in found
    assert "put down" not in " ".join(answer(""))


def test_the_conditions_say_which_pairs_are_listed_and_which_taxa_left_out(analysed, tmp_path):
    whole = table(0)
    counts = whole.counts.assign(h=whole.counts["h"].where(whole.metadata[COLUMN] != "skin", 0))
    _, page = written(*analysed(mcv.Table(counts, metadata=whole.metadata), COLUMN), tmp_path)
    listed = len(pd.read_csv(tmp_path / "tables" / "condition_edges.csv"))
    assert f"correlations of {listed} of the 55 pairs" in page.get_text()
    assert [cell.get_text() for cell in page.select("#table-condition_set_aside .lead")] == ["h"]
    assert len(page.select("#table-condition_degrees tbody tr")) == 11
    for stem in ("condition_1_u_gut_u", "condition_2_skin"):
        assert len(pd.read_csv(tmp_path / "tables" / f"{stem}_nodes.csv")) == 11
        assert (tmp_path / "tables" / f"{stem}.graphml").read_text().count("<node ") == 11


def test_a_figure_that_a_notebook_drew_is_not_drawn_again(linked, tmp_path, monkeypatch):
    save_figure(mcv.plots.network(linked[0].network), tmp_path, "06_network")
    monkeypatch.setattr(mcv.plots, "network", None)
    written(*linked, tmp_path)
    for kind in ("png", "pdf"):
        drawn, copied = (tmp_path / "figures" / f"{n}.{kind}" for n in ("06_network", "network"))
        assert drawn.read_bytes() == copied.read_bytes()


def test_the_paragraph_and_the_limits_follow_the_settings(analysed, linked):
    default = methods_paragraph(*linked)
    findings, record = analysed(
        table(0.97), recipe="paper", method="pearson", seed=7, min_depth=0.2
    )
    other = methods_paragraph(findings, record)
    for words in ("net of sequencing depth", "within each training set", "under 10%", "LASSO reg"):
        assert words in default
        assert words not in other
    for words in (
        "seed 7",
        "below 20%",
        "whole table",
        f"threshold ({findings.network.level:.3g})",
    ):
        assert words in other
        assert words not in default
    assert any("does not take out sequencing depth" in limit for limit in findings.limits)
    assert not any("does not take out sequencing depth" in limit for limit in linked[0].limits)


def test_the_data_hash_sees_counts_ids_and_metadata_but_not_the_name():
    first = table(0)
    counts, metadata = first.counts, first.metadata
    assert data_hash(mcv.Table(counts, metadata=metadata)) == data_hash(first)
    others = [
        mcv.Table(counts + 1, metadata=metadata),
        mcv.Table(counts.rename(columns={"a": "z"}), metadata=metadata),
        mcv.Table(counts),
    ]
    assert len({data_hash(each) for each in [first, *others]}) == 4


def test_a_notebooks_page_needs_no_network(tmp_path):
    output = new_output("display_data", {"text/html": "<table id=shown></table>"})
    prose = "$x^2$ and\n\n$$\\frac{a}{b}$$\n\n[next](02_b.ipynb#Top) [alone](07_c.ipynb)"
    cells = [new_markdown_cell(prose), new_code_cell("figure", outputs=[output])]
    notebook = new_notebook(cells=cells)
    before = nbformat.writes(notebook)
    write_page(notebook, tmp_path / "01_a.html", {"02_b.ipynb"})
    page = BeautifulSoup((tmp_path / "01_a.html").read_bytes(), "html.parser")
    assert not fetched(page)
    assert page.select("math msup")
    assert page.select("math mfrac")
    assert page.select("#shown")
    assert [a["href"] for a in page.find_all("a")] == ["../index.html", "02_b.html#Top"]
    assert nbformat.writes(notebook) == before
