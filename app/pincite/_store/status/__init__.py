"""Reads revisions and citations with their statuses, which sql/status.sql derives."""
