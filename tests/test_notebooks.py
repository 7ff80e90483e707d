"""The rules that the committed notebooks keep. nbval executes them; these tests only read them."""

import ast
import builtins
import re
import symtable
from itertools import pairwise

import nbformat
import papermill
import pytest

from mcvlib._utils import resources
from mcvlib.app.series import notebooks, opening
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


def assigned(cell):
    symbols = symtable.symtable(cell.source, "cell", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


def undefined(cells):
    """The names that some cell reads before any cell has bound them."""
    known, missing = {*dir(builtins), "display"}, set()
    for cell in cells:
        known |= assigned(cell)
        missing |= global_names(symtable.symtable(cell.source, "cell", "exec")) - known
    return missing


def test_undefined_names_are_found():
    sources = ["import os\na = 1", "f = lambda x: a + b + x + len(os.sep)", "b = c"]
    assert undefined(map(nbformat.v4.new_code_cell, sources)) == {"b", "c"}


def test_the_series_is_complete():
    assert [int(path.name[:2]) for path in notebooks.series()] == list(range(1, 10))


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
    assert "run = mcv.start(globals()" in second.source
    values = {s.targets[0].id: ast.literal_eval(s.value) for s in ast.parse(first.source).body}
    unread = set(values) - set(papermill.inspect_notebook(path))
    assert not unread, "papermill cannot read a line with a second =, even in its comment"
    assert len(values) <= 9, "a reader sees the few that matter; `mcv.start` takes the rest"
    assert set(values) <= {*NAMES, *opening.OWN}
    assert values.pop("method", "lasso") == "lasso", "the lessons read the LASSO's network"
    assert Settings(**{name: values[name] for name in NAMES if name in values}) == Settings()
    if "dataset" in values:
        assert second.source.endswith("\nrun"), "it shows how the table was read"
        # A variable with a setting's name would become that setting, were `start` run again.
        assert not [name for cell in rest for name in assigned(cell) if name in NAMES]


def test_every_version_has_the_names_it_needs(notebook):
    assert set().union(*map(notebooks.tags, notebook.cells)) <= {"parameters", *notebooks.TEACHING}
    assert not undefined(code(notebooks.for_a_run(notebook)))
    assert not undefined(code(notebooks.for_students(notebook)))
    assert not undefined(
        cell for cell in code(notebook) if not notebooks.tags(cell) & {"exercise", "solution"}
    )


def exercises(notebook):
    """Each solution, with the cell after it."""
    return [pair for pair in pairwise(code(notebook)) if "solution" in notebooks.tags(pair[0])]


def test_each_solution_is_followed_by_a_check_that_holds_no_answer(notebook):
    assert 2 <= len(exercises(notebook)) <= 4
    for solution, check in exercises(notebook):
        assert "exercise" in notebooks.tags(check)
        name = notebooks.answer_name(solution)
        assert re.fullmatch(rf'run\.mark\("{name}", globals\(\), hint="[^"()]+"\)', check.source)


def test_the_solutions_were_marked_correct(notebook):
    for _, check in exercises(notebook):
        assert [output.text for output in check.outputs] == ["Correct.\n"]


def test_an_answers_name_belongs_to_one_exercise():
    every = [pair for path in notebooks.series() for pair in exercises(notebooks.read(path))]
    assert len({notebooks.answer_name(solution) for solution, _ in every}) == len(every)


def test_uses_only_documented_names(notebook):
    pages = [*FIGURES.parent.glob("docs/*.md"), FIGURES.parent / "notebooks" / "README.md"]
    documented = set(re.findall(r"\w+", " ".join(page.read_text("utf-8") for page in pages)))
    source = "\n".join(cell.source for cell in code(notebook))
    used = re.findall(r"\b(?:mcv|run|plots|topology)((?:\.\w+)+)", source)
    used = [".".join(chain.split(".")[:3]) for chain in used]  # Further on, it may be pandas.
    used += re.findall(r"^from mcvlib(\S* import .*)", source, re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(used))) <= documented


def test_prose_does_not_hedge_about_what_the_output_shows(notebook):
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.findall(r"if (?:it has any|there (?:is one|are any))|\(If ", prose)


def test_saves_under_its_own_number(path, notebook):
    for cell in code(notebook):
        for call in ast.walk(ast.parse(cell.source)):
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "run.save":
                assert re.match(rf"f?'({path.name[:3]}|study')", ast.unparse(call.args[1]))
    assert list(FIGURES.glob(f"{path.name[:3]}*.png"))


def test_links_lead_somewhere(path, notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for target in re.findall(r"\]\(([^#:)]+)[#)]", prose):
        assert (path.parent / target).exists()
