"""The report of a run: one page that leads with the answer, and the files beside it."""
