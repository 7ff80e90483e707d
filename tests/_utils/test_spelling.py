import pytest

import mcvlib as mcv
from mcvlib.app.cli import main


def test_advice_names_an_option_in_the_command_and_an_argument_in_python(capsys, tmp_path):
    (path := tmp_path / "t.csv").write_text("id,a,b\nx,1,2\ny,3,4\n")
    assert main(["run", str(path), "--taxa", "rows", "--groups", "min_depth"]) == 2
    message = capsys.readouterr().err
    assert "give --metadata." in message
    assert "'min_depth'" in message  # The user's own words stay as typed.
    with pytest.raises(ValueError, match="give metadata="):
        mcv.load(path, taxa="rows", groups="subject")
