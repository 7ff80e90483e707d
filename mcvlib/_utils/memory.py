"""How much memory this process may use: the least that the machine and any limit allow."""

import ctypes
import platform
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def memory_limit() -> int:
    """In bytes. Containers and job schedulers set control groups, and ``ulimit`` the process."""
    return min(psutil.virtual_memory().total, *_process_limits(), *_group_limits(), 2**63)


def _process_limits() -> list[int]:
    if not hasattr(psutil, "RLIMIT_AS"):
        return []
    process = psutil.Process()
    use = process.memory_info()
    # These limits count addresses that libraries have reserved and never touch.
    reserved = {psutil.RLIMIT_AS: use.vms - use.rss, psutil.RLIMIT_DATA: 0}
    limits = {kind: process.rlimit(kind)[0] for kind in reserved}
    return [limit - reserved[kind] for kind, limit in limits.items() if limit > 0]


def _group_limits() -> list[int]:
    """Those of the process's control group and of each group above it, in version 1 or 2."""
    limits = []
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        group = PurePosixPath(path.lstrip("/"))
        root, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        for each in (group, *group.parents):
            with suppress(OSError, ValueError):  # No such file, or the word "max".
                limits.append(int((_GROUPS / root / each / name).read_text()))
    return limits


def give_back() -> None:
    """Return freed memory to the system, for other processes. GNU's C library would hoard it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
