"""The `text-ignored` rule.

`markdown/pages.py` finds it, as it reads a page.
"""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="text-ignored",
    severity="warning",
    explanation=(
        "Something that looks meant as prose or as a citation is not read as one: the text after a code fence "
        "that never closes, a page wrapped whole in a fence, a marker in the frontmatter, or a second "
        "frontmatter."
    ),
    examples=Examples(
        failing="~~~\nrefund()\n~~~ ^[policy.md:3]\n\nRefunds take 30 days. ^[policy.md:3]",
        passing="~~~\nrefund()\n~~~\n\n^[policy.md:3]\n\nRefunds take 30 days. ^[policy.md:3]",
    ),
)
