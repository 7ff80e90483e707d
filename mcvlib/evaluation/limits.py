"""Saying, before a job starts, that it will take hours or more memory than there is."""

import warnings
from collections.abc import Iterable

from joblib import effective_n_jobs

from mcvlib._utils.memory import memory_limit
from mcvlib._utils.parallel import as_jobs
from mcvlib._utils.spelling import option
from mcvlib.methods import Method
from mcvlib.training.folds import INNER_FOLDS
from mcvlib.training.samples import Samples


def check_size(
    samples: Samples, methods: Iterable[Method], n_jobs: int | None, fits: float = 1
) -> None:
    """Refuse what cannot fit in memory; warn of what may not, or may take over an hour.

    ``fits`` is the work in units of one tuned fit on all the samples.
    """
    n, taxa = len(samples), len(samples.taxa)
    matrix, memory = 8 * taxa**2 / 1e9, memory_limit() / 1e9
    cores = effective_n_jobs(as_jobs(n_jobs))
    fewer = f"Raise {option('min_prevalence')}, or collapse the table to a higher rank"
    for method in methods:
        job = f"{method.name} on {taxa:,} taxa"
        if (needed := matrix * method.matrices) > memory:
            raise ValueError(
                f"{job} needs about {needed:,.0f} GB of memory, and this process may use "
                f"{memory:,.1f}. {fewer}."
            )
        if (needed := needed * min(cores, fits * (INNER_FOLDS + 1))) > memory:
            advice = (
                f"{job} may need {needed:,.0f} GB of memory. {fewer}, or lower {option('n_jobs')}."
            )
            warnings.warn(advice, stacklevel=3)
        if (hours := fits * method.seconds(n, taxa) / cores / 3600) > 1:
            advice = f"{job} may take {hours:,.0f} h. {fewer}, or leave {method.name} out."
            warnings.warn(advice, stacklevel=3)
