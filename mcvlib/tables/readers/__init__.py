"""From a data set's name, or a pipeline's files, to a Table."""

from mcvlib.tables.readers.loading import load, load_joined

__all__ = ["load", "load_joined"]
