from pathlib import Path

from mcvlib.app.cli import main
from mcvlib.app.series import notebooks
from mcvlib.app.series.course import copy_series


def test_init_copies_the_series_and_never_overwrites(capsys):
    assert main(["init", "my course"]) == 0
    first, second, *_ = originals = notebooks.series()
    assert all(Path("my course", p.name).read_bytes() == p.read_bytes() for p in originals)
    assert "jupyter lab 'my course'" in capsys.readouterr().out

    Path("my course", first.name).write_text("my work")
    Path("my course", second.name).unlink()
    states = copy_series(Path("my course"))
    assert [states[path.name] for path in originals[:3]] == ["kept", "written", "unchanged"]
    assert Path("my course", first.name).read_text() == "my work"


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
    executed = notebooks.execute(copy, Path("done.ipynb"), {}, cwd=tmp_path)
    assert executed.cells[-2].source.endswith("total = ...")
    assert executed.cells[-1].outputs[0].text.startswith("Not yet")
