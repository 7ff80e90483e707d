"""Plumbing that knows nothing of microbes: checks, the cache, parallel work, resources."""
