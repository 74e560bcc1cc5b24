"""Cohere cites characters of its reply, often a few words, and names whole documents."""

import re
from typing import Any

from pincite._client.evidence import Evidence
from pincite._core.model.names import shorten
from pincite.adapters._documents import Documents, Sent, bare, not_in_document, whole
from pincite.adapters._draft import Cited, Draft, Uncited, draft
from pincite.adapters._reading import CitationError, Index, Wire, field_of, read, which_block

_POSITION = re.compile(r"doc[:_]([0-9]{1,9})")  # the id of a document that was sent without one


class _Source(Wire):
    id: str
    document: dict[str, Any] | None = None


class _Citation(Wire):
    start: Index
    end: Index
    text: str | None = None
    type: str | None = None
    content_index: Index | None = None
    sources: list[_Source] | None = None
    document_ids: list[str] | None = None

    def end_in(self, text: str) -> int | None:
        """Return where the citation ends in the text, or None if it is not there.

        The end is exclusive, though version 1's reference says otherwise.
        """
        if not self.text:
            return self.end if self.start <= self.end <= len(text) else None
        end = self.start + len(self.text)
        return end if text.startswith(self.text, self.start) and self.end in (end, end - 1) else None


class _Block(Wire):
    type: str = "text"
    text: str = ""


class _Message(Wire):
    content: list[_Block] | None = None
    citations: list[_Citation] | None = None


class _ResponseV2(Wire):
    message: _Message


class _ResponseV1(Wire):
    text: str
    documents: list[dict[str, Any]] | None = None
    citations: list[_Citation] | None = None


def from_cohere(response: object, documents: Documents = (), *, uncited: Uncited = "unverified") -> Draft:
    """Turn a chat response of version 2 or 1 into an answer. `documents` go by position, or by the ids you gave."""
    if field_of(response, "text") is not None:
        reply = read(_ResponseV1, response, "Cohere chat response")
        blocks, citations = {0: reply.text}, reply.citations
        echoed = {str(document.get("id")): document for document in reply.documents or ()}
        for citation in citations or ():
            citation.sources = [_Source(id=name, document=echoed.get(name)) for name in citation.document_ids or ()]
    else:
        message = read(_ResponseV2, response, "Cohere chat response").message
        blocks = {at: block.text for at, block in enumerate(message.content or ()) if block.type == "text"}
        citations = message.citations
    sent, answer, offsets = Sent(documents), "", {}
    for at, text in blocks.items():
        offsets[at], answer = len(answer), answer + text
    # The others cite the model's plan or thinking, which is no part of the answer.
    of_text = [citation for citation in citations or () if citation.type not in ("PLAN", "THINKING_CONTENT")]
    return draft(answer, [_cited(one, blocks, offsets, sent) for one in of_text], None, sent.retrieved, uncited)


def _cited(citation: _Citation, blocks: dict[int, str], offsets: dict[int, int], sent: Sent) -> Cited:
    def holds(block: int) -> bool:
        return citation.end_in(blocks[block]) is not None

    block = which_block(citation.content_index, blocks, holds, "content_index", citation.text)
    if (end := citation.end_in(blocks[block])) is None:
        words = shorten(citation.text or "")
        raise CitationError(
            f'The cited text "{words}" is not at characters {citation.start}-{citation.end} of the reply.'
        )
    support = [support for source in citation.sources or () for support in whole(_document(source, sent))]
    return Cited(offsets[block] + citation.start, offsets[block] + end, support)


def _document(source: _Source, sent: Sent) -> list[Evidence]:
    position = _POSITION.fullmatch(source.id)
    if not position or sent.find(source.id):
        return sent.get(source.id)
    blocks = sent.get(source.id, int(position[1]))
    # The gate gets no quote to check, so this is all that notices a list in another order.
    echoed = [value for name, value in (source.document or {}).items() if name != "id" and isinstance(value, str)]
    if echoed and (text := bare(blocks[0].text or "")):
        longest = max(echoed, key=len)
        if bare(longest) not in text and not any(text in bare(value) for value in echoed):
            raise not_in_document(longest, f"document {position[1]}")
    return blocks
