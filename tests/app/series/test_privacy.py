from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mcvlib.app.series.privacy import hide_paths


@pytest.mark.parametrize(
    ("file", "folder", "shown"),
    [
        ("users/ann/study/gut.csv", "users/ann/study/out/notebooks", "../../gut.csv"),
        ("users/ann/Łódź/gut.csv", "users/ann/out/notebooks", "../../Łódź/gut.csv"),
        ("users/ann/study/gut.csv", "scratch/out/notebooks", "gut.csv"),
        ("users/bob/gut.csv", "users/ann/out/notebooks", "gut.csv"),
        ("/elsewhere/gut.csv", "users/ann/out/notebooks", "gut.csv"),
    ],
)
def test_a_notebook_keeps_only_the_way_to_a_file_nearby(tmp_path, monkeypatch, file, folder, shown):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "users/ann")
    parameters = {"dataset": tmp_path / file, "seed": 1, "join": [tmp_path / file]}
    outputs = [
        new_output("stream", text=f"{Path.home() / 'a.py'}: a warning"),
        new_output("display_data", {"text/plain": f"Read {tmp_path / file}"}),
    ]
    cell = new_code_cell(metadata={"tags": ["injected-parameters"]}, outputs=outputs)
    notebook = new_notebook(cells=[cell], metadata={"papermill": {"input_path": str(tmp_path)}})
    hide_paths(notebook, parameters, tmp_path / folder)
    assert cell.source == f"# Parameters\ndataset = {shown!r}\nseed = 1\njoin = [{shown!r}]\n"
    assert outputs[1].data["text/plain"] == f"Read {shown}"
    assert tmp_path.name not in str(notebook)
