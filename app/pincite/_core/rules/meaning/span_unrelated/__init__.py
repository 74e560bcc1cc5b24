"""The `span-unrelated` rule."""

from collections.abc import Iterator

from pincite._core.rules.context import Context, Result
from pincite._core.rules.meaning.support.groups import groups_to_check
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Result]:
    if groups := groups_to_check(context):
        from pincite._core.rules.meaning.span_unrelated import messages

        yield from messages.results(groups, context)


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
    check=check,
    order=30,
    reads_spans=True,
)
