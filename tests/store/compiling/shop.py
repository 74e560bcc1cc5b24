"""A few documents, and a wiki that is compiled from them."""

from pincite._schemas.compiling import CompileInput
from pincite._store.compiling import runs
from tests.support.callers import ADMIN

POLICY = """\
## Refunds

Customers may return unused goods within 30 days of delivery.
Refunds go to the original means of payment.

## Shipping

Standard delivery takes 3 working days.
Orders over $50 ship free.
"""
FAQ = "## Refunds\n\nGift cards cannot be returned. Sale items are exchanged for store credit.\n"


def stock(wiki):
    wiki.source("policy.md", POLICY)
    wiki.source("faq.md", FAQ)
    return wiki


def compiled(wiki, **options):
    return runs.compile_now(wiki.store, ADMIN, wiki.name, CompileInput(**options))


def markdown(wiki, slug):
    return wiki.get(f"/pages/{slug}")["markdown"]


def cited_lines(wiki, slug):
    return [line for line in markdown(wiki, slug).splitlines() if "^[" in line]


def quotes(wiki, slug):
    """Each claim's text with what it cites. The page must be verified, pins and all."""
    page = wiki.get(f"/pages/{slug}")
    assert (page["status"], page["findings"]) == ("verified", []), page
    return {claim["text"]: [citation["quote"] for citation in claim["citations"]] for claim in page["claims"]}


def assert_export_lints_clean(wiki, cli, folder):
    assert cli("export", wiki.name, folder).status == 0
    findings = cli("lint", folder, as_json=True).json["findings"]
    assert findings == [], findings
