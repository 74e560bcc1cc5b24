"""The queue of affected answers, and the button for a pack, without a browser."""

from tests.support.visitors import Visitor, texts
from tests.support.wikis import POLICY, claim


def test_an_answer_that_is_hit_while_the_list_is_open_is_not_marked(wiki):
    wiki.source("policy.md", POLICY)
    wiki.answer(claim("Refunds take 30 days.", "doc://policy.md#L3"))
    wiki.source("policy.md", POLICY.replace("30", "45"))
    reviewer = Visitor(wiki, "reviewer")
    ticks = reviewer.get("/affected").xpath("//input[@name='answer']/@value")
    assert texts(reviewer.post("/affected", 422, note="Rang."), "//*[@role='alert']") == ["Tick at least one answer."]
    wiki.retract("policy.md")
    again = reviewer.post("/affected", 409, answer=ticks, note="Rang.")
    assert (texts(again, "//textarea"), "is retracted: withdrawn" in again.text_content()) == (["Rang."], True)


def test_only_who_may_read_every_answer_is_offered_the_pack_and_the_queue(wiki):
    wiki.source("policy.md", POLICY)
    for role, is_offered in (("editor", False), ("reviewer", True)):
        visitor = Visitor(wiki, role)
        for screen in ("/sources/policy.md", "/dependents/policy.md", "/stale"):
            assert bool(visitor.get(screen).xpath("//a[contains(@href, '/affected')]")) == is_offered
        reply = visitor.client.get(f"{visitor.root}/report/policy.md?since=&until=2999-01-01")
        assert reply.status_code == (200 if is_offered else 403)
    wiki.post("/erasures", {"source": "policy.md", "reason": "By order."})
    assert visitor.get("/dependents/policy.md").xpath("//form[contains(@action, '/report/policy.md')]")
