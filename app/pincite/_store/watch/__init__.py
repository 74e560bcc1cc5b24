"""Applies a Retraction Watch export to a wiki: `papers` matches rows to sources, and `run` acts on them."""
