"""The files that repeat each other's facts agree. tools/check_wheel.py tries the built package."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import yaml

import mcvlib as mcv
from mcvlib._utils.checks import key

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_conda_and_make_take_the_python_that_the_package_needs():
    version = (ROOT / ".python-version").read_text().strip()
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert f"python={version}" in listed
    assert PROJECT["requires-python"] == f">={version}"


def test_every_imported_package_is_declared_with_a_lower_bound():
    optional = {"mcvlib", "distributed"}
    bounded = {each.split(">=")[0] for each in PROJECT["dependencies"] if ">=" in each}
    imported = {
        (getattr(node, "module", None) or node.names[0].name).split(".")[0]
        for path in ROOT.glob("mcvlib/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    providers, bounded = packages_distributions(), set(map(key, bounded))
    for module in imported - sys.stdlib_module_names - optional:
        assert bounded & set(map(key, providers[module])), module


def test_there_is_one_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert PROJECT["version"] == citation["version"] == mcv.__version__
