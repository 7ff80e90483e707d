"""Wall time and peak memory of whole jobs, each in a new process with every core.

If EARLIER_BIN names the folder that holds another installation's `python` and `mcv`, the jobs
that both versions can do are timed there too.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from common import SIX, reference, source
from scipy.signal import lfilter

HERE, EARLIER = Path(sys.executable).parent, os.environ.get("EARLIER_BIN")


def measure(command, programs=HERE, empty=()):
    """Wall seconds, and the most gigabytes that the process and its children held at once."""
    with tempfile.TemporaryDirectory() as folder:
        fresh = {"MCVLIB_PROGRESS": "0"} | dict.fromkeys(["MCVLIB_CACHE", *empty], folder)
        start, peak = time.perf_counter(), 0
        job = psutil.Popen(
            [Path(programs, command[0]), *map(str, command[1:])],
            cwd=folder,
            env=os.environ | {"MCVLIB_DATA": str(reference() / "datasets")} | fresh,
            stdout=subprocess.DEVNULL,
        )
        while job.poll() is None:
            with suppress(psutil.Error):
                family = [job, *job.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        if job.returncode:
            raise RuntimeError(f"{command} failed")
        return time.perf_counter() - start, peak / 1e9


def python(code):
    return ["python", "-c", f"import mcvlib as mcv; {code}"]


EVERY_KERNEL = python("mcv.compare(mcv.simulate(samples=30, taxa=5).table)")


def loading(name):
    return f"mcv.load({str(source(name))!r}, taxa='rows')"


def jobs():
    risk, pictures = loading("RISK"), loading("Moving Pictures")
    soil = "mcv.load('soilrep'), recipe=mcv.Recipe(min_prevalence=0)"
    design = ["--metadata", reference() / "large" / "risk_ccfa_metadata.csv"]
    design += ["--groups", "host_subject_id", "--covariates", "sample_type"]
    return {
        "RISK, lasso": python(f"mcv.infer({risk})"),
        "Moving Pictures, lasso": python(f"mcv.infer({pictures})"),
        "RISK, compare": python(f"mcv.compare({risk}, {SIX})"),
        "soilrep, lasso": python(f"mcv.infer({soil}, method='lasso')"),
        "twins, mcv run": ["mcv", "run"],
        "RISK, mcv run": ["mcv", "run", source("RISK"), *design],
    }


def timed_jobs(named, earlier=EARLIER):
    rows = []
    for programs in filter(None, [HERE, earlier]):
        measure(EVERY_KERNEL, programs)
    for name, job in named.items():
        rows.append((name, *measure(job), *(measure(job, earlier) if earlier else (None, None))))
    return pd.DataFrame(rows, columns=["job", "seconds", "GB", "earlier seconds", "earlier GB"])


def run():
    """The earlier version is spared the forests, which could take it a quarter of an hour."""
    forests = python(f"mcv.infer({loading('RISK')}, 'forest')")
    table = pd.concat([timed_jobs(jobs()), timed_jobs({"RISK, forest": forests}, None)])
    first = measure(EVERY_KERNEL, empty=["NUMBA_CACHE_DIR"])
    return pd.concat([table, pd.DataFrame([("first use", *first)], columns=table.columns[:3])])


def chained_reads(samples, taxa):
    """Reads of taxa that form one chain. `mcv.simulate` would invert a taxa x taxa matrix."""
    rng = np.random.default_rng(0)
    logs = lfilter([0.75**0.5], [1, -0.5], rng.normal(size=(samples, taxa)), axis=1)
    logs += rng.normal(0, 1, taxa) + rng.normal(1, 0.6, (samples, 1))
    return rng.poisson(np.exp(logs)).astype(np.int32)


def meta_analysis():
    """`infer` at the size of a meta-analysis. The earlier version is spared the larger table."""
    tables = []
    for samples, taxa, earlier in (10_000, 4_000, EARLIER), (20_000, 10_000, None):
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder, "reads.npy"), chained_reads(samples, taxa))
            frame = f"pd.DataFrame(np.load({str(path)!r})).add_prefix('t')"
            found = f"len(mcv.infer({frame}).edges) / {taxa - 1}"
            job = python(f"import numpy as np, pandas as pd; assert 0.95 < {found} < 1.05")
            tables.append(timed_jobs({f"{samples:,} x {taxa:,}": job}, earlier))
    return pd.concat(tables)
