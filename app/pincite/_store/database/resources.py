"""Files that ship with the code: inside the package in a wheel, and at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parents[1]

MIGRATIONS = ROOT / "migrations"
SQL = ROOT / "sql"
EXAMPLE = ROOT / "examples" / "source-files"
