import os
from pathlib import Path

import pytest

os.environ["MCVLIB_PROGRESS"] = "0"
os.environ["MPLBACKEND"] = "agg"
os.environ.pop("MCVLIB_CACHE", None)


@pytest.fixture(scope="session")
def reference():
    """The folder of reference tables that holds MCVLIB_DATA; its files are not ours to ship."""
    folder = os.environ.get("MCVLIB_DATA")
    if not folder or not (Path(folder).resolve().parent / "known-networks").is_dir():
        pytest.skip("needs the reference tables beside the folder that MCVLIB_DATA names")
    return Path(folder).resolve().parent


@pytest.fixture(scope="session")
def network_of():
    """Makes a Network from (source, target, weight) or (source, target, weight, sign) rows."""
    import numpy as np
    import pandas as pd

    from mcvlib import Network

    def make(rows, taxa=None, taxonomy=None, method="lasso"):
        rows = [(str(a), str(b), w, *(sign or [np.sign(w)])) for a, b, w, *sign in rows]
        edges = pd.DataFrame(rows, columns=["source", "target", "weight", "sign"])
        ids = dict.fromkeys(map(str, taxa or [end for row in rows for end in row[:2]]))
        index = pd.Index(list(ids), name="taxon")
        return Network(
            method=method,
            edges=edges.astype({"weight": float, "sign": int}),
            taxa=pd.DataFrame({"label": index, "abundance": 0.1, "gain": np.nan}, index=index),
            taxonomy=pd.DataFrame(taxonomy, index=index),
            tuning=pd.DataFrame(),
            level=np.nan,
            at_path_end=False,
            criterion="mean squared error",
            set_aside=pd.DataFrame(),
            notes=(),
        )

    return make


@pytest.fixture(scope="session")
def assert_same():
    """Asserts that two nested values are equal in every bit and type."""
    from dataclasses import fields, is_dataclass

    import numpy as np
    import pandas as pd
    from scipy.sparse import issparse

    exact = {"check_exact": True, "check_index_type": True, "check_freq": False}

    def same(found, wanted):
        assert type(found) is type(wanted)
        if isinstance(wanted, pd.DataFrame):
            pd.testing.assert_frame_equal(found, wanted, check_column_type=True, **exact)
        elif isinstance(wanted, pd.Series):
            pd.testing.assert_series_equal(found, wanted, **exact)
        elif isinstance(wanted, pd.Index):
            pd.testing.assert_index_equal(found, wanted, exact=True)
        elif isinstance(wanted, np.ndarray):
            np.testing.assert_array_equal(found, wanted, strict=True)
        elif issparse(wanted):
            same(found.toarray(), wanted.toarray())
        elif is_dataclass(wanted):
            for each in fields(wanted):
                same(getattr(found, each.name), getattr(wanted, each.name))
        elif isinstance(wanted, dict):
            same(list(found.items()), list(wanted.items()))
        elif isinstance(wanted, list | tuple):
            for pair in zip(found, wanted, strict=True):
                same(*pair)
        else:
            assert repr(found) == repr(wanted)

    return same


@pytest.fixture(scope="session")
def analysed():
    """Gives what `mcv run` would find in a table, without forests, and its record."""
    import mcvlib as mcv
    from mcvlib.app.report.findings import Findings
    from mcvlib.app.series.record import new_record
    from mcvlib.app.series.run import Run
    from mcvlib.app.series.settings import Settings

    def analyse(table, condition=None, **settings):
        run = Run(Settings(forests=False, **settings))
        run.table = table
        findings = Findings(
            run.samples,
            mcv.edge_confidence(table, run.method, **run.options),
            mcv.compare(table, run.methods, **run.options),
            condition and mcv.compare_conditions(table, condition, run.method, **run.options),
        )
        return findings, new_record(run)

    return analyse


@pytest.fixture(scope="session")
def ecosystem(network_of):
    """A network of two tables, with a gradient that a, e and f follow."""
    from dataclasses import replace

    import pandas as pd

    network = network_of([("a", "b", 0.5), ("b", "c", 0.3), ("c", "e", -0.2)], "abcdef")
    network = replace(network, taxa=network.taxa.assign(table=["bacteria"] * 4 + ["fungi"] * 2))
    loadings = pd.DataFrame({"gradient 1": [0.9, 0.1, -0.2, 0, -0.8, 0.6]}, network.taxa.index)
    gradients = pd.DataFrame({"follows": ["pH"]}, loadings.columns)
    return replace(network, loadings=loadings, gradients=gradients)
