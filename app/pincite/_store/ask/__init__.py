"""Answers a question from the wiki, or refuses to."""
