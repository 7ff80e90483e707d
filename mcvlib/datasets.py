"""The data sets that load by name: one bundled, and the paper's twelve on demand."""

import hashlib
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from mcvlib._utils import resources

RETRIES, SILENCE_SECONDS = 2, 30  #: of a download; pooch pauses a second or two before each retry


@cache
def registry() -> dict[str, dict[str, Any]]:
    """The entries of data/datasets.toml, by name."""
    with open(resources.folder("data") / "datasets.toml", "rb") as file:
        return tomllib.load(file)


def catalogue() -> pd.DataFrame:
    """The data sets that `load` knows, with their sizes (unassigned bins included) and credit.

    >>> catalogue().loc["twins", ["samples", "taxa", "bundled"]].to_dict()
    {'samples': 278, 'taxa': 130, 'bundled': True}
    """
    entries = pd.DataFrame.from_dict(registry(), orient="index").loc[list(registry())]
    entries["bundled"] = ["url" not in files["counts"] for files in entries["files"]]
    return entries[["samples", "taxa", "bundled", "about", "credit"]].rename_axis("name")


def titanic() -> pd.DataFrame:
    """carData's TitanicSurvival: `survived`, `sex`, `age` and `passengerClass`, by passenger."""
    return pd.read_csv(resources.folder("data") / "titanic.csv", index_col=0)


def fetch(dataset: str) -> dict[str, Path]:
    """A data set's files by role (counts, taxonomy, metadata), downloaded if need be."""
    return {role: _path(**file) for role, file in registry()[dataset]["files"].items()}


def _path(name: str, url: str = "", sha256: str = "") -> Path:
    if not url:
        return resources.folder("data") / name
    if folder := os.environ.get("MCVLIB_DATA"):
        return _local_copy(Path(folder).expanduser() / name, url, sha256)

    import pooch

    file = f"{sha256[:8]}-{name}"
    store = pooch.Pooch(pooch.os_cache("mcvlib"), "", {file: sha256}, {file: url}, RETRIES)
    by_hand = "in a folder, and set the environment variable MCVLIB_DATA to the folder."
    try:
        return Path(store.fetch(file, downloader=pooch.HTTPDownloader(timeout=SILENCE_SECONDS)))
    except OSError as error:  # All that requests raises.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        raise ValueError(
            f"Could not download {url} ({cause}). Try again later, or save that file {by_hand}"
        ) from error
    except ValueError as error:
        raise ValueError(
            f"What {url} serves is not the published file, whose SHA-256 is {sha256}. Either it "
            "has changed, or a proxy or a login page answered in its place. Save a true copy as "
            f"{name} {by_hand}"
        ) from error


def _local_copy(path: Path, url: str, sha256: str) -> Path:
    """The user's copy, which is only ever read: pooch would replace one that differs."""
    if not path.is_file():
        problem = "is missing"
    elif hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        problem = "differs from the published file"
    else:
        return path
    raise ValueError(
        f"In the folder that MCVLIB_DATA names, {path} {problem}. Save {url} there, or unset "
        "MCVLIB_DATA to have it downloaded."
    )
