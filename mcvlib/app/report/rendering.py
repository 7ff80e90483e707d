"""From a template to an index.html that holds its pictures, its tables and its downloads."""

import base64
import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from mcvlib._utils.checks import counted

MOST_ROWS = 12  #: of a table at one time; a longer one is paged
LEAST_Q = 0.0001  #: below it, the digits of an error rate are false precision


def render(template: str, folder: Path, files: Iterable[Path], **context: Any) -> None:
    """Fill a template into the folder's index.html, with ``files`` inside. Values are escaped."""

    def embedded(figure: str) -> str:
        image = (folder / "figures" / f"{figure}.png").read_bytes()
        return f"data:image/png;base64,{base64.b64encode(image).decode()}"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mcvlib.app.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cells": _cells, "counted": counted, "embedded": embedded, "n": _number}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    packed = {path.name: gzip.compress(path.read_bytes(), 6, mtime=0) for path in files}
    held = {name: base64.b64encode(content).decode() for name, content in packed.items()}
    page = environment.get_template(template).render(most_rows=MOST_ROWS, held=held, **context)
    (folder / "index.html").write_text(page, encoding="utf-8")


def _cells(frame: pd.DataFrame, columns: Sequence[tuple], unseen: Sequence[str]) -> list[tuple]:
    """Each row as texts: one for each column, then one with all that is only to be searched."""
    texts = [
        [_number(value, *style) for value in frame[name].tolist()] if style else _text(frame[name])
        for _, name, *style in columns
    ]
    hidden = zip(*(_text(frame[name]) for name in unseen), strict=True)
    rows = zip(*texts, strict=True)
    if not unseen:
        return list(rows)
    return [
        (*row, " ".join(word for word in more if word not in row))
        for row, more in zip(rows, hidden, strict=True)
    ]


def _text(column: pd.Series) -> list[str]:
    return [*map(str, column.astype(object).where(column.notna(), ""))]


def _number(value: float | None, style: str = ",") -> str:
    """A number for the page: a dash if it is missing, and no sign on a rounded zero."""
    if value is None or pd.isna(value):
        return "\N{EN DASH}"
    if style == "q":
        return f"<{LEAST_Q}" if value < LEAST_Q else f"{value:.2g}"
    return format(value, style if style == "," else f"z{style}")
