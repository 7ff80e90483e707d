import subprocess
import sys

import pytest

from mcvlib._utils import memory


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/job/step", {"job/memory.max": "5000", "job/step/memory.max": "max"}),
        ("0::/", {"memory.max": "5000"}),
        ("3:cpu:/a\n2:memory:/docker/x", {"memory/memory.limit_in_bytes": "5000"}),
    ],
    ids=["a job's parent", "a container", "version 1"],
)
def test_control_groups_limit_the_memory(tmp_path, monkeypatch, line, files):
    for name, text in {"membership": line, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    assert memory.memory_limit() == 5000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_ulimit_limits_the_memory():
    code = (
        "import resource; from mcvlib._utils.memory import memory_limit;"
        "resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)); print(memory_limit())"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert 5e8 < int(printed) < 1e9
