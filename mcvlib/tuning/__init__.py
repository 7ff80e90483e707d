"""Walking a method's path on the inner folds, and choosing a level."""

from mcvlib.tuning.choice import GAIN_KEPT

__all__ = ["GAIN_KEPT"]
