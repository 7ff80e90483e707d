"""What is known about samples: joined by id, turned into covariate terms, and selected on."""

import operator
import re
import unicodedata
from collections.abc import Iterable

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from mcvlib._utils.checks import counted, listing, text_ids
from mcvlib._utils.spelling import option

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.S)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_GAPS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "inf", "-inf"]
_MANY_LEVELS = 10


def join(metadata: pd.DataFrame, samples: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    """The metadata in the order of the samples, and a note on rows that were not needed."""
    ids = metadata.index.map(str)
    lacking, extra = samples.difference(ids, sort=False), ids.difference(samples, sort=False)
    if len(lacking):
        others = f" Its unmatched ids are {listing(extra)}." if len(extra) else ""
        raise ValueError(
            f"The metadata lacks {len(lacking):,} of the table's {len(samples):,} samples: "
            f"{listing(lacking, 10)}.{others} Give each sample a row, indexed by its id."
        )
    metadata = metadata.set_axis(text_ids(metadata.index, "sample", "the metadata"))
    metadata.columns = text_ids(metadata.columns, "column", "the metadata")
    notes = [f"Ignored the metadata of {counted(len(extra), 'sample')} not in the table."]
    return metadata.loc[samples].copy(), notes if len(extra) else []


def column(metadata: pd.DataFrame, name: str, role: str) -> pd.Series:
    """One column, or an error that lists those there are."""
    if name not in metadata.columns:
        advice = f"Its columns are {listing(metadata.columns, 60)}."
        if not len(metadata.columns):
            advice = f"This table has no metadata: give {option('metadata=')}."
        raise ValueError(f"The metadata has no column {name!r} for {role}. {advice}")
    return metadata[name]


def is_gap(values: pd.Series) -> pd.Series:
    """Which values are missing, however that is spelt."""
    return values.isna() | values.astype(str).str.strip().isin(_GAPS)


def complete_column(metadata: pd.DataFrame, name: str, role: str) -> pd.Series:
    """One column, which must have a value for every sample."""
    values = column(metadata, name, role)
    gaps = is_gap(values)
    if gaps.any():
        known = option(f"select={f'{name}!='!r}")
        raise ValueError(
            f"The column {name!r}, named for {role}, is empty, NA or infinite for "
            f"{counted(int(gaps.sum()), 'sample')}: {listing(values.index[gaps], 10)}. Fill the "
            f"gaps (respell a level that really is called NA), or leave those samples out by "
            f"loading with {known}."
        )
    refuse_respellings(values)
    return values


def refuse_respellings(values: pd.Series, only: str | None = None) -> None:
    """`skin` beside `Skin` would split one subject, or one level, in two."""
    if is_numeric_dtype(values) or isinstance(values.dtype, pd.CategoricalDtype):
        return
    spellings: dict[str, list[str]] = {}
    for text in map(str, values.dropna().unique()):
        folded = unicodedata.normalize("NFKC", text).casefold().strip().rstrip(".")
        spellings.setdefault(folded, []).append(text)
    for alike in spellings.values():
        if len(alike) > 1 and (only is None or only in alike):
            raise ValueError(
                f"The column {values.name!r} has the values {listing(alike)}. Spell them alike if "
                "they are one, or less alike if they are not."
            )


def design(metadata: pd.DataFrame, covariates: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """Covariates as float terms, with a note on how each was taken."""
    terms, notes = [metadata[[]]], []
    for name in covariates:
        values = complete_column(metadata, name, "covariates")
        if is_numeric_dtype(values) and not is_bool_dtype(values):
            terms.append(values.to_frame())
            span = f"from {values.min():g} to {values.max():g}"
            notes.append(f"Covariate {name!r} is taken as numeric, {span}.")
            continue
        indicators = pd.get_dummies(values.astype(str))
        if not isinstance(values.dtype, pd.CategoricalDtype):
            _refuse_stray_text(name, indicators.columns)
        if indicators.shape[1] == len(values) > _MANY_LEVELS:
            raise ValueError(
                f"The covariate {name!r} is text with another value for every sample "
                f"({listing(values, 3)}), so it would explain everything. Choose another column."
            )
        terms.append(indicators.add_prefix(f"{name}="))
        levels = f"{counted(indicators.shape[1], 'level')}: {listing(indicators.columns)}"
        notes.append(f"Covariate {name!r} is taken as categorical, with {levels}.")
    return pd.concat(terms, axis=1).astype(float), notes


def _refuse_stray_text(name: str, levels: pd.Index) -> None:
    """One typo must not turn ages into dozens of categories."""
    text = levels[pd.to_numeric(levels.str.replace(",", "."), errors="coerce").isna()]
    if len(text) and len(levels) - len(text) > max(_MANY_LEVELS, len(text)):
        raise ValueError(
            f"The covariate {name!r} holds numbers, but also {listing(text)}. Correct those "
            "cells, or, if the numbers are categories, put a letter before each."
        )


def satisfying(metadata: pd.DataFrame, condition: str) -> pd.Series:
    """Which samples meet a condition such as `site=gut,skin`, `site!=gut` or `age>=18`."""
    parts = _CONDITION.fullmatch(condition)
    if not parts:
        raise ValueError(
            f"Cannot read the selection {condition!r}. Write it as site=gut,skin or site!=gut "
            "or age>=18."
        )
    name, sign, text = (part.strip() for part in parts.groups())
    values = column(metadata, name, "the selection")
    if sign in _ORDERINGS:
        bound = pd.to_numeric(text, errors="coerce")
        if not is_numeric_dtype(values) or pd.isna(bound):
            raise ValueError(f"The selection {condition!r} needs numbers on both sides of {sign}.")
        return _ORDERINGS[sign](values, bound).fillna(False)
    known = ~is_gap(values)
    if not text:
        return known if sign == "!=" else ~known
    whole = (values.astype(str) == text).any()  # a value may itself hold a comma
    found = among(values, [text] if whole else [each.strip() for each in text.split(",")])
    return known & ~found if sign == "!=" else found


def among(values: pd.Series, wanted: Iterable[object]) -> pd.Series:
    """Which values are among those wanted; one that never occurs is taken for a typo."""
    found = pd.Series(False, index=values.index)
    for each in wanted:
        same = values.astype(str) == str(each)
        if is_numeric_dtype(values):
            same |= values.astype(float) == pd.to_numeric(str(each), errors="coerce")
        if not same.any():
            raise ValueError(
                f"No sample has {each!r} in the column {values.name!r}. "
                f"Its values are {listing(values.dropna().unique(), 20)}."
            )
        refuse_respellings(values, only=str(each))
        found |= same
    return found
