"""What is learnt before any method runs: recipe, filter, folds, transforms and depth."""

from mcvlib.training.sets import Training

__all__ = ["Training"]
