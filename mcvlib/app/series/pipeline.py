"""`mcv run`: check, fit, execute the notebooks, write the report, and only then publish."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Any

from joblib import cpu_count

from mcvlib import datasets
from mcvlib._utils.checks import counted
from mcvlib._utils.memory import give_back
from mcvlib.app.report.findings import Findings
from mcvlib.app.series.output import SAVED, Output, free_output
from mcvlib.app.series.privacy import hide_paths
from mcvlib.app.series.record import identity, new_record
from mcvlib.app.series.run import FOREST_LIMIT, Run, connect, folder_name
from mcvlib.app.series.settings import FILES, Settings, texts
from mcvlib.evaluation.conditions import compare_conditions
from mcvlib.evaluation.confidence import edge_confidence
from mcvlib.evaluation.replication import replicate
from mcvlib.export import write_graphml
from mcvlib.result import Result

Say = Callable[[str], None]

FEW_TAXA = 500  # With more, two notebooks at a time would take gigabytes.
_FOREST_NOTEBOOK, _LAST_NOTEBOOK = 4, 6


def run_series(settings: Settings, say: Say = print) -> Output:
    """Analyse one table into a folder: ``settings.out``, or a free one under results/."""
    run = Run(settings)
    if settings.out:
        output = Output(run.out)
        output.check()
    run.verify()
    if not settings.out:
        output = free_output(Path("results", folder_name(settings.dataset)), identity(run))
    if settings.scheduler:
        say(f"Joining {settings.scheduler}. Fits start once it has a worker.")
    with connect(settings):
        produce(run, output, say)
    return output


def produce(run: Run, output: Output, say: Say) -> None:
    """Fill the folder with the results of a checked run."""
    began, record, inputs = monotonic(), new_record(run), _stamps(run.settings)
    say(f"{run.table.name}: {len(run.samples):,} samples and {len(run.samples.taxa):,} taxa kept")
    for note in (*run.table.notes, *run.samples.notes, *_left_out(run)):
        say(f"  {note}")
    with output.staged(record) as folder:
        findings = _analyse(run, say)
        write_graphml(findings.network, folder / "network.graphml")  # It can refuse a name.
        for name, found in vars(findings).items():
            if isinstance(found, Result):
                found.save(folder / SAVED / f"{name}.zip")
        give_back()
        with _executing_notebooks(run, folder, output.folder, say):
            from mcvlib.app.report.page import write_parts, write_report

            parts = write_parts(findings, folder)
            give_back()
        if _stamps(run.settings) != inputs:
            raise RuntimeError("An input file changed during the run. Run the command again.")
        say("Writing the report")
        record["finished"] = datetime.now(UTC).isoformat(timespec="seconds")
        record["results"] = write_report(findings, record, folder, parts)
        record["seconds"] = round(monotonic() - began, 1)


def _left_out(run: Run) -> list[str]:
    if run.forests:
        return []
    why = "as you asked"
    if run.settings.forests is None:
        why = f"because samples x taxa x taxa exceeds {FOREST_LIMIT:,}"
    return [f"Forests are left out, {why}. The option --forests includes them."]


def _analyse(run: Run, say: Say) -> Findings:
    """The fits that the report shows. The notebooks find them in the cache."""
    say(f"Comparing {', '.join(run.methods)}")
    comparison = run.comparison
    say(f"Fitting the {run.method} network, and again on subsamples")
    network = edge_confidence(run.table, run.method, **run.options)
    conditions = None
    if run.condition:
        say(f"Comparing the levels of {run.condition}")
        conditions = compare_conditions(run.table, run.condition, run.method, **run.options)
    replication = None
    if run.cohort:
        say(f"Testing the edges in {run.cohort.name}")
        replication = replicate(network, run.cohort)
    return Findings(
        run.samples, network, comparison, conditions, tuple(_left_out(run)), replication
    )


@contextmanager
def _executing_notebooks(run: Run, folder: Path, final: Path, say: Say) -> Iterator[None]:
    """The notebooks run while the caller does other work, and have finished when it leaves."""
    import nbformat

    from mcvlib.app.report.notebook_page import write_page
    from mcvlib.app.series import execution, notebooks

    numbers = set(range(1, _LAST_NOTEBOOK + 1)) - (set() if run.forests else {_FOREST_NOTEBOOK})
    chosen = [path for path in notebooks.series() if int(path.name[:2]) in numbers]
    # A relative `out` lets a reader rerun a finished notebook without touching these results.
    paths = _input_paths(run.settings)
    settings = replace(run.settings, **paths, method=run.method, out=folder.name)
    usual = Settings().as_dict()
    parameters = {name: value for name, value in settings.as_dict().items() if value != usual[name]}
    (folder / "notebooks").mkdir()

    def execute(source: Path) -> str:
        target = folder / "notebooks" / source.name
        nbformat.write(notebooks.for_a_run(notebooks.read(source)), target)
        try:
            executed = execution.execute(target, target, parameters, cwd=folder.parent)
        except Exception as error:
            raise RuntimeError(_failure(target, error)) from error
        hide_paths(executed, parameters | paths, final / "notebooks")
        nbformat.write(executed, target)
        write_page(executed, target.with_suffix(".html"), {path.name for path in chosen})
        return source.stem

    # With the shared fits cached, a notebook mostly imports and draws, which takes one core.
    spare = settings.n_jobs == -1 and cpu_count() > 1 and len(run.samples.taxa) <= FEW_TAXA
    say(f"Executing {counted(len(chosen), 'notebook')}")
    with execution.side_by_side(2 if spare else 1) as pool:
        started = [pool.submit(execute, source) for source in reversed(chosen)]  # slowest first
        yield
        for count, finished in enumerate(as_completed(started), 1):
            say(f"  {count} of {len(chosen)} done: {finished.result()}")


def _failure(notebook: Path, error: Exception) -> str:
    if not hasattr(error, "ename"):
        return f"{notebook.stem} stopped ({error}). If memory ran out, keep fewer taxa."
    kept = Path(tempfile.mkdtemp(prefix="mcv-failed-"), notebook.name)
    kept.write_bytes(notebook.read_bytes())
    cause = f"{error.ename}: {getattr(error, 'evalue', '')}"
    return f"{notebook.stem} failed with {cause.rstrip('.')}. The traceback is in {kept}"


def _input_paths(settings: Settings) -> dict[str, Any]:
    """The files that settings name, as paths that hold in any working folder."""
    given = {name: getattr(settings, name) for name in FILES}
    for name in ("dataset", "replicate"):
        if str(given[name]).lower() in datasets.registry() and not Path(given[name]).is_file():
            del given[name]

    def absolute(path: str | tuple[str, ...]) -> Any:
        return (
            Path(path).expanduser().absolute() if isinstance(path, str) else [*map(absolute, path)]
        )

    return {name: absolute(path) for name, path in given.items() if path}


def _stamps(settings: Settings) -> list[int]:
    paths = [Path(path) for each in _input_paths(settings).values() for path in texts(each)]
    files = [each for path in paths for each in (path.glob("[!.]*") if path.is_dir() else [path])]
    return sorted(file.stat().st_mtime_ns for file in files if file.is_file())
