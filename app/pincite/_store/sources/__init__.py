"""Storing, reading and archiving sources."""
