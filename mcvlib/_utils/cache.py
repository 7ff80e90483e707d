"""A disposable store of fits, in the folder that MCVLIB_CACHE names. Off when it is unset."""

import hashlib
import os
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numba
import numpy as np
import scipy

T = TypeVar("T")


def cache_folder() -> Path | None:
    """Where fits are kept. Read it in the caller's process, since workers may be elsewhere."""
    folder = os.environ.get("MCVLIB_CACHE")
    return Path(folder).expanduser().resolve() if folder else None


def remember(folder: Path | None, key: Callable[[], Any], compute: Callable[[], T]) -> T:
    """The stored result for this key and this version of the code, or a new one, stored."""
    if folder is None:
        return compute()
    path = folder / f"{joblib.hash((code_version(), key()), hash_name='sha1')}.fit"
    if path.exists():
        return joblib.load(path)
    result = compute()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
    joblib.dump(result, unfinished)
    unfinished.replace(path)
    return result


@cache
def code_version() -> str:
    digest = hashlib.sha256(f"{np.__version__} {scipy.__version__} {numba.__version__}".encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()
