"""The methods, by name."""

from mcvlib.methods.base import Method, Step
from mcvlib.methods.baselines import Depth, Featureless
from mcvlib.methods.correlation import Pearson, Spearman
from mcvlib.methods.forest import Forest
from mcvlib.methods.ggm import GGM
from mcvlib.methods.lasso import Lasso
from mcvlib.methods.latent import Latent
from mcvlib.methods.sparcc import SparCC

__all__ = [
    "BASELINES",
    "GGM",
    "METHODS",
    "Depth",
    "Featureless",
    "Forest",
    "Lasso",
    "Latent",
    "Method",
    "Pearson",
    "SparCC",
    "Spearman",
    "Step",
    "title",
]

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (Featureless, Depth, Pearson, Spearman, SparCC, Lasso, GGM, Latent, Forest)
}
BASELINES = tuple(name for name, method in METHODS.items() if method.baseline)


def title(method: str) -> str:
    """A method's name within a sentence."""
    return METHODS.get(method, Method).title or method
