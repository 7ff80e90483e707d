"""Text that a spreadsheet shows, and never runs."""

import re

_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")


def inert(text: str) -> str:
    """With an apostrophe in front if it would start a formula, or starts with an apostrophe.

    >>> print(inert("=1+1"), inert("a=1"), restored(inert("'a")))
    '=1+1 a=1 'a
    """
    return f"'{text}" if _FORMULA.match(text) else text


def restored(cell: str) -> str:
    """The text that :func:`inert` was given."""
    return cell.removeprefix("'")
