"""A disposable store of fits, in the folder that MCVLIB_CACHE names. Off when it is unset.

Nothing that happens to the folder changes or stops a result: an entry that is damaged, misnamed or
someone else's is computed again, and one that cannot be written is done without.
"""

import hashlib
import io
import logging
import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

import joblib

from mcvlib._utils import archive
from mcvlib._utils.atomic import write_whole

LIMIT = 10**9  #: bytes; the entries that were used longest ago go first
# Listing the folder at each write would take longer than small fits do. So a process clears a tenth
# of the limit and lists again after writing a hundredth, which holds for ten processes at a time.
_CLEARED, _UNLISTED = 0.1, 0.01
_BLOCK = 4096  # the least that a file takes on disk
_OURS = re.compile(r"[0-9a-f]{40}\.fit|[0-9a-f]{32}\.unfinished")
_room: dict[Path, float] = {}
_lock = Lock()


def cache_folder() -> Path | None:
    """Where fits are kept. Read it in the caller's process, since workers may be elsewhere."""
    folder = os.environ.get("MCVLIB_CACHE")
    return Path(os.path.abspath(os.path.expanduser(folder))) if folder else None


def remember[T](folder: Path | None, key: Callable[[], Any], compute: Callable[[], T]) -> T:
    """The stored result for this key and this version of the code, or a new one, stored.

    Results must be plain data, as :mod:`mcvlib._utils.archive` defines it.
    """
    if folder is None:
        return compute()
    path = folder / f"{joblib.hash((code_version(), key()), hash_name='sha1')}.fit"
    with suppress(Exception):  # Damage can show as any error.
        return _fetch(path)
    result = compute()
    try:
        _store(path, result)
    except (OSError, TypeError, MemoryError) as error:
        _report(getattr(error, "strerror", None) or str(error))
    return result


def _fetch(path: Path) -> Any:
    found = path.lstat()
    foreign = os.name == "posix" and (found.st_uid != os.geteuid() or found.st_mode & 0o022)
    if foreign or not stat.S_ISREG(found.st_mode):
        _report("it holds entries that others could have written")
        raise PermissionError(path)
    result = archive.load(io.BytesIO(path.read_bytes()))[path.name]
    with suppress(OSError):
        os.utime(path)
    return result


def _store(path: Path, result: Any) -> None:
    archive.dump({path.name: result}, entry := io.BytesIO(), binary=True)
    size = entry.getbuffer().nbytes + _BLOCK
    if size > LIMIT / 2:
        return
    folder = path.parent
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with _lock:
        _room[folder] = _room.get(folder, 0) - size
        if _room[folder] < 0:
            _prune(folder, LIMIT * (1 - _CLEARED) - size)
            _room[folder] = LIMIT * _UNLISTED
    write_whole(path, entry.getvalue(), mode=0o600)


def _prune(folder: Path, allowed: float) -> None:
    """Keep the latest entries that fit. Files that the cache did not write are left alone."""
    entries = []
    for name in filter(_OURS.fullmatch, os.listdir(folder)):
        with suppress(OSError):  # Another process may be pruning too.
            found = (folder / name).lstat()
            entries.append((found.st_mtime_ns, found.st_size + _BLOCK, name))
    for _, size, name in sorted(entries, reverse=True):
        if (allowed := allowed - size) < 0:
            with suppress(OSError):
                (folder / name).unlink()


@cache
def _report(reason: str) -> None:
    """Once for each reason, and not as a warning, which a program may have made an error."""
    logging.getLogger("mcvlib").warning(
        "The cache (MCVLIB_CACHE) cannot keep some fits: %s. Results are unaffected.", reason
    )


@cache
def code_version() -> str:
    """A hash of mcvlib's source, and of the versions of the packages that compute for it."""
    packages = ("numpy", "scipy", "numba", "scikit-learn")
    digest = hashlib.sha256(" ".join(map(version, packages)).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()
