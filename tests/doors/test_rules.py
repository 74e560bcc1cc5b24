"""Promise 2: each rule's examples, through every door, give the same findings."""

import json

import pytest

from pincite._core.rules.registry import all_rules
from tests.support.wikis import rules_of, write_folder

POLICY = "# Policy\n\nRefunds take 30 days.\nGift cards are final.\n"
REFUNDS = "Gift cards are final. ^[policy.md:4]\n"


def examples(kind):
    rules = [rule for rule in all_rules().values() if rule.examples.form == kind]
    return [pytest.param(rule, fails, id=f"{rule.name}-{fails}") for rule in rules for fails in (True, False)]


@pytest.mark.parametrize(("rule", "fails"), examples("page"))
def test_promise_2_one_rule_set_at_every_door(rule, fails, make_wiki, cli, tmp_path):
    wiki = make_wiki(contract=rule.examples.contract)
    page = rule.examples.failing if fails else rule.examples.passing
    write_folder(
        tmp_path,
        {"sources/policy.md": POLICY, "pages/p.md": page, "pincite.toml": f'contract = "{rule.examples.contract}"'},
    )
    wiki.source("policy.md", POLICY)
    if rule.examples.contract == "source-files":
        write_folder(tmp_path, {"pages/refunds.md": REFUNDS})
        wiki.page("refunds", REFUNDS)

    linted = cli("lint", tmp_path, as_json=True)
    findings = linted.json["findings"]
    assert (rule.name in rules_of(findings)) if fails else findings == []
    refused = bool(rules_of(findings, "error"))
    assert linted.status == refused
    assert wiki.page("p", page, 422 if refused else 200, dry_run=True)["findings"] == findings
    assert wiki.page("p", page, 422 if refused else 201)["findings"] == findings
    for ran in (
        cli("write", wiki.name, tmp_path / "pages/p.md", as_json=True),
        cli("import", tmp_path, "--wiki", wiki.name + "-imported", as_json=True),
    ):
        assert (ran.status, ran.json["findings"], ran.json["refused"]) == (refused, findings, ["p"] * refused)


@pytest.mark.parametrize(("rule", "fails"), examples("answer claim"))
def test_examples_of_claims(rule, fails, wiki):
    wiki.source("policy.md", POLICY)
    wiki.source("prices.md", "Delivery costs $5.\n")
    wiki.source("prices.md", "Delivery costs $6.\n")
    wiki.source("memo.md", "Refunds take 90 days.\n")
    wiki.retract("memo.md")
    claim = json.loads(rule.examples.failing if fails else rule.examples.passing)
    for reply in (
        wiki.answer(claim, expect=422 if fails else 201),
        wiki.page("p", {"title": "P", "claims": [claim]}, 422 if fails else 201),
    ):
        assert [(f["rule"], f["claim"]) for f in reply["findings"]] == [(rule.name, 0)] * fails


def test_a_policy_raises_warnings_at_every_door(make_wiki, cli, tmp_path):
    page = "Refunds take 30 days. ^[policy.md:3] See [[Nothing]] for more."
    config = '\ufeff[policy.severity]\r\nclaim-uncited = "error"\r\n'
    write_folder(tmp_path, {"sources/policy.md": POLICY, "pages/p.md": page, "pincite.toml": config})
    wiki = make_wiki(policy={"severity": {"claim-uncited": "error"}})
    wiki.source("policy.md", POLICY)
    findings = wiki.page("p", page, 422)["findings"]
    assert rules_of(findings, "error") == ["claim-uncited"]
    assert cli("lint", tmp_path, as_json=True).json["findings"] == findings
    assert cli("import", tmp_path, "--wiki", wiki.name + "2", as_json=True).json["findings"] == findings
    wiki.call("PUT", "", 200, json={"policy": {"strict": True}})
    assert wiki.refused(page) == ["claim-uncited", "wikilink-broken"]


@pytest.mark.parametrize(
    "severity",
    [{"source-missing": "warning"}, {"source-retracted": "off"}, {"claim-uncited": "off"}, {"typo": "error"}],
)
def test_no_policy_lowers_a_rule_that_cannot_be_wrong(wiki, severity):
    assert next(iter(severity)) in wiki.call("PUT", "", 422, json={"policy": {"severity": severity}})["detail"]
