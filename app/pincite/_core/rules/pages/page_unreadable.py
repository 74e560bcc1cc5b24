"""The `page-unreadable` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="page-unreadable",
    severity="error",
    explanation=("The file or its frontmatter cannot be read, or is past a limit. The message says where and why."),
    examples=Examples(
        failing="---\ntitle: Refunds: the rules\n---\nRefunds take 30 days. ^[policy.md:3]",
        passing='---\ntitle: "Refunds: the rules"\n---\nRefunds take 30 days. ^[policy.md:3]',
    ),
    concerns_schema=True,
)
