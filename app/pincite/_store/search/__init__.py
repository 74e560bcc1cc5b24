"""The search index, its vectors, and queries."""
