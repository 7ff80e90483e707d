import pandas as pd
import pytest

import mcvlib as mcv
from mcvlib.app.report import community
from mcvlib.app.report.findings import Findings
from mcvlib.app.report.page import write_report
from mcvlib.app.series.record import new_record
from mcvlib.app.series.run import Run
from mcvlib.app.series.settings import Settings


@pytest.fixture
def files(tmp_path):
    table = mcv.simulate("hub", samples=240, taxa=30, batches=2).table
    marker = (table.counts["t01"] / table.depths()).rename("<i>marker")
    table.metadata[["batch"]].join(marker).to_csv(tmp_path / "facts.csv")
    table.counts[:140].to_csv(tmp_path / "ours.csv")
    table.counts[140:].to_csv(tmp_path / "theirs.csv")
    names = {"dataset": "ours", "metadata": "facts", "replicate": "theirs"}
    paths = {name: tmp_path / f"{file}.csv" for name, file in names.items()}
    return paths | {"covariates": "batch", "taxa": "columns"}


def test_the_report_has_keystones_module_traits_and_the_second_cohort(files, tmp_path):
    run = Run(Settings(**files, replicate_metadata=files["metadata"]))
    network = mcv.edge_confidence(run.table, subsamples=2, others=[])
    comparison, found = (
        mcv.compare(run.table, ["depth", "lasso"]),
        mcv.replicate(network, run.cohort),
    )
    findings = Findings(run.samples, network, comparison, replication=found)
    results = write_report(findings, new_record(run), tmp_path)

    def saved(name):
        return pd.read_csv(tmp_path / "tables" / f"{name}.csv")

    assert run.cohort.covariates == ("batch",)
    assert "The network replicates in theirs" in results["answer"]
    assert saved("replication")["holds"].sum() == found.held
    assert set(saved("centrality").nlargest(3, "betweenness")["taxon"]) == {"t01", "t11", "t21"}
    assert saved("module_traits")["column"][0] == "<i>marker"
    page = (tmp_path / "index.html").read_text("utf-8")
    assert "&lt;i&gt;marker" in page
    assert "<i>marker" not in page


def test_a_role_that_the_second_cohort_lacks_is_noted(files):
    assert "no column 'batch'" in Run(Settings(**files)).cohort.notes[-1]


def test_a_cohort_of_other_taxa_is_refused_before_any_fit(files):
    with pytest.raises(ValueError, match="Matched 0 of 30 taxa"):
        Run(Settings(**files | {"replicate": "twins", "taxa": None})).verify()
    with pytest.raises(ValueError, match="second cohort's table too"):
        Settings(replicate_metadata="facts.csv")


def test_betweenness_is_estimated_only_in_a_large_network(network_of, monkeypatch):
    chain = network_of([(k, k + 1, 0.5) for k in range(200)])
    assert community.sources(chain) is None
    monkeypatch.setattr(community, "MOST_STEPS", 30_000)
    assert community.sources(chain) == 150
