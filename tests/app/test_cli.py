import io
import sys

from mcvlib.app.cli import main


def test_a_console_that_lacks_a_letter_does_not_fail_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["init", str(tmp_path / "kurs_ł")]) == 0
    assert list(tmp_path.glob("kurs_ł/*.ipynb"))
    console.seek(0)
    assert "kurs_\\u0142" in console.read()
