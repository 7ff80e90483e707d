"""How nbval runs the notebooks: inline figures, no progress bars, and a cache that starts empty."""

import os
import tempfile
from pathlib import Path

import pytest

CACHE = pytest.StashKey[str]()


def pytest_configure(config):
    cache = tempfile.TemporaryDirectory()
    config.stash[CACHE] = cache.name
    config.add_cleanup(cache.cleanup)
    if folder := os.environ.get("MCVLIB_DATA"):  # Kernels start in the notebooks' folder.
        os.environ["MCVLIB_DATA"] = str(Path(folder).resolve())


def pytest_collectstart(collector):
    if collector.path.suffix == ".ipynb":  # The viewer is not stored, only its still image.
        collector.skip_compare += ("application/javascript",)
        # Where earlier results are in the way, a notebook saves to twins-2, and says so.
        collector.sanitize_patterns[r"(results/notebooks/\w+)-\d+"] = r"\1"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name.startswith("08_") and not os.environ.get("MCVLIB_DATA"):
            reason = "needs the paper's data sets, in the folder that MCVLIB_DATA names"
            item.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    with pytest.MonkeyPatch.context() as patch:
        if item.path.suffix == ".ipynb":
            patch.setenv("MCVLIB_CACHE", item.config.stash[CACHE])
            patch.setenv("MCVLIB_PROGRESS", "0")
            patch.delenv("MPLBACKEND", raising=False)
        return (yield)
