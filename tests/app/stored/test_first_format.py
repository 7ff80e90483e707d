"""format_1.zip holds a simulated study and the folder that version 0.1.0 wrote for it, with

    mcv run gut.csv --taxa columns --metadata samples.csv --taxonomy taxonomy.tsv \
        --condition site --no-forests

Figures and notebooks are left out. So are the page's pictures, and its hash is that of the rest.
"""

import json
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import pytest

import mcvlib as mcv
from mcvlib.app.series.output import Output, free_output
from mcvlib.app.series.record import identity
from mcvlib.app.series.run import Run
from mcvlib.app.series.settings import Settings

FOLDER = Path("results", "gut")


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_network_is_that_of_the_graphml_file():
    network, graph = mcv.read(FOLDER).network, nx.read_graphml(FOLDER / "network.graphml")
    assert list(network.taxa.index) == list(graph)
    assert list(graph)[:5] == ["007", "NA", "=1+1", "1.10", "'quoted"]
    ours = network.to_networkx()
    for taxon, known in graph.nodes(data=True):
        assert known.items() <= ours.nodes[taxon].items()
    assert len(network.edges) == graph.size() == 2
    for source, target, known in graph.edges(data=True):
        known["weight"] = known.pop("signed_weight")
        assert known.items() <= ours.edges[source, target].items()
    assert (network.level, network.at_path_end) == (pytest.approx(0.87**2), False)
    assert (network.recipe.min_prevalence, network.seed, network.version) == (0.1, 0, "0.1.0")
    assert network.set_aside["id"].tolist() == ["rare"]
    assert "With only 9 taxa, only strong edges can be told from depth." in network.notes


def test_the_rest_says_what_the_report_said():
    found = mcv.read(FOLDER)
    said = found.record["results"]
    assert found.comparison.contenders == said["contenders"]
    assert found.conditions.verdict in said["answer"]
    assert list(found.conditions.summary.index) == ["01", "02"]
    assert "does not hold each method's network" in repr(found.comparison)
    assert set(found.tables) == {path.stem for path in FOLDER.glob("tables/*")}
    assert found.tables["errors"]["taxon"][:3].tolist() == ["007", "NA", "=1+1"]


def test_it_can_be_drawn_and_saved(assert_same):
    found = mcv.read(FOLDER)
    for draw in (mcv.plots.network, mcv.plots.tuning, mcv.plots.confidence, mcv.plots.matrix):
        assert draw(found.network).axes
    assert mcv.plots.comparison(found.comparison).axes
    assert "P0 007" in found.network.nodes["label"].tolist()
    assert "<iframe" in mcv.plots.interactive(found.network).html()
    plt.close("all")
    for result in found.saved.values():
        assert "<table" in result._repr_html_()
        result.save("again.zip")
        assert_same(mcv.read("again.zip"), result)


def test_the_command_knows_it_for_its_own():
    output = Output(FOLDER)
    output.check()
    run = Run(Settings.of(output.record()["parameters"]))
    assert free_output(FOLDER, identity(run)) == output


def test_an_edited_table_is_noted_and_a_missing_one_named():
    edges = FOLDER / "tables" / "edges.csv"
    edges.write_bytes(edges.read_bytes().replace(b"0.68", b"0.99"))
    assert "Edited since the run: 'tables/edges.csv'." in mcv.read(FOLDER).network.notes
    edges.unlink()
    with pytest.raises(ValueError, match=r"lack 'tables/edges\.csv'"):
        mcv.read(FOLDER)


def test_a_later_format_is_not_guessed_at():
    (FOLDER / "run.json").write_text(json.dumps(Output(FOLDER).record() | {"format": 99}))
    with pytest.raises(ValueError, match="Upgrade"):
        mcv.read(FOLDER)
