"""The rules that the committed notebooks keep. nbval executes them; these tests only read them."""

import ast
import builtins
import re
import symtable

import nbformat
import papermill
import pytest

from mcvlib._utils import resources
from mcvlib.app.series import notebooks
from mcvlib.app.series.settings import NAMES, Settings

FIGURES = resources.folder("notebooks").parent / "figures"


@pytest.fixture(params=notebooks.series(), ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def notebook(path):
    return notebooks.read(path)


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def global_names(scope):
    names = {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return names.union(*map(global_names, scope.get_children()))


def undefined(cells):
    """The names that some cell reads before any cell has bound them."""
    known, missing = {*dir(builtins), "display"}, set()
    for cell in cells:
        scope = symtable.symtable(cell.source, "cell", "exec")
        known |= {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
        missing |= global_names(scope) - known
    return missing


def test_undefined_names_are_found():
    sources = ["import os\na = 1", "f = lambda x: a + b + x + len(os.sep)", "b = c"]
    assert undefined(map(nbformat.v4.new_code_cell, sources)) == {"b", "c"}


def test_the_series_is_complete():
    assert [int(path.name[:2]) for path in notebooks.series()] == list(range(1, 9))


def test_was_executed_in_order(notebook):
    """nbval passes a notebook that has no stored outputs."""
    nbformat.validate(notebook)
    cells = code(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]


def test_holds_nothing_of_the_machine(path):
    assert not re.findall(r'"papermill"|/(?:tmp|home|root|Users)/| at 0x', path.read_text("utf-8"))


def test_opens_with_the_parameters(path, notebook):
    assert notebook.cells[0].source.startswith("# ")
    first, second, *rest = code(notebook)
    assert notebooks.tags(first) == {"parameters"}
    assert not any("parameters" in notebooks.tags(cell) for cell in (second, *rest))
    assert "run = mcv.start(globals())" in second.source
    values = {s.targets[0].id: ast.literal_eval(s.value) for s in ast.parse(first.source).body}
    unread = set(values) - set(papermill.inspect_notebook(path))
    assert not unread, "papermill cannot read a line with a second =, even in its comment"
    if int(path.name[:2]) <= 6:
        assert Settings(**{name: values[name] for name in NAMES}) == Settings()
    else:
        assert {"seed", "out", "n_jobs"} <= set(values)


def test_every_version_has_the_names_it_needs(notebook):
    assert set().union(*map(notebooks.tags, notebook.cells)) <= {"parameters", *notebooks.TEACHING}
    assert not undefined(code(notebooks.for_a_run(notebook)))
    assert not undefined(code(notebooks.for_students(notebook)))
    assert not undefined(
        cell for cell in code(notebook) if not notebooks.tags(cell) & {"exercise", "solution"}
    )


def test_exercises_have_solutions_that_pass_their_checks(notebook):
    cells = code(notebook)
    checks = [cells[k + 1] for k, cell in enumerate(cells) if "solution" in notebooks.tags(cell)]
    assert 2 <= len(checks) <= 3
    for cell in checks:
        assert "exercise" in notebooks.tags(cell)
        assert "run.check(" in cell.source
        assert set("".join(output.text for output in cell.outputs).split()) == {"Correct."}


def test_saves_under_its_own_number(path, notebook):
    for cell in code(notebook):
        for call in ast.walk(ast.parse(cell.source)):
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "run.save":
                assert re.match(rf"f?'{path.name[:3]}", ast.unparse(call.args[1]))
    assert list(FIGURES.glob(f"{path.name[:3]}*.png"))


def test_links_lead_somewhere(path, notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for target in re.findall(r"\]\(([^#:)]+)[#)]", prose):
        assert (path.parent / target).exists()
