"""Receipts: one revision, with the proof that the log holds it."""
