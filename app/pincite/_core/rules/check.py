"""Runs the rules on a draft. Every door reaches its findings through `check`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pincite._core.contracts import Contract
from pincite._core.editing.fixes import Fixer
from pincite._core.locating.locators import Locating
from pincite._core.locating.places import describe
from pincite._core.locating.resolver import Resolver
from pincite._core.markdown.wikilinks import link_targets, page_keys
from pincite._core.model import limits
from pincite._core.model.draft import Draft, Fault, Marker, Move, Pin, Place
from pincite._core.model.errors import TooLarge
from pincite._core.model.evidence import Binding, Earlier, Evidence
from pincite._core.model.findings import Finding, Fix, in_order
from pincite._core.model.names import is_hub, shorten
from pincite._core.model.policy import Policy
from pincite._core.model.refs import Locator
from pincite._core.model.verdict import Citation, Verdict
from pincite._core.rules.meaning.support.copies import is_copied
from pincite._core.rules.registry import all_rules
from pincite._core.staleness.carry import Carry, Written

if TYPE_CHECKING:
    from pincite._core.rules.meaning.support.review import Citing, Review


def check(
    draft: Draft, evidence: Evidence, contract: Contract, policy: Policy, earlier: Sequence[Earlier] | None = None
) -> Verdict:
    """`earlier` stands in for the citations of the page's last revision."""
    run = _Run(draft, evidence, contract, policy, evidence.earlier() if earlier is None else earlier)
    for fault in draft.faults:
        run.report(fault, claim=fault.claim)
    try:
        run.check_citations()
        run.check_support()
    except TooLarge as error:
        run.report(Fault("page-unreadable", str(error), (1, 1) if draft.slug else None))
    run.check_coverage()
    run.verdict.findings = in_order([*run.findings.values(), *check_wikilinks(draft, evidence, policy)])
    return run.verdict


def narrowings(
    draft: Draft, evidence: Evidence, contract: Contract, policy: Policy, earlier: Sequence[Earlier]
) -> list[Fix]:
    """Edits from whole-file citations to the lines that fit. Such a citation breaks no rule, so it has no finding."""
    run = _Run(draft, evidence, contract, policy, earlier)
    run.check_citations()
    return list(filter(None, map(run.fixer.fix, run.review.narrowings(run.sound_citations()))))


def check_wikilinks(draft: Draft, evidence: Evidence, policy: Policy) -> list[Finding]:
    """Apart from the other rules, as it alone needs the other pages."""
    rule, findings = all_rules()["wikilink-broken"], []
    own = set(page_keys(draft)) if draft.wikilinks else set()
    for link, place in draft.wikilinks:
        keys = link_targets(link)
        if keys and not any(key in own or evidence.has_page(key) for key in keys):
            message = f"[[{shorten(link)}]] names no page. Write that page, or correct the link."
            findings.append(
                Finding(rule.name, rule.severity_under(policy) or rule.severity, message, draft.slug, *place)
            )
    return findings


class _Run:
    def __init__(
        self, draft: Draft, evidence: Evidence, contract: Contract, policy: Policy, earlier: Sequence[Earlier]
    ) -> None:
        self._draft, self._evidence, self._contract, self._policy = draft, evidence, contract, policy
        self._earlier, self._earlier_keys = earlier, {citation.key for citation in earlier}
        self._resolver = Resolver(evidence, contract, policy, on_page=draft.kind == "page")
        self._markers = draft.markers()
        self._cited: set[tuple[int | None, str, object]] = set()
        self._quoted = 0
        self._locators: dict[Marker, list[Locator]] = defaultdict(list)
        self._faulted: set[int | None] = set()
        self._redirected: dict[Written, Fault] = {}
        self.findings: dict[object, Finding] = {}
        self.verdict = Verdict(notices=list(draft.notices))

    def report(self, fault: Fault, place: Place | None = None, claim: int | None = None) -> None:
        place, rule = fault.place or place, all_rules()[fault.rule]
        if fault.rule == "locator-unchecked" and claim is not None:
            self.verdict.reasons[claim] = fault.rule
        must_cite = fault.rule == "claim-uncited" and self._draft.kind != "page"
        severity = rule.severity_under(self._policy, "warning" if fault.lenient else "error" if must_cite else None)
        if severity:
            # A page or edge that came as JSON has no text for a place to point into.
            has_lines = not self._draft.structured or self._draft.kind == "answer"
            line, column = (place if has_lines else None) or (None, None)
            text = None if claim is None else shorten(self._draft.claims[claim].text, 300)
            fix = self.fixer.fix(fault.move) if fault.move else None
            if rule.unverifies and claim is not None:
                self.verdict.reasons.setdefault(claim, fault.rule)
            # A marker that covers several claims is reported once, with the last of them. But a reviewer accepts
            # errors of meaning claim by claim.
            each = claim if rule.reads_meaning and severity == "error" else None
            self.findings[fault.rule, fault.message, place or claim, each] = Finding(
                fault.rule,
                severity,
                fault.message,
                self._draft.slug,
                line,
                column,
                claim,
                text,
                fault.suggestion,
                fix,
            )

    @cached_property
    def fixer(self) -> Fixer:
        return Fixer(self._draft, self._locators)

    @cached_property
    def review(self) -> "Review":
        from pincite._core.rules.meaning.support.review import Review  # late, so that lint starts quickly

        return Review(self._draft, self._evidence, self._policy)

    def sound_citations(self) -> "dict[int, list[Citing]]":
        """Of the claims whose citations all hold. The others have their finding already."""
        markers, citing, unsound = list(self._markers), defaultdict(list), set(self._faulted)
        for citation in self.verdict.citations:
            binding = citation.binding
            if not (binding.holds and binding.span) or binding.reason not in (None, "synthesis", "quote-mismatch"):
                unsound.add(citation.claim)
            elif citation.claim is not None:
                marker = markers[citation.marker] if citation.locator else None
                citing[citation.claim].append((binding, marker, citation.locator))
        return {claim: own for claim, own in citing.items() if claim not in unsound}

    def _text(self, binding: Binding) -> str:
        version = self._evidence.version(binding.source) if binding.whole else None
        return version.text.value if version else binding.quote or ""

    def check_support(self) -> None:
        claims, citations = self._draft.claims, self.sound_citations()
        copied = {at for at, own in citations.items() if is_copied(claims[at], [self._text(c[0]) for c in own])}
        if len(copied) < len(citations):
            for group in self.review.groups(citations, copied):
                for statement, fault, marker in self.review.faults(group, copied):
                    place = self._draft.written(marker).place if marker else statement.claim.place
                    self.report(fault, place, statement.position)
            self.verdict.notices += self.review.notices()
        if self._draft.listings or any(": " in claim.text for claim in claims):
            from pincite._core.rules.meaning.support import enumerations

            for claim, fault in enumerations.faults(self._draft):
                self.report(fault, claim=claim)

    def check_citations(self) -> None:
        locating = Locating(self._draft, self._evidence, self._contract, self._earlier)
        self.verdict.notices += locating.notices
        written: list[tuple[Written, Locator, Marker]] = []
        total = 0
        for number, (marker, claims) in enumerate(self._markers.items()):
            located = locating.of(marker)
            total += max(1, len(located)) * len(claims)
            if total > limits.CITATIONS:
                raise TooLarge(f"The {self._draft.kind}", limits.CITATIONS, "citations")
            if marker.form in ("edge", "claim"):
                self._cite_through(number, marker, claims[0] or 0)
            for item in located:
                if isinstance(item, Locator):
                    written.append(((number, item.key), item, marker))
                    self._locators[marker].append(item)
                else:
                    self._faulted.update(claims)
                    for claim in claims:
                        self.report(item, self._draft.written(marker).place, claim)
        covered = {which: self._markers[marker] for which, _, marker in written}
        self._carry = Carry(self._earlier, covered, [claim.text for claim in self._draft.claims])
        for which, locator, marker in written:
            for claim in self._markers[marker]:
                self._cite(which, locator, marker, claim)
        self.verdict.citations.sort(key=lambda citation: citation.marker)

    def _cite(self, written: Written, locator: Locator, marker: Marker, claim: int | None) -> None:
        place = self._draft.written(marker).place
        kept = self._carry.kept(written, claim)
        if (
            kept
            and kept.saved_context
            and kept.holds
            and not kept.reason
            and not self._resolver.bears_out(locator, kept)
        ):
            kept = None  # anyone can edit a lock, so it may say where the text is but cannot excuse a rule
        binding, faults = (kept, self._standing_faults(locator, kept)) if kept else self._resolver.resolve(locator)
        where = f"Line {place[0]}" if place else f"Claim {claim}"
        if not kept and binding and binding.holds and self._carry.was_bound(written):
            self._notice(f"{where}: the sentence was rewritten, so {locator.ref} now cites version {binding.version}.")
        if not kept and binding and binding.span and self._carry.was_unresolved(written, claim):
            self._notice(f"{where}: {locator.ref} did not resolve before, and now cites version {binding.version}.")
        if not kept and binding and locator.others:
            self._notice(f"{where}: its query matches several documents, and {binding.source} was cited.")
        if binding and binding.whole and binding.reason == "span-blank" and claim is not None:
            faults = [Fault("span-blank", f"{binding.source} holds no text, so it bears out no claim.")]
        if binding and marker.pin and binding.holds:
            faults = [*faults, *self._verify_pin(marker.pin, binding, carried=kept is not None)]
        for fault in faults:
            self.report(self._with_mend(fault, written, locator, marker), place, claim)
        if not binding:
            self._faulted.add(claim)
        else:
            citation = Citation(claim, *written, binding, None, locator, marker.pin, place)
            self._keep(citation, carried=self._carry.was_cited(binding))

    def _with_mend(self, fault: Fault, written: Written, locator: Locator, marker: Marker) -> Fault:
        if fault.instead:
            return replace(fault, move=Move(marker, locator, *fault.instead))
        misses = fault.rule in ("span-blank", "range-out-of-bounds") and locator.lines
        if not misses or self._markers[marker] == [None] or not self._evidence.version(locator.source, locator.version):
            return fault
        if written not in self._redirected:
            claims = [claim for claim in self._markers[marker] if claim is not None]
            self._redirected[written] = self.review.redirect(fault, claims, marker, locator)
        return self._redirected[written]

    def _notice(self, notice: str) -> None:
        if notice not in self.verdict.notices[-5:]:
            self.verdict.notices.append(notice)

    def _standing_faults(self, locator: Locator, kept: Binding) -> list[Fault]:
        """What is still to be said of a binding that is carried over."""
        span = kept.span
        if not kept.holds or span is None:
            return []
        faults = []
        if (
            kept.saved_context
            and locator.lines not in (None, (span.start_line, span.end_line))
            and locator.version is None
        ):
            now = describe(kept.source, span)
            message = f"The cited text has moved, and is now at {now}. `pincite repin` moves the marker after it."
            faults.append(Fault("citation-stale", message, suggestion=now, lenient=True))
        if kept.reason in all_rules():
            fresh, own = self._resolver.resolve(locator)
            message = f"{locator.ref} proved nothing when it was first cited. Change the marker to cite it afresh."
            same = fresh and fresh.target == kept.target
            faults += own if same else [Fault(kept.reason, message, lenient=True)]
        return faults

    def _verify_pin(self, pin: Pin, binding: Binding, carried: bool) -> list[Fault]:
        version = self._evidence.version(binding.source)
        if version is None:
            return []
        faults = list(self._contract.verify(pin, version))
        digests = self._contract.digests(version)
        if pin.digest and pin.digest not in digests and not carried:
            message = (
                f"{version.source} is {digests[0]}, and no longer {shorten(pin.digest)} as pinned. "
                "`pincite repin` shows what has changed."
            )
            faults.append(Fault("pin-mismatch", message, pin.digest_place, digests[0]))
        return faults

    def _cite_through(self, number: int, marker: Marker, claim: int) -> None:
        """An edge or another claim stands for the spans that it cites, and proves no more than it does."""
        is_edge, name, own = marker.form == "edge", shorten(marker.content), self._draft.claims[claim]
        cited = self._evidence.edge(marker.content) if is_edge else self._evidence.claim(marker.content)
        if cited is None:
            if is_edge:
                hint = " A `-` inside a part is written %2D." * (marker.content.count("-") > 2)
                message = f'There is no live edge "{name}". Write it first, or cite the source itself.{hint}'
            else:
                message = f'There is no live claim "{name}". Its page may have been edited: search again for its id.'
            self.report(Fault("edge-missing" if is_edge else "claim-missing", message), claim=claim)
            self._faulted.add(claim)
            return
        if cited.reason or not cited.bindings:
            self.verdict.reasons[claim] = cited.reason or "claim-uncited"
            if not cited.bindings and not own.declared_unverified:
                message = f'The {marker.form} "{name}" has no citation itself, so it supports nothing. Cite a source.'
                self.report(Fault("claim-uncited", message), claim=claim)
        key = f"{marker.form}:{marker.content}"
        path = [edge.content for edge in own.markers if edge.form == "edge"] if is_edge else cited.edge_path
        for binding in cited.bindings:
            self._keep(Citation(claim, number, key, binding, cited.id, edge_path=path), key in self._earlier_keys)

    def _keep(self, citation: Citation, carried: bool) -> None:
        binding = citation.binding
        if binding.status == "retracted":
            now = self._evidence.version(binding.source)
            mend = "`pincite repin` shows its corrected text." if now and not now.retraction else "Cite another source."
            message = f"{binding.source} {binding.retraction} {mend}"
            self.report(Fault("source-retracted", message), citation.place, citation.claim)
        elif binding.status == "stale":
            quote = binding.saved_context.quote if binding.saved_context else binding.quote
            said = f'"{shorten(" ".join(quote[:400].split()))}"' if quote else "the whole file"
            gone = "has been archived" if self._evidence.is_archived(binding.source) else "has changed"
            mend = "`pincite repin` shows the old and the new." if carried else "Cite the current version."
            message = f"{binding.source} {gone} since this cited {said}. {mend}"
            self.report(Fault("citation-stale", message, lenient=carried), citation.place, citation.claim)
        identity = citation.claim, citation.key, binding.target
        # Two pins may ask for the same thing, and each must be there for `repin` to move.
        if identity not in self._cited or citation.claim is None:
            self._cited.add(identity)
            self.verdict.citations.append(citation)
            self._quoted += len(binding.quote or "")
        if self._quoted > limits.QUOTED_CHARS:
            raise TooLarge("The text that it cites", limits.QUOTED_CHARS, "characters")
        if len(self.verdict.citations) > limits.CITATIONS:
            raise TooLarge(f"The {self._draft.kind}", limits.CITATIONS, "citations")

    def check_coverage(self) -> None:
        draft, contract = self._draft, self._contract
        mend = "Add a marker such as " + ("^[source.md:10-18]." if draft.slug else "[1], or leave the sentence out.")
        if draft.structured:
            mend = "Add support." if draft.kind == "edge" else 'Add support, or "unverified": true.'
        for position, claim in enumerate(draft.claims):
            if not contract.proves:
                self.verdict.reasons[position] = "unpinned"
            elif claim.declared_unverified or not claim.markers:
                self.verdict.reasons[position] = "claim-uncited"
            if not claim.markers and not claim.declared_unverified and (contract.proves or not draft.slug):
                message = f'"{shorten(claim.text)}" has no citation. {mend}'
                self.report(Fault("claim-uncited", message), claim.place, position)
        if draft.kind == "answer":
            from pincite._core.rules.meaning.answer_uncovered.coverage import uncovered

            for fault in uncovered(draft):
                self.report(fault)
        already_failing = any(all_rules()[fault.rule].severity == "error" for fault in draft.faults)
        if not draft.slug or not draft.claims or is_hub(draft.slug) or already_failing or not contract.proves:
            return
        if not self._markers:
            message = "The page makes claims and cites nothing. Add markers, or name its `sources` in the frontmatter."
            self.report(Fault("page-uncited", message), draft.claims[0].place)
        if contract.demands and not any(marker.pin for marker in draft.pins):
            message = f"Under {contract.name}, a page's frontmatter needs {contract.demands}."
            self.report(Fault("pin-missing", message), (1, 1))
