"""The start of a notebook: its parameters are checked, and its table is read."""

import ast
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import pandas as pd

from mcvlib._utils.memory import give_back
from mcvlib.app.series.run import Run, connect
from mcvlib.app.series.settings import NAMES, PLACES, Settings, refuse_unknown

#: Parameters that some notebooks of the series have beside the settings.
OWN = ("sizes", "subsamples")

_connection = ExitStack()


class SettingError(ValueError):
    """A parameter or a file that the notebook cannot use."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would only bury the sentence."""
        return [str(self)]


def start(namespace: Mapping[str, Any], *own: str, name: str | None = None) -> Run:
    """Begin a notebook: ``run = mcv.start(globals())``, straight after its parameters.

    Checks the parameters and the table, switches the cache of fits on, joins the Dask cluster if
    one is named, and sets the style of figures and tables.

    Args:
        namespace: The notebook's variables. Those that are named like a setting are read.
        own: The names of any further parameters. Other names in their cell are refused.
        name: For a notebook without a ``dataset``: what to call its folder of results. Of the
            settings, it then takes only the seed and where to work.

    Example:
        >>> start({"dataset": "twins", "groups": "person"})  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        mcvlib.app.series.opening.SettingError: ...person...
    """
    from mcvlib.plots import use_style

    give_back()  # A run's kernel has served other notebooks before.
    own, names = (*OWN, *own), ("seed", *PLACES) if name else NAMES
    try:
        refuse_unknown(_parameters(_history()), [*names, *own])
        settings = Settings(**{each: namespace[each] for each in names if each in namespace})
        run = Run(settings, name, {each: namespace[each] for each in own if each in namespace})
        if "dataset" in namespace:
            run.verify()
        _connection.close()
        _connection.enter_context(connect(settings))
    except (ValueError, OSError) as error:
        raise SettingError(error) from error
    use_style()
    pd.set_option("display.html.use_mathjax", False)  # A taxon called $a_b$ is no formula.
    return run


def _history() -> list[str]:
    """The cells that this kernel has run, up to the current one."""
    from IPython import get_ipython

    shell = get_ipython()
    return [cell for *_, cell in shell.history_manager.get_range(raw=False)] if shell else []


def _parameters(history: list[str]) -> list[str]:
    """The names that the cell of parameters sets, with those that papermill added after it."""
    cells = [cell for cell in history if ".start(globals()" not in cell]
    injected = bool(cells) and cells[-1].startswith("# Parameters\n")
    try:
        tree = ast.parse("\n".join(cells[-1 - injected :]))
    except SyntaxError:  # That cell never ran.
        return []
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}  # such as a folder's path
    assigned = [node.id for node in names if node.id not in read]
    return assigned if injected or set(assigned) & set(NAMES) else []
