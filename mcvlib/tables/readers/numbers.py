"""Numbers as people and spreadsheets spell them: 1234.5, 1234,5, 1,234.5 or 1 234,5."""

import re
from contextlib import suppress

import numpy as np

_GAPS = " '\u202f\u2009\u2019"
_SPELLINGS = {
    point: re.compile(
        rf"[-+]?([1-9]\d{{0,2}}([{_GAPS}{comma}]\d{{3}})+|\d+|(?=[{point}]\d))"
        rf"([{point}]\d*)?([eE][-+]?\d+)?"
    )
    for point, comma in (".,", ",.")
}
_GROUPED_BY_POINTS = re.compile(r"0|[1-9]\d{0,2}(\.\d{3})?")
_TO_PLAIN = {".": str.maketrans("", "", _GAPS + ","), ",": str.maketrans(",", ".", _GAPS + ".")}


def is_number(word: str) -> bool:
    """Whether a word is a number with either decimal mark."""
    return bool(_SPELLINGS["."].fullmatch(word) or _SPELLINGS[","].fullmatch(word))


def parse(words: np.ndarray, delimiter: str) -> np.ndarray:
    """The words as floats, NaN where one is no number, all with the same decimal mark.

    >>> parse(np.array(["1,234", "0,5", "many"], dtype=object), "\\t").tolist()
    [1.234, 0.5, nan]
    """
    could_be_grouped = delimiter == ";" or all(map(_GROUPED_BY_POINTS.fullmatch, words))
    if not could_be_grouped and "_" not in "".join(words):  # Python would read 1_2 as twelve
        with suppress(ValueError):
            return words.astype(float)
    point, comma = (np.array([_number(word, mark) for word in words]) for mark in ".,")
    lead = np.isfinite(point).sum() - np.isfinite(comma).sum()
    doubtful = np.isfinite(point) & np.isfinite(comma) & (point != comma)
    if lead or not doubtful.any():
        return comma if lead < 0 else point

    # Each doubtful word is like 1,234, which is a thousand times larger if its mark groups digits.
    plain = np.abs(point[point == comma])
    marks = {word[-4] for word in words[doubtful]}
    # Large numbers that are not grouped prove little, since spreadsheets format cell by cell.
    if marks == {"," if delimiter == ";" else "."} and (plain >= 1000).any():
        return comma if delimiter == ";" else point
    if marks == {"."} and delimiter != ";":
        # Whoever pads decimals to 1.200 does not write a bare 3.
        if not (plain.any() and any(word.endswith("0") for word in words[doubtful])):
            return point
    elif delimiter == ",":
        return point
    elif delimiter == ";" and not plain.any():  # whole numbers would not all be above 999
        return comma if "," in marks else point
    first = doubtful.argmax()
    small, large = sorted([point[first], comma[first]])
    raise ValueError(
        f"The value {words[first]!r} could be {small:g} or {large:g}. Save the file with commas "
        "between cells, decimal points, and no thousands separators."
    )


def _number(word: str, mark: str) -> float:
    word = word.replace("\u2212", "-")
    return float(word.translate(_TO_PLAIN[mark])) if _SPELLINGS[mark].fullmatch(word) else np.nan
