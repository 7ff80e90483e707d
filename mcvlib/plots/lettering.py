"""Users' text in a figure: as typed, in a font that has its letters, within a given width."""

import textwrap
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text


def as_typed(*texts: object, bold: bool = False) -> dict[str, Any]:
    """Options for matplotlib's text, so that these hold no formula and lose no letter."""
    letters = {ord(letter) for text in texts for letter in str(text) if not letter.isspace()}
    missing = frozenset(letters - _letters(font_manager.findfont(font_manager.FontProperties())))
    options: dict[str, Any] = {"parse_math": False}
    if missing and (families := _families(missing)):
        options["fontfamily"] = [*rcParams["font.family"], *families]
        fonts = font_manager.fontManager.ttflist
        bold = bold and {font.name for font in fonts if font.weight == 700} >= {*families}
    return options | ({"fontweight": "bold"} if bold else {})


def wrap(text: Text, pixels: float, renderer: RendererBase | None = None) -> None:
    """Break a text into lines that are no wider than this."""
    words = text.get_text().replace("\n", " ")
    width = len(words)
    while width > 4 and (now := text.get_window_extent(renderer).width) > pixels:
        width = min(width - 1, max(4, int(width * pixels / now)))
        text.set_text(textwrap.fill(words, width))


@cache
def _letters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())


@cache
def _families(missing: frozenset[int]) -> list[str]:
    """The installed font that has most of these letters, then one for the rest, and so on."""
    fonts = sorted(_installed(), key=lambda font: ("Sans" not in font.name, font.name))
    best = max(fonts, key=lambda font: len(missing & _letters(font.fname)))
    rest = missing - _letters(best.fname)
    return [] if rest == missing else [best.name, *(_families(rest) if rest else ())]


@cache
def _installed() -> Iterable[font_manager.FontEntry]:
    """One upright font of each family. matplotlib's own list lacks those installed after it."""
    manager = font_manager.fontManager
    for path in {*font_manager.findSystemFonts()} - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # It cannot draw with all, such as colour emoji.
            manager.addfont(path)
    fonts = {}
    for font in manager.ttflist:
        # Last Resort claims every letter, and draws a box for it.
        if font.style == "normal" and "lastresort" not in font.name.lower().replace(" ", ""):
            with suppress(OSError, RuntimeError):
                if font.name not in fonts and _letters(font.fname):
                    fonts[font.name] = font
    return list(fonts.values())
