"""Runs the support rules on the claims of one draft."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import groupby

from pincite._core.language.languages import language_of
from pincite._core.language.number_words import NUMBER_WORDS
from pincite._core.model.draft import Draft, Fault, Marker, Move
from pincite._core.model.evidence import Binding, Evidence, Version
from pincite._core.model.policy import Policy
from pincite._core.model.refs import Locator
from pincite._core.rules.meaning.support import quotations, relation
from pincite._core.rules.meaning.support.cited import Cited, Group, Statement
from pincite._core.rules.meaning.support.copies import QUOTATION_MARK
from pincite._core.rules.meaning.support.passages import Passage, Reading
from pincite._core.rules.meaning.support.suggestions import Suggester, best_lines

Citing = tuple[Binding, Marker | None, Locator | None]

_MAY_COUNT = re.compile(rf"[\d二两三四五六七八九十]|\b(?:{'|'.join(sorted(NUMBER_WORDS))})\b")


class Review:
    def __init__(self, draft: Draft, evidence: Evidence, policy: Policy) -> None:
        self._draft, self._evidence, self._policy = draft, evidence, policy
        self._suggester = Suggester(draft, lambda group: not any(self.faults(group, set())))
        self._passages: dict[object, Passage] = {}
        self._foreign: dict[str, list[int]] = {}

    @cached_property
    def _language(self) -> str | None:
        return language_of(" ".join(claim.text[:200] for claim in self._draft.claims[:50]))

    def _version(self, source: str, number: int | None) -> Version:
        version = self._evidence.version(source, number)
        assert version is not None
        return version

    def _cited(self, binding: Binding, marker: Marker | None, locator: Locator | None) -> Cited:
        assert binding.span is not None
        number, span = binding.anchor or (binding.version, binding.span)
        load = partial(self._version, binding.source, number)
        if binding.whole:
            return Cited(
                binding.source, load().text.whole(), True, load().derived(Reading).whole, load, marker, locator
            )
        key = binding.source, number, span
        if key not in self._passages:
            self._passages[key] = Passage(binding.quote or load().text[span])
        return Cited(binding.source, span, False, self._passages[key], load, marker, locator)

    def _group(self, positions: Sequence[int], citing: Sequence[Citing]) -> Group:
        synthesis = any(binding.reason == "synthesis" for binding, _, _ in citing)
        statements = []
        for position in positions:
            claim = self._draft.claims[position]
            milder = synthesis or claim.declared_unverified or "[synthesis]" in claim.text.lower()
            statements.append(Statement(position, claim, milder, lambda: self._language))
        cited = {binding.target: self._cited(binding, marker, locator) for binding, marker, locator in citing}
        return Group(statements, list(cited.values()), self._draft.kind == "edge")

    def groups(self, citations: Mapping[int, Sequence[Citing]], settled: set[int]) -> Iterator[Group]:
        claims = self._draft.claims
        for _, run in groupby(sorted(citations), key=lambda position: claims[position].markers):
            positions = list(run)
            # After a change of the source, a marker's claims may be bound to different spans.
            for _, same in groupby(positions, key=lambda at: [each[0].target for each in citations[at]]):
                own = list(same)
                if not settled.issuperset(own):
                    yield self._group(own, citations[own[0]])

    def faults(self, group: Group, settled: set[int]) -> Iterator[tuple[Statement, Fault, Marker | None]]:
        """`settled` are the claims that need no check. The marker is given where the fault is in the citation."""
        statements = [statement for statement in group.statements if statement.position not in settled]
        runs, suggester = self._policy.is_on, self._suggester
        if runs("quote-mismatch"):
            yield from ((statement, fault, None) for statement, fault in quotations.in_blocks(group, suggester))
            for statement in statements:
                claim = statement.claim
                if not (claim.quoted or claim.is_code) and QUOTATION_MARK.search(claim.text):
                    yield from ((statement, fault, None) for fault in quotations.in_prose(statement, group, suggester))
        for statement in statements if runs("figure-unsupported") else ():
            if _MAY_COUNT.search(statement.claim.text.lower()):
                from pincite._core.rules.meaning.support import numbers

                yield from ((statement, fault, None) for fault in numbers.faults(statement, group, suggester))
        if runs("span-unrelated"):
            # A block quote has been held to the letter, and a synthesis claims no one span.
            quotes_run = runs("quote-mismatch")
            judged = [s for s in statements if not (s.milder or (s.claim.quoted and quotes_run))]
            doubted = [s for s in relation.doubtful(group, judged) if not self._is_foreign(s, group)]
            for statement, fault in relation.faults(group, relation.unrelated(group, doubted), suggester):
                yield statement, fault, group.cited[0].marker

    def _is_foreign(self, statement: Statement, group: Group) -> bool:
        foreign = next((cited for cited in group.cited if statement.foreign_to(cited)), None)
        if foreign and not group.on_trial:
            self._foreign.setdefault(foreign.source, []).append(statement.position)
        return foreign is not None

    def notices(self) -> Iterator[str]:
        for source, positions in self._foreign.items():
            place = self._draft.claims[positions[0]].place
            first = f"line {place[0]}" if place else f"claim {positions[0]}"
            which = f"{len(positions)} claims (the first is {'on ' * bool(place)}{first})" if positions[1:] else first
            yield f"span-unrelated could not judge {which}: {source} is in another language."

    def redirect(self, fault: Fault, positions: Sequence[int], marker: Marker, locator: Locator) -> Fault:
        """Adds the lines that fit to the fault of a range that is blank, or past the end."""
        version = self._version(locator.source, locator.version)
        nowhere = Binding(locator.source, version.number, version.text.span(0, 0), quote=" ")
        group = self._group(positions, [(nowhere, marker, locator)])
        better = best_lines(group, group.words, len(positions))
        if better is None:
            return fault
        return self._suggester.pointing(fault, better.cited, better.fit.span, moving=group)

    def narrowings(self, citations: Mapping[int, Sequence[Citing]]) -> Iterator[Move]:
        """From a whole file to the lines that fit."""
        for group in self.groups(citations, set()):
            if any(cited.whole for cited in group.cited):
                move = self._suggester.move(group)
                if move and move.old == Locator(move.old.source, move.old.version, pinned=move.old.pinned):
                    yield move
