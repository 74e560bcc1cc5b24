"""Reads what arrives as JSON (pages, answers, edges and sources) into drafts and uploads."""
