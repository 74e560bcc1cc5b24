"""A knowledge store on PostgreSQL that refuses what it cannot trace.

The public surface is the command line, the REST API and the `audit` views. Modules that start with `_` are private.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
