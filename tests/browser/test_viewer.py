"""The viewer by mouse, finger and key. What is drawn is read back from Bokeh's layers."""

import io
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import nbformat
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mcvlib as mcv
from mcvlib import plots
from mcvlib.app.report.notebook_page import write_page

expect = pytest.importorskip("playwright.sync_api", reason="needs mcvlib[test]").expect

HOST = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
EDGES = [
    ("Bacteroides", "Prevotella", -0.5),
    ("Bacteroides", "Alistipes", 0.4),
    ("Dorea", "Blautia", 0.3),
    ("Bacteroides", "Dorea", 0.2),
    ("Blautia", "Roseburia", 0.1),
]
TAXA = ["Bacteroides", "Prevotella", "Alistipes", "Dorea", "Blautia", "Roseburia", "Slackia"]
PHYLA = ["Bacteroidetes"] * 3 + ["Firmicutes"] * 3 + [None]


class Viewer:
    """Drives one viewer on a page."""

    def __init__(self, page, number=0):
        self.page, self.element = page, page.locator("iframe.mcv-viewer").nth(number)
        self.frame = self.element.element_handle().content_frame()
        self.settle()

    def __getitem__(self, selector):
        return self.frame.locator(selector)

    def settle(self):
        self.frame.wait_for_function("window.viewer && !viewer.pending")
        self.frame.evaluate("viewer.stage.settled()")

    def layer(self, name):
        self.settle()
        read = "n => Object.entries(viewer.stage.named(n).data).map(([k, v]) => [k, [...v]])"
        return pd.DataFrame(dict(self.frame.evaluate(read, name)))

    @property
    def names(self):
        return set(self.layer("names")["text"])

    @property
    def zoom(self):
        return self.frame.evaluate("viewer.camera.zoom")

    @property
    def rows(self):
        return [row.split("\t") for row in self["#details tbody tr"].all_inner_texts()]

    def place(self, label):
        """Where Bokeh's own scales put a taxon, in the page's pixels."""
        self.settle()
        script = """label => {
            const {x, y} = viewer.scene.nodes.find(node => node.label === label);
            const {frame, el} = viewer.stage.view, {left, top} = el.getBoundingClientRect();
            return [left + frame.x_scale.compute(x), top + frame.y_scale.compute(y)];
        }"""
        corner = self.element.bounding_box()
        return np.add(self.frame.evaluate(script, label), [corner["x"], corner["y"]])

    def colour_at(self, label):
        shot = Image.open(io.BytesIO(self.page.screenshot(scale="css"))).convert("RGB")
        return "#{:02X}{:02X}{:02X}".format(*shot.getpixel(tuple(self.place(label).astype(int))))

    def saved(self, kind):
        with self.page.expect_download() as download:
            self[f"#{kind}"].click()
        return download.value.path()


@pytest.fixture
def show(visit, tmp_path):
    def shown(network, *, screen=(), **options):
        html = plots.interactive(network, **options).html()
        (path := tmp_path / "page.html").write_text(
            f'{HOST}{html}<p style="height:2000px">', encoding="utf-8"
        )
        return Viewer(visit(path, *screen))

    return shown


@pytest.fixture(scope="module")
def gut(network_of):
    network = network_of(EDGES, TAXA, {"phylum": PHYLA})
    return replace(network, edges=network.edges.assign(q=[0.001, 0.02, 0.01, 0.3, np.nan]))


@pytest.fixture(scope="module")
def large(network_of):
    graph = nx.random_partition_graph([25] * 40, 0.24, 0.0006, seed=0)
    return network_of([(f"Taxon {a}", f"Taxon {b}", 0.1 + a % 7 / 10) for a, b in graph.edges])


def test_a_search_or_a_click_lights_and_lists_the_neighbours(show, gut):
    viewer = show(gut)
    assert viewer.names == set(TAXA)
    viewer["#search"].fill("bacteroides")
    viewer["#search"].press("Enter")
    assert viewer.rows == [
        ["Prevotella", "\N{MINUS SIGN}", "-0.5", "0.001"],
        ["Alistipes", "+", "0.4", "0.02"],
        ["Dorea", "+", "0.2", "0.3"],
    ]
    assert viewer.names == {"Bacteroides", "Prevotella", "Alistipes", "Dorea"}
    assert (viewer.layer("nodes")["opacity"] == 1).sum() == 4
    assert (viewer.layer("edges")["opacity"] > 0.5).sum() == 3

    viewer["#fit"].click()
    viewer.page.mouse.click(*viewer.place("Roseburia"))
    assert viewer.rows == [["Blautia", "+", "0.1", "\N{EN DASH}"]]
    viewer["#details td button"].click()
    expect(viewer["#details h2"]).to_contain_text("Blautia")
    viewer["#search"].fill("FIRMIC")
    assert viewer.names == {row[0] for row in viewer.rows} == {"Dorea", "Blautia", "Roseburia"}
    viewer["#search"].fill("Vibrio")
    expect(viewer["#details"]).to_contain_text("No taxon found")
    viewer["#search"].press("Escape")
    assert viewer.names == set(TAXA)


def test_hovering_names_what_is_under_the_pointer(show, network_of):
    edges = [("hub", "a", 1), ("hub", "b", 1), ("c", "d", -1), ("e", "f", 1)]
    # The middle of c-d is the hub's centre, and the middle of e-f lies beside hub-a.
    points = {"hub": (0, 0), "a": (9, 0), "b": (-9, 2), "c": (0, 6), "d": (0, -6)}
    points |= {"e": (2, 0.5), "f": (4, 0.5)}
    viewer = show(network_of(edges), layout=pd.DataFrame(points, index=["x", "y"]).T)
    hub, end = viewer.place("hub"), viewer.place("a")
    viewer.page.mouse.move(*hub)
    expect(viewer["#tip b"]).to_have_text("hub")
    for share in (0.15, 1 / 3, 0.8):
        viewer.page.mouse.move(*hub + share * (end - hub))
        expect(viewer["#tip b"]).to_have_text("hub \N{EN DASH} a")
    viewer.page.mouse.move(*hub + 90)
    expect(viewer["#tip"]).to_be_hidden()


def test_the_wheel_scrolls_the_page_and_the_mouse_zooms_pans_and_drags(show, gut):
    viewer = show(gut)
    mouse, before = viewer.page.mouse, viewer.place("Dorea")
    mouse.move(*before)
    viewer.page.keyboard.down("Control")
    mouse.wheel(0, -100)
    viewer.frame.wait_for_function("viewer.camera.zoom > 1.2")
    viewer.page.keyboard.up("Control")
    assert viewer.place("Dorea") == pytest.approx(before, abs=1.5)

    viewer["#fit"].click()
    for start, moved in [((200, 150), ["Dorea", "Blautia"]), (None, ["Dorea"])]:
        before = {name: viewer.place(name) for name in ("Dorea", "Blautia")}
        mouse.move(*(start := before["Dorea"] if start is None else np.array(start, float)))
        mouse.down()
        mouse.move(*start + 40, steps=4)
        mouse.up()
        for name, place in before.items():
            assert viewer.place(name) == pytest.approx(place + 40 * (name in moved), abs=2)

    mouse.wheel(0, 200)
    viewer.page.wait_for_function("scrollY > 100")
    assert viewer.zoom == pytest.approx(1)


def test_the_slider_filters_by_q_or_else_by_weight(show, gut):
    viewer = show({"with": gut, "without": replace(gut, edges=gut.edges.assign(q=np.nan))})
    assert len(viewer.layer("edges")) == 5
    viewer.page.mouse.click(*viewer.place("Bacteroides"))
    viewer["#slider"].fill("2")
    expect(viewer["#status"]).to_contain_text("2 shown (q ≤ 0.01)")
    assert len(viewer.layer("edges")) == 2
    assert [row[0] for row in viewer.rows] == ["Prevotella"]
    viewer["#view"].select_option(label="without")
    assert len(viewer.layer("edges")) == 5
    viewer["#slider"].fill("2")
    expect(viewer["#cut"]).to_have_text("|weight| ≥ 0.4")
    assert [row[0] for row in viewer.rows] == ["Prevotella", "Alistipes"]


def test_colours_follow_the_module_or_a_rank(show, gut):
    viewer = show(gut)
    assert viewer.colour_at("Prevotella") != viewer.colour_at("Alistipes")
    viewer["#colour"].select_option("phylum")
    key = viewer["#key button"].filter(has_text="Bacteroidetes")
    fill = key.locator("path").get_attribute("fill")
    assert viewer.colour_at("Prevotella") == viewer.colour_at("Alistipes") == fill
    assert viewer.colour_at("Dorea") != fill
    key.click()
    assert viewer.names == set(TAXA[:3])


def test_methods_and_conditions_switch_and_keep_the_chosen_taxon(show):
    counts = mcv.simulate("band", samples=240, taxa=30).table.counts.copy()
    counts.iloc[:120, [5, 20]] = counts.iloc[:120, [20, 5]].to_numpy()
    table = mcv.Table(counts, metadata=counts[[]].assign(state=["ill"] * 120 + ["well"] * 120))
    result = mcv.compare_conditions(table, "state", "pearson", permutations=39, n_jobs=1)
    methods = {name: mcv.infer(table, name, n_jobs=1) for name in ("pearson", "spearman", "depth")}
    viewer, places = show(methods, conditions=result), {}
    viewer.page.mouse.click(*viewer.place("t06"))
    for name, network in (methods | result.networks).items():
        viewer["#view"].select_option(label=name)
        assert len(viewer.layer("edges")) == len(network.edges)
        listed = {row[0] for row in viewer.rows if row[1] != "no edge"}
        assert listed == set(mcv.topology.neighbours(network, "t06").index)
        assert len(viewer.layer("highlights")) == len(result.differing) * (name not in methods)
        places[name] = viewer.place("t06").tolist()
    assert len(result.differing)
    assert places["ill"] == places["well"] != places["depth"]
    viewer["#keep"].check()
    viewer["#view"].select_option(label="depth")
    assert viewer.place("t06").tolist() == places["well"]
    expect(viewer["#status"]).to_contain_text("the network is empty")


def test_names_stay_text_on_screen_and_in_saved_pictures(show, network_of):
    names = ["</script><b>x</b>", "<img src=x onerror=fail()>", "$$a_b$$", "'\"&amp;", "__proto__"]
    names += ["<!--", "拟杆菌 é"]
    edges = [(names[0], other, 1) for other in names[1:]]
    viewer = show({"<i>m</i>": network_of(edges, names, {"<u>rank</u>": names})})
    viewer["#colour"].select_option("<u>rank</u>")
    assert viewer.names == set(names)
    viewer.page.mouse.click(*viewer.place(names[0]))
    assert {row[0] for row in viewer.rows} == set(names[1:])
    assert viewer["main :is(img, i, u)"].count() == 0
    texts = [each.text for each in ElementTree.parse(viewer.saved("svg")).findall(".//{*}text")]
    assert sorted(text for text in texts if text in names) == sorted(2 * names)  # also in the key
    assert texts[0].startswith("<i>m</i>: 6 edges")
    picture = Image.open(viewer.saved("png")).convert("RGB")
    assert picture.width > 2400
    assert (np.asarray(picture) == (0x44, 0xAA, 0x99)).all(axis=2).sum() > 2000


def test_everything_works_by_keyboard(show, gut):
    viewer = show(gut)
    press = viewer.page.keyboard.press
    for _ in range(4):  # the search, the colours, the slider, the network
        press("Tab")
    before = viewer.place("Dorea")
    press("ArrowRight")
    assert viewer.place("Dorea") == pytest.approx(before - [60, 0])
    press("+")
    assert viewer.zoom == pytest.approx(1.5)
    press("0")
    press("n")
    expect(viewer["#details h2"]).to_contain_text("Bacteroides")
    for key in ("/", "r", "o", "s", "e", "ArrowDown", "Enter"):
        press(key)
    expect(viewer["#details h2"]).to_contain_text("Roseburia")
    for key in ("Tab", "Tab", "Enter"):  # past Clear, to its neighbour
        press(key)
    expect(viewer["#details h2"]).to_contain_text("Blautia")


def test_on_a_phone_fingers_tap_pinch_pan_and_still_scroll_the_page(show, gut):
    viewer = show(gut, screen=(390, 800, True))
    page, session = viewer.page, viewer.page.context.new_cdp_session(viewer.page)

    def swipe(starts, ends):
        for step, points in enumerate(np.linspace(starts, ends, 8)):
            touches = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(points)]
            kind = "touchMove" if step else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
            viewer.settle()
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.touchscreen.tap(*viewer.place("Bacteroides") + 8)
    assert len(viewer.rows) == 3
    fits = """() => { const {scrollWidth, scrollHeight} = document.documentElement;
        return scrollWidth <= innerWidth && scrollHeight <= innerHeight }"""
    viewer.frame.wait_for_function(fits)
    last = viewer["#details td"].last.bounding_box()
    assert last["x"] + last["width"] <= 390

    swipe([(160, 330), (230, 330)], [(90, 330), (300, 330)])
    assert 2 < viewer.zoom <= 3.01
    assert page.evaluate("visualViewport.scale") == 1
    before = viewer.place("Dorea")
    swipe([(200, 400)], [(200, 300)])
    assert viewer.place("Dorea") == pytest.approx(before - [0, 100], abs=16)
    assert page.evaluate("scrollY") == 0
    viewer["#fit"].tap()
    viewer.settle()
    swipe([(200, 400)], [(200, 250)])
    page.wait_for_function("scrollY > 50")


def named_share(viewer):
    (left, right), (bottom, top) = viewer.frame.evaluate(
        "viewer.camera.ranges.map(range => [range.start, range.end])"
    )
    nodes = viewer.layer("nodes")
    return len(viewer.names) / sum(
        nodes["x"].between(left, right) & nodes["y"].between(bottom, top)
    )


def test_in_a_large_network_modules_are_named_and_taxa_appear_with_zoom(show, large):
    viewer = show(large)
    assert len(viewer.layer("nodes")) >= 995
    assert len(viewer.layer("edges")) == len(large.edges) > 3000
    assert len(viewer.layer("tags")) == large.nodes["module"].max() > 30
    few = named_share(viewer)
    viewer["#search"].fill("Taxon 500")
    for key in ("Enter", "Escape"):
        viewer["#search"].press(key)
    viewer["#zoom-in"].click()
    assert few < 0.05 < 0.5 < named_share(viewer)
    boxes = viewer.frame.evaluate("""() => {
        const {text, x, y, dx, dy, style} = viewer.stage.named("names").data;
        const pen = document.createElement("canvas").getContext("2d");
        return text.map((words, k) => {
            const at = viewer.camera.projection()({x: x[k], y: y[k]});
            pen.font = `${style[k]} 12px sans-serif`;
            return [at.x + dx[k], at.y + dy[k], pen.measureText(words).width];
        });
    }""")
    for (x, y, wide), (u, v, other) in combinations(boxes, 2):
        assert abs(x - u) >= (wide + other) / 2 or abs(y - v) >= 12


def test_tables_have_shapes_and_gradients_are_nodes(show, ecosystem):
    viewer = show(ecosystem)
    shapes = viewer.layer("nodes")["shape"].value_counts().to_dict()
    assert shapes == {"circle": 4, "square": 2, "star": 1}
    expect(viewer["#key"]).to_contain_text("fungi")
    assert len(viewer.layer("loadings")) == 3
    viewer.page.mouse.click(*viewer.place("gradient 1 (pH)"))
    assert [(row[0], row[2]) for row in viewer.rows] == [("a", "0.9"), ("e", "-0.8"), ("f", "0.6")]


def test_it_works_alone_twice_on_a_page_and_in_a_notebooks_page(visit, gut, tmp_path):
    viewer = plots.interactive(gut)
    (path := tmp_path / "alone.html").write_text(viewer.html(page=True), encoding="utf-8")
    expect(visit(path).locator("#status")).to_have_text("lasso: 5 edges among 6 of 7 taxa")
    path.write_text(HOST + viewer.html(library=False) + viewer.html(), encoding="utf-8")
    page = visit(path, height=1600)
    assert Viewer(page, 0).names == Viewer(page, 1).names == set(TAXA)
    script = viewer._repr_mimebundle_()["application/javascript"]
    output = nbformat.v4.new_output("display_data", {"application/javascript": script})
    cell = nbformat.v4.new_code_cell("viewer", outputs=[output])
    write_page(nbformat.v4.new_notebook(cells=[cell]), path, set())
    assert Viewer(visit(path)).names == set(TAXA)


def test_in_jupyterlab_it_keeps_its_size_and_its_keys(lab, tmp_path):
    source = """import mcvlib as mcv
mcv.plots.interactive(mcv.infer(mcv.load("twins"), n_jobs=1))"""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "viewer.ipynb")
    page = lab(tmp_path / "viewer.ipynb", height=1000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-InputPrompt")).to_have_text("[1]:")
    assert not page.locator("[data-mime-type$=stderr]").all_inner_texts()
    viewer = Viewer(page)
    viewer["#key button"].filter(has_text="module 1").click()
    page.set_viewport_size({"width": 1150, "height": 950})
    viewer["#search"].press_sequentially("Bacteroides\n")
    assert "Prevotella" in {row[0] for row in viewer.rows}
    viewer["#stage"].press("b")  # In a notebook, that would add a cell.
    assert page.locator(".jp-Notebook .jp-Cell").count() == 1
    assert viewer["#stage"].bounding_box()["height"] >= 380
    assert viewer.colour_at("Bacteroides") != "#FFFFFF"
    assert viewer.saved("png").read_bytes().startswith(b"\x89PNG")
