"""The `figure-unlisted` rule.

`lint --manifest` runs `deliverable.faults`.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="figure-unlisted",
    severity="error",
    explanation=(
        "With `lint --manifest`: a figure in the deliverable has no entry, and is not among `allowed_non_figures`."
    ),
    examples=Examples(
        failing="the report says 12%, and the manifest lists only 1,200.",
        passing="the manifest lists both.",
        form="situation",
    ),
    scope="manifest",
)
