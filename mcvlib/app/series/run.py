"""A run: settings turned into a table and the options of library calls."""

import ast
import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from mcvlib.app.series.settings import NAMES, READING, Settings, refuse_unknown
from mcvlib.evaluation import conditions
from mcvlib.methods import METHODS
from mcvlib.tables.readers import load_joined
from mcvlib.tables.table import Table
from mcvlib.training.filter import prepare
from mcvlib.training.recipe import RECIPES, Recipe
from mcvlib.training.samples import Samples

#: Forests are left out, unless asked for, when samples x taxa x taxa after filtering exceeds this.
FOREST_LIMIT = 5_000_000
USUAL_CONDITIONS = {"twins": "weight_class", "glne007": "dx"}


class Run:
    """What the notebooks and the report share. The table is read on first use."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.method, self.seed = settings.method, settings.seed

    def __repr__(self) -> str:
        return f"<Run: recipe {self.settings.recipe}, seed {self.seed}>"

    @cached_property
    def table(self) -> Table:
        """The table, after any joining, selection, exclusion and collapsing."""
        arguments = {name: getattr(self.settings, name) for name in READING}
        return load_joined(self.settings.dataset, **arguments)

    @cached_property
    def recipe(self) -> Recipe:
        """The named recipe, with any filters that were set."""
        filters = {name: getattr(self.settings, name) for name in ("min_prevalence", "min_depth")}
        changes = {name: value for name, value in filters.items() if value is not None}
        return replace(RECIPES[self.settings.recipe], **changes)

    @cached_property
    def samples(self) -> Samples:
        """What the recipe's filter keeps of the table."""
        return prepare(self.table, recipe=self.recipe)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that library calls share: ``mcv.infer(table, "lasso", **run.options)``."""
        return {"recipe": self.recipe, "random_state": self.seed, "n_jobs": self.settings.n_jobs}

    @property
    def forests(self) -> bool:
        """Whether forests take part: as set, or else if the table is small enough."""
        if self.settings.forests is not None:
            return self.settings.forests
        work = len(self.samples) * len(self.samples.taxa) ** 2
        return self.method == "forest" or work <= FOREST_LIMIT

    @property
    def methods(self) -> list[str]:
        """The methods to compare, baselines first."""
        return [name for name in METHODS if name != "forest" or self.forests]

    @cached_property
    def condition(self) -> str | None:
        """The metadata column whose levels are compared, if any."""
        if self.settings.condition is not None:
            return self.settings.condition or None
        if usual := USUAL_CONDITIONS.get(self.settings.dataset.lower()):
            with suppress(ValueError):  # A selection may leave too few samples to compare.
                self.check_condition(usual)
                return usual
        return None

    def check_condition(self, column: str) -> None:
        """Refuse a column whose levels cannot be compared, without fitting anything."""
        samples, levels, _ = conditions.usable_conditions(self.table, column, self.recipe)
        conditions.shared_taxa(samples, pd.factorize(levels)[0])

    @property
    def out(self) -> Path:
        """Where :meth:`save` writes."""
        if self.settings.out:
            return Path(self.settings.out).expanduser()
        return Path("results", "notebooks", folder_name(self.settings.dataset))

    def save(self, result: Any, name: str) -> None:
        """Write a DataFrame to tables/, or show a figure and write it to figures/."""
        from IPython.display import display

        from mcvlib.app.report.saving import save_figure, save_table

        if isinstance(result, pd.DataFrame | pd.Series):
            save_table(result, self.out, name)
        else:
            display(save_figure(result, self.out, name))

    @staticmethod
    def check(answer: Any, is_right: Callable[[Any], Any], hint: str = "") -> None:
        """Tell a student how an exercise went, without ever stopping the notebook.

        >>> Run.check(4, lambda x: x == 2 + 2)
        Correct.
        >>> Run.check("four", lambda x: x > 3, hint="Give a number.")
        Not yet. Give a number.
        """
        if answer is ...:
            print("Not yet: replace the dots above with your answer, then run both cells.")
            return
        try:
            outcome = np.asarray(is_right(answer))
            right = bool(outcome.size and outcome.all())
        except Exception:  # An answer of the wrong kind can fail in any way.
            right = False
        print("Correct." if right else f"Not yet. {hint}".strip())


def folder_name(source: str) -> str:
    """A name for a data set's results that any file system and any link accepts.

    >>> folder_name("study/gut table.tsv.gz")
    'gut_table'
    """
    stem = re.sub(r"(\.[A-Za-z][A-Za-z0-9]*){1,2}$", "", Path(source).name)
    return re.sub(r"[^\w.=-]+", "_", stem).strip("._")[:60] or "table"


def connect(settings: Settings) -> ExitStack:
    """Switch the cache of fits on and join the cluster, if any, until the result is closed."""
    with ExitStack() as stack:
        if "MCVLIB_CACHE" not in os.environ:
            os.environ["MCVLIB_CACHE"] = str(user_cache_path("mcvlib") / "fits")
            stack.callback(os.environ.pop, "MCVLIB_CACHE", None)
        if settings.scheduler:
            if not find_spec("distributed"):
                raise ValueError("A scheduler needs Dask: pip install 'dask[distributed]'.")
            from mcvlib.app.series.cluster import joined

            stack.enter_context(joined(settings.scheduler))
        return stack.pop_all()


_connection = ExitStack()


def start(namespace: Mapping[str, Any]) -> Run:
    """Begin a notebook: ``run = mcv.start(globals())``, straight after its parameters.

    Checks the parameters, switches the cache of fits on, joins the Dask cluster if one is named,
    and sets the style of figures and tables.
    """
    from IPython import get_ipython

    from mcvlib.plots import use_style

    if shell := get_ipython():
        _refuse_misspelt([cell for *_, cell in shell.history_manager.get_range(raw=False)])
    settings = Settings(**{name: namespace[name] for name in NAMES if name in namespace})
    _connection.close()
    _connection.enter_context(connect(settings))
    use_style()
    pd.set_option("display.html.use_mathjax", False)  # A taxon called $a_b$ is no formula.
    return Run(settings)


def _refuse_misspelt(history: list[str]) -> None:
    """papermill only warns of an unknown name, so compare its cell with the one before."""
    if len(history) > 2 and history[-2].startswith("# Parameters\n"):
        declared, injected = map(assigned_names, history[-3:-1])
        refuse_unknown(injected, dict.fromkeys([*NAMES, *declared]))


def assigned_names(source: str) -> list[str]:
    """The names that a cell's top-level statements assign, in order.

    >>> assigned_names("a = 1\\nb, c = 2, 3")
    ['a', 'b', 'c']
    """
    return [
        node.id
        for statement in ast.parse(source).body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        for node in ast.walk(target)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
