import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mcvlib.app.series import notebooks
from mcvlib.app.series.settings import Settings

PARAMETERS = "\n".join(f"{name} = {value!r}" for name, value in Settings().as_dict().items())


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Every test works in its own folder, with its own cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MCVLIB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def study(tmp_path):
    """Files of 60 samples x 12 taxa, with two linked pairs. Gives the arguments that read them."""
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(60, 12))
    latent[:, [1, 3]] = 0.95 * latent[:, [0, 2]] + 0.3 * latent[:, [1, 3]]
    ids = pd.Index([f"s{k}" for k in range(60)], name="sample")
    taxa = [f"OTU_{k}" for k in range(12)]
    pd.DataFrame(rng.poisson(np.exp(4 + latent)), ids, taxa).to_csv(tmp_path / "gut.csv")
    about = {"subject": np.arange(60) // 2, "site": ["gut"] * 30 + ["skin"] * 30, "lab": "one"}
    pd.DataFrame(about, ids).to_csv(tmp_path / "samples.csv")
    return ["gut.csv", "--metadata", "samples.csv", "--no-forests"]


@pytest.fixture
def tiny_series(tmp_path, monkeypatch):
    """Replace the series with notebooks of these cells: code, or (tag, code)."""

    def use(**cells_by_name):
        folder = tmp_path / "series"
        folder.mkdir(exist_ok=True)
        paths = []
        for name, sources in cells_by_name.items():
            cells = [new_markdown_cell("# Tiny")]
            for each in [("parameters", PARAMETERS), *sources]:
                *tags, source = each if isinstance(each, tuple) else [each]
                cells.append(new_code_cell(source, metadata={"tags": tags}))
            paths.append(folder / f"{name.removeprefix('n')}.ipynb")
            nbformat.write(new_notebook(cells=cells), paths[-1])
        monkeypatch.setattr(notebooks, "series", lambda: paths)
        return paths

    return use


@pytest.fixture
def contents():
    """Every file under a folder, with its bytes; folders have None."""
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
