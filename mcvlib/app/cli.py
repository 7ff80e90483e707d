"""The mcv command."""

import argparse
import io
import os
import shlex
import signal
import sys
import warnings
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

import mcvlib
from mcvlib._utils.spelling import flag, in_command
from mcvlib.app.series.settings import Settings, refuse_unknown, texts, yes_no

_SECTIONS = {"taxa": "what to read", "recipe": "how to analyse it", "out": "where to work"}
_EXAMPLES = """examples:
  mcv run                          the bundled twins study
  mcv run table.qza --taxonomy taxonomy.qza --metadata samples.tsv --groups subject
  mcv batch amgut1 ioral crohns    several data sets, gathered in one table and figure
  mcv init course --student        the notebooks, without the solutions"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


class _Once(argparse.Action):
    """argparse would keep the last of two values, and say nothing."""

    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) not in (None, value):
            parser.error(f"{option} takes one value, but is given twice")
        setattr(namespace, self.dest, value)


def parser() -> argparse.ArgumentParser:
    """The commands and their options, which come from the fields of Settings."""
    top = _Parser(
        prog="mcv",
        description=mcvlib.__doc__,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"mcvlib {mcvlib.__version__}")
    commands = top.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, usage: str, about: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            prog=f"mcv {name}",
            usage=f"mcv {name} {usage}",
            help=about,
            description=f"{about[0].upper()}{about[1:]}.",
            allow_abbrev=False,
        )

    data = "a data set's name, or the path of a table"
    run = command("run", "[DATA] [options]", "run the notebooks on one table, into a report")
    run.add_argument("dataset", nargs="?", metavar="DATA", help=f"{data} (default: twins)")
    _add_settings(run)
    batch = command("batch", "[DATA ...] [--grid FILE] [options]", "run several tables or settings")
    batch.add_argument("dataset", nargs="*", metavar="DATA", help=data)
    batch.add_argument("--grid", action=_Once, metavar="FILE", help="YAML with the values to try")
    _add_settings(batch)
    init = command("init", "DIR [--student]", "copy the notebooks, to work through in JupyterLab")
    init.add_argument("folder", metavar="DIR", help="files that are already there are kept")
    init.add_argument("--student", action="store_true", help="leave out the solutions")
    lab = command("lab", "DIR", "open such a copy in JupyterLab, on the map of the series")
    lab.add_argument("folder", metavar="DIR", help="a folder from mcv init")
    return top


def _add_settings(command: argparse.ArgumentParser) -> None:
    for each in fields(Settings)[1:]:
        if each.name in _SECTIONS:
            section = command.add_argument_group(_SECTIONS[each.name])
        about = each.metadata["about"]
        how: dict[str, Any] = {"metavar": each.metadata["shape"], "action": _Once}
        if each.metadata["read"] is yes_no:
            how = {"action": argparse.BooleanOptionalAction}
        elif each.metadata["read"] is texts:
            how["action"], about = "append", f"{about}; repeat it for several"
        elif each.default is not None:
            about = f"{about} (default: {each.default})"
        section.add_argument(flag(each.name), help=about, **how)


def say(message: str) -> None:
    """Progress goes to stderr, so that stdout holds only the result."""
    print(message, file=sys.stderr, flush=True)


def _run(given: dict[str, Any]) -> int:
    settings = Settings.of(given)
    from mcvlib.app.series.pipeline import run_series

    output = run_series(settings, say)
    print(output.record()["results"]["answer"], f"Report: {output.folder / 'index.html'}", sep="\n")
    return 0


def _batch(given: dict[str, Any]) -> int:
    from mcvlib.app.series.grid import expand

    out, grid = given.pop("out", None), given.pop("grid", None)
    runs = expand(given, grid)
    from mcvlib.app.series.batch import run_batch

    output = run_batch(runs, out, say)
    failed = [entry for entry in output.record()["runs"] if entry["error"]]
    print(f"{len(runs) - len(failed)} of {len(runs)} runs finished.")
    for entry in failed:
        print(f"{entry['run']} failed: {entry['error']}")
    print(f"Report: {output.folder / 'index.html'}")
    return 1 if failed else 0


def _init(given: dict[str, Any]) -> int:
    from mcvlib.app.series.course import copy_series

    folder = Path(given["folder"]).expanduser()
    for name, state in copy_series(folder, student=given["student"]).items():
        print(f"{state:<10}{name}{' (it differs from ours)' if state == 'kept' else ''}")
    print(f"Open them with: mcv lab {shlex.quote(str(folder))}")
    return 0


def _lab(given: dict[str, Any]) -> int:
    from mcvlib.app.series.course import lab_command

    command = lab_command(Path(given["folder"]).expanduser())
    os.execv(command[0], command)  # JupyterLab then has Ctrl-C to itself.


def _parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    top = parser()
    parsed, extra = top.parse_known_args(arguments)
    given = vars(parsed)
    known = [flag(name) for name in given if name not in ("command", "dataset", "folder")]
    options = [word.split("=")[0] for word in extra if word.startswith("-")]
    refuse_unknown(options, [*known, "--help"], "option")
    if extra and parsed.command == "batch":
        given["dataset"] += extra
    elif extra:
        raise ValueError(
            f"Unexpected {shlex.join(extra)}. Repeat an option to give it several values, and use "
            "mcv batch for several tables."
        )
    if not parsed.command:
        top.print_help()
        top.exit()
    return {name: value for name, value in given.items() if value not in (None, [])}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 for a failure, 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A console may lack a letter of a file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    # A cluster ends a job with SIGTERM, which deserves the same tidying as Ctrl-C.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        given = _parse(arguments)
        with in_command(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"  {message}")
            commands = {"run": _run, "batch": _batch, "init": _init, "lab": _lab}
            return commands[given.pop("command")](given)
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        say(f"mcv: {str(error) or type(error).__name__}")
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        say("mcv: Interrupted. Earlier results are untouched; the same command resumes.")
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


if __name__ == "__main__":
    sys.exit(main())
