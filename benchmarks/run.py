"""Every benchmark, or the named ones, as tables. docs/benchmarks.md says what they need.

Usage: python benchmarks/run.py [NAME...]
"""

import os
import sys

import budgets
import confidence
import ecosystems
import features
import forest
import paths
import pipelines
import reading
import recovery
import trials

SIMULATED = (*trials.SIMULATED, *ecosystems.SIMULATED)
TRIALS = {each.__name__: each for each in (*SIMULATED, *trials.REAL, *ecosystems.REAL)}
BENCHMARKS = TRIALS | {
    "recovery": recovery.on_reference_tables,
    "auto": recovery.auto,
    "frequency": confidence.frequency,
    "calibration": confidence.calibration,
    "paths": paths.run,
    "forest": forest.run,
    "pipelines": pipelines.run,
    "reading": reading.run,
    "budgets": budgets.run,
    "meta_analysis": budgets.meta_analysis,
    "features": features.run,
}

if __name__ == "__main__":
    names = sys.argv[1:] or BENCHMARKS
    if names == ["trials"]:
        names = [
            name for name in TRIALS if "MCVLIB_DATA" in os.environ or TRIALS[name] in SIMULATED
        ]
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"Choose from trials, {', '.join(BENCHMARKS)}.")
    for name in names:
        table = BENCHMARKS[name]().to_string(index=False, float_format="{:.4g}".format)
        print(f"\n{name}\n{table}", flush=True)
