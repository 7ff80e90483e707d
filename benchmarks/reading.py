"""CPU time of `load` on tab-separated tables, beside a bare `pandas.read_csv`.

Usage: python benchmarks/reading.py TABLE...
"""

import sys
import time
from pathlib import Path

import pandas as pd

import mcvlib as mcv


def best_of_three(read, *arguments, **options):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        read(*arguments, **options)
        seconds.append(time.process_time() - start)
    return min(seconds)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        ours = best_of_three(mcv.load, path)
        bare = best_of_three(pd.read_csv, path, sep="\t", index_col=0)
        print(f"{mcv.load(path)}: load {ours:.2f} s, read_csv {bare:.2f} s")
