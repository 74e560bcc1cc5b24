"""Replies as text for a model, with all that it needs to cite or to mend."""

import json
from collections.abc import Iterable, Sequence

from pincite._core.contracts import contract_named
from pincite._core.model.findings import Finding, Refused
from pincite._core.model.refs import format_lines
from pincite._schemas import replies

_CLOSE = "The evidence is on this topic. Answer only what it says."


def contract(name: str) -> str:
    found = contract_named(name)
    if not found.proves:
        return f"{name}: link to URLs in the text. Nothing is pinned, so claims stay unverified."
    if not found.demands:
        return f"{name}: markers are enough."
    by_id = " Cite only those, by id, as in ^[ID#page=3] or ^[ID:10-18]." * found.cites_only_pins
    written = " Leave it out, and `check_page` writes it for you." * found.pins_bytes
    return f"{name}: the YAML frontmatter needs {found.demands}.{by_id}{written}"


def refused(refusal: Refused) -> str:
    return f"{refusal} Mend each error and send it again."


def findings(found: Iterable[Finding]) -> str:
    lines = []
    for finding in found:
        place = [f"line {finding.line}, column {finding.column}"] if finding.line else []
        place += [f"claim {finding.claim}: {quoted(finding.claim_text or '')}"] if finding.claim is not None else []
        lines += [
            f"{finding.severity} {finding.rule}" + f" at {', '.join(place)}" * bool(place),
            f"  {finding.message}",
        ]
        if finding.suggestion and finding.suggestion not in finding.message:
            lines.append(f"  Suggested: {finding.suggestion}")
    return "\n".join(lines)


def quoted(text: str) -> str:
    """On one line, so that a source's text cannot pass for a part of the reply."""
    return json.dumps(text, ensure_ascii=False)


def citation(cited: replies.Citation) -> str:
    span = cited.span
    noun = "line" if span and span.start_line == span.end_line else "lines"
    lines = f" ({noun} {format_lines(span.start_line, span.end_line)})" if span and cited.quote else ""
    return f"{cited.ref}{lines}" + f" [{cited.status}]" * (cited.status != "verified")


def _remark(claim: replies.Standing, indent: str) -> list[str]:
    remark = claim.remark()
    return [f"{indent}{remark}"] if remark else []


def claims(listed: Sequence[replies.Claim]) -> str:
    lines = []
    for claim in listed:
        status = claim.status + f": {claim.reason}" * bool(claim.reason)
        lines.append(f"- {claim.claim_id} [{status}] {quoted(claim.text)}")
        lines += [f"  cites {citation(cited)}" for cited in claim.citations]
        lines += _remark(claim, "  ")
    return "\n".join(lines)


def hits(results: replies.Results, first_rank: int = 1) -> str:
    lines = [_CLOSE if results.sufficient else "The evidence is not enough to answer this."]
    for rank, hit in enumerate(results.hits, first_rank):
        origin = f"claim {hit.claim_id} of the page {hit.page}" if hit.page else "passage"
        lines.append(f"{rank}. [{hit.status}] {origin}: {quoted(hit.text)}")
        if hit.context:
            lines.append(f"   context: {quoted(hit.context)}")
        lines += [f"   cite as {citation(cited)}" for cited in hit.citations]
        if hit.metadata:
            lines.append(f"   metadata: {json.dumps(hit.metadata, ensure_ascii=False)}")
        if hit.also_in:
            lines.append(f"   also in: {', '.join(map(quoted, hit.also_in))}")
        lines += _remark(hit, "   ")
    return "\n".join(lines)


def joined(*parts: str, notices: Sequence[str] = ()) -> str:
    return "\n\n".join(filter(None, [*parts, "\n".join(f"Note: {notice}" for notice in notices)]))
