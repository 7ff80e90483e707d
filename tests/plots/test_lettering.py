import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from mcvlib import plots
from mcvlib.plots import lettering

LETTER = "\U000f1234"  # for private use, so that no real font has it


@pytest.fixture
def install_font(tmp_path, monkeypatch):
    """Installs a font with that one letter, after matplotlib has listed its fonts."""
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])

    def forget():
        lettering._installed.cache_clear()
        lettering._families.cache_clear()

    def install():
        pen, font = TTGlyphPen(None), FontBuilder(1000)
        pen.moveTo((0, 0))
        pen.lineTo((400, 700))
        pen.lineTo((800, 0))
        pen.closePath()
        glyphs = dict.fromkeys([".notdef", "letter"], pen.glyph())
        font.setupGlyphOrder(list(glyphs))
        font.setupCharacterMap({ord(LETTER): "letter"})
        font.setupGlyf(glyphs)
        font.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
        font.setupHorizontalHeader(ascent=800, descent=-200)
        font.setupNameTable({"familyName": "One Letter", "styleName": "Regular", "psName": "One"})
        font.setupOS2()
        font.setupPost()
        font.save(path := str(tmp_path / "one.ttf"))
        monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [path])
        forget()

    yield install
    forget()


def test_names_use_an_installed_font_that_has_their_letters(network_of, install_font, caplog):
    name = f"taxon {LETTER}"
    network = network_of([(name, "b", 1)], taxonomy={"genus": [name, "b"]}, method=name)
    with pytest.warns(UserWarning, match="missing from"):
        plots.network(network).savefig(io.BytesIO())
    install_font()
    for figure in (plots.network(network, colour="genus"), plots.matrix(network)):
        figure.savefig(io.BytesIO())  # A missing letter would warn, and fail the test.
        figure.savefig(svg := io.StringIO(), format="svg")
        assert 'id="One-' in svg.getvalue()
    assert not caplog.records
