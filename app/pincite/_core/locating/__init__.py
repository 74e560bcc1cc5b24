"""Finds the source, version and span that a marker names."""
