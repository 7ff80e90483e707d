import re
from pathlib import Path

from mcvlib.app.cli import main
from mcvlib.app.series import execution, notebooks
from mcvlib.app.series.course import copy_series


def test_init_copies_the_series_and_never_overwrites(capsys):
    assert main(["init", "my course"]) == 0
    first, second, *_ = originals = notebooks.series()
    assert all(Path("my course", p.name).read_bytes() == p.read_bytes() for p in originals)
    assert "mcv lab 'my course'" in capsys.readouterr().out

    Path("my course", first.name).write_text("my work")
    Path("my course", second.name).unlink()
    states = copy_series(Path("my course"))
    assert [states[path.name] for path in originals[:3]] == ["kept", "written", "unchanged"]
    assert Path("my course", first.name).read_text() == "my work"


def test_lab_refuses_a_folder_without_the_series(capsys):
    assert main(["lab", "nowhere"]) == 2
    assert re.search("mcv init|pip install jupyterlab", capsys.readouterr().err)


def test_no_line_of_a_solution_is_in_the_students_copy():
    copy_series(Path("course"), student=True)
    for path in notebooks.series():
        solutions = [c for c in notebooks.read(path).cells if "solution" in notebooks.tags(c)]
        theirs = "\n".join(cell.source for cell in notebooks.read(Path("course", path.name)).cells)
        lines = [line for cell in solutions for line in cell.source.splitlines() if " = " in line]
        assert lines
        assert not [line for line in lines if line in theirs]


def test_progress_leaves_nothing_behind_in_a_notebook(tiny_series, tmp_path):
    slow = "for _ in progress(range(3), 'Waiting'):\n    time.sleep(0.8)"
    setup = "import os, time\nfrom mcvlib._utils.parallel import progress"
    (source,) = tiny_series(n01_slow=[f"{setup}\ndel os.environ['MCVLIB_PROGRESS']", slow])
    (bar,) = execution.execute(source, Path("done.ipynb"), {}, cwd=tmp_path).cells[-1].outputs
    assert (bar.output_type, bar.data) == ("display_data", {})


def test_the_student_version_hides_solutions_and_still_runs(tiny_series, tmp_path):
    (source,) = tiny_series(
        n01_sums=[
            "from mcvlib.app.series.run import Run",
            ("solution", "secret = 6\ntotal = secret * 7\ntotal"),
            ("exercise", "Run.check(total, lambda x: x == 42)"),
        ]
    )
    assert main(["init", "course", "--student"]) == 0
    copy = Path("course", source.name)
    assert "secret" not in copy.read_text()
    executed = execution.execute(copy, Path("done.ipynb"), {}, cwd=tmp_path)
    assert executed.cells[-2].source.endswith("total = ...")
    assert executed.cells[-1].outputs[0].text.startswith("Not answered yet")
