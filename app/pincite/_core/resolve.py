"""Resolves one locator to a version and a span, by the rules that concern a single citation."""

from dataclasses import replace

from rapidfuzz import fuzz, process

from pincite._core import rules
from pincite._core.anchors import Change
from pincite._core.contracts import Contract
from pincite._core.draft import Fault
from pincite._core.evidence import Binding, Evidence, Version
from pincite._core.names import shorten
from pincite._core.policy import Policy
from pincite._core.refs import Locator, format_lines
from pincite._core.text import Span

Outcome = tuple[Binding | None, list[Fault]]

_MOST_SUGGESTIONS = 100  # each one compares a name with every source in the wiki


class _Stop(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Resolver:
    def __init__(self, evidence: Evidence, contract: Contract, policy: Policy, on_page: bool) -> None:
        self._evidence, self._contract, self._policy = evidence, contract, policy
        self._lenient_bounds = on_page and contract.tolerates_short_sources
        self._outcomes: dict[Locator, Outcome] = {}
        self._near_names: dict[str, str | None] = {}
        self._changes: dict[tuple[str, int], Change] = {}

    def resolve(self, locator: Locator) -> Outcome:
        """The binding's status says whether it is stale or retracted; the caller words that."""
        if locator not in self._outcomes:
            try:
                self._outcomes[locator] = self._resolve(locator)
            except _Stop as stop:
                self._outcomes[locator] = None, [stop.fault]
        return self._outcomes[locator]

    def _resolve(self, locator: Locator) -> Outcome:
        impossible = _impossible(locator)
        try:
            version = self._version(locator)
        except _Stop as stop:
            return None, [stop.fault, *impossible]
        unresolved = Binding(locator.source, version.number, None)
        if version.retraction:
            return replace(unresolved, status="retracted", retraction=version.retraction), impossible
        if impossible:
            return None, impossible
        if overrun := _overrun(locator, version):
            fault = Fault(rules.RANGE_OUT_OF_BOUNDS, overrun, lenient=self._lenient_bounds)
            return replace(unresolved, reason=fault.rule.name), [fault]
        span, faults = _span(locator, version), []
        if locator.quote is not None and self._policy.level(rules.QUOTE_MISMATCH):
            found = version.quotes.find(locator.quote, span)
            faults += [] if found else [_quote_mismatch(locator, version, span)]
            span = span or found
        elif locator.quote is not None:
            span = span or version.quotes.find(locator.quote)
        if span and not version.text[span].strip():
            message = f"{_describe(locator.source, span)} holds no text. Cite the lines that bear the claim out."
            faults.append(Fault(rules.SPAN_BLANK, message))
        binding = replace(
            unresolved,
            span=span or version.text.whole(),
            whole=span is None,
            quote=version.text[span] if span else None,
            reason=faults[0].rule.name if faults else None,
        )
        return self._against_current(binding, version), faults

    def _version(self, locator: Locator) -> Version:
        name = shorten(locator.source, 200)
        if not self._evidence.has_source(locator.source):
            near = self._near_name(locator.source)
            leaves = locator.source.startswith("/") or ".." in locator.source.split("/")
            fact = f'The path "{name}" leaves the wiki.' if leaves else f'There is no source "{name}" in this wiki.'
            mend = f'Did you mean "{near}"?' if near else "Add the source first, or correct the name."
            raise _Stop(Fault(rules.SOURCE_MISSING, f"{fact} {mend}", suggestion=near))
        version = self._evidence.version(locator.source, locator.version)
        if version is None:
            message = f"{name} has no version {locator.version}. Leave out ?v= to cite the current one."
            raise _Stop(Fault(rules.SOURCE_MISSING, message))
        if self._evidence.is_archived(locator.source) and not version.retraction:
            raise _Stop(Fault(rules.SOURCE_MISSING, f"{name} is archived. Upload it again, or cite another source."))
        return version

    def _near_name(self, name: str) -> str | None:
        if name not in self._near_names and len(self._near_names) < _MOST_SUGGESTIONS:
            self._near_names[name] = _nearest(name, self._evidence)
        return self._near_names.get(name)

    def _against_current(self, binding: Binding, version: Version) -> Binding:
        current = self._evidence.version(binding.source)
        if current is None or current.number == version.number or binding.span is None:
            return binding
        key = binding.source, version.number
        if key not in self._changes:
            self._changes[key] = Change(version.text, current.text, self._contract, self._policy)
        anchor = None if current.retraction else self._changes[key].anchor(binding.span, binding.whole)
        return replace(binding, anchor=(current.number, anchor)) if anchor else replace(binding, status="stale")


def _nearest(name: str, evidence: Evidence) -> str | None:
    ids = evidence.source_ids()
    wanted = name.replace("\\", "/").casefold().removeprefix("sources/")
    base = wanted.rpartition("/")[2]
    for source in ids:
        if source.casefold() == wanted:
            return source
    for source in ids:
        own_base = source.casefold().rpartition("/")[2]
        if base in (own_base, own_base.rpartition(".")[0]):
            return source
    match = process.extractOne(wanted[:300], ids, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=80)
    return match[0] if match else None


def _impossible(locator: Locator) -> list[Fault]:
    start, end = locator.lines or locator.chars or (1, 1)
    if locator.page == 0 or (locator.lines and 0 in locator.lines):
        message = "Lines and pages count from 1, so there is no 0."
    elif end < start:
        message = f"The range {start}-{end} ends before it starts. Did you mean {end}-{start}?"
    else:
        return []
    return [Fault(rules.RANGE_IMPOSSIBLE, message)]


def _overrun(locator: Locator, version: Version) -> str | None:
    for asked, size, unit in (
        (locator.lines, version.text.line_count, "line"),
        (locator.chars, len(version.text.value), "character"),
    ):
        if asked and asked[1] > size:
            return (
                f"{locator.source} has {size:,} {unit}{'s' * (size != 1)}, but the citation asks for "
                f"{format_lines(*asked)}. Correct the range, or upload the whole source."
            )
    return None


def _span(locator: Locator, version: Version) -> Span | None:
    """None for the whole source."""
    if locator.lines:
        return version.text.lines(*locator.lines)
    if locator.chars:
        return version.text.span(*locator.chars)
    if locator.page is not None:
        raise _Stop(Fault(rules.CITATION_MALFORMED, f"{locator.source} has no pages. Cite its lines: #L10-18."))
    if locator.heading is None:
        return None
    if section := version.headings.section(locator.heading):
        return section
    near = version.headings.nearest(locator.heading)
    mend = f'Did you mean "#{shorten(near)}"?' if near else "Cite its lines instead."
    message = f'{locator.source} has no heading "{shorten(locator.heading)}". {mend}'
    raise _Stop(Fault(rules.CITATION_MALFORMED, message, suggestion=near and f"{locator.source}#{near}"))


def _quote_mismatch(locator: Locator, version: Version, span: Span | None) -> Fault:
    quote = locator.quote or ""
    said = f'The quote "{shorten(quote)}"'
    if span and (elsewhere := version.quotes.find(quote)):
        better = Locator(locator.source, version.number, (elsewhere.start_line, elsewhere.end_line))
        message = f"{said} is not in the cited span, but in {_describe(locator.source, elsewhere)}."
        return Fault(rules.QUOTE_MISMATCH, message, suggestion=better.ref, lenient=True)
    return Fault(rules.QUOTE_MISMATCH, f"{said} is not in {locator.source}. Quote the source's own words.")


def _describe(source: str, span: Span) -> str:
    return f"{source}:{format_lines(span.start_line, span.end_line)}"
