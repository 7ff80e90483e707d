"""CPU time of `load` on large tab-separated tables, beside a bare `pandas.read_csv`."""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import LARGE, source, timed

import mcvlib as mcv


def texts():
    """The real tables, unpacked; then the forms that cost most for their size."""
    for name in LARGE:
        yield name, gzip.decompress(source(name).read_bytes())
    counts = pd.read_csv(source("RISK"), sep="\t", index_col=0).select_dtypes("number")
    rng = np.random.default_rng(0)
    frames = {
        "RISK, as shares": counts / counts.sum(),
        "few samples": pd.DataFrame(rng.negative_binomial(0.05, 0.001, (100_000, 60))),
        "decimals, no zeros": pd.DataFrame(rng.lognormal(size=(2000, 1000))),
    }
    for name, frame in frames.items():
        frame = frame.rename(index="OTU{}".format, columns="S{}".format)
        yield name, frame.to_csv(sep="\t").encode()


def run():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.tsv")
        for name, text in texts():
            path.write_bytes(text)
            mcv.load(path)  # The compiled splitter is loaded once in a process.
            ours, table = timed(partial(mcv.load, path))
            bare, _ = timed(partial(pd.read_csv, path, sep="\t", index_col=0))
            rows.append((name, *table.shape, len(text) / 1e6, ours, bare, ours / bare))
    columns = ["table", "samples", "taxa", "MB", "load", "read_csv", "ratio"]
    return pd.DataFrame(rows, columns=columns)
