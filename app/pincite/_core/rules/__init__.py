"""The rules. Each is a module or package with a `RULE` in it, in one of the folders here.

`rule.py` says what a rule is, and `context.py` what its check is given. `registry.py` finds them all, and `check.py`
runs them. Every module directly in those folders is imported at start-up, so a rule imports what is slow to load
inside its check, from a module of its own package.
"""
