"""A run: settings turned into a table and the options of library calls."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from mcvlib._utils.views import view
from mcvlib.app.series.output import SAVED
from mcvlib.app.series.settings import AUTO, READING, Settings
from mcvlib.evaluation import eligibility, replication
from mcvlib.evaluation.arguments import as_methods
from mcvlib.evaluation.comparison import Comparison, compare
from mcvlib.evaluation.study import default_sizes
from mcvlib.export import write_graphml
from mcvlib.network import Network
from mcvlib.result import Result
from mcvlib.tables.readers import load, load_joined
from mcvlib.tables.table import Table
from mcvlib.training.filter import prepare
from mcvlib.training.folds import OUTER_FOLDS, check_enough
from mcvlib.training.recipe import RECIPES, Recipe
from mcvlib.training.samples import Samples

#: Forests are left out, unless asked for, when samples x taxa x taxa after filtering exceeds this.
FOREST_LIMIT = 5_000_000
USUAL_CONDITIONS = {"twins": "weight_class", "glne007": "dx"}
SMALLEST_STUDY = 20  #: samples; fewer show nothing but noise
RECORD = "settings.json"  #: in a folder of notebooks' results: the analysis that it holds


class Run:
    """What the notebooks and the report share. The table is read on first use.

    Args:
        settings: What to read and how to analyse it.
        name: The name of the results, for a notebook that reads no table.
        own: That notebook's own parameters.
    """

    def __init__(
        self, settings: Settings, name: str | None = None, own: Mapping[str, Any] | None = None
    ) -> None:
        self.settings, self._name, self._own = settings, name, own or {}
        self.seed = settings.seed

    def __repr__(self) -> str:
        return f"<Run: recipe {self.settings.recipe}, seed {self.seed}>"

    def _repr_html_(self) -> str:
        """How the table was read and filtered, and every setting, folded away."""
        table, samples = self.table, self.samples
        corner = table.corner(
            samples.counts.sum().sort_values(ascending=False, kind="stable").index
        )
        kept = f"Kept {len(samples):,} samples and {len(samples.taxa):,} taxa."
        notes = dict.fromkeys([*table.notes, *samples.notes, kept])
        values = self.settings.as_dict()
        rows = {f.name: (repr(values[f.name]), f.metadata["about"]) for f in fields(Settings)}
        settings = pd.DataFrame.from_dict(rows, "index", columns=["value", "meaning"])
        advice = "To change one, add a line such as seed = 1 to the cell of settings."
        folded = f"<summary>All settings</summary>{view(advice, settings, whole=True)}"
        read = view(repr(table)[1:-1], corner, notes, shape=table.shape)
        return f"{read}<details>{folded}</details>"

    @cached_property
    def table(self) -> Table:
        """The table, after any joining, selection, exclusion and collapsing."""
        arguments = {name: getattr(self.settings, name) for name in READING}
        return load_joined(self.settings.dataset, **arguments)

    @cached_property
    def cohort(self) -> Table | None:
        """The second cohort, if any: read like the first, with the roles that its metadata has."""
        settings, first = self.settings, self.table
        if not settings.replicate:
            return None
        alike = {name: getattr(settings, name) for name in ("taxa", "kind", "rank")}
        metadata, taxonomy = settings.replicate_metadata, settings.replicate_taxonomy
        other = load(settings.replicate, metadata=metadata, taxonomy=taxonomy, **alike)
        has = set(other.metadata)
        other = other.using(
            groups=first.groups if first.groups in has else other.groups,
            time=first.time if first.time in has else None,
            covariates=[name for name in first.covariates if name in has],
            variables=[name for name in first.variables if name in has],
        )
        roles = filter(None, [first.groups, first.time, *first.covariates, *first.variables])
        other.notes += tuple(
            f"This cohort has no column {name!r}, so that plays no part there."
            for name in roles
            if name not in has
        )
        return other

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
        return self.settings.method == "forest" or work <= FOREST_LIMIT

    @property
    def methods(self) -> list[str]:
        """The methods to compare, baselines first."""
        return [name for name in as_methods(None, self.samples) if name != "forest" or self.forests]

    @cached_property
    def comparison(self) -> Comparison:
        """Those methods compared."""
        return compare(self.table, self.methods, **self.options)

    @property
    def method(self) -> str:
        """The headline method: as set, or else the comparison's choice."""
        return self.comparison.choice if self.settings.method == AUTO else self.settings.method

    @property
    def sizes(self) -> list[int]:
        """The sample sizes of a learning curve: doubling, up to the whole table."""
        smallest = min(SMALLEST_STUDY, len(self.samples))
        return [size for size in default_sizes(self.samples.groups) if size >= smallest]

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
        samples, levels, _ = eligibility.usable_conditions(self.table, column, self.recipe)
        eligibility.shared_taxa(samples, pd.factorize(levels)[0])

    def verify(self) -> None:
        """Refuse a table that the analysis cannot use, before any work is spent on it."""
        check_enough(self.samples.groups, OUTER_FOLDS)
        if self.settings.condition:
            self.check_condition(self.settings.condition)
        if self.cohort:
            taxonomy = self.table.taxonomy.reindex(self.samples.taxa)
            replication.matched(taxonomy, self.cohort, self.recipe)

    @cached_property
    def out(self) -> Path:
        """Where :meth:`save` writes: as set, or else a folder that holds no other analysis."""
        if self.settings.out:
            return Path(self.settings.out).expanduser()
        from mcvlib.app.series.record import data_hash

        analysis = self.settings.analysis() | {key: repr(each) for key, each in self._own.items()}
        if not self._name:
            analysis["sha256"] = data_hash(self.table)
        name = self._name or folder_name(self.settings.dataset)
        return _claim(Path("results", "notebooks", name), analysis)

    def save(self, result: Any, name: str) -> None:
        """Write a figure, a table or a result, and say where it went. A figure is shown too."""
        from IPython.display import Image, display

        from mcvlib.app.report.saving import for_screen, labelled, save_figure, save_table

        if isinstance(result, Network):
            self.save(labelled(result.edges, result.taxa["label"]), f"{name}_edges")
            self.save(result.nodes, f"{name}_nodes")
            with self._saying(f"{name}.graphml") as path:
                write_graphml(result, path)
        if isinstance(result, Result):
            with self._saying(f"{SAVED}/{name}.zip") as path:
                path.parent.mkdir(parents=True, exist_ok=True)
                result.save(path)
        elif isinstance(result, pd.DataFrame | pd.Series):
            with self._saying(f"tables/{name}.csv"):
                save_table(result, self.out, name)
        else:
            with self._saying(f"figures/{name}.png", " and .pdf") as path:
                save_figure(result, self.out, name)
                display(Image(for_screen(path)))

    @contextmanager
    def _saying(self, file: str, more: str = "") -> Iterator[Path]:
        path = self.out / file
        verb = "Replaced" if self.settings.out and path.exists() else "Saved"
        yield path
        print(f"{verb} {path.as_posix()}{more}")

    @staticmethod
    def mark(name: str, namespace: Mapping[str, Any], hint: str = "") -> None:
        """Set the variable that an exercise asks for beside what the series' solution gives.

        >>> Run.mark("mixed", {"mixed": 0.5}, hint="Square the shares.")
        Not right yet. Square the shares.
        """
        from mcvlib.app.series.exercises import expected, same

        answer = namespace.get(name, ...)
        right = None if answer is ... else expected(name, namespace)
        Run.check(answer, lambda x: same(x, right), hint)

    @staticmethod
    def check(answer: Any, is_right: Callable[[Any], Any], hint: str = "") -> None:
        """Tell a student how an exercise went, without ever stopping the notebook.

        >>> Run.check(4, lambda x: x == 2 + 2)
        Correct.
        >>> Run.check("four", lambda x: x > 3, hint="Give a number.")
        Not right yet. Give a number.
        """
        if answer is ...:
            print("Not answered yet: replace the dots above, then run both cells.")
            return
        try:
            outcome = np.asarray(is_right(answer))
            right = bool(outcome.size and outcome.all())
        except Exception:  # An answer of the wrong kind can fail in any way.
            right = False
        print("Correct." if right else f"Not right yet. {hint}".strip())


def _claim(folder: Path, analysis: dict[str, Any]) -> Path:
    """The first of folder, folder-2, ... that is new, or whose record agrees with this analysis."""
    for number in count(1):
        path = folder.with_name(f"{folder.name}-{number}") if number > 1 else folder
        with suppress(OSError, ValueError):  # Without a record, what is there could be anything.
            held = json.loads((path / RECORD).read_bytes()) if path.exists() else {}
            if held | analysis == analysis | held:
                break
    path.mkdir(parents=True, exist_ok=True)
    (path / RECORD).write_text(json.dumps(held | analysis, indent=2) + "\n", encoding="utf-8")
    return path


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
