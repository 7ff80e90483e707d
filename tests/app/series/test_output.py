import json
from pathlib import Path

import pytest

from mcvlib.app.series.output import UNFINISHED, Output, free_output

FIRST = {"index.html": "first", "figures/a.png": "a", "tables/old.csv": "old"}
SECOND = {"index.html": "second", "figures/a.png": "A", "figures/b.png": "B"}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def publish(output, files, meanwhile=lambda: None, **record):
    with output.staged({"versions": {"mcvlib": "0"}, **record}) as folder:
        fill(folder, files)
        meanwhile()


def fail(error):
    def raising():
        raise error

    return raising


@pytest.fixture
def output(tmp_path):
    output = Output(tmp_path / "out")
    publish(output, FIRST, seed=1)
    return output


def test_a_new_run_replaces_the_old_whole_and_keeps_the_users_files(output, contents):
    mine = {"notes.txt": "mine", "figures/mine.png": "mine"}
    fill(output.folder, mine)
    publish(output, SECOND)
    assert set(contents(output.folder)) == {*SECOND, *mine, "figures", "run.json"}
    assert all((output.folder / n).read_text() == text for n, text in (SECOND | mine).items())
    assert set(output.record()["files"]) == set(SECOND)
    assert output.intact()


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_a_failed_run_changes_nothing(output, contents, error):
    before = contents(output.folder)
    with pytest.raises(error):
        publish(output, SECOND, fail(error))
    assert contents(output.folder) == before


def test_a_failed_first_run_leaves_no_folder(tmp_path, contents):
    with pytest.raises(RuntimeError):
        publish(Output(tmp_path / "a" / "b"), FIRST, fail(RuntimeError))
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("moves", range(8))
def test_an_interruption_at_any_move_is_undone(output, contents, monkeypatch, moves):
    before, rename, count = contents(output.folder), Path.rename, iter(range(100))

    def faltering(source, target):
        rename(source, target)
        seen = {n: (output.folder / n) for n in FIRST | SECOND if (output.folder / n).exists()}
        seen = {name: path.read_text() for name, path in seen.items()}
        assert seen.items() <= FIRST.items() or seen.items() <= SECOND.items()
        assert "index.html" not in seen or seen in (FIRST, SECOND)
        if next(count) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", faltering)
    with pytest.raises(KeyboardInterrupt):
        publish(output, SECOND)
    assert contents(output.folder) == before


@pytest.mark.parametrize("name", ["tables/old.csv", "figures/b.png"], ids=["edited", "foreign"])
def test_what_mcv_did_not_write_is_never_overwritten(output, contents, name):
    fill(output.folder, {name: "my work"})
    before = contents(output.folder)
    with pytest.raises(ValueError, match=name):
        publish(output, SECOND)
    assert contents(output.folder) == before


def test_an_edit_during_the_run_is_kept(output):
    with pytest.raises(ValueError, match="edited"):
        publish(output, SECOND, lambda: fill(output.folder, {"figures/a.png": "my work"}))
    assert (output.folder / "figures/a.png").read_text() == "my work"


@pytest.mark.parametrize("name", ["index.html", "run.json", "notebooks/mine.ipynb"])
def test_someone_elses_folder_is_refused_before_the_work(tmp_path, name):
    fill(tmp_path, {name: '{"files": {}}'})
    with pytest.raises(ValueError, match="did not write"):
        Output(tmp_path).check()


def test_a_record_cannot_reach_outside_its_folder(output, tmp_path):
    fill(tmp_path, {"outside.txt": "a"})
    record = output.record()
    record["files"]["../outside.txt"] = record["files"]["figures/a.png"]
    (output.folder / "run.json").write_text(json.dumps(record))
    publish(output, SECOND)
    assert (tmp_path / "outside.txt").read_text() == "a"


def test_two_runs_cannot_share_a_folder(output):
    def rival():
        with pytest.raises(ValueError, match="Another run"):
            publish(Output(output.folder), FIRST)

    publish(output, SECOND, rival)
    assert set(output.record()["files"]) == set(SECOND)


def test_what_a_killed_run_left_is_not_published(output):
    fill(output.folder / UNFINISHED, {"files/results/figures/stale.png": "x", "lock": ""})
    publish(output, SECOND)
    assert set(output.record()["files"]) == set(SECOND)
    assert not (output.folder / UNFINISHED).exists()


def test_the_default_folder_is_reused_only_by_the_same_analysis(output):
    assert free_output(output.folder, {"seed": 1}) == output
    assert free_output(output.folder, {"seed": 2}).folder.name == "out-2"
    fill(output.folder, {"index.html": "edited"})
    assert not output.intact()
    assert free_output(output.folder, {"seed": 1}).folder.name == "out-2"


def hold_open(monkeypatch, is_held):
    """As on Windows, where a file that another program has open cannot be moved."""
    rename = Path.rename

    def refusing(source, target):
        if is_held(source):
            raise PermissionError(13, "It is being used", str(source), None, str(target))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refusing)


def test_a_file_open_in_excel_is_named_and_both_results_are_kept(output, contents, monkeypatch):
    before, held = contents(output.folder), output.folder / "figures" / "a.png"
    hold_open(monkeypatch, lambda source: source == held)
    with pytest.raises(OSError, match=r"out.figures.a\.png.*Excel.*new-results"):
        publish(output, SECOND)
    assert before.items() <= contents(output.folder).items()
    assert output.intact()
    assert Output(output.folder / "new-results").intact()
    assert (output.folder / "new-results" / "index.html").read_text() == "second"
    monkeypatch.undo()
    publish(output, SECOND)
    assert (output.folder / "index.html").read_text() == "second"


def test_an_old_file_that_cannot_be_moved_back_is_kept(output, monkeypatch):
    hold_open(monkeypatch, lambda path: UNFINISHED in path.parts and path.name == "a.png")
    with pytest.raises(OSError, match="Could not replace"):
        publish(output, SECOND)
    assert (output.folder / "old-results/figures/a.png").read_text() == "a"
    assert (output.folder / "tables/old.csv").read_text() == "old"
    assert Output(output.folder / "new-results").intact()
