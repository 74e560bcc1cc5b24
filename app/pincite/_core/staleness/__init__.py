"""Follows citations through changes of their sources and edits of their pages."""
