"""Reaching PostgreSQL: the embedded server, the schema and connections."""
