"""Opening results again: a saved file, or a folder that the command wrote."""
