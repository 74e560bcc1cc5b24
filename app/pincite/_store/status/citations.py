"""Between rows of `citation_status` or `spans` and the objects that stand for them."""

from typing import Any
from urllib.parse import quote

from pincite._core.model.evidence import Binding, Version, retraction_sentence
from pincite._core.model.refs import Locator, format_lines
from pincite._core.model.text import Layout, Span, Text
from pincite._core.staleness.saved_context import Memory
from pincite._schemas import replies
from pincite._store.database.connections import Record


def span_of(row: Record) -> Span | None:
    return (
        None if row.span_start is None else Span(row.span_start, row.span_end, row.start_line, row.end_line, row.page)
    )


def span_columns(span: Span | None) -> dict[str, Any]:
    if span is None:
        return {}
    lines = {"start_line": span.start_line, "end_line": span.end_line, "page": span.page}
    return {"span_start": span.start, "span_end": span.end, **lines}


def anchor_columns(version: int, span: Span) -> dict[str, Any]:
    return {"to_version": version} | {f"to_{name.removeprefix('span_')}": v for name, v in span_columns(span).items()}


def retraction_of(row: Record) -> str | None:
    if row.retracted_at is None:
        return None
    return retraction_sentence(row.source_id, row.retracted_source, row.retracted_at, row.retraction_reason)


def _anchor_of(row: Record) -> tuple[int, Span] | None:
    if row.to_version is None or row.status not in ("verified", "unverified"):
        return None
    return row.to_version, Span(row.to_start, row.to_end, row.to_start_line, row.to_end_line, row.to_page)


def binding_of(row: Record) -> Binding:
    memory = Memory.model_validate(row.memory) if row.memory else None
    where = row.source_id, row.version, span_of(row), row.whole
    return Binding(*where, row.quote, row.reason, row.status, retraction_of(row), _anchor_of(row), memory)


def text_of(row: Record) -> Text:
    return Text(row.text, Layout.from_json(row.layout))


def version_of(row: Record) -> Version:
    what = row.sha256, row.git_blob_ids, row.media_type, row.title
    return Version(row.source_id, row.version, text_of(row), *what, retraction_of(row), row.url, row.captured_at)


def ref_of(source: str, version: int, span: Span | None, whole: bool) -> str:
    return Locator(source, version, chars=(span.start, span.end) if span and not whole else None).ref


def citation_of(row: Record, sources_url: str) -> replies.Citation:
    span = span_of(row)
    url = f"{sources_url}/{quote(row.source_id)}?v={row.version}"
    if span and not row.whole:
        url += f"&lines={format_lines(span.start_line, span.end_line)}&mark={span.start},{span.end}"
    anchor = _anchor_of(row)
    current = replies.Anchor(version=anchor[0], span=anchor[1]) if anchor else None
    ref = ref_of(row.source_id, row.version, span, row.whole)
    if span is None and (asked := row.locator.partition(" ")[0].partition("#")[2]):
        # Without what was asked for, the ref would cite the whole file, and verify.
        ref += f"#{asked}"
    return replies.Citation(
        source_id=row.source_id,
        version=row.version,
        span=span,
        quote=row.quote,
        ref=ref,
        url=row.source_id if Locator(row.source_id).is_url else url,
        status=row.status,
        current=current,
        edge_path=row.edge_path,
        via_claim=row.via_claim,
        created_at=row.created_at,
    )
