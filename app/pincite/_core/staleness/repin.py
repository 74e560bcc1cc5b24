"""Brings a page's citations up to its sources' current versions.

What still reads the same is moved without asking. Whatever else is stale is shown, and waits for a person.
"""

import difflib
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rapidfuzz import fuzz, process

from pincite._core.contracts import Contract
from pincite._core.editing.rewrite import Edit, Rewriter
from pincite._core.locating.resolver import Resolver
from pincite._core.model.draft import Draft
from pincite._core.model.evidence import Binding, Earlier, Evidence
from pincite._core.model.policy import Policy
from pincite._core.model.refs import Locator
from pincite._core.model.text import LINE_END, Span, Text, with_lf
from pincite._core.model.verdict import Citation, Verdict
from pincite._core.staleness.carry import fingerprint
from pincite._core.staleness.lock import saved_context_of
from pincite._core.staleness.saved_context import ContextSaver

_LONGEST_COMPARISON = 2_000


@dataclass
class Item:
    """One locator of one marker that is out of date."""

    id: str
    page: str
    line: int | None
    source: str
    state: Literal["moved", "confirmed", "to-confirm", "gone"]
    """`gone` means that there is nothing to confirm: the page must be edited."""
    claims: list[str]
    old_ref: str
    new_ref: str | None
    old_text: str | None
    new_text: str | None
    diff: str | None = None
    """For a whole file, in place of the two texts."""

    @property
    def settled(self) -> bool:
        return self.state in ("moved", "confirmed")


@dataclass(eq=False)
class _Step:
    citations: list[Citation]
    locator: Locator
    item: Item | None = None
    new: Locator | None = None
    intact: bool = False
    """For a pin that names lines: they still read the same."""

    @property
    def settles(self) -> bool:
        return self.item is not None and self.item.settled


@dataclass
class Repinned:
    body: str
    kept: list[Earlier] = field(default_factory=list)
    """The bindings to carry into the new body. Every other marker is bound afresh."""
    expected: dict[tuple[int, str], Item] = field(default_factory=dict)
    """What should now be bound afresh, by marker and key."""
    keys: set[tuple[int, str]] = field(default_factory=set)
    """All that the markers should now ask for."""

    def went_wrong(self, before: Verdict, after: Verdict) -> str | None:
        """Says so if a marker did not come out of the rewrite as it was meant to."""
        known = Counter(finding.rule for finding in before.findings if finding.severity == "error")
        errors = [finding for finding in after.findings if finding.severity == "error"]
        if new := Counter(finding.rule for finding in errors) - known:
            return next(finding.message for finding in errors if finding.rule in new)
        asked = {(c.marker, c.key) for c in after.citations if c.locator and c.locator.lines}
        holding = {(c.marker, c.key) for c in after.citations if c.binding.holds}
        if not (asked <= self.keys and self.expected.keys() <= holding):
            return "a range is written in a way that could not be rewritten, so edit it by hand"
        return None


@dataclass
class Report:
    items: list[Item] = field(default_factory=list)
    pins_added: int = 0
    recorded: int = 0
    """For a folder: the bindings now in its lock."""
    notices: list[str] = field(default_factory=list)
    dry_run: bool = False

    def note_unknown(self, accepted: set[str]) -> None:
        for unknown in sorted(accepted - {item.id for item in self.items}):
            self.notices.append(f"Nothing has the id {unknown[:20]}. Ids change when the page or the source does.")

    def add(
        self,
        slug: str,
        items: list[Item],
        blobs: dict[str, str],
        result: Repinned,
        before: Verdict,
        after: Verdict,
        failure: str | None = None,
    ) -> bool:
        """False if the page must stay as it was."""
        self.items += items
        if failure := failure or result.went_wrong(before, after):
            self.notices.append(f"{slug} was left as it is: {failure}")
            for item in items:
                item.state = "gone" if item.settled else item.state
        else:
            self.pins_added += len(blobs)
        return not failure


class Plan:
    def __init__(
        self,
        draft: Draft,
        verdict: Verdict,
        evidence: Evidence,
        contract: Contract,
        policy: Policy,
        old_text: Callable[[Citation], Text | None],
        remembers: Callable[[Citation], bool],
    ) -> None:
        """`old_text` gives the whole text that was cited, and `remembers` whether a binding predates this run."""
        self._draft, self._evidence, self._contract, self._old_text = draft, evidence, contract, old_text
        self._saver, self._resolver = ContextSaver(contract, policy), Resolver(evidence, contract, policy, True)
        groups: dict[tuple[int, str], _Step] = {}
        for citation in verdict.citations:
            if citation.locator:
                groups.setdefault((citation.marker, citation.key), _Step([], citation.locator)).citations.append(
                    citation
                )
        self._steps = list(groups.values())
        self._spans: dict[str, list[_Step]] = defaultdict(list)
        files = []
        for step in self._steps:
            first = step.citations[0]
            if self._outdated_digest(first) or (first.pin and first.binding.whole) or _cited_whole_file(first):
                files.append(step)
            else:
                self._spans[first.binding.source].append(step)
                self._plan_span(step)
        self.blind = {
            source
            for source in {step.locator.source for step in files if self._outdated_digest(step.citations[0])}
            if not all(remembers(citation) for step in self._spans[source] for citation in step.citations)
        }
        """Sources that have changed, and of which it is not known what the page's ranges said before."""
        self._files = [step for step in files if self._plan_file(step)]

    def _outdated_digest(self, citation: Citation) -> bool:
        now = self._evidence.version(citation.binding.source)
        return bool(
            now and citation.pin and citation.pin.digest and citation.pin.digest not in self._contract.digests(now)
        )

    def _item(self, step: _Step, state: Literal["moved", "to-confirm", "gone"], fresh: Binding | None) -> Item:
        first, slug = step.citations[0], self._draft.slug or ""
        now = self._evidence.version(first.binding.source)
        saved = saved_context_of(first, self._evidence, self._saver)
        claims = [self._draft.claims[c.claim].text for c in step.citations if c.claim is not None]
        # The id changes with the source, so that one cannot confirm a text that one has not been shown.
        identity = repr((slug, first.marker, claims, step.locator.source, step.locator.lines, now and now.sha256))
        return Item(
            id=hashlib.sha256(identity.encode()).hexdigest()[:8],
            page=slug,
            line=first.place[0] if first.place else None,
            source=first.binding.source,
            state=state,
            claims=claims,
            old_ref=step.locator.ref,
            new_ref=step.new.ref if step.new and state != "gone" else None,
            old_text=saved.quote if saved else None,
            new_text=fresh.quote if fresh else None,
        )

    def _fresh(self, step: _Step, span: Span | None) -> Binding | None:
        """The locator pointed at `span` of the current version, if it then resolves cleanly."""
        old = step.locator
        step.new = replace(old, version=None)
        if span and old.lines:
            step.new = replace(step.new, lines=(span.start_line, span.end_line))
        elif span and old.chars:
            step.new = replace(step.new, chars=(span.start, span.end))
        # The other places that a quote may be in have moved too; the gate checks it once they all have.
        binding, faults = self._resolver.resolve(replace(step.new, quotes=()) if old.peers else step.new)
        return binding if binding and binding.holds and binding.span and not faults else None

    def _plan_span(self, step: _Step) -> None:
        stale = next((citation for citation in step.citations if not citation.binding.holds), None)
        citation = stale or step.citations[0]
        binding, locator = citation.binding, step.locator
        now = self._evidence.version(binding.source)
        saved = saved_context_of(citation, self._evidence, self._saver)
        if now is None or saved is None or (not stale and locator.version is not None):
            return
        alike = len({citation.binding.target for citation in step.citations}) == 1
        span = self._saver.find(saved, now) if binding.status != "retracted" and alike else None
        if not stale and (not span or not locator.lines or locator.lines == (span.start_line, span.end_line)):
            return
        fresh = self._fresh(step, span or (near(saved.quote, (saved.lines or (1, 1))[0], now.text) if alike else None))
        same = span and fresh and with_lf(fresh.quote or "") == with_lf(saved.quote or "")
        step.citations.sort(key=lambda other: other is not citation)
        step.item = self._item(step, "moved" if same else "to-confirm" if fresh else "gone", fresh)

    def _plan_file(self, step: _Step) -> bool:
        first = step.citations[0]
        now = self._evidence.version(first.binding.source)
        if now is None or (all(c.binding.holds for c in step.citations) and not self._outdated_digest(first)):
            return False
        saved = saved_context_of(first, self._evidence, self._saver)
        # An outdated digest is never recalled, so in a folder its binding says nothing of the old text.
        known = saved if not first.binding.holds else None
        span = self._saver.find(known, now) if known and known.span and first.binding.status == "stale" else None
        fresh = self._fresh(step, span)
        vault = (step.locator.pinned or "").startswith("query:")
        step.item = self._item(step, "to-confirm" if fresh or vault else "gone", None)
        step.item.old_text = None
        step.intact = bool(span and fresh)
        if old := self._old_text(first):
            lines = (LINE_END.split(text.value) for text in (old, now.text))
            step.item.diff = "\n".join(list(difflib.unified_diff(next(lines), next(lines), n=1, lineterm=""))[2:])
        return True

    def decide(self, confirm: Callable[[Item], bool]) -> list[Item]:
        """Spans first: a file's pin follows by itself once all that the page cites from the file is settled."""
        for step in (*(step for steps in self._spans.values() for step in steps), *self._files):
            item, first = step.item, step.citations[0]
            if item is None or item.state != "to-confirm":
                continue
            if first.claim is None and step in self._files and item.source not in self.blind:
                cited = self._spans[item.source]
                if any(other.item and not other.settles for other in cited):
                    continue
                known = all(other.settles or other.citations[0].binding.span for other in cited)
                whole = any(o.locator.source == item.source and o.citations[0].claim is not None for o in self._files)
                covered = step.intact if step.locator.lines else bool(cited)
                if covered and known and not whole and first.binding.status != "retracted":
                    item.state = "moved"
                    continue
            if confirm(item):
                item.state = "confirmed"
        return [step.item for step in self._steps if step.item]

    def apply(self, new_blobs: dict[str, str]) -> Repinned:
        rewriter, markers = Rewriter(self._draft), list(self._draft.markers())
        edits: set[Edit] = set(rewriter.add_blobs(new_blobs)) if new_blobs else set()
        digests = dict(new_blobs)
        for step in self._files:
            pin, now = step.citations[0].pin, self._evidence.version(step.locator.source)
            if step.settles and now and pin and pin.digest:
                digests[now.source] = self._contract.digests(now)[0]
                edits.update(rewriter.digest(pin.digest_place, pin.digest, digests[now.source]))

        result = Repinned("")
        moves: dict[int, list[tuple[Locator, Locator]]] = defaultdict(list)
        redone_queries = {step.locator.pinned for step in self._files if step.settles}
        for step in self._steps:
            number = step.citations[0].marker
            new = step.new if step.settles and step.new else step.locator
            moves[number].append((step.locator, new))
            key = replace(new, pinned=digests.get(new.source, new.pinned)).key
            result.keys.add((number, key))
            if (
                (new.pinned or "").startswith("query:")
                and new.pinned in redone_queries
                and (step.settles or not step.item)
            ):
                continue
            if step.settles and step.item:
                result.expected[number, key] = step.item
            elif step.item or new.source not in self.blind:
                for citation in step.citations:
                    claim = None if citation.claim is None else fingerprint(self._draft.claims[citation.claim].text)
                    result.kept.append(Earlier(number, key, claim, citation.binding))
        for number, pairs in moves.items():
            if any(old.ref != new.ref for old, new in pairs):
                edits.update(
                    rewriter.locators(markers[number], [(o, n) for o, n in pairs if o.lines or o.chars or o.version])
                )
        result.body = rewriter.apply(edits)
        return result


def _cited_whole_file(citation: Citation) -> bool:
    binding = citation.binding
    return binding.whole or (binding.saved_context is not None and binding.saved_context.span is None)


def near(old: str | None, old_line: int, now: Text) -> Span | None:
    """The run of lines that is most like the old text. Only ever a suggestion."""
    if not old or not now.line_count:
        return None
    lines = LINE_END.split(now.value)[: now.line_count]
    wanted = LINE_END.split(old)
    longest = max(range(len(wanted)), key=lambda index: len(wanted[index]))
    alike = process.extract(wanted[longest][:_LONGEST_COMPARISON], lines, scorer=fuzz.ratio, limit=20, score_cutoff=40)
    starts = {max(0, index - longest) for _, _, index in alike} | {min(old_line, len(lines)) - 1}
    quote, was = with_lf(old)[:_LONGEST_COMPARISON], old_line - 1
    windows = [
        (max(0, start + shift), min(len(lines), max(0, start + shift) + size))
        for start in starts
        for shift in (0, -1, 1)
        for size in range(max(1, len(wanted) - 2), len(wanted) + 3)
        if start + shift < len(lines)
    ]

    def fit(window: tuple[int, int]) -> tuple[float, int, int]:
        text = "\n".join(lines[window[0] : window[1]])[:_LONGEST_COMPARISON]
        return fuzz.ratio(quote, text), -abs(window[1] - window[0] - len(wanted)), -abs(window[0] - was)

    best = max(windows, key=fit)
    return now.lines(best[0] + 1, best[1]) if fit(best)[0] >= 50 else None


def missing_blobs(citations: Sequence[Citation], evidence: Evidence, contract: Contract) -> dict[str, str]:
    """The blob id of each file in `source_paths` that has none."""
    unpinned = (c.binding.source for c in citations if contract.is_code and c.pin and not c.pin.digest)
    return {version.source: version.blob_ids[0] for version in map(evidence.version, unpinned) if version}
