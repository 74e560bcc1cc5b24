"""The `source-unreadable` rule.

`_folder/sources.py` finds it, as it reads the files.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="source-unreadable",
    severity="warning",
    explanation=(
        "A file in a folder's `sources/` cannot be a source. Import leaves it out and exits with status 1, "
        "and a page that cites it fails `source-missing`."
    ),
    examples=Examples(
        failing="`sources/logo.png`, or a text file saved as UTF-16.",
        passing="any UTF-8 text file.",
        form="situation",
    ),
    scope="folder",
)
