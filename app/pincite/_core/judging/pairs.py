"""Pairs each claim of a draft with the text that it cites."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from pincite._core.judging.cited_text import setting_of, text_of, whole_text
from pincite._core.judging.tables import as_sentence, cells_of
from pincite._core.model.draft import Claim, Draft
from pincite._core.model.evidence import Binding, Evidence
from pincite._core.model.judging import Pair, sha256_of
from pincite._core.model.verdict import Verdict

_LONGEST_FRAGMENT = 5  # words


def pairs(draft: Draft, verdict: Verdict, evidence: Evidence) -> dict[int, Pair]:
    """Return by position a pair for each claim that has a citation which resolved and holds."""
    cited: dict[int, list[Binding]] = defaultdict(list)
    for citation in verdict.citations:
        if citation.claim is not None and citation.binding.holds:
            cited[citation.claim].append(citation.binding)
    hashed, found = cache(sha256_of), {}
    for position in sorted(cited):
        if texts := list(_evidence(cited[position], evidence)):
            found[position] = Pair(_statement(draft.claims[position]), *texts, hashed=hashed)
    return found


def _statement(claim: Claim) -> str:
    """Return the claim with what it says little without: its table's header, its list's lead-in, or its heading."""
    if claim.lead_in:
        header, cells = cells_of(claim.lead_in), cells_of(claim.text)
        return as_sentence(header, cells) if len(header) == len(cells) > 1 else f"{claim.lead_in} {claim.text}"
    is_fragment = len(claim.text.split()) <= _LONGEST_FRAGMENT and claim.text[-1:].isalnum()
    if claim.heading and is_fragment and not claim.from_json:
        return f"{claim.heading}: {claim.text}"
    return claim.text


def _evidence(bindings: Sequence[Binding], evidence: Evidence) -> Iterator[str]:
    """Yield each distinct cited text. A setting stands before the first of a run of spans that share it."""
    seen, last_setting = set(), ""
    for binding in bindings:
        setting, text = _with_setting(binding, evidence)
        if text.strip() and (setting, text) not in seen:
            seen.add((setting, text))
            yield text if setting == last_setting else setting + text
            last_setting = setting


def _with_setting(binding: Binding, evidence: Evidence) -> tuple[str, str]:
    # A citation holds only while the current version has its text, and that version is already loaded.
    version = evidence.version(binding.source)
    if version is None or binding.span is None:
        return "", ""
    if binding.whole:
        return "", version.derived(whole_text)
    if not (binding.quote or "").strip():
        return "", ""
    span = binding.anchor[1] if binding.anchor else binding.span
    return setting_of(version, span), text_of(version, span)
