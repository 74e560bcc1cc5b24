"""The format of a receipt, which docs/reference/receipt-format.md specifies."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pincite._core.log.leaves import canonical
from pincite._core.log.notes import SigningKey, to_base64

Json = dict[str, Any]

FORMAT = "pincite-receipt/1"
QUOTES = "quotes "
"""Before a source's SHA-256, the name of the part that has its quotes."""

_UNSEEN = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def is_shown(part: str) -> bool:
    """Return whether receipts show a part of a revision. Of the others, they have only the commitments."""
    return part in ("about", "question", "content", "claims", "pins") or part.startswith(QUOTES)


def citations_in(record: Mapping[str, Any]) -> Iterator[Json]:
    for claim in record.get("claims", ()):
        yield from claim["citations"]
    yield from record.get("pins", ())


def _without_quotes(citations: list[Json]) -> list[Json]:
    return [{name: value for name, value in citation.items() if name != "quote"} for citation in citations]


def parts_of(record: Mapping[str, Any]) -> Json:
    """Cut a revision's record into its parts. Each source's quotes are one, so that it can be erased alone."""
    parts = dict(record)
    if "claims" in record:
        parts["claims"] = [claim | {"citations": _without_quotes(claim["citations"])} for claim in record["claims"]]
    if "pins" in record:
        parts["pins"] = _without_quotes(record["pins"])
    for citation in citations_in(record):
        if "quote" in citation:
            parts.setdefault(QUOTES + citation["sha256"], []).append(citation["quote"])
    return parts


def signed_bytes(receipt: Mapping[str, Any]) -> bytes:
    """Return what the signature is over. It ends with no newline, and so can never be taken for a note."""
    return f"{FORMAT}\n".encode() + canonical({name: value for name, value in receipt.items() if name != "signature"})


def signed(receipt: Json, key: SigningKey) -> Json:
    receipt = receipt | {"key": str(key.verifier)}
    return receipt | {"signature": to_base64(key.private.sign(signed_bytes(receipt)))}


def as_file(receipt: Mapping[str, Any]) -> bytes:
    """Return it as JSON for a person to read. What could drive a terminal, or reorder a line, is escaped."""
    text = json.dumps(receipt, indent=2, ensure_ascii=False)
    return (_UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n").encode()
