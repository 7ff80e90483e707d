"""The mcv command: the series of notebooks, batches, and the report."""
