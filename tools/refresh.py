"""Execute notebooks in place, and copy their figures to figures/: python tools/refresh.py NB..."""

import base64
import io
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbformat import NotebookNode
from papermill import PapermillExecutionError
from PIL import Image

from mcvlib.app.series import execution, notebooks

FIGURES = Path(__file__).resolve().parent.parent / "figures"
WIDEST = 1400
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def shrunk(png: bytes, widest: int) -> bytes:
    """A palette image, at about a third of the size."""
    image, small = Image.open(io.BytesIO(png)).convert("RGBA"), io.BytesIO()
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    image.thumbnail((widest, 10 * widest), Image.Resampling.LANCZOS)
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True)
    return small.getvalue()


def tidied(notebook: NotebookNode) -> NotebookNode:
    """Without timings, paths and versions, so that it changes only when its content does."""
    CoalesceStreamsPreprocessor().preprocess(notebook, {})
    notebook.metadata = nbformat.from_dict(METADATA)
    for number, cell in enumerate(notebook.cells):
        tags = sorted(notebooks.tags(cell))
        cell.id, cell.metadata = f"cell-{number}", {"tags": tags} if tags else {}
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop("application/javascript", None)  # the viewer, over 1 MB
            if png := output.get("data", {}).get("image/png"):
                small = shrunk(base64.b64decode(png), WIDEST)
                output.data["image/png"] = base64.b64encode(small).decode()
    return notebook


def refresh(path: Path) -> None:
    """Store one notebook's outputs, and replace the figures that carry its number."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        nbformat.write(tidied(execution.execute(path, work / path.name, {}, cwd=work)), path)
        FIGURES.mkdir(exist_ok=True)
        for stale in FIGURES.glob(f"{path.name[:3]}*.png"):
            stale.unlink()
        for figure in work.glob("results/**/figures/*.png"):
            (FIGURES / figure.name).write_bytes(shrunk(figure.read_bytes(), WIDEST))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("MCVLIB_CACHE", cache)
        for each in map(Path, sys.argv[1:]):
            print(each)
            try:
                refresh(each)
            except PapermillExecutionError as error:
                sys.exit(str(error))
