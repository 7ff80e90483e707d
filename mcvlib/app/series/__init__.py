"""The series of notebooks: its settings, its first cell, and running it on users' tables."""
