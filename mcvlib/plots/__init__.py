"""Figures of tables, cross-validation and networks.

Every function returns its figure, which shows once as the last line of a notebook cell and is
saved with ``figure.savefig(path)``. Those with one panel draw on ``ax`` if given one. Only
:func:`use_style` changes matplotlib's settings, and pyplot holds none of the figures.
"""

from mcvlib.plots.ecology import module_traits, replication, robustness, roles
from mcvlib.plots.graphs import network, networks
from mcvlib.plots.known import precision_recall, recovered, recovery_by_size
from mcvlib.plots.placement import layout
from mcvlib.plots.preprocessing import depths, prevalence, transforms
from mcvlib.plots.results import (
    comparison,
    differences,
    edge_counts,
    edges_by_size,
    errors,
    sample_size,
)
from mcvlib.plots.sizing import fit_width
from mcvlib.plots.structure import degrees, matrix
from mcvlib.plots.style import SIGN_COLOURS, method_colour, panels, use_style
from mcvlib.plots.trust import condition_test, conditions, confidence
from mcvlib.plots.validation import folds, predictions, tuning
from mcvlib.plots.viewer.interactive import Interactive, interactive

__all__ = [
    "SIGN_COLOURS",
    "Interactive",
    "comparison",
    "condition_test",
    "conditions",
    "confidence",
    "degrees",
    "depths",
    "differences",
    "edge_counts",
    "edges_by_size",
    "errors",
    "fit_width",
    "folds",
    "interactive",
    "layout",
    "matrix",
    "method_colour",
    "module_traits",
    "network",
    "networks",
    "panels",
    "precision_recall",
    "predictions",
    "prevalence",
    "recovered",
    "recovery_by_size",
    "replication",
    "robustness",
    "roles",
    "sample_size",
    "transforms",
    "tuning",
    "use_style",
]
