"""How a result looks as the last line of a notebook cell."""

from collections.abc import Iterable
from html import escape
from numbers import Integral, Real

import pandas as pd

ROWS, COLUMNS = 5, 8  #: of a long or wide table, so that a view fits a screen
LARGE = 1000  #: from here on, decimals only get in the way
_LEFT = ' style="text-align: left"'


def view(
    heading: str,
    table: pd.DataFrame,
    notes: Iterable[str] = (),
    *,
    labels: pd.Series | None = None,
    shape: tuple[int, int] | None = None,
    whole: bool = False,
) -> str:
    """A heading, the first rows of a table and some notes, as HTML in which text stays text.

    ``labels`` stand in for the ids at the ends of edges. ``shape`` is that of the whole, if
    ``table`` is already cut.
    This does without pandas' own HTML, which differs between versions and depends on its options.
    """
    parts = [f"<p><b>{escape(heading)}</b></p>"]
    if len(table):
        shown = table if whole else table.iloc[:ROWS, :COLUMNS]
        if labels is not None:
            shown = shown.assign(**{end: shown[end].map(labels) for end in ("source", "target")})
        head = _cell("th", table.index.name or "") + "".join(
            _cell("th", name, left=column.dtype.kind not in "iuf") for name, column in shown.items()
        )
        body = "".join(
            f"<tr>{_cell('th', name)}{''.join(_cell('td', value) for value in values)}</tr>"
            for name, *values in shown.itertuples(name=None)
        )
        parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
        sizes = zip(shown.shape, shape or table.shape, ("rows", "columns"), strict=True)
        if cuts := [f"{some} of {every:,} {what}" for some, every, what in sizes if some < every]:
            parts.append(f"<p><small>Showing {' and '.join(cuts)}.</small></p>")
    if items := "".join(f"<li>{escape(note)}</li>" for note in notes):
        parts.append(f"<ul>{items}</ul>")
    # To MathJax, a taxon called $a_b$ would be a formula.
    return '<div class="tex2jax_ignore mathjax_ignore">\n{}\n</div>'.format("\n".join(parts))


def _cell(tag: str, value: object, *, left: bool = False) -> str:
    if isinstance(value, bool) or not isinstance(value, Real):
        text = "" if value is None or value is pd.NA else escape(str(value))
        return f"<{tag}{_LEFT * (left or tag == 'td')}>{text}</{tag}>"
    return f"<{tag}>{_number(value)}</{tag}>"


def _number(value: Real) -> str:
    number = float(value)
    if pd.isna(number):
        return ""
    if isinstance(value, Integral) or number.is_integer() or abs(number) >= LARGE:
        return f"{number:z,.0f}"
    return f"{number:.3f}" if round(number, 3) else f"{number:.0e}"
