"""The `span-unrelated` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="span-unrelated",
    severity="warning",
    explanation=(
        "The span shares next to nothing with the claim, or is only a heading or frontmatter. The lines that "
        "do fit are suggested. Where claim and source are in different languages, a notice says that it could "
        "not judge."
    ),
    examples=Examples(
        failing="Gift cards cannot be returned. ^[policy.md:3]",
        passing="Gift cards cannot be returned. ^[policy.md:4]",
    ),
    reads_meaning=True,
    acceptable=True,
    unverifies=True,
)
