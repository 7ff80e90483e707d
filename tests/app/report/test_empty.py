"""From a table of noise, through the real notebooks, to a report that says so."""

import numpy as np
import pandas as pd

from mcvlib.app.cli import main
from mcvlib.app.series import notebooks


def test_every_notebook_and_the_report_say_that_the_network_is_empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path / "cache"))
    rng, ids = np.random.default_rng(1), pd.Index([f"s{k}" for k in range(30)], name="sample")
    pd.DataFrame(rng.poisson(rng.lognormal(4, 1, (30, 5))), ids, [*"ABCDE"]).to_csv("noise.csv")
    pd.DataFrame({"site": ["gut", "skin"] * 15}, ids).to_csv("samples.csv")
    arguments = ["noise.csv", "--metadata", "samples.csv", "--condition", "site", "--out", "out"]
    assert main(["run", *arguments]) == 0

    assert "the network is empty" in (tmp_path / "out" / "index.html").read_text("utf-8")
    executed = sorted(tmp_path.glob("out/notebooks/*.ipynb"))
    assert len(executed) == 6
    for path in executed:
        outputs = [each for cell in notebooks.read(path).cells for each in cell.get("outputs", ())]
        assert not [each for each in outputs if each.get("name") == "stderr"], path.name
        said = "".join(each.get("text") or each.data["text/plain"] for each in outputs)
        assert "network is empty" in said or path is executed[0], path.name  # 01 has no network.
