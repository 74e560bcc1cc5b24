"""The `answer-uncovered` rule."""

from collections.abc import Iterator

from pincite._core.model.draft import Fault
from pincite._core.rules.context import Context
from pincite._core.rules.rule import Examples, Rule


def check(context: Context) -> Iterator[Fault]:
    from pincite._core.rules.meaning.answer_uncovered.coverage import uncovered

    return uncovered(context.draft)


RULE = Rule(
    name="answer-uncovered",
    severity="error",
    explanation=(
        "A sentence of an answer asserts what none of its claims do, or has a figure that none has. Claims "
        'may paraphrase the answer. Greetings, questions and "I don\'t know" assert nothing.'
    ),
    examples=Examples(
        failing=(
            '{"answer": "Refunds take 30 days. Postage is free.",\n "claims": [{"text": "Refunds take 30 days.", '
            '"support": {"chunks": ["doc://policy.md#L3"]}}]}'
        ),
        passing=(
            '{"answer": "Hello! You get a refund within 30 days.",\n "claims": [{"text": "Refunds take 30 days.", '
            '"support": {"chunks": ["doc://policy.md#L3"]}}]}'
        ),
        form="answer",
    ),
    reads_meaning=True,
    quotes_source=False,
    check=check,
    scope="answer",
    order=70,
)
