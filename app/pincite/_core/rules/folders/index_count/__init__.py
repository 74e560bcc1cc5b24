"""The `index-count` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="index-count",
    severity="error",
    explanation=(
        "An index or hub declares a count that the pages do not bear out, or a page's `hubs` are not the hubs "
        "that list it. It fails a lint or import run, and never a page."
    ),
    examples=Examples(
        failing="`[Libs](hubs/libs.md) -- shared code (53 pages)`, where the hub lists 52.",
        passing="the same with `(52 pages)`.",
        form="situation",
    ),
)
