"""The rules. Each is a module with a `RULE` in it, which `registry` finds and `check` runs."""
