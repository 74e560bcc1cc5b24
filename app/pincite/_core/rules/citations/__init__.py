"""Rules about one citation: whether it can be read, resolves and still holds."""
