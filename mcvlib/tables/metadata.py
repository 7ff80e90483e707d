"""What is known about samples: joined by id, checked for gaps and slips, and selected on."""

import operator
import re
import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from mcvlib._utils.checks import counted, listing, text_ids
from mcvlib._utils.spelling import option
from mcvlib.tables import ids

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.S)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
#: Words for a missing value: R's, Excel's and the sequence archives'. `None` is often a level.
GAP = re.compile(
    r"|(?-i:NA|na)|#?n/a|<na>|n\.a\.|nan|-?inf|null|\?|unknown|unspecified|missing(:.*)?|no[ _]data"
    r"|not[ _.-]?(applicable|available|collected|determined|provided|recorded|reported|specified)"
    r"|restricted[ _]access"
    r"|#(div/0!|name\?|null!|num!|ref!|value!)",
    re.I,
)
#: The key, in a DataFrame's ``attrs``, of the columns in which those words are real values.
AS_TYPED = "as_typed"


def join(
    metadata: pd.DataFrame, samples: pd.Index, as_typed: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The metadata in the order of the samples, and notes on the match.

    Unless it is to stay ``as_typed``, every gap becomes NaN.
    """
    given = metadata.index.map(str)
    respelt, notes = ids.matched(samples.tolist(), given.unique().tolist(), "the metadata")
    wanted = samples.map(lambda each: respelt.get(each, each)) if respelt else samples
    lacking, extra = wanted.difference(given, sort=False), given.difference(wanted, sort=False)
    if len(lacking):
        ids.refuse_lookalikes(lacking, extra, "the metadata")
        problem = f"The metadata lacks {len(lacking):,} of the table's {len(samples):,} samples"
        others = f" Its unmatched ids are {listing(extra)}." if len(extra) else ""
        if len(lacking) == len(samples):
            raise ValueError(
                f"{problem}: {listing(lacking, 10)}.{others} Give each sample a row, indexed by "
                "its id."
            )
        notes.append(f"{problem}, which have gaps: {listing(lacking, 10)}.{others}")
    elif len(extra):
        notes.append(f"Ignored the metadata of {counted(len(extra), 'sample')} not in the table.")
    metadata = metadata.set_axis(text_ids(metadata.index, "sample", "the metadata"))
    metadata.columns = text_ids(metadata.columns, "column", "the metadata")
    metadata = metadata.reindex(wanted).set_axis(samples).copy()
    for name, values in metadata.items():
        is_kept = as_typed or name in metadata.attrs.get(AS_TYPED, ())
        if not is_kept and (gaps := is_gap(values) & values.notna()).any():
            metadata[name] = _without(values, gaps)
    return metadata, notes


def merged(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The columns of several sources with the same rows. Namesakes fill each other's gaps."""
    columns: dict[str, tuple[str, pd.Series]] = {}
    for source, frame in frames.items():
        for name, values in frame.items():
            first, known = columns.setdefault(name, (source, values))
            if known is values:
                continue
            a, b = (pd.to_numeric(each.astype(str), errors="coerce") for each in (known, values))
            same = (known.astype(str) == values.astype(str)) | np.isclose(a, b, rtol=1e-9, atol=0)
            if (differ := known.notna() & values.notna() & ~same).any():
                sample = differ.idxmax()
                raise ValueError(
                    f"The metadata of {first} and {source} disagree: {name!r} is "
                    f"{listing([known[sample]])} and {listing([values[sample]])} for the sample "
                    f"{sample!r}. Correct it, or rename one of the columns."
                )
            if (known.isna() & values.notna()).any():
                columns[name] = (
                    first,
                    known.astype(object)
                    .where(known.notna(), values.astype(object))
                    .infer_objects(),
                )
    result = pd.DataFrame({name: values for name, (_, values) in columns.items()}, frame.index)
    if as_typed := [name for each in frames.values() for name in each.attrs.get(AS_TYPED, ())]:
        result.attrs[AS_TYPED] = as_typed
    return result


def is_gap(values: pd.Series) -> pd.Series:
    """Which values are missing, however that is spelt."""
    if is_numeric_dtype(values):
        return values.isna() | (is_float_dtype(values) and values.isin([np.inf, -np.inf]))
    words = values.astype(str)
    spelt = [word for word in words.dropna().unique() if GAP.fullmatch(word.strip())]
    return values.isna() | words.isin(spelt)


def _without(values: pd.Series, gaps: pd.Series) -> pd.Series:
    """Ages are numbers, even if a `not provided` made pandas read them as text."""
    values = values.mask(gaps)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories()
    known = values.dropna().astype(str)
    if known.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?").all():
        numbers = values.astype(float)
        return numbers if numbers.nunique() == known.nunique() else values
    return values


def column(metadata: pd.DataFrame, name: str, role: str) -> pd.Series:
    """One column, or an error that lists those there are."""
    if name not in metadata.columns:
        advice = f"Its columns are {listing(metadata.columns, 60)}."
        if not len(metadata.columns):
            advice = f"This table has no metadata: give {option('metadata=')}."
        raise ValueError(f"The metadata has no column {name!r} for {role}. {advice}")
    return metadata[name]


def usable_column(
    metadata: pd.DataFrame, name: str, role: str, gaps_allowed: float = 0
) -> pd.Series:
    """One column, with no more than this share of gaps, and each level spelt in one way."""
    values = column(metadata, name, role)
    gaps = values.isna()
    if gaps.mean() > gaps_allowed:
        known = option(f"select={f'{name}!='!r}")
        limit = f" Up to {gaps_allowed:.0%} of the samples may lack it." * bool(gaps_allowed)
        raise ValueError(
            f"The column {name!r}, named for {role}, is empty, NA, 'not provided' or the like for "
            f"{counted(int(gaps.sum()), 'sample')}: {listing(values.index[gaps], 10)}.{limit} Fill "
            "the gaps (respell a level that really is called NA), or leave those samples out by "
            f"loading with {known}."
        )
    refuse_respellings(values)
    return values


def unspaced(text: str) -> str:
    """A level without the spaces between its letters, which typists drop or double."""
    return re.sub(r"(?<=[^\W\d])\s+(?=[^\W\d])", "", text)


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
    known = values.notna()
    if not text:
        return known if sign == "!=" else ~known
    whole = (values.astype(str) == text).any()  # a value may itself hold a comma
    found = among(values, [text] if whole else [each.strip() for each in text.split(",")])
    return known & ~found if sign == "!=" else found


def among(values: pd.Series, wanted: Iterable[object]) -> pd.Series:
    """Which values are among those wanted; one that never occurs is taken for a typo."""
    found = pd.Series(False, index=values.index)
    words = values.astype(str).map(unspaced, na_action="ignore")
    for each in wanted:
        same = values.notna() & (words == unspaced(str(each)))
        if not same.any() and GAP.fullmatch(str(each)):
            same = values.isna()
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
