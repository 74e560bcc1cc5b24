"""A wiki with something of everything, for the web app's tests and its screenshot."""

from html import escape
from urllib.parse import quote

from tests.support.documents import pdf
from tests.support.wikis import claim

RETURNS = """\
# Returns policy

Applies to goods bought online or in a shop.

## Time limit

Customers may return unused goods within 30 days of delivery.
The goods must be in their original packaging.

## Refunds

We refund to the original means of payment within 5 working days.
Return shipping is free for orders above 50 euros.

## Exceptions

Gift cards and made-to-measure goods cannot be returned.
"""
PAGE = """\
---
title: Returns and refunds
---

# Returns and refunds

Customers have 30 days from delivery to return unused goods. ^[returns-policy.md:7]
The goods must come back in their **original packaging**. ^[returns-policy.md:8]
Gift cards and made-to-measure goods cannot be returned. ^[returns-policy.md:17]

## Refunds

A refund goes to the original means of payment within 5 working days. ^[returns-policy.md:12]
Return shipping is free for orders above 50 euros. ^[returns-policy.md:13]
Returned furniture carries a restocking fee of 15%. ^[fee-memo.md:3]

Damage in transit caused 41% of all returns. ^[returns-audit.pdf#page=2]
Most customers prefer an exchange to a refund.

| Goods | Time limit |
|---|--:|
| Unused goods | 30 days ^[returns-policy.md:7] |

## See also

- [[Shipping]]
- [[Warranty]]
"""
AUDIT = (
    "Returns audit\n\nThe audit covers every parcel that came back in the spring.",
    "Causes of returns\n\nDamage in transit caused 41% of all returns.\nA wrong size caused most of the rest.",
)


def fill(wiki):
    """Returns the id of an answer that cites what is then retracted."""
    wiki.source("returns-policy.md", RETURNS, title="Returns policy", published_at="2026-03")
    wiki.source("fee-memo.md", "# Memo on fees\n\nReturned furniture carries a restocking fee of 15%.\n")
    wiki.source("shipping.md", "# Shipping\n\nOrders leave the warehouse within 2 working days.\n")
    wiki.source("returns-audit.pdf", pdf(*AUDIT), title="Returns audit")
    shipping = "# Shipping\n\nOrders leave the warehouse within 2 working days. ^[shipping.md:3]\n"
    wiki.page("shipping", shipping + "\nSee [[Returns and refunds]].\n")
    wiki.page("returns", PAGE.replace("Most customers prefer", "Some people prefer"))
    wiki.page("returns", PAGE)
    edge = {"subject": "furniture", "predicate": "carries", "object": "restocking fee"}
    edge = wiki.post("/edges", edge | {"support": {"chunks": ["doc://fee-memo.md#L3"]}})["id"]
    days = claim("Unused goods may be returned within 30 days of delivery.", "doc://returns-policy.md#L7")
    wiki.answer(days, question="How long do I have to send goods back?")
    fee = claim("Returned furniture carries a restocking fee of 15%.", graph_edges=[edge])
    answer = wiki.answer(fee, question="Is there a restocking fee?")
    for marker in ("prices.md:2", "returns-policy.md:9-7", "terms.md:1"):
        wiki.refused(f"Returns are always free. ^[{marker}]\n")
    wiki.source("returns-policy.md", RETURNS.replace("50 euros", "75 euros"), title="Returns policy")
    wiki.retract("fee-memo.md")
    wiki.call("PUT", "", 200, json={"policy": {"hold": ["all"]}})
    wiki.page("shipping", shipping.replace("within 2", "within 14"), 202)
    wiki.call("PUT", "", 200, json={"policy": {}})
    return answer["id"]


SCRIPT = """"'><img src=x onerror=alert(1)><script>alert(1)</script>"""


def fill_with_scripts(wiki):
    """Puts SCRIPT wherever a user's text can go. Returns the screens that show it."""
    name = quote(SCRIPT)
    wiki.source(SCRIPT, f"Refunds take 30 days {SCRIPT}\n", title=SCRIPT, url="javascript:alert(1)", doi=SCRIPT)
    wiki.source("saved.html", f"<title>{escape(SCRIPT)}</title><p>Saved. {SCRIPT} {escape(SCRIPT)}</p>")
    links = (
        f"[a](javascript:alert(1)) <javascript:alert(1)> [b](data:text/html,x) ![{SCRIPT}](http://127.0.0.1:1/i.png)"
    )
    body = f"# {SCRIPT}\n\nRefunds take 30 days {SCRIPT} ^[doc://{name}#L1]\n\n{links} [[{SCRIPT}|{SCRIPT}]]\n"
    wiki.page(SCRIPT, body + f"\n```{SCRIPT}\n{SCRIPT}\n```\n")
    answer = wiki.answer(claim(f"Refunds take 30 days {SCRIPT}", f"doc://{name}#L1"), question=SCRIPT)["id"]
    wiki.source("plain.md", f"Cards are final {SCRIPT}\n")
    [decided] = wiki.page("cards", f"Cards are final {SCRIPT} ^[plain.md:1]\n")["claims"]
    wiki.post(f"/claims/{decided['claim_id']}/confirm", {"reason": SCRIPT}, 200)
    wiki.source(SCRIPT, f"Refunds take 60 days {SCRIPT}\n", title=SCRIPT, url="javascript:alert(1)")
    return [
        *(f"/{section}" for section in ("pages", "sources", "answers", "stale", "audits/stale-claims")),
        *(f"/{section}/{name}" for section in ("pages", "edit", "history", "repin", "sources", "retract")),
        f"/pages/{name}?cite=1",
        f"/diff/{name}?revision=1",
        f"/changes/{name}?against=1&v=2",
        f"/answers/{answer}?cite=1",
        f"/claims/{decided['claim_id']}?decided={decided['claim_id']}",
        "/claims?state=confirmed",
        "/pages/cards?cite=1",
        "/sources/saved.html",
        f"/search?q=refunds+{name}",
        f"/new?slug={name}",
    ]


def screens(wiki, answer):
    """Every screen of a wiki that `fill` has filled."""
    [draft] = wiki.get("/reviews")["items"]
    lists = ("pages", "answers", "edges", "sources", "search", "ask", "review", "claims", "stale", "upload", "new")
    cited = [each for each in wiki.get("/pages/returns")["claims"] if each["citations"]]
    return [
        "",
        *(f"/{section}" for section in lists),
        *(f"/{section}/returns" for section in ("pages", "history", "backlinks", "edit", "repin")),
        *(f"/pages/returns?cite={number}" for number in (1, 5, 6, 7)),
        *(f"/{section}/returns-policy.md" for section in ("dependents", "retract")),
        "/diff/returns?revision=2",
        f"/answers/{answer}?cite=1",
        "/edges/furniture-carries-restocking%20fee",
        "/sources/returns-policy.md?v=1&lines=7-8",
        "/sources/returns-audit.pdf?page=2",
        "/changes/returns-policy.md?against=1&v=2",
        "/reinstate/fee-memo.md",
        "/search?q=refund",
        f"/review/{draft['id']}",
        *(f"/claims/{each['claim_id']}" for each in (cited[0], cited[-2])),
        "/audits/events",
        "/affected",
    ]
