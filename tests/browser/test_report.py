"""The report as its reader meets it: sent alone, on a phone, and on paper."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.app.report import listings
from mcvlib.app.report import page as report
from mcvlib.app.report.overview import write_overview

AWKWARD = "</script><b>x</b>"
A4_TEXT = 673  # pixels between the margins
#: The cells and pictures that reach beyond the window, or are cut short by their own box.
CUT_OFF = """() => [...document.querySelectorAll("td, th, img, .listing")]
  .filter((e) => e.checkVisibility())
  .filter((e) => e.getBoundingClientRect().right > innerWidth + 1
    || e.scrollWidth > e.clientWidth + 1)
  .map((e) => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def study(analysed):
    counts = mcv.simulate("band", samples=160, taxa=30).table.counts
    names = [AWKWARD, *(f"Pseudoflavonifractor_capillosus_strain_{k}" for k in range(29))]
    sites = pd.DataFrame({"site": ["gut", "skin"] * 80}, index=counts.index)
    return analysed(mcv.Table(counts.set_axis(names, axis=1), metadata=sites), "site")


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    (folder / "notebooks").mkdir()
    for name in ("notebooks/01_first.ipynb", "notebooks/01_first.html"):
        (folder / name).write_text("{}")
    (folder / "run.json").write_text(json.dumps(report.write_report(*study, folder)))
    return folder


@pytest.fixture
def alone(folder, tmp_path):
    return shutil.copyfile(folder / "index.html", tmp_path / "sent.html")


def column(table, heading):
    return table.locator(f"td[data-heading='{heading}']").all_text_contents()


def files_linked(page):
    return page.evaluate("[...document.links].map((a) => a.getAttribute('href'))")


def test_sent_alone_it_has_no_dead_link_and_gives_its_files_whole(visit, folder, alone):
    page = visit(alone)
    assert {href[0] if href[0] == "#" else href[:5] for href in files_linked(page)} == {
        "#",
        "data:",
    }
    for name in ("tables/edges.csv", "tables/nodes.csv", "network.graphml", "figures/network.png"):
        with page.expect_download() as download:
            page.locator(f"a[download='{(folder / name).name}']").first.click()
        assert download.value.suggested_filename == (folder / name).name
        assert download.value.path().read_bytes() == (folder / name).read_bytes()


def test_in_its_folder_it_links_to_the_files_there(visit, folder):
    page = visit(folder / "index.html")
    page.get_by_role("link", name="01 first").wait_for()
    paths = [href for href in files_linked(page) if not href.startswith(("#", "data:"))]
    assert {"run.json", "figures/network.pdf", "tables/edges.csv"} <= set(paths)
    assert all((folder / path).is_file() for path in paths)


def test_every_edge_can_be_paged_to_sorted_and_found(visit, study, alone):
    edges, table = study[0].network.edges, visit(alone).locator("#table-edges")
    weights, following = column(table, "Weight"), table.get_by_role("button", name="Next")
    while following.is_enabled():
        following.click()
        weights += column(table, "Weight")
    assert len(edges) > 12
    assert weights == [f"{weight:z.3f}" for weight in edges["weight"]]

    heading = table.get_by_role("button", name="Weight")
    heading.click()
    assert column(table, "Weight") == sorted(weights, key=float, reverse=True)[:12]
    heading.press("Enter")
    assert column(table, "Weight") == sorted(weights, key=float)[:12]

    table.get_by_role("button", name="q").dblclick()
    assert column(table, "q")[0] == "<0.0001"

    table.get_by_role("searchbox").fill("</SCRIPT>")
    its_edges = edges[["source", "target"]].eq(AWKWARD).any(axis=1).sum()
    assert column(table, "Taxon").count(AWKWARD) == table.locator("tbody tr").count() == its_edges
    table.get_by_role("searchbox").fill("no such taxon")
    assert table.locator("output").text_content() == "No row matches."


def test_thirty_thousand_edges_are_all_there_and_few_are_drawn(
    visit, study, folder, tmp_path, monkeypatch
):
    tables = listings.saved(study[0])
    many = tables["edges"].sample(30_000, replace=True, random_state=0, ignore_index=True)
    many["source_label"] = [f"otu{k}x" for k in many.index]
    many["weight"] = many["sign"] * np.linspace(0.9, 0.1, len(many))
    many.loc[20_000, ["weight", "sign"]] = 12, 1
    monkeypatch.setattr(listings, "saved", lambda _: tables | {"edges": many})
    monkeypatch.setattr(report, "_share_figures", lambda *_: None)
    shutil.copytree(folder / "figures", tmp_path / "figures")
    report.write_report(*study, tmp_path)

    table = visit(tmp_path / "index.html").locator("#table-edges")
    assert table.locator("output").text_content() == "Rows 1 to 12 of 30,000"
    table.get_by_role("button", name="Weight").click()
    assert (column(table, "Taxon")[0], table.locator("tbody tr").count()) == ("otu20000x", 12)
    table.get_by_role("searchbox").fill("otu29999x")
    assert column(table, "Taxon")[::2] == ["otu29999x"]


def test_the_viewer_works_when_sent_alone_and_offers_the_methods_and_conditions(visit, alone):
    viewer = visit(alone).frame_locator("iframe.mcv-viewer")
    viewer.locator("#search").press_sequentially("strain_12\n")
    assert "strain_13" in viewer.locator("#details tbody").text_content()
    offered = " ".join(viewer.locator("select").all_text_contents())
    assert all(name in offered for name in ("lasso", "ggm", "gut", "skin"))


def test_on_a_phone_every_number_is_in_view(visit, alone):
    page = visit(alone, width=390, height=800, touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(CUT_OFF) == []
    table = page.locator("#table-edges")
    assert table.locator("td[data-heading=Weight]").first.is_visible()
    table.get_by_role("button", name="Weight").tap()
    assert table.locator("th[aria-sort=descending]").text_content() == "Weight"


def test_on_paper_nothing_is_cut_off_and_no_control_shows(visit, alone):
    page = visit(alone, width=A4_TEXT)
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("#table-edges th").last.is_visible()
    assert page.locator("img[data-file='figures/network.png']").is_visible()
    assert not page.locator("input:visible, iframe:visible, .tools button:visible").count()


def test_a_batch_on_a_phone_leads_to_its_runs(visit, study, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "runs" / "a=1")
    results = json.loads((folder / "run.json").read_text())
    entries = [
        {"run": "a=1", "folder": "runs/a=1", "error": None, "results": results},
        {"run": "b", "folder": None, "error": "No such file.", "results": None},
    ]
    write_overview(entries, [{"seed": 0}, {"seed": 1}], tmp_path)
    page = visit(tmp_path / "index.html", width=390)
    assert page.evaluate(CUT_OFF) == []
    assert column(page, "Edges") == [str(len(study[0].network.edges))]
    page.get_by_role("link", name="a=1").click()
    page.locator("#table-edges").wait_for()
