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


CODE = '''LIMIT = 5


def open_session(user):
    """Return a session for the user, or raise LockedOut."""
    if user.locked:
        raise LockedOut(user)
    return {"user": user}
'''


@pytest.mark.parametrize(
    ("said", "absent"),
    [
        ("`open_session` returns a session for the user, or raises `LockedOut`.", None),
        ("`open_session` returns a session for the user, or raises `AccessDenied`.", "AccessDenied"),
        ("`open_session` returns a session for the user, or raises `Locked_Out`.", "Locked_Out"),
        ("`session()` returns a session for the user, or raises `Lock`.", "Lock"),
        ("`auth.close_session(user)` returns a session for the user.", "auth.close_session(user)"),
        ("`app.auth.open_session()` returns a session for the user, as a `dict`.", None),
        ("In `auth` and `main.py`, a session for the user is returned, whatever `LIMIT` is.", None),
        ("It returns a session for the user, and never raises `KeyError`.", None),
        ("It returns a session for the user if `user.locked == False`.", None),
    ],
)
def test_an_identifier_must_be_in_the_cited_code(findings, said, absent):
    messages = [finding["message"] for finding in findings(said, CODE, "auth.py", "4-8")]
    expected = f"auth.py has no `{absent}`. Correct the name, or cite the code that has it."
    assert messages == ([expected] if absent else [])


def test_backticks_are_not_checked_against_prose(findings):
    assert findings("The surveyor found the `brickwork` walls dry.", REPORT) == []
