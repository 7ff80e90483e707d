"""From a data set's name, or a pipeline's files, to a Table."""

from mcvlib.tables.readers.loading import load

__all__ = ["load"]
