"""Checks versions and revisions against their digests, and whatever was cut from them against their text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from pincite._core.model.draft import Claim, Draft
from pincite._core.model.evidence import Binding
from pincite._core.model.refs import SCHEME
from pincite._core.model.text import Text, with_lf
from pincite._core.model.verdict import Citation, Verdict, claim_ids
from pincite._core.retraction.erasure import ERASED_QUOTE
from pincite._core.search.passages import passages
from pincite._store.database import scans
from pincite._store.database.connections import Record, Transaction
from pincite._store.reports.verification.checked import Checked, Fault
from pincite._store.status.versions import text_of
from pincite._store.wikis import Wiki

_TEXT = re.compile(r"[^\s\ufeff]")


def versions(tx: Transaction, wiki: Wiki, checked: Checked) -> Iterator[Fault]:
    for row in scans.versions(tx, wiki.id, "verification.versions"):
        checked.versions += 1
        checked.erased_versions += row.erased_at is not None
        checked.spans += len(row.spans or ())
        checked.anchors += len(row.anchors or ())
        yield from ((f"source {row.source_id}, version {row.version}", message) for message in _version(row))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _version(row: Record) -> Iterator[str]:
    if not row.bytes_hold:
        yield "Its bytes do not have the SHA-256 that they were stored with."
    if not row.sealed:
        yield "Its text or details are not those that were stored."
    if row.bytes_hold and row.sealed and not row.text_holds:
        yield "It is erased, and holds bytes." if row.erased_at else "Its text is not the text of its bytes."
    if row.erased_at:
        if not row.retracted_at:
            yield "It is erased, and not retracted."
        for _, start, end, _, _, quote in row.spans or ():
            if quote not in (None, _digest(ERASED_QUOTE)):
                yield f"It is erased, and the span {start}-{end} keeps its quote."
    elif row.sealed:  # else the text is no yardstick
        text = text_of(row)
        yield from _spans(row, text)
        yield from _passages(row, text) if row.indexed else ()


def _spans(row: Record, text: Text) -> Iterator[str]:
    for kind, start, end, start_line, end_line, quote in (*(row.spans or ()), *(row.anchors or ())):
        there = text.value[start:end] if quote else ""
        if end > len(text.value) or (quote is None and (start, end) != (0, len(text.value))):
            yield f"The {kind} {start}-{end} does not fit its text."
        elif quote and quote != _digest(with_lf(there) if kind == "anchor" else there):
            yield f"The quote of the {kind} {start}-{end} is not the text there."
        # A range that ends in an empty line holds no character of it.
        elif start_line != text.line_at(start) or end_line - text.line_at(max(start, end - 1)) not in (0, 1):
            yield f"The {kind} {start}-{end} is not at lines {start_line}-{end_line}."


def _passages(row: Record, text: Text) -> Iterator[str]:
    """Where the cuts fall is free to change, so this asks only that no text is left out or indexed twice."""
    first = next(passages(row.source_id, text), None)
    position, last_end = first.start if first else len(text.value), 0
    for entry, start, end, title, words in row.passages or ():
        if (title, words) != (row.title, text.value[start:end]) or start < last_end:
            yield f"Entry {entry} of the search index is not its text at {start}-{end}, or repeats another."
        if _TEXT.search(text.value, position, start):
            yield f"Its text at {position}-{start} is not in the search index."
        position, last_end = max(position, end), end
    if _TEXT.search(text.value, position):
        yield f"Its text from {position} on is not in the search index."


def revisions(tx: Transaction, wiki: Wiki, checked: Checked) -> Iterator[Fault]:
    for row in scans.revisions(tx, wiki.id, "verification.revisions"):
        checked.revisions += 1
        checked.claims += len(row.claims or ())
        yield from ((f"{row.kind} {row.name}, revision {row.revision}", message) for message in _revision(wiki, row))


def _revision(wiki: Wiki, row: Record) -> Iterator[str]:
    claims, citations = row.claims or [], row.citations or []
    if not row.sealed:
        yield "Its text is not the one that was written."
    if any([item[0] for item in items] != list(range(len(items))) for items in (claims, citations)) or any(
        (claim or 0) > len(claims) - (claim is not None) for _, claim, _ in citations
    ):
        yield "Some of its claims or citations are gone."
        return
    # The body is not parsed again, since a later parser may cut it otherwise. A claim's id is a digest of the claim.
    draft = Draft(row.kind, None, "", claims=[Claim(text) for _, _, text, _, _ in claims])
    keys = [(claim, key.partition(" ")[0] if key.startswith(SCHEME) else key) for _, claim, key in citations]
    verdict = Verdict(citations=[Citation(claim, 0, key, Binding("", 0, None)) for claim, key in keys])
    for (_, stored, _, _, end), expected in zip(claims, claim_ids(wiki.name, row.name, draft, verdict), strict=True):
        if stored != expected:
            yield f"The text or the citations of claim {stored} are not those that were written."
        elif (end or 0) > row.length:
            yield f"Claim {stored} ends past the end of the text."
    if row.indexed:
        wanted = Counter((claim_id, row.title, heading, text) for _, claim_id, text, heading, _ in claims)
        wanted.subtract(map(tuple, row.entries or ()))
        for claim_id in dict.fromkeys(entry[0] for entry, difference in wanted.items() if difference):
            yield f"The search index differs from it in claim {claim_id}."
