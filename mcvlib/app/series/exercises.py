"""Marking a student's answer against the series' own solution, which their copy lacks."""

import ast
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mcvlib._utils.checks import listing
from mcvlib.app.series import notebooks
from mcvlib.evaluation.comparison import Comparison
from mcvlib.network import Network

ROUNDING = 0.00051  #: an answer that was rounded to three decimals is off by no more


def expected(name: str, namespace: Mapping[str, Any]) -> Any:
    """What the solution that assigns ``name`` gives, from a notebook's variables."""
    solutions = {
        notebooks.answer_name(cell): cell.source
        for path in notebooks.series()
        for cell in notebooks.read(path).cells
        if cell.cell_type == "code" and "solution" in notebooks.tags(cell)
    }
    if name not in solutions:
        raise ValueError(f"No exercise asks for {name!r}, only for {listing(solutions)}.")
    scope = dict(namespace)
    for statement in ast.parse(solutions[name]).body:
        if isinstance(statement, ast.Assign):  # The rest only shows the answer.
            exec(ast.unparse(statement), scope)
    return scope[name]


def same(answer: Any, right: Any) -> bool:
    """Whether two results agree to three decimals, with rows and columns in any order.

    Example:
        >>> same(0.333, 1 / 3), same(0.33, 1 / 3), same("0.333", 1 / 3)
        (True, False, False)
    """
    if isinstance(right, Network | Comparison):
        if not isinstance(answer, type(right)):
            return False
        return all(map(same, _substance(answer), _substance(right), strict=True))
    if isinstance(right, pd.DataFrame | pd.Series):
        return isinstance(answer, type(right)) and _same_table(answer, right)
    if isinstance(answer, pd.DataFrame | pd.Series | np.ndarray):
        return answer.size == 1 and same(np.ravel(answer)[0], right)
    if isinstance(right, Real):
        number = isinstance(answer, Real) and not isinstance(answer, bool)
        return number and bool(np.isclose(answer, float(right), 0, ROUNDING, equal_nan=True))
    return isinstance(answer, str) and answer == right


def _substance(result: Network | Comparison) -> list[Any]:
    """All empty networks have the same edges, but those of two tables differ in their taxa."""
    if isinstance(result, Comparison):
        return [result.summary[["mse"]]]
    return [result.method, result.edges[["source", "target", "weight"]], result.taxa]


def _same_table(answer: pd.DataFrame | pd.Series, right: pd.DataFrame | pd.Series) -> bool:
    pair = [table.to_frame(0) if table.ndim == 1 else table for table in (answer, right)]
    if right.index.inferred_type in ("integer", "empty") and right.ndim == 2:  # only row numbers
        pair = [table.sort_values([*sorted(table)], key=_text, ignore_index=True) for table in pair]
    try:
        pd.testing.assert_frame_equal(
            *pair,
            check_like=True,
            check_dtype=False,
            check_names=False,
            check_index_type=False,
            check_column_type=False,
            check_exact=False,
            rtol=0,
            atol=ROUNDING,
        )
    except AssertionError:
        return False
    return True


def _text(column: pd.Series) -> pd.Series:
    """Rows are put in order by their text alone, because rounding can reorder numbers."""
    return column * 0 if column.dtype.kind in "iuf" else column
