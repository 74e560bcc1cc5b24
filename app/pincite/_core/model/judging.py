"""What a judge is asked: a claim, and the text that it cites."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from pincite._core.model.draft import Claim, Draft
from pincite._core.model.evidence import Binding, Evidence
from pincite._core.model.verdict import Verdict

UNSUPPORTED, PARTLY, SUPPORTED = 0, 1, 2


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class Pair:
    """`evidence` is one text for each citation. They are not joined, since many claims may cite one large file."""

    def __init__(self, claim: str, *evidence: str, hashed: Callable[[str], str] = _sha256) -> None:
        self.claim, self.evidence = claim, evidence
        self.digest = _sha256(" ".join(map(hashed, (claim, *evidence))))


@dataclass
class Scored:
    scores: dict[str, int] = field(default_factory=dict)
    """By digest. A pair that was not judged is absent."""
    cached: int = 0
    new: int = 0
    failure: str | None = None
    """Why the first such pair was not judged: a clause, to follow "because"."""


def pairs(draft: Draft, verdict: Verdict, evidence: Evidence) -> dict[int, Pair]:
    """Return by position a pair for each claim that has a citation which resolved and holds."""
    cited: dict[int, dict[str, None]] = {}
    for citation in verdict.citations:
        if citation.claim is not None and (text := _text(citation.binding, evidence)) and not text.isspace():
            cited.setdefault(citation.claim, {})[text] = None
    hashed = cache(_sha256)
    return {claim: Pair(_statement(draft.claims[claim]), *cited[claim], hashed=hashed) for claim in sorted(cited)}


def _statement(claim: Claim) -> str:
    """Return the claim's text with its list's lead-in or its table's header, without which it says little."""
    if not claim.lead_in:
        return claim.text
    columns, cells = claim.lead_in.split(" | "), claim.text.split(" | ")
    if len(columns) == len(cells) > 1:
        return "; ".join(f"{column}: {cell}" for column, cell in zip(columns, cells, strict=True))
    return f"{claim.lead_in} {claim.text}"


def _text(binding: Binding, evidence: Evidence) -> str | None:
    if not binding.holds or binding.span is None:
        return None
    if not binding.whole:
        return binding.quote
    # A whole file holds only while its text is the same, so the current version serves, and it is already loaded.
    version = evidence.version(binding.source)
    return version.text.value if version else None
