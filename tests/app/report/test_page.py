from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import mcvlib as mcv
from mcvlib.app.report.findings import Findings
from mcvlib.app.report.methods_text import methods_paragraph
from mcvlib.app.report.notebook_page import write_page
from mcvlib.app.report.page import write_report
from mcvlib.app.series.record import data_hash, new_record
from mcvlib.app.series.run import Run
from mcvlib.app.series.settings import Settings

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


def analysed(table, **settings):
    run = Run(Settings(forests=False, **settings))
    run.table = table
    findings = Findings(
        run.samples,
        mcv.edge_confidence(table, run.method, **run.options),
        mcv.compare(table, run.methods, **run.options),
        mcv.compare_conditions(table, COLUMN, run.method, **run.options),
    )
    return findings, new_record(run)


def written(findings, record, folder):
    results = write_report(findings, record, folder)
    return results, BeautifulSoup((folder / "index.html").read_bytes(), "html.parser")


def fetched(page):
    """The addresses that a browser would load by itself."""
    tags = page.find_all(["script", "img", "link", "iframe"])
    addresses = [tag.get("src") or tag.get("href") for tag in tags]
    return [each for each in addresses if each and not each.startswith("data:")]


@pytest.fixture(scope="module")
def linked():
    return analysed(table(0.97))


def test_the_page_is_offline_complete_and_shows_names_as_typed(linked, tmp_path):
    findings, record = linked
    results, page = written(findings, record, tmp_path)
    assert results["edges"] == len(findings.network.edges) >= 2
    assert page.select_one(".answer").get_text("\n").strip() == results["answer"]
    assert not fetched(page)
    for link in {a["href"] for a in page.find_all("a")} - {"run.json", "network.graphml"}:
        assert page.find(id=link[1:]) if link[0] == "#" else (tmp_path / link).is_file()
    assert {*NAMES, "<u>gut</u>"} <= {cell.get_text() for cell in page.find_all("td")}
    assert "r in <u>gut</u>" in {cell.get_text() for cell in page.find_all("th")}
    assert page.h1.get_text() == "<s>study</s>"
    assert not page.find_all(["u", "s"])
    for script in page.find_all("script"):
        script.decompose()
    assert "p-value" not in page.get_text()
    for path in tmp_path.glob("tables/*.csv"):
        assert not pd.read_csv(path, header=None).isin(["=1+1"]).any(axis=None)


def test_an_empty_network_is_reported_as_a_result(tmp_path):
    results, page = written(*analysed(table(0)), tmp_path)
    assert results["edges"] == 0
    assert "the network is empty" in results["answer"]
    assert "No network predicts held-out samples clearly better" in results["answer"]
    assert "no edges" in page.blockquote.get_text()
    assert pd.read_csv(tmp_path / "tables" / "edges.csv").empty


def test_the_gain_is_over_depth_and_names_the_covariates(linked):
    findings, _ = linked
    errors = findings.comparison.sample_errors.mean()
    assert (
        f"{1 - errors.min() / errors['depth']:.1%} less error than depth alone"
        in findings.on_methods
    )
    adjusted = mcv.prepare(findings.samples.table.using(covariates=[COLUMN]))
    assert "than depth and the covariates" in replace(findings, samples=adjusted).on_methods


def test_a_headline_method_that_is_behind_points_to_the_sparsest_of_the_best(linked):
    findings, _ = linked
    edges = findings.comparison.summary["edges"]
    best = min(findings.comparison.contenders, key=edges.get)
    for method, behind in ((best, False), ("forest", True)):
        other = replace(findings, network=replace(findings.network, method=method))
        assert (f"--method {best}" in other.answer[1]) == behind


def test_no_method_is_recommended_that_has_more_error_than_the_headline(linked):
    findings, _ = linked
    scores = {"ggm": (0.80, 90), "lasso": (0.82, 50), "forest": (0.83, 30), "depth": (0.9, 0)}
    summary = pd.DataFrame(scores, index=["mse", "edges"]).T
    rows = pd.DataFrame({"method": ["lasso", "forest", "depth"], "low": [0.01, -0.01, 0.05]})
    rows = rows.assign(other="ggm", difference=0.1, high=0.2)
    comparison = replace(findings.comparison, summary=summary, differences=rows)
    assert comparison.contenders == ["ggm", "forest"]
    assert replace(findings, comparison=comparison).answer[1].endswith("--method ggm.")


def test_the_paragraph_and_the_limits_follow_the_settings(linked):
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
    figure = {"data": [{"type": "scatter", "x": [1], "y": [2]}], "layout": {}, "config": {}}
    output = new_output("display_data", {"application/vnd.plotly.v1+json": figure})
    prose = "$x^2$ and\n\n$$\\frac{a}{b}$$\n\n[next](02_b.ipynb#Top) [alone](07_c.ipynb)"
    cells = [new_markdown_cell(prose), new_code_cell("figure", outputs=[output])]
    notebook = new_notebook(cells=cells)
    before = nbformat.writes(notebook)
    write_page(notebook, tmp_path / "01_a.html", {"02_b.ipynb"})
    page = BeautifulSoup((tmp_path / "01_a.html").read_bytes(), "html.parser")
    assert not fetched(page)
    assert page.select("math msup")
    assert page.select("math mfrac")
    assert page.select(".plotly-graph-div")
    assert [a["href"] for a in page.find_all("a")] == ["../index.html", "02_b.html#Top"]
    assert nbformat.writes(notebook) == before
