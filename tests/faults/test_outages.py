"""A write is whole or absent wherever the database fails. `long_runs.py` runs every write with every failure."""

import pytest

from tests.faults.outages import fail_each_statement


@pytest.mark.parametrize(
    ("write", "failure"),
    [
        *((write, "disk-full") for write in ("page", "edit", "answer", "edge", "approval")),
        ("edit", "killed"),
        ("edge", "corrupt"),
        ("answer", "reply-lost"),
    ],
)
def test_a_write_is_whole_or_absent_whichever_statement_fails(make_wiki, write, failure):
    failed = fail_each_statement(make_wiki, write, failure)
    assert len(failed) > 5 and "commit" in failed[failed.index("gate.add_citations") :]
