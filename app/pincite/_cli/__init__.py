"""The command-line door. Commands import the store late, so that `lint` and `--help` start quickly."""
