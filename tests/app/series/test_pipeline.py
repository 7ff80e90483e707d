"""`mcv run` and `mcv batch`, mostly on tiny notebooks."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import pandas as pd
import psutil
import pytest

import mcvlib as mcv
from mcvlib.app.cli import main
from mcvlib.app.report import page
from mcvlib.app.series import execution, notebooks, pipeline
from mcvlib.app.series import run as runs
from mcvlib.tuning import tuner

START = "import mcvlib as mcv\nrun = mcv.start(globals())"


@pytest.fixture
def quick_report(monkeypatch):
    """The report without its drawing, which has tests of its own."""

    def write_report(findings, record, folder, parts):
        (folder / "index.html").write_text(str(record["parameters"]))
        return {"answer": findings.on_network}

    monkeypatch.setattr(page, "write_parts", lambda findings, folder: None)
    monkeypatch.setattr(page, "write_report", write_report)


def test_from_files_to_report_through_the_real_notebooks(study, capsys):
    study = [str(Path(word).absolute()) if word.endswith(".csv") else word for word in study]
    assert main(["run", *study, "--groups", "subject", "--condition", "site"]) == 0
    folder = Path("results", "gut")
    assert f"Report: {folder / 'index.html'}" in capsys.readouterr().out
    record = json.loads((folder / "run.json").read_text())
    assert record["parameters"]["groups"] == "subject"
    assert record["results"]["condition"]["column"] == "site"

    expected = mcv.infer(mcv.load("gut.csv", metadata="samples.csv", groups="subject")).edges
    edges = pd.read_csv(folder / "tables" / "edges.csv")
    assert {("OTU_0", "OTU_1"), ("OTU_2", "OTU_3")} <= {
        *zip(edges.source, edges.target, strict=True)
    }
    assert edges["weight"].tolist() == pytest.approx(expected["weight"].tolist())
    assert nx.read_graphml(folder / "network.graphml").size() == len(edges)

    found = mcv.read(folder)
    assert found.network.edges["weight"].tolist() == expected["weight"].tolist()
    assert (found.conditions.column, found.comparison.best) == ("site", record["results"]["best"])
    assert found.tables["edges"]["source"].tolist() == edges["source"].tolist()
    for path in filter(Path.is_file, folder.rglob("*")):
        assert (Path.cwd().name.encode() in path.read_bytes()) == (path.name == "run.json"), path
    assert found.study.summary["size"].max() == 60

    executed = sorted(folder.glob("notebooks/*.ipynb"))
    assert [path.name[:2] for path in executed] == ["01", "02", "03", "05", "06"]
    for path in executed:
        assert path.with_suffix(".html").exists()
        assert list(folder.glob(f"figures/{path.name[:2]}_*.pdf"))
        assert not any(notebooks.tags(c) & notebooks.TEACHING for c in notebooks.read(path).cells)


def test_notebooks_get_this_python_the_settings_and_the_runs_fits(
    study, tiny_series, quick_report, monkeypatch, tmp_path
):
    decoy = tmp_path / "jupyter" / "kernels" / "python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text('{"argv": ["false"], "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.setenv("MCVLIB_CACHE", "a relative cache")
    tiny_series(
        n01_fits=[
            START,
            ("lesson", "raise SystemError"),
            "from mcvlib._utils import cache",
            "cache._store = lambda *_: 1 / 0  # Any fit that is not in the cache now fails.",
            "run.save(mcv.compare(run.table, run.methods, **run.options).summary, '01_scores')",
            "run.save(mcv.infer(run.table, run.method, **run.options).edges, '01_edges')",
        ],
        n04_forests=["raise SystemError"],
        n07_alone=["raise SystemError"],
    )
    command = ["run", *study, "--seed", "5", "--method", "ggm", "--out", "a {b}"]
    assert main(command) == 0
    assert len(pd.read_csv("a {b}/tables/01_scores.csv")) == 8

    finished = Path("a {b}/notebooks/01_fits.ipynb")
    with execution.side_by_side(1) as pool:
        pool.submit(
            execution.execute, finished, Path("again.ipynb"), {}, cwd=finished.parent
        ).result()
    assert Path("a {b}/notebooks/results/tables/01_edges.csv").exists()

    tiny_series()
    monkeypatch.setattr(tuner, "_fit", None)
    assert main(command) == 0
    assert not Path("a {b}/tables").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / 0", "failed with ZeroDivisionError"),
        ("import os; os._exit(1)", "If memory ran out"),
        ("import os; os.utime(dataset)", "changed during the run"),
    ],
)
def test_a_failed_run_says_why_and_keeps_earlier_results(
    study, tiny_series, quick_report, contents, capsys, monkeypatch, tmp_path, source, message
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    tiny_series()
    assert main(["run", *study, "--out", "out"]) == 0
    before = contents(Path("out"))
    slow = "import time; time.sleep(60); open(dataset + '.late', 'w')"
    tiny_series(
        n01_beside_it=[] if "changed" in message else [slow],
        n02_fails=["open('results/half.csv', 'w').close()", source],
    )
    assert main(["run", *study, "--out", "out", "--seed", "1"]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert contents(Path("out")) == before
    assert not Path("gut.csv.late").exists()


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_stops_the_kernel_and_leaves_nothing(study, tiny_series, tmp_path, number):
    mark = tmp_path / "kernel.pid"
    waiting = f"import os, time\nprint(os.getpid(), file=open({str(mark)!r}, 'w'), flush=True)"
    (path,) = tiny_series(n01_waits=[f"{waiting}\ntime.sleep(600)"])
    script = (
        "import pathlib, signal, sys; from mcvlib.app import cli\n"
        "from mcvlib.app.series import notebooks\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"notebooks.series = lambda: [pathlib.Path({str(path)!r})]; sys.exit(cli.main())"
    )
    command = [sys.executable, "-c", script, "run", *study]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (mark.exists() and mark.read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
        errors = process.communicate(timeout=20)[1]
    assert process.returncode == 130
    assert "Interrupted" in errors.splitlines()[-1]
    assert errors.splitlines()[-2] == "Executing 1 notebook"
    assert not psutil.pid_exists(int(mark.read_text()))
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--group", "subject"], "Did you mean --groups?"),
        (["--seed", "x"], "--seed is 'x', but must be a whole number"),
        (["--min_depth", "0"], "called --min_depth. Did you mean --min-depth?"),
        (["--groups", "subject", "--groups", "lab"], "--groups takes one value"),
        (["--taxonomy", "."], "There is no file '.'"),
        (["--seed"], "expected one argument"),
        (["--covariates", "site", "lab"], "Repeat an option"),
        (["--groups", "subjekt"], "Its columns are 'subject', 'site', 'lab'"),
        (["--groups", "site"], "as a covariate"),
        (["--select", "subject<3"], "at least 9"),
        (["--condition", "diet"], "no column 'diet'"),
        (["--condition", "lab"], "'lab' has 1"),
        (["--taxonomy", "absent.tsv"], "absent.tsv"),
        (["--out", "gut.csv"], "not a folder"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(study, capsys, monkeypatch, arguments, message):
    monkeypatch.setattr(pipeline, "produce", None)
    assert main(["run", *study, *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert sorted(os.listdir()) == ["gut.csv", "samples.csv"]


def test_another_analysis_gets_another_default_folder(study, tiny_series, quick_report):
    tiny_series()
    for site in ("gut", "skin", "gut"):
        assert main(["run", *study, "--select", f"site={site}"]) == 0
    assert sorted(os.listdir("results")) == ["gut", "gut-2"]
    assert "site=skin" in Path("results/gut-2/index.html").read_text()


def test_leaving_forests_out_is_said_with_the_way_back(
    study, tiny_series, quick_report, capsys, monkeypatch
):
    tiny_series()
    monkeypatch.setattr(runs, "FOREST_LIMIT", 100)
    assert main(["run", "gut.csv"]) == 0
    assert "--forests includes them" in capsys.readouterr().err


def test_a_batch_outlives_its_failures_and_resumes(study, tiny_series, capsys, monkeypatch):
    tiny_series()
    pd.read_csv("gut.csv").head(3).to_csv("few.csv", index=False)
    Path("grid.yaml").write_text("- {dataset: few.csv}\n- {dataset: gut.csv, seed: [1, 2]}")
    analyse = pipeline._analyse
    monkeypatch.setattr(
        pipeline, "_analyse", lambda r, say: analyse(r, say) if r.seed == 2 else 1 / 0
    )
    command = ["batch", "--grid", "grid.yaml", "--no-forests"]
    assert main(command) == 1
    assert "1 of 3 runs finished" in capsys.readouterr().out
    summary = pd.read_csv("results/batch/tables/summary.csv", index_col="run")
    assert "at least 9" in summary.loc["few.csv", "error"]
    assert "ZeroDivisionError" in summary.loc["gut.csv seed=1", "error"]
    own = pd.read_csv("results/batch/runs/gut_seed=2/tables/comparison.csv")
    assert summary.loc["gut.csv seed=2", "mse"].tolist() == pytest.approx(own["mse"].tolist())
    assert Path("results/batch/figures/summary.pdf").exists()
    assert "runs/gut_seed%3D2/index.html" in Path("results/batch/index.html").read_text("utf-8")

    monkeypatch.setattr(
        pipeline, "_analyse", lambda r, say: analyse(r, say) if r.seed == 1 else 1 / 0
    )
    assert main(command) == 1
    assert "2 of 3 runs finished" in capsys.readouterr().out
    seeds = {name: each.network.seed for name, each in mcv.read("results/batch").items()}
    assert seeds == {"gut.csv seed=1": 1, "gut.csv seed=2": 2}
