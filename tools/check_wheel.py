"""Install mcvlib from a wheel and from a git URL, and use each copy away from the checkout.

The copies borrow their dependencies from the running environment. They are read-only, and root,
whom that would not stop, runs them without its right to override file permissions.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import mcvlib as mcv

CHECKOUT = Path(__file__).resolve().parent.parent
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def pip(*arguments: object) -> None:
    """Run this environment's pip."""
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run([*map(str, command)], check=True)


def check(source: str, work: Path, *arguments: str) -> None:
    """Install from this source, then try `mcv init`, and `mcv run` with these arguments."""
    prefix, home = work / "environment", work / "home"
    venv.create(prefix, symlinks=True)
    python = prefix / "bin" / "python"
    pip("--python", python, "install", "--no-deps", source)
    packages = next(prefix.glob("lib/python*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    home.mkdir()
    environment = {"HOME": str(home), "PATH": os.defpath, "MCVLIB_PROGRESS": "0"}
    environment["JUPYTER_PATH"] = f"{sys.prefix}/share/jupyter"  # nbconvert's templates

    def call(*command: object) -> str:
        words = [*UNPRIVILEGED, *map(str, command)]
        return subprocess.check_output(words, cwd=home, env=environment, text=True)

    subprocess.run(["chmod", "-R", "a-w", prefix], check=True)
    try:
        probe = "import os, mcvlib; print(p := mcvlib.__path__[0], os.access(p, os.W_OK))"
        assert call(python, "-c", probe).strip() == f"{packages / 'mcvlib'} False"
        print(call(prefix / "bin" / "mcv", "init", "course", "--student"))
        print(call(prefix / "bin" / "mcv", "run", "--out", "report", *arguments))
    finally:
        subprocess.run(["chmod", "-R", "u+w", prefix], check=True)

    series = sorted(path.name for path in CHECKOUT.glob("notebooks/*.ipynb"))
    assert series == sorted(path.name for path in home.glob("course/*.ipynb"))
    record = json.loads((home / "report" / "run.json").read_text())
    assert {"index.html", "network.graphml", f"notebooks/{series[0]}"} <= set(record["files"])
    assert len(mcv.read(home / "report").network.edges) == record["results"]["edges"] > 0


if __name__ == "__main__":
    if UNPRIVILEGED and not shutil.which("setpriv"):
        sys.exit("Run this as an ordinary user, or install setpriv (util-linux).")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        pip("wheel", "--no-deps", "--wheel-dir", work, CHECKOUT)
        check(str(next(work.glob("*.whl"))), work / "wheel")
        # The wheel has run the defaults; this copy gets a user's own file, and less to do.
        counts = mcv.load("twins").counts
        counts[counts.sum().nlargest(30).index].head(100).to_csv(work / "study.csv")
        own = str(work / "study.csv"), "--taxa", "columns", "--no-forests"
        check(f"git+{CHECKOUT.as_uri()}", work / "git", *own)
