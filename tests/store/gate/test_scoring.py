"""The judge in the gate."""

import pytest

from pincite._models.judge import load
from pincite._store.settings import Settings
from tests.support.judges import by_containment
from tests.support.wikis import POLICY, claim, rules_of

PAGE = "Refunds take 30 days. ^[policy.md:3] Gift cards are not final. ^[policy.md:4] Ask at the desk.\n"


@pytest.fixture
def judged(wiki, store, judge_endpoint, monkeypatch):
    monkeypatch.setattr(store, "judge", load(Settings.from_environment().judge))
    wiki.source("policy.md", POLICY)
    return wiki


def standing(document):
    return [(claim["reason"], claim["judge"], claim["score"]) for claim in document["claims"]]


def test_each_claim_shows_its_score_and_is_judged_once(judged, judge_endpoint):
    page = judged.page("p", PAGE)
    expected = [(None, "reader", 2), ("claim-unsupported", "reader", 1), ("claim-uncited", None, None)]
    assert standing(page) == standing(judged.get("/pages/p")) == expected
    assert rules_of(page["findings"], "warning") == ["claim-unsupported", "claim-uncited"]
    assert judged.page("p", PAGE)["revision"] == 1
    assert standing(judged.answer(claim("Refunds take 30 days.", "doc://policy.md#L3"))) == expected[:1]
    assert len(judge_endpoint.asked) == 2
    assert sorted(row["score"] for row in judged.audit("verdicts")) == [1, 2, 2]


def test_a_policy_raises_the_rule_or_turns_the_judge_off(judged, judge_endpoint):
    judged.call("PUT", "", 200, json={"policy": {"severity": {"claim-unsupported": "off"}}})
    assert (standing(judged.page("p", PAGE))[1], judge_endpoint.asked) == ((None, None, None), [])
    judged.call("PUT", "", 200, json={"policy": {"severity": {"claim-unsupported": "error"}}})
    assert judged.refused(PAGE) == ["claim-unsupported"]


def test_a_judge_that_fails_leaves_claims_unverified_until_it_is_back(judged, judge_endpoint, store, monkeypatch):
    judge_endpoint.reply = lambda **asked: "I cannot say."
    page = judged.page("p", PAGE)
    assert standing(page)[0] == ("unjudged", "reader", None)
    assert ("unjudged" in page["notices"][-1], judged.search("refunds", kinds=["claim"])) == (True, [])
    judge_endpoint.reply = by_containment
    assert (standing(page := judged.page("p", PAGE))[0], page["revision"]) == ((None, "reader", 2), 2)
    monkeypatch.setattr(store, "judge", None)
    saved = judged.page("p", PAGE)
    assert (standing(saved), saved["notices"]) == (standing(page), [])


def test_no_lock_is_held_while_it_runs_and_a_source_that_changes_is_judged_again(judged, judge_endpoint):
    def change_the_source(claim, evidence):
        judged.source("policy.md", POLICY.replace("Refunds take", "Refunds never take"))
        return by_containment(claim, evidence)

    judge_endpoint.reply = change_the_source
    [landed] = judged.page("p", "Refunds take 30 days. ^[policy.md:3]")["claims"]
    assert (landed["score"], landed["citations"][0]["version"], len(judge_endpoint.asked)) == (1, 2, 2)


def test_lint_reports_the_stored_scores_and_asks_no_judge(judged, judge_endpoint, cli):
    landed = judged.page("p", PAGE)
    asked = len(judge_endpoint.asked)
    linted = cli("lint", "--wiki", judged.name, as_json=True).json
    assert linted["findings"] == landed["findings"] and "claim-unsupported" in linted["rules"]
    assert len(judge_endpoint.asked) == asked

    judged.call("PUT", "", 200, json={"policy": {"severity": {"claim-unsupported": "error"}}})
    assert cli("lint", "--wiki", judged.name).status == 1
    judged.call("PUT", "", 200, json={"policy": {"severity": {"claim-unsupported": "off"}}})
    linted = cli("lint", "--wiki", judged.name, as_json=True).json
    assert rules_of(linted["findings"]) == ["claim-uncited"] and "claim-unsupported" not in linted["rules"]


def test_lint_reports_no_score_of_a_text_that_has_since_changed(judged, cli):
    judged.page("p", PAGE)
    judged.source("policy.md", POLICY.replace("are final", "may be returned"))
    assert "claim-unsupported" not in rules_of(cli("lint", "--wiki", judged.name, as_json=True).json["findings"])


def test_a_dry_run_stores_no_score_and_the_save_after_it_asks_for_none(judged, judge_endpoint):
    before = judged.row_counts()
    judged.page("p", PAGE, dry_run=True)
    assert judged.row_counts() == before
    judged.page("p", PAGE)
    assert (len(judge_endpoint.asked), judged.row_counts()["verdicts"]) == (2, 2)
