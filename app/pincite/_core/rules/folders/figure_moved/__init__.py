"""The `figure-moved` rule.

`lint --manifest` runs `section.describe_loss` for each entry.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="figure-moved",
    severity="error",
    explanation=(
        "With `lint --manifest`: an entry's figure is no longer in the section that it names, or that "
        "section, page or wiki is gone."
    ),
    examples=Examples(
        failing="the entry says 12%, and the section now says 14%.",
        passing="the section says 12 percent.",
        form="situation",
    ),
    scope="manifest",
)
