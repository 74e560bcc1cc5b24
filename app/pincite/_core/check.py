"""Runs the rules on a draft. Every door reaches its findings through `check`."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace

from pincite._core import limits, rules
from pincite._core.carry import Carry, Written
from pincite._core.contracts import Contract
from pincite._core.draft import Draft, Fault, Marker, Place
from pincite._core.errors import TooLarge
from pincite._core.evidence import Binding, Evidence
from pincite._core.findings import Finding
from pincite._core.markers import Exists, read_marker
from pincite._core.names import is_hub, link_key, link_keys, shorten
from pincite._core.policy import Policy
from pincite._core.refs import Locator, Malformed, read_ref
from pincite._core.resolve import Resolver


@dataclass(frozen=True, slots=True)
class Citation:
    claim: int | None
    marker: int
    key: str
    binding: Binding
    via_claim: str | None = None


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)
    """Claims that are unverified for a reason other than their own citations."""
    notices: list[str] = field(default_factory=list)


@dataclass
class Needs:
    """All that `check` may ask about, so that a transaction can lock and read it in a fixed number of statements."""

    sources: set[str] = field(default_factory=set)
    versions: set[tuple[str, int]] = field(default_factory=set)
    claims: set[str] = field(default_factory=set)
    link_keys: set[str] = field(default_factory=set)


def needs(draft: Draft) -> Needs:
    wanted = Needs(link_keys={key for target, _ in draft.wikilinks for key in _link_targets(target)})

    def note(name: str) -> bool:
        wanted.sources.add(name)
        return False  # so that the reader goes on to every other name that the marker could mean

    for marker in draft.markers():
        if marker.form == "claim":
            wanted.claims.add(marker.content)
        for locator in _locators(marker, note):
            if isinstance(locator, Locator):
                wanted.sources.add(locator.source)
                if locator.version is not None:
                    wanted.versions.add((locator.source, locator.version))
    return wanted


def page_keys(draft: Draft) -> list[str]:
    return link_keys(draft.slug, [draft.title or "", *draft.aliases]) if draft.slug else []


def claim_ids(wiki: str, name: str, draft: Draft, verdict: Verdict) -> list[str]:
    """An id depends on the document, the claim's text and its markers, so it survives edits to anything else."""
    keys: list[set[str]] = [set() for _ in draft.claims]
    for citation in verdict.citations:
        if citation.claim is not None:
            keys[citation.claim].add(citation.key)
    seen: Counter[str] = Counter()
    ids = []
    for claim, own in zip(draft.claims, keys, strict=True):
        identity = json.dumps([wiki, draft.kind, name, claim.text, sorted(own)])
        seen[identity] += 1
        ids.append("c_" + hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:24])
    return ids


def check(draft: Draft, evidence: Evidence, contract: Contract, policy: Policy) -> Verdict:
    run = _Run(draft, evidence, contract, policy)
    for fault in draft.faults:
        run.report(fault)
    try:
        run.check_support()
    except TooLarge as error:
        run.report(Fault(rules.PAGE_UNREADABLE, str(error), (1, 1) if draft.slug else None))
    run.check_coverage()
    run.check_wikilinks()
    run.verdict.findings = sorted(run.findings.values(), key=lambda f: (f.line or 0, f.column or 0, f.claim or 0))
    return run.verdict


def _locators(marker: Marker, exists: Exists) -> list[Locator | Malformed]:
    if marker.form == "marker":
        return read_marker(marker.content, exists)
    if marker.form == "unclosed":
        return [Malformed(f'The marker "^[{shorten(marker.content)}" is never closed. End it with "]".')]
    if marker.form != "ref":
        return []
    try:
        return [replace(read_ref(marker.content), quote=marker.quote)]
    except Malformed as fault:
        return [fault]


def _link_targets(link: str) -> list[str]:
    """The keys that `[[link]]` may mean; none for a link within the page."""
    target = re.split(r"\\?\|", link, maxsplit=1)[0].strip()
    page = target.partition("#")[0].strip()
    in_folder = re.sub(r"^(?:wiki/)?(?:concepts/|pages/)?|\.md$", "", page)
    return [link_key(name) for name in (target, page, in_folder)] if page else []


class _Run:
    def __init__(self, draft: Draft, evidence: Evidence, contract: Contract, policy: Policy) -> None:
        self._draft, self._evidence, self._policy = draft, evidence, policy
        self._resolver = Resolver(evidence, contract, policy, on_page=draft.kind == "page")
        self._markers = draft.markers()
        self._cited: set[tuple[int | None, str, object]] = set()
        self._quoted = 0
        self.findings: dict[object, Finding] = {}
        self.verdict = Verdict()

    def report(self, fault: Fault, place: Place | None = None, claim: int | None = None) -> None:
        place = place or fault.place
        uncited_answer = fault.rule is rules.CLAIM_UNCITED and self._draft.kind == "answer"
        severity = self._policy.level(fault.rule, "warning" if fault.lenient else "error" if uncited_answer else None)
        if severity:
            line, column = place or (None, None)
            text = None if claim is None else shorten(self._draft.claims[claim].text, 300)
            # A marker that covers several claims is reported once, with the last of them.
            self.findings[fault.rule.name, fault.message, place or claim] = Finding(
                fault.rule.name, severity, fault.message, self._draft.slug, line, column, claim, text, fault.suggestion
            )

    def check_support(self) -> None:
        written: list[tuple[Written, Locator, Marker]] = []
        total = 0
        for number, (marker, claims) in enumerate(self._markers.items()):
            locators = _locators(marker, self._evidence.has_source)
            total += max(1, len(locators)) * len(claims)
            if total > limits.CITATIONS:
                raise TooLarge(f"The {self._draft.kind}", limits.CITATIONS, "citations")
            if marker.form == "edge":
                message = f'There is no edge "{shorten(marker.content)}". Cite the source itself, in `chunks`.'
                self.report(Fault(rules.EDGE_MISSING, message), claim=claims[0])
            elif marker.form == "claim":
                self._cite_claim(number, marker.content, claims[0])
            for locator in locators:
                if isinstance(locator, Malformed):
                    self.report(Fault(rules.CITATION_MALFORMED, str(locator)), marker.place, claims[-1])
                else:
                    written.append(((number, locator.key), locator, marker))
        texts = {which: [self._text(claim) for claim in self._markers[marker]] for which, _, marker in written}
        self._carry = Carry(self._evidence.earlier(), texts)
        for which, locator, marker in written:
            for claim in self._markers[marker]:
                self._cite(which, locator, marker.place, claim)
        self.verdict.citations.sort(key=lambda citation: citation.marker)

    def _text(self, claim: int | None) -> str | None:
        return None if claim is None else self._draft.claims[claim].text

    def _cite(self, written: Written, locator: Locator, place: Place | None, claim: int | None) -> None:
        binding = self._carry.kept(written, self._text(claim))
        if binding is None:
            binding, faults = self._resolver.resolve(locator)
            if binding and binding.holds and self._carry.was_bound(written):
                where = f"Line {place[0]}" if place else f"Claim {claim}"
                notice = f"{where}: the sentence was rewritten, so {locator.ref} now cites version {binding.version}."
                self.verdict.notices.append(notice)
        elif binding.reason and binding.holds:
            # The warning that it landed with still stands.
            fresh, faults = self._resolver.resolve(locator)
            if fresh is None or fresh.target != binding.target:
                message = f"{locator.ref} proved nothing when it was first cited. Change the marker to cite it afresh."
                faults = [Fault(rules.RULES[binding.reason], message, lenient=True)]
        else:
            faults = []
        for fault in faults:
            self.report(fault, place, claim)
        if binding:
            self._keep(Citation(claim, *written, binding), place, carried=self._carry.was_cited(binding))

    def _cite_claim(self, number: int, claim_id: str, claim: int | None) -> None:
        cited = self._evidence.claim(claim_id)
        name = shorten(claim_id)
        if cited is None:
            message = f'There is no live claim "{name}". Its page may have been edited: search again for its new id.'
            self.report(Fault(rules.CLAIM_MISSING, message), claim=claim)
            return
        if claim is not None and (cited.reason or not cited.bindings):
            self.verdict.reasons[claim] = cited.reason or rules.CLAIM_UNCITED.name
            if not cited.bindings and not self._draft.claims[claim].declared_unverified:
                message = f'The claim "{name}" has no citation itself, so it supports nothing. Cite a source.'
                self.report(Fault(rules.CLAIM_UNCITED, message), claim=claim)
        key = f"claim:{claim_id}"
        carried = any(earlier.key == key for earlier in self._evidence.earlier())
        for binding in cited.bindings:
            self._keep(Citation(claim, number, key, binding, claim_id), None, carried)

    def _keep(self, citation: Citation, place: Place | None, carried: bool) -> None:
        binding = citation.binding
        if binding.status == "retracted":
            message = f"{binding.source} {binding.retraction} Cite another source, or remove the claim."
            self.report(Fault(rules.SOURCE_RETRACTED, message), place, citation.claim)
        elif binding.status == "stale":
            said = f'"{shorten(" ".join(binding.quote.split()))}"' if binding.quote else "the whole file"
            gone = "is archived" if self._evidence.is_archived(binding.source) else "has changed"
            message = (
                f"{binding.source} {gone} since version {binding.version}, of which this cites {said}. "
                "Check the claim against the current text, then rewrite it or change its marker."
            )
            self.report(Fault(rules.CITATION_STALE, message, lenient=carried), place, citation.claim)
        identity = citation.claim, citation.key, binding.target
        if identity not in self._cited:
            self._cited.add(identity)
            self.verdict.citations.append(citation)
            self._quoted += len(binding.quote or "")
        if self._quoted > limits.QUOTED_CHARS:
            raise TooLarge("The text that it cites", limits.QUOTED_CHARS, "characters")
        if len(self._cited) > limits.CITATIONS:
            raise TooLarge(f"The {self._draft.kind}", limits.CITATIONS, "citations")

    def check_coverage(self) -> None:
        draft = self._draft
        mend = "Add a marker such as ^[source.md:10-18]." if draft.slug else 'Add support, or "unverified": true.'
        for position, claim in enumerate(draft.claims):
            if claim.declared_unverified or not claim.markers:
                self.verdict.reasons[position] = rules.CLAIM_UNCITED.name
            if not claim.markers and not claim.declared_unverified:
                message = f'"{shorten(claim.text)}" has no citation. {mend}'
                self.report(Fault(rules.CLAIM_UNCITED, message), claim.place, position)
        unreadable = any(fault.rule.severity == "error" for fault in draft.faults)
        if draft.slug is None and not draft.claims:
            self.report(Fault(rules.CLAIM_UNCITED, "The answer has no claims. List what it asserts, with support."))
        elif draft.slug and draft.claims and not self._markers and not is_hub(draft.slug) and not unreadable:
            message = "The page makes claims and cites nothing. Add markers, or name its `sources` in the frontmatter."
            self.report(Fault(rules.PAGE_UNCITED, message), draft.claims[0].place)

    def check_wikilinks(self) -> None:
        own = set(page_keys(self._draft))
        for link, place in self._draft.wikilinks:
            keys = _link_targets(link)
            if keys and not any(key in own or self._evidence.has_page(key) for key in keys):
                message = f"[[{shorten(link)}]] names no page. Write that page, or correct the link."
                self.report(Fault(rules.WIKILINK_BROKEN, message), place)
