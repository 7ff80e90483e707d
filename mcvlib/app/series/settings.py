"""The parameters of a run, defined once for notebooks, options, grids and run.json."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Any, Self

from mcvlib._utils.spelling import option
from mcvlib.training.recipe import RECIPES

AUTO = "auto"  #: the method that the comparison picks
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def text(value: Any) -> str:
    """Text or a path. A number is refused, because its spelling (007, 1.10) is already lost."""
    if not isinstance(value, str | PathLike):
        raise ValueError("must be text; papermill keeps 007 as typed with -r in place of -p")
    return str(fspath(value))


def texts(value: Any) -> tuple[str, ...]:
    """One text or a list of them. Commas are left alone, as ids and selections hold them."""
    return tuple(filter(None, map(text, value if isinstance(value, list | tuple) else [value])))


def yes_no(value: Any) -> bool:
    """True or false, also as papermill and YAML spell them."""
    if str(value).lower() not in _YES_NO:
        raise ValueError("must be true or false")
    return _YES_NO[str(value).lower()]


def _number(kind: type, allowed: Callable[[Any], bool], wanted: str) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        try:
            if allowed(number := kind(str(value))):
                return number
        except ValueError:
            pass
        raise ValueError(f"must be {wanted}")

    return read


def _one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return str(value).lower()

    return read


def _method(value: Any) -> str:
    if value == AUTO:
        return value
    from mcvlib.methods import METHODS  # Slow to import, and `mcv --help` has no need of it.

    networks = (name for name, method in METHODS.items() if not method.baseline)
    return _one_of(AUTO, *networks)(value)


_share = _number(float, lambda x: 0 <= x <= 1, "a share from 0 to 1, such as 0.1 for 10%")
_seed = _number(int, lambda x: 0 <= x < 2**32, "a whole number from 0 to 4294967295")
_workers = _number(int, lambda x: x > 0 or x == -1, "a number of cores, or -1 for all")


def _setting(default: Any, read: Callable[[Any], Any], shape: str, about: str) -> Any:
    return field(default=default, metadata={"read": read, "shape": shape, "about": about})


@dataclass(frozen=True)
class Settings:
    """What to read, how to analyse it, and where to work. ``None`` means the default.

    >>> settings = Settings.of({"seed": "7", "forests": "false", "covariates": "batch"})
    >>> settings.seed, settings.forests, settings.covariates
    (7, False, ('batch',))
    """

    dataset: str = _setting("twins", text, "DATA", "a data set's name, or the path of a table")
    taxa: str | None = _setting(
        None, _one_of("rows", "columns"), "rows|columns", "where the taxa are, if that is unclear"
    )
    sheet: str | None = _setting(
        None, text, "NAME", "the worksheet or R object, if there are several"
    )
    taxonomy: str | None = _setting(None, text, "FILE", "a taxonomy, joined by taxon id")
    kind: str = _setting(
        "reads", _one_of("reads", "measurements"), "reads|measurements", "what DATA holds"
    )
    join: tuple[str, ...] = _setting((), texts, "FILE", "another table of reads, such as fungi")
    join_taxonomy: tuple[str, ...] = _setting(
        (), texts, "FILE", "the taxonomy of each joined table, in the same order"
    )
    measurements: tuple[str, ...] = _setting(
        (), texts, "FILE", "a table to join that is not reads, such as metabolites"
    )
    metadata: tuple[str, ...] = _setting((), texts, "FILE", "sample metadata, joined by sample id")
    groups: str | None = _setting(
        None, text, "COLUMN", "samples that stay together in every split, such as a subject's"
    )
    covariates: tuple[str, ...] = _setting((), texts, "COLUMN", "adjust every fit for this column")
    time: str | None = _setting(
        None, text, "COLUMN", "orders each group's samples: dates or numbers"
    )
    variables: tuple[str, ...] = _setting(
        (), texts, "COLUMN", "make this column a node, such as pH"
    )
    select: tuple[str, ...] = _setting(
        (), texts, "TEST", "keep the samples that pass, such as site=gut,skin or 'age>=18'"
    )
    exclude: tuple[str, ...] = _setting((), texts, "NAME", "drop taxa by id, name or lineage")
    rank: str | None = _setting(None, text, "RANK", "sum the taxa to this rank, such as genus")
    recipe: str = _setting(
        "adjusted", _one_of(*RECIPES), "|".join(RECIPES), "how to filter, transform and score"
    )
    min_prevalence: float | None = _setting(
        None, _share, "SHARE", "set aside taxa present in a smaller share of the samples"
    )
    min_depth: float | None = _setting(
        None, _share, "SHARE", "set aside samples below this share of the median depth"
    )
    method: str = _setting(
        AUTO, _method, "NAME", "the headline network, such as lasso; auto lets the comparison pick"
    )
    forests: bool | None = _setting(
        None, yes_no, "", "include random forests, which large tables leave out by default"
    )
    condition: str | None = _setting(
        None, text, "COLUMN", "compare the networks of this column's levels"
    )
    replicate: str | None = _setting(
        None, text, "FILE", "a second cohort's table, in which the edges are tested"
    )
    replicate_metadata: tuple[str, ...] = _setting((), texts, "FILE", "that cohort's metadata")
    replicate_taxonomy: str | None = _setting(None, text, "FILE", "that cohort's taxonomy")
    seed: int = _setting(0, _seed, "N", "seeds every random choice")
    out: str | None = _setting(None, text, "DIR", "the folder for results")
    n_jobs: int = _setting(-1, _workers, "N", "how many cores to use, or -1 for all")
    scheduler: str | None = _setting(
        None, text, "ADDRESS", "spread the fits over the workers of this Dask scheduler"
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            try:
                checked = each.default if value is None else each.metadata["read"](value)
            except ValueError as error:
                raise ValueError(f"{option(each.name)} is {value!r}, but {error}.") from None
            object.__setattr__(self, each.name, checked)
        if self.method == "forest" and self.forests is False:
            raise ValueError("The method is forest, but forests are switched off. Drop one.")
        if (self.replicate_metadata or self.replicate_taxonomy) and not self.replicate:
            raise ValueError(f"Give the second cohort's table too, with {option('replicate')}.")
        if self.scheduler and self.n_jobs == 1:
            raise ValueError(f"With {option('n_jobs=1')}, no work would reach the scheduler.")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Settings from values by name, which may all be text."""
        refuse_unknown(values, NAMES)
        return cls(**values)

    def as_dict(self) -> dict[str, Any]:
        """Plain values for JSON and papermill."""
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    def analysis(self) -> dict[str, Any]:
        """Those of the plain values that can change a result."""
        return {name: value for name, value in self.as_dict().items() if name not in PLACES}


NAMES = tuple(each.name for each in fields(Settings))
#: The settings that are arguments of ``load_joined``.
READING = NAMES[1 : NAMES.index("recipe")]
#: The settings that name files to read.
FILES = (
    "dataset",
    "taxonomy",
    "join",
    "join_taxonomy",
    "measurements",
    "metadata",
    "replicate",
    "replicate_metadata",
    "replicate_taxonomy",
)
#: The settings that cannot change a result.
PLACES = ("out", "n_jobs", "scheduler")


def refuse_unknown(names: Iterable[str], known: Iterable[str], kind: str = "parameter") -> None:
    """Refuse a misspelt name, and offer the nearest one."""
    known = list(known)
    for name in names:
        if name not in known:
            near = get_close_matches(name, known, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(known)}."
            raise ValueError(f"There is no {kind} called {name}. {advice}")
