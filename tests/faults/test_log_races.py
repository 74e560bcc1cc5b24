"""The log is entered while others write, erase, enter it too, or fail."""

import pytest

from tests.faults.races import request
from tests.faults.schedules import Stepper, unstepped_tokens
from tests.faults.test_races import advance
from tests.support.logs import checkpoint, problems
from tests.support.statements import intercepted, owner
from tests.support.wikis import POLICY, claim

PAGE = "Refunds take 30 days. ^[policy.md:3]\n"


@pytest.fixture
def admin(wiki):
    wiki.source("policy.md", POLICY)
    checkpoint(wiki)
    wiki.answer(claim("Gift cards are final.", "doc://policy.md#L4"), question="Are they?", user="u-1")
    with owner(wiki.store) as connection:
        yield connection


def size(reply):
    return int(reply.text.split()[1])


def taking(wiki):
    return request(wiki, "GET", "/checkpoint")


def test_a_writer_does_not_wait_for_the_log(wiki, admin):
    write = request(wiki, "PUT", "/pages/p", content=PAGE)
    with intercepted(), unstepped_tokens(), Stepper(admin, [taking(wiki), write]) as stepper:
        advance(stepper, 0, "log.add")
        advance(stepper, 1)
        assert not stepper.sides[1].waits
        assert stepper.results()[1].status_code == 201
    assert problems(wiki, checkpoint(wiki)) == []


def test_a_write_that_commits_after_a_later_one_was_entered_is_not_missed(wiki, admin):
    slow = request(wiki, "PUT", "/sources/slow.md", content="Slow.")

    def quick():
        wiki.source("quick.md", "Quick.")
        return taking(wiki)()

    with intercepted(), unstepped_tokens(), Stepper(admin, [slow, quick]) as stepper:
        advance(stepper, 0, "commit")
        advance(stepper, 1)
        early = stepper.results()[1]
    assert int(checkpoint(wiki).split()[1]) == size(early) + 1 and problems(wiki, early.text) == []


def test_two_servers_enter_a_record_once(wiki, admin):
    with intercepted(), unstepped_tokens(), Stepper(admin, [taking(wiki), taking(wiki)]) as stepper:
        advance(stepper, 0, "log.add")
        advance(stepper, 1)
        assert stepper.sides[1].waits
        first, second = stepper.results()
    assert first.text == second.text and size(first) == 3


@pytest.mark.parametrize("what", [{"user": "u-1"}, {"source": "policy.md"}])
@pytest.mark.parametrize("first", [0, 1])
def test_an_erasure_leaves_no_salt_whichever_comes_first(wiki, admin, what, first):
    erasure = request(wiki, "POST", "/erasures", json=what | {"reason": "A demand."})
    with intercepted(), unstepped_tokens(), Stepper(admin, [taking(wiki), erasure]) as stepper:
        advance(stepper, first, ("log.add", "commit")[first])
        advance(stepper, 1 - first)
        assert stepper.sides[1 - first].waits
        kept, _ = stepper.results()
    assert problems(wiki, kept.text) == []


def test_a_server_that_dies_before_its_commit_loses_nothing(wiki, admin):
    with intercepted(), unstepped_tokens(), Stepper(admin, [taking(wiki)]) as stepper:
        advance(stepper, 0, "log.add")
        advance(stepper, 0, "commit")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE classid = 'pincite.leaves'::regclass "
            "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        )
        assert stepper.results()[0].status_code == 503
    note = checkpoint(wiki)
    assert note.split()[1] == "3" and problems(wiki, note) == []
