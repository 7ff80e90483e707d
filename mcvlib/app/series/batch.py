"""`mcv batch`: a folder for each run, and one page across them."""

import re
from pathlib import Path
from typing import Any

from mcvlib.app.series.grid import labels
from mcvlib.app.series.output import BATCH_RECORD, Output, free_output
from mcvlib.app.series.pipeline import Say, produce
from mcvlib.app.series.record import identity, versions
from mcvlib.app.series.run import Run, connect, folder_name
from mcvlib.app.series.settings import Settings


def run_batch(runs: list[Settings], out: str | None = None, say: Say = print) -> Output:
    """Do every run that can be done. The record says of each where it is, or why it failed."""
    record: dict[str, Any] = {"parameters": [settings.analysis() for settings in runs]}
    if out:
        output = Output(Path(out).expanduser(), BATCH_RECORD)
    else:
        output = free_output(Path("results", "batch"), record, BATCH_RECORD)
    names = labels(runs)
    with connect(runs[0]), output.staged(record) as folder:
        # Problems are named at the start, while someone is still watching.
        errors = [_problem(settings) for settings in runs]
        for name, error in zip(names, errors, strict=True):
            if error:
                say(f"{name} cannot run: {error}")
        if all(errors):
            raise ValueError("No run of this batch can start.")
        record["runs"] = entries = []
        for position, (settings, name, error) in enumerate(zip(runs, names, errors, strict=True)):
            entry: dict[str, Any] = {"run": name, "folder": None, "error": error, "results": None}
            if not error:
                say(f"\n[{position + 1} of {len(runs)}] {name}")
                entry |= _attempt(Run(settings), name, output.folder, say)
            entries.append(entry)
        from mcvlib.app.report.overview import write_overview

        record["versions"] = versions()
        write_overview(entries, record["parameters"], folder)
    return output


def _problem(settings: Settings) -> str | None:
    try:
        Run(settings).verify()
    except Exception as error:  # Whatever goes wrong with one table, the others must run.
        return _worded(error)
    return None


def _attempt(run: Run, name: str, batch: Path, say: Say) -> dict[str, Any]:
    dataset = run.settings.dataset
    varied = re.sub(r"[^\w.=-]+", "_", name.removeprefix(dataset))[:100].rstrip("._")
    try:
        # Never a folder that holds another analysis: an earlier batch's page may link to it.
        output = free_output(batch / "runs" / f"{folder_name(dataset)}{varied}", identity(run))
        if output.intact() and output.record()["versions"] == versions():
            say("Already done")
        else:
            produce(run, output, say)
    except Exception as error:
        say(f"{name} failed: {_worded(error)}")
        return {"error": _worded(error)}
    return {"folder": f"runs/{output.folder.name}", "results": output.record()["results"]}


def _worded(error: Exception) -> str:
    foreseen = isinstance(error, ValueError | OSError | RuntimeError)
    return str(error) if foreseen else f"{type(error).__name__}: {error}"
