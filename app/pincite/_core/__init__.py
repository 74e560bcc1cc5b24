"""Parsing, spans, rules and contracts: pure functions, with no database, file or network access."""
