"""When samples were taken: numbers, dates or numbered visits, as people type them."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_timedelta64_dtype

from mcvlib._utils.checks import key, listing

_DAY = pd.Timedelta(days=1)
_NUMBERED = re.compile(r"(\D*?)(-?\d+(?:[.,]\d+)?)(\D*)")
_SHORT_DATE = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})((?:[ T,]+\d\d?:.*)?)")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
_ISO = "Write dates as 2020-03-01."


def as_numbers(values: pd.Series) -> tuple[np.ndarray, str]:
    """A complete column as floats (days, for dates), and how it was read.

    >>> as_numbers(pd.Series(["week 10", "Week 2"]))
    (array([10.,  2.]), "numbers, as in 'week 10'")
    """
    if is_datetime64_any_dtype(values):
        return _days(values), "dates"
    if is_timedelta64_dtype(values):
        return (values / _DAY).to_numpy(dtype=float), "days"
    if is_numeric_dtype(values):
        return _numbers(values.astype(float))
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        ranks = values.cat.codes.to_numpy(dtype=float)
        with suppress(ValueError):  # The labels may give the gaps too.
            times, how = as_numbers(values.astype(str))
            if (pd.factorize(times, sort=True)[0] == pd.factorize(ranks, sort=True)[0]).all():
                return times, how
        return ranks, f"evenly spaced steps: {listing(values.cat.categories)}"
    codes, words = pd.factorize(values.astype(str).str.strip())
    try:
        times, how = _words(list(words))
    except ValueError as error:
        raise ValueError(f"The column {values.name!r}, named for time, {error}") from None
    return times[codes], how


def _days(dates: pd.Series) -> np.ndarray:
    since = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, tz="UTC")
    return (since / _DAY).to_numpy(dtype=float)


def _numbers(values: pd.Series) -> tuple[np.ndarray, str]:
    if values.between(19000101, 21001231).all():
        dates = pd.to_datetime(values.map("{:.0f}".format), format="%Y%m%d", errors="coerce")
        if dates.notna().all():
            return _days(dates), "dates"
    return values.to_numpy(), "numbers"


def _words(words: list[str]) -> tuple[np.ndarray, str]:
    if all(clocks := list(map(_CLOCK.fullmatch, words))):
        parts = np.array([each.groups("0") for each in clocks if each], dtype=float)
        return parts @ [1, 1 / 60, 1 / 3600], "hours"
    found = list(map(_NUMBERED.fullmatch, words))
    odd = [word for word, each in zip(words, found, strict=True) if not each]
    if any(map(_MONTH.search, words)) or re.search(r"\d", "".join(odd)):
        return _dates(words)
    if odd:
        raise ValueError(
            f"holds {listing(odd)}, which give no order. Write a number or a date for each."
        )
    numbered = [each for each in found if each]
    units = {key(each[1] + each[3]).removesuffix("s"): each[0] for each in numbered}
    if len(units) > 1:
        raise ValueError(f"mixes units, as in {listing(units.values())}. Use one throughout.")
    times = pd.Series([float(each[2].replace(",", ".")) for each in numbered])
    if all(each[1][-1:].isalpha() and each[2][0] == "-" for each in numbered):
        times = -times  # The dash in day-3 is a minus only beside day3.
    if "" in units:
        return _numbers(times)
    return times.to_numpy(), f"numbers, as in {words[0]!r}"


def _dates(words: list[str]) -> tuple[np.ndarray, str]:
    """Of the orders of day, month and year, the one that makes every value a date."""
    short = [each for each in map(_SHORT_DATE.fullmatch, words) if each]
    orders = {"day first": (4, 3, 1), "month first": (4, 1, 3)} if short else {"": (1, 3, 4)}
    if short and all(each[2] == "-" and len(each[4]) == 2 for each in short):
        orders["year first"] = (1, 3, 4)
    if all(pd.isna(_date(words[0], order)) for order in orders.values()):
        words = words[:1]  # A column of ids would take long to fail word by word.
    days = {
        name: _days(pd.Series([_date(w, order) for w in words])) for name, order in orders.items()
    }
    possible = {name: each for name, each in days.items() if not np.isnan(each).any()}
    if not possible:
        faults = np.isnan(list(days.values()))
        if faults.all(axis=0).any():
            odd = listing(np.array(words)[faults.all(axis=0)])
            raise ValueError(f"holds {odd}, which is neither a number nor a full date. {_ISO}")
        month_first, day_first = (words[each.argmax()] for each in faults[:2])
        raise ValueError(
            f"has the day first in {day_first!r}, but the month first in {month_first!r}. {_ISO}"
        )
    (name, times), *others = possible.items()
    for other, alternative in others:
        if (times != alternative).any():
            word = words[(times != alternative).argmax()]
            raise ValueError(f"holds {word!r}, which could have the {name} or the {other}. {_ISO}")
    return times, f"dates, with the {name}" if name else "dates"


def _date(word: str, order: tuple[int, int, int]) -> pd.Timestamp:
    if short := _SHORT_DATE.fullmatch(word):
        year, month, day = (short[place] for place in order)
        if len(year) == 2:
            year = ("19" if year >= "69" else "20") + year  # as POSIX has it
        if len(year) != 4 or int(month) > 12:
            return pd.NaT
        word = f"{year}-{month:0>2}-{day:0>2}{short[5]}"
    elif _NUMBERED.fullmatch(word) and not _MONTH.search(word):
        return pd.NaT
    elif not re.search(r"\d{4}", word):  # Excel's 1-Mar-20 is the one form that needs no century.
        return pd.to_datetime(word, format="%d-%b-%y", errors="coerce", utc=True)
    elif re.match(r"\d{4}\D(1[3-9]|[23]\d)\D", word):  # The parser would swap day and month.
        return pd.NaT
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about guessing a format
        return pd.to_datetime(word, errors="coerce", utc=True)
