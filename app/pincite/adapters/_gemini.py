"""Gemini cites UTF-8 bytes of one part of its reply, and names chunks. Its JSON leaves out every zero."""

from itertools import accumulate

from pydantic import Field

from pincite._core.model.names import shorten
from pincite.adapters._documents import Documents, Sent, at_words, whole
from pincite.adapters._draft import Cited, Draft, Uncited, draft
from pincite.adapters._reading import CitationError, Index, Wire, read, which_block


class _Text:
    def __init__(self, value: str) -> None:
        sizes = (len(character.encode(errors="surrogatepass")) for character in value)
        self.value, self.char_at = value, {byte: char for char, byte in enumerate(accumulate(sizes, initial=0))}


class _Segment(Wire):
    part_index: Index | None = None
    start_index: Index | None = None
    end_index: Index
    text: str | None = None

    def chars_in(self, part: _Text) -> tuple[int, int] | None:
        """Return the segment's range in characters, or None if the part does not have it."""
        start, end = part.char_at.get(self.start_index or 0), part.char_at.get(self.end_index)
        if start is None or end is None or end < start:
            return None
        return (start, end) if not self.text or self.text.strip() == part.value[start:end].strip() else None


class _Support(Wire):
    segment: _Segment
    grounding_chunk_indices: list[Index] | None = None


class _Origin(Wire):
    uri: str | None = None
    source_uri: str | None = None
    document_name: str | None = None
    title: str | None = None
    text: str | None = None


class _Chunk(Wire):
    retrieved_context: _Origin | None = None
    web: _Origin | None = None
    maps: _Origin | None = None
    image: _Origin | None = None


class _Grounding(Wire):
    grounding_chunks: list[_Chunk] | None = None
    grounding_supports: list[_Support] | None = None


class _Part(Wire):
    text: str | None = None
    thought: bool | None = None


class _Content(Wire):
    parts: list[_Part] | None = None


class _Candidate(Wire):
    content: _Content
    grounding_metadata: _Grounding | None = None


class _Response(Wire):
    candidates: list[_Candidate] = Field(min_length=1, max_length=1)
    model_version: str | None = None


def from_gemini(response: object, documents: Documents = (), *, uncited: Uncited = "unverified") -> Draft:
    """Turn a `GenerateContentResponse` into an answer. `documents` go by a chunk's URI, document name or title."""
    reply = read(_Response, response, "Gemini response with one candidate")
    [candidate] = reply.candidates
    parts = dict(enumerate(candidate.content.parts or ()))
    texts = {at: _Text(part.text) for at, part in parts.items() if part.text and not part.thought}
    sent, answer, offsets = Sent(documents), "", {}
    for at, text in texts.items():
        offsets[at], answer = len(answer), answer + text.value
    grounding, cited = candidate.grounding_metadata or _Grounding(), []
    chunks = grounding.grounding_chunks or []
    for support in grounding.grounding_supports or ():
        if support.segment.part_index in parts and parts[support.segment.part_index].thought:
            continue
        part, start, end = _place(support.segment, texts)
        for index in support.grounding_chunk_indices or ():
            if index >= len(chunks):
                raise CitationError(f"A citation names grounding chunk {index}, and the reply has {len(chunks)}.")
            cited.append(_cited(offsets[part] + start, offsets[part] + end, chunks[index], sent))
    return draft(answer, cited, reply.model_version, sent.retrieved, uncited)


def _place(segment: _Segment, texts: dict[int, _Text]) -> tuple[int, int, int]:
    def holds(part: int) -> bool:
        return segment.chars_in(texts[part]) is not None

    part = which_block(segment.part_index, texts, holds, "part_index", segment.text)
    if (chars := segment.chars_in(texts[part])) is None:
        words, place = shorten(segment.text or ""), f"{segment.start_index or 0}-{segment.end_index}"
        raise CitationError(f'The cited text "{words}" is not at bytes {place} of part {part} of the reply.')
    return part, *chars


def _cited(start: int, end: int, chunk: _Chunk, sent: Sent) -> Cited:
    if own := chunk.retrieved_context:
        blocks = sent.get(own.uri, own.document_name, own.title)
        return Cited(start, end, [at_words(blocks[0], own.text or "")] if len(blocks) == 1 else whole(blocks))
    origin = chunk.web or chunk.maps or chunk.image
    if not (url := origin and (origin.uri or origin.source_uri)):
        raise CitationError("A grounding chunk names neither a document nor a URL.")
    copy = sent.find(url)
    return Cited(start, end, whole(copy)) if copy else Cited(start, end, unstored=url)
