"""Wall time and peak memory of whole jobs, each in a new process with every core."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from timeit import timeit

import pandas as pd
import psutil
from common import SIX, reference, source

import mcvlib as mcv


def measure(arguments, empty=()):
    """Wall seconds, and the most gigabytes that the process and its children held at once."""
    with tempfile.TemporaryDirectory() as folder:
        fresh = {"MCVLIB_PROGRESS": "0"} | dict.fromkeys(["MCVLIB_CACHE", *empty], folder)
        start, peak = time.perf_counter(), 0
        job = psutil.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"MCVLIB_DATA": str(reference() / "datasets")} | fresh,
            stdout=subprocess.DEVNULL,
        )
        while job.poll() is None:
            with suppress(psutil.Error):
                family = [job, *job.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        if job.returncode:
            raise RuntimeError(f"{arguments} failed")
        return time.perf_counter() - start, peak / 1e9


def python(code):
    return ["-c", f"import mcvlib as mcv; {code}"]


def jobs():
    risk = f"mcv.load({str(source('RISK'))!r}, taxa='rows')"
    pictures = f"mcv.load({str(source('Moving Pictures'))!r}, taxa='rows')"
    soil = "mcv.load('soilrep'), recipe=mcv.Recipe(min_prevalence=0)"
    design = ["--metadata", reference() / "large" / "risk_ccfa_metadata.csv"]
    design += ["--groups", "host_subject_id", "--covariates", "sample_type"]
    paper = Path(__file__).parents[1] / "notebooks" / "08_paper_figures.ipynb"
    return {
        "import": python(""),
        "RISK, lasso": python(f"mcv.infer({risk})"),
        "Moving Pictures, lasso": python(f"mcv.infer({pictures})"),
        "RISK, compare": python(f"mcv.compare({risk}, {SIX})"),
        "soilrep, pearson": python(f"mcv.infer({soil}, method='pearson')"),
        "soilrep, lasso": python(f"mcv.infer({soil}, method='lasso')"),
        "twins, mcv run": ["-m", "mcvlib.app.cli", "run"],
        "RISK, mcv run": ["-m", "mcvlib.app.cli", "run", source("RISK"), *design],
        "paper's figures": ["-m", "papermill", paper, "out.ipynb", "-p", "subsamples", 10],
        "RISK, forest": python(f"mcv.infer({risk}, 'forest')"),
    }


def run(only=None):
    every_kernel = python("mcv.compare(mcv.simulate(samples=30, taxa=5).table)")
    measure(every_kernel)
    rows = [] if only else [("first use", *measure(every_kernel, empty=["NUMBA_CACHE_DIR"]))]
    rows += [(name, *measure(job)) for name, job in jobs().items() if not only or name in only]
    return pd.DataFrame(rows, columns=["job", "seconds", "GB"])


def scaling():
    """`infer` on simulated tables: ten times the samples, ten times the taxa, and one core."""
    rows, shapes = [], [(300, 150, 2), (3000, 150, 2), (300, 1500, 2), (300, 1500, 1)]
    mcv.compare(mcv.simulate(samples=30, taxa=5).table, SIX)  # compile
    for method, (samples, taxa, n_jobs) in product(["spearman", "lasso", "ggm"], shapes):
        table = mcv.simulate(samples=samples, taxa=taxa).table
        job = partial(mcv.infer, table, method, n_jobs=n_jobs)
        seconds = timeit(job, number=1)
        tracemalloc.start()
        job()
        rows.append(
            (method, samples, taxa, n_jobs, seconds, tracemalloc.get_traced_memory()[1] / 1e6)
        )
        tracemalloc.stop()
    return pd.DataFrame(rows, columns=["method", "samples", "taxa", "n_jobs", "seconds", "MB"])
