"""A write's reply is what reading the page gives."""

import pytest

from tests.support.wikis import POLICY, claim


@pytest.mark.parametrize(
    "page",
    [
        "---\ntitle: T\nsources: [policy.md]\n---\r\nRefunds take 30 days. ^[policy.md:3, 4] Ask us.",
        "Gift cards are final. ^[policy.md] Cats purr at night. ^[policy.md:8]\n\n## Sources\n\n- ^[policy.md#fees]",
        "Refunds take 30 days. ^[policy.md:2] Gift cards are final. ^[policy.md:99]",
        "# Nothing claimed",
        {
            "title": "T",
            "claims": [claim("Refunds take 30 days.", "doc://policy.md#L3"), {"text": "Hm.", "unverified": True}],
        },
    ],
)
def test_the_reply_to_a_write_is_the_stored_page(wiki, page):
    wiki.source("policy.md", POLICY)
    assert wiki.page("p", page) | {"notices": []} == wiki.get("/pages/p")
    for text in ("New.\n" + POLICY, "Other."):
        wiki.source("policy.md", text)
        if isinstance(page, str) and (reply := wiki.page("p", page := page + "\n", (200, 422))).get("slug"):
            assert reply | {"notices": []} == wiki.get("/pages/p")


def test_a_page_is_read_under_the_contract_that_the_wiki_has_now(wiki):
    wiki.source("policy.md", POLICY)
    page = "Refunds take 30 days. ^[policy.md:3]"
    wiki.page("p", page, dry_run=True)
    wiki.call("PUT", "", 200, json={"contract": "code-paths"})
    assert wiki.refused(page) == ["pin-missing"]
