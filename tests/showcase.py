"""A wiki with something of everything, for the web app's tests and its screenshot."""

from documents import pdf
from wikis import claim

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
