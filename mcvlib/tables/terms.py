"""Metadata columns as numbers: covariates to adjust for, and variables that become nodes."""

import difflib
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from mcvlib._utils.checks import counted, listing
from mcvlib._utils.spelling import option
from mcvlib.tables.metadata import column, unspaced, usable_column

#: With a larger share of gaps, filled values would stand in for too much of a column.
MOST_GAPS = 0.2
_MANY_LEVELS = 10
_MOST_NUMBERED_BATCHES = 30
_SAMPLES_PER_LEVEL = 4
_BATCH = re.compile(
    r"(.*[\W_]|seq\w*)?(batch|run|plate|lane|cage|kit|site|cent(er|re))([\W_]?(id|no|num\w*))?",
    re.I,
)
_ID = re.compile(r"(.*[\W_]|sample|subject|patient)?(id|index|barcode)|.*(?-i:[a-z]I[dD])", re.I)
_YES = {"yes", "y", "true", "t", "present", "positive", "pos", "+", "case", "high", "treated"}
_NO = {"no", "n", "false", "absent", "negative", "neg", "-", "control", "low", "none", "healthy"}


def design(metadata: pd.DataFrame, covariates: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """Covariates as float terms, with NaN for gaps, and notes on how each was taken."""
    terms, notes = [metadata[[]]], []
    for name in covariates:
        values = usable_column(metadata, name, "covariates", MOST_GAPS)
        if _is_number(values) and not _are_codes(values.dropna()):
            terms.append(values.to_frame())
            notes.append(f"Covariate {name!r} is taken as numeric, {_span(values)}.")
        else:
            levels, on_slips = _levels(values)
            sizes = levels.value_counts().sort_index()
            _refuse_too_many(values, sizes.index)
            terms.append(_indicators(levels, sizes.index).add_prefix(f"{name}="))
            shown = f"{counted(len(sizes), 'level')}: {listing(sizes.index)}"
            notes += [f"Covariate {name!r} is taken as categorical, with {shown}.", *on_slips]
            notes += _on_lone_levels(name, sizes)
        notes += _on_gaps(values)
    return pd.concat(terms, axis=1).astype(float), notes


def coded_like(metadata: pd.DataFrame, covariates: Iterable[str], terms: pd.Index) -> pd.DataFrame:
    """Covariates as the terms of another table. A level that it never saw has none of its own."""
    coded = [metadata[[]]]
    for name in covariates:
        values = column(metadata, name, "covariates")
        if name not in terms:
            own = [term.removeprefix(f"{name}=") for term in terms if term.startswith(f"{name}=")]
            if _is_number(values) and pd.to_numeric(pd.Series(own), errors="coerce").isna().all():
                raise _other_type(name, "categorical")
            coded.append(_indicators(_levels(values)[0], own).add_prefix(f"{name}="))
        elif _is_number(values):
            coded.append(values.to_frame())
        else:
            raise _other_type(name, "numeric")
    return pd.concat(coded, axis=1).astype(float)


def _other_type(name: str, kind: str) -> ValueError:
    return ValueError(
        f"The covariate {name!r} was {kind} when the model was fitted, but is not here. Give it "
        "the same type."
    )


def variables(metadata: pd.DataFrame, names: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """Variables as floats, with NaN for gaps, and notes on how each was taken."""
    coded, notes = [metadata[[]]], []
    for name in names:
        values = usable_column(metadata, name, "variables", MOST_GAPS)
        levels, on_slips = _levels(values)
        numbers = pd.to_numeric(levels, errors="coerce")
        if _is_number(values) or (levels.nunique() > 2 and numbers.count() == levels.count()):
            coded.append(values if _is_number(values) else numbers)
        elif levels.nunique() > 2:
            text = levels[numbers.isna()].dropna().unique()
            what = "numbers, but also" if numbers.count() else f"{len(text)} levels:"
            raise ValueError(
                f"The variable {name!r} holds {what} {listing(text)}. A variable must be numeric "
                f"or have two levels. Recode it, or adjust for it with {option('covariates=')}."
            )
        else:
            order = _from_no_to_yes(values, levels)
            coded.append(_indicators(levels, order[-1:]).iloc[:, 0].rename(name))
            zero = f", and 0 for {order[0]!r}" * (len(order) - 1)
            notes += [f"Variable {name!r} is 1 for {order[-1]!r}{zero}.", *on_slips]
        notes += _on_gaps(values)
    return pd.concat(coded, axis=1).astype(float), notes


def as_cause(values: pd.Series) -> np.ndarray | None:
    """Any column as samples x terms, with NaN for gaps; None for one that can explain nothing.

    That is a column that is constant, mostly missing, or has nearly as many levels as an id.
    """
    known = values.dropna()
    if len(known) < len(values) / 2:
        return None
    if is_datetime64_any_dtype(values):
        values = values.rank()
    elif not _is_number(values) or _are_codes(known):
        levels = _levels(values)[0]
        names = _from_no_to_yes(values, levels)
        if not 1 < len(names) <= max(2, len(known) / _SAMPLES_PER_LEVEL):
            return None
        return _indicators(levels, names[1:]).to_numpy()
    elif _ID.fullmatch(str(values.name)):
        return None
    return values.to_numpy(float, na_value=np.nan)[:, None] if known.nunique() > 1 else None


def _from_no_to_yes(values: pd.Series, levels: pd.Series) -> list[str]:
    found = sorted(levels.dropna().unique())
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        return levels[values.dropna().sort_values().index].unique().tolist()
    return sorted(found, key=lambda level: (level.lower() in _YES) - (level.lower() in _NO))


def _is_number(values: pd.Series) -> bool:
    return is_numeric_dtype(values) and not is_bool_dtype(values)


def _are_codes(values: pd.Series) -> bool:
    """Whether whole numbers may only name batches. A term for each level fits a trend as well."""
    levels = values.nunique()
    if (values % 1).any():
        return False
    if _BATCH.fullmatch(str(values.name)):
        return True
    counted_off = values.min() in (0, 1) and values.max() - values.min() < levels
    most = _MOST_NUMBERED_BATCHES if counted_off else _MANY_LEVELS
    return 2 < levels <= min(most, len(values) / _SAMPLES_PER_LEVEL)


def _levels(values: pd.Series) -> tuple[pd.Series, list[str]]:
    """The values as text. One that is seen once, and is another but for a space, is that other."""
    words = values.astype(object).map(str, na_action="ignore")
    if _is_number(values):
        return words.map(lambda word: word.removesuffix(".0"), na_action="ignore"), []
    sizes = words.value_counts()
    usual = {unspaced(level): level for level in sizes.index[sizes > 1][::-1]}
    slips = {w: usual[unspaced(w)] for w in sizes.index[sizes == 1] if unspaced(w) in usual}
    notes = [
        f"In {values.name!r}, one {slip!r} is taken as {level!r}." for slip, level in slips.items()
    ]
    return words.replace(slips), notes


def _indicators(levels: pd.Series, names: Iterable[str]) -> pd.DataFrame:
    frame = pd.DataFrame({name: levels == name for name in names}, levels.index, dtype=float)
    frame[levels.isna()] = np.nan
    return frame


def _refuse_too_many(values: pd.Series, levels: pd.Index) -> None:
    text = levels[pd.to_numeric(levels.str.replace(",", "."), errors="coerce").isna()]
    is_declared = isinstance(values.dtype, pd.CategoricalDtype)
    if not is_declared and len(text) and len(levels) - len(text) > max(_MANY_LEVELS, len(text)):
        raise ValueError(  # One typo must not turn ages into dozens of categories.
            f"The covariate {values.name!r} holds numbers, but also {listing(text)}. Correct those "
            "cells, or, if the numbers are categories, put a letter before each."
        )
    if len(levels) > max(_MANY_LEVELS, len(values) / 2):
        raise ValueError(
            f"The covariate {values.name!r} has {len(levels):,} levels for {len(values):,} samples "
            f"({listing(levels, 3)}), so it would explain nearly everything. If it tells which "
            f"samples belong together, give it as {option('groups=')}."
        )


def _on_lone_levels(name: str, sizes: pd.Series) -> list[str]:
    """A level that is seen once may be a typo, so it is named however many levels there are."""
    common = sizes.index[sizes > 2].tolist()
    letters = {level: re.sub(r"\d", "", level) for level in sizes.index}
    return [
        f"In {name!r}, {level!r} is seen once. If it is a typo of {near[0]!r}, correct it."
        for level in sizes.index[sizes == 1]
        if (near := difflib.get_close_matches(level, common, n=1, cutoff=0.8))
        and letters[level] != letters[near[0]]
    ]


def _on_gaps(values: pd.Series) -> list[str]:
    lacking = values.index[values.isna()]
    note = (
        f"{values.name!r} is missing for {counted(len(lacking), 'sample')} ({listing(lacking)}). "
        "Each fit fills those gaps from its own training samples."
    )
    return [note] if len(lacking) else []


def _span(values: pd.Series) -> str:
    return f"from {values.min():g} to {values.max():g}"
