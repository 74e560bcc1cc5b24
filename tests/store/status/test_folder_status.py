"""A folder derives each status in Python, and the store in SQL. The two must agree."""

from pincite._core.model.status import citation_status
from pincite._core.model.verdict import claim_statuses
from pincite._folder.folder import Folder
from pincite._folder.lint import FolderEvidence
from tests.support.wikis import POLICY

SOUND = "Refunds take 30 days. ^[policy.md:3]"
CASES = [
    (SOUND, "verified", None),
    ("Most parcels arrive sooner.", "unverified", "claim-uncited"),
    ("Refunds take 30 days. ^[policy.md:2]", "unverified", "span-blank"),
    ("Refunds take 30 days. ^[policy.md:90]", "unverified", "range-out-of-bounds"),
    ("Refunds take 30 days. ^[policy.md:2] ^[policy.md:90]", "unverified", "range-out-of-bounds"),
    ("Refunds take 30 days. ^[policy.md:3] ^[policy.md:5]", "unverified", "span-blank"),
    ("Refunds take 30 days.[^outside]", "unverified", "locator-unchecked"),
    ("Refunds take 30 days.[^summary]", "unverified", "synthesis"),
    ("Refunds take 30 days.[^quoted]", "unverified", "quote-mismatch"),
    ("Refunds take about 90 days. ^[policy.md:3]", "unverified", "figure-unsupported"),
    ("Gift cards cannot be returned. ^[policy.md:3]", "unverified", "span-unrelated"),
    ("There are three rules: refunds and cards. ^[rules.md:1]", "unverified", "enumeration-count"),
    ("Delivery costs $5. ^[prices.md:1]", "stale", "citation-stale"),
    ("Delivery costs $5. ^[prices.md:1] ^[policy.md:2]", "stale", "citation-stale"),
    ("Postage is free. ^[memo.md:1]", "retracted", "source-retracted"),
    ("Postage is free. ^[memo.md:1] ^[prices.md:1]", "retracted", "source-retracted"),
]
FOOTNOTES = [
    "[^outside]: Supplier handbook p. 88",
    "[^summary]: policy.md:3 [synthesis]",
    '[^quoted]: policy.md:3 — "Gift cards are final"',
]


def assert_agreement(wiki, cli, folder_path, expected):
    assert cli("export", wiki.name, folder_path).status == 0
    folder = Folder(folder_path)
    (page,) = folder.pages
    verdict = FolderEvidence(folder).check(page.draft)
    stored = wiki.get("/pages/p")["claims"]

    assert [(claim["status"], claim["reason"]) for claim in stored] == expected
    assert claim_statuses(page.draft, verdict) == expected
    for position, claim in enumerate(stored):
        own = [citation_status(citation.binding) for citation in verdict.citations if citation.claim == position]
        assert own == [citation["status"] for citation in claim["citations"]]


def test_a_folder_and_the_store_agree_on_every_status(wiki, cli, tmp_path):
    wiki.source("policy.md", POLICY)
    wiki.source("prices.md", "Delivery costs $5.\n")
    wiki.source("memo.md", "Postage is free.\n")
    wiki.source("rules.md", "There are three rules: refunds and cards.\n")
    wiki.page("p", "\n\n".join([*(text for text, _, _ in CASES), *FOOTNOTES]))
    wiki.source("prices.md", "Delivery costs $6.\n")
    wiki.retract("memo.md")
    assert_agreement(wiki, cli, tmp_path / "out", [(status, reason) for _, status, reason in CASES])


def test_they_agree_where_nothing_is_pinned(make_wiki, cli, tmp_path):
    wiki = make_wiki(contract="external-urls", reason="The web changes.")
    wiki.page("p", "Refunds take 30 days, says https://example.com/policy today.\n\nMost arrive sooner.\n")
    assert_agreement(wiki, cli, tmp_path / "out", [("unverified", "unpinned")] * 2)
