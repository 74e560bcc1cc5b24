"""What a claim's prose gives as its source's own words."""

import pytest

REPORT = "The surveyor found the walls dry. The attic was cold.\nThe stairs were steep. The porch leaned.\n"


@pytest.mark.parametrize(
    ("said", "reported"),
    [
        ('It says "The surveyor found the walls dry. The attic was cold."', 0),
        ('It says "The surveyor found the walls dry. The attic was cold and bare."', 2),
        ("It says “The surveyor found the walls dry. The attic was cold and bare.”", 2),
        ("It says “The attic was cold. The stairs were very steep. The porch leaned.”", 3),
        ('It says "The surveyor found the walls dry. The porch leaned."', 2),
        ('It says "The surveyor found the walls dry. … The porch leaned."', 0),
        ('It says "The attic was cold. ^[s.md:1] The stairs were steep."', 0),
        ('It says "The attic was cold. ^[s.md:1] The stairs were not steep."', 2),
        ('The attic "was cold". The stairs "were steep".', 0),
        ('The attic "was cold". The stairs "were worn".', 1),
    ],
)
def test_a_quotation_of_several_sentences_is_checked_whole(findings, said, reported):
    assert [finding["rule"] for finding in findings(said, REPORT)] == ["quote-mismatch"] * reported


def test_a_quotation_may_run_over_lines_that_are_cited_apart(findings):
    assert findings('It says "The attic was cold. ^[s.md:1] The stairs were steep."', REPORT, lines="2") == []
