"""Answers a question in the evidence's own sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pincite._core.inputs.answers import AnswerClaim
from pincite._core.inputs.claims import Support
from pincite._core.language.terms import terms, words
from pincite._core.model.refs import Locator
from pincite._core.search.extracts import Extract, extracts
from pincite._schemas import replies
from pincite._store import wikis
from pincite._store.database.transactions import as_json
from pincite._store.search.query import Found
from pincite._store.store import Store

_MOST_SENTENCES, _MOST_ITEMS, _MOST_EMBEDDED = 3, 12, 16
_REACH = 1_000  # how far round a passage to look for the rest of a sentence, its heading and its table's header
_NEARLY_AS_GOOD, _WORTH_ADDING = 0.15, 0.8  # how far below the best score


@dataclass(eq=False)
class _Sentence:
    text: str
    context: str
    """The title, heading and whatever else it is read under."""
    claims: list[AnswerClaim]
    """Itself, with the header, lead-in or list that it cannot do without."""
    place: tuple[int, int]
    """The hit's rank, and the offset in its source."""
    is_heading: bool = False
    terms: set[str] = field(default_factory=set)
    score: float = 0


def quoted(store: Store, wiki: str, found: Found, evidence: Sequence[tuple[replies.Hit, float]]) -> list[AnswerClaim]:
    """`evidence` is the hits to quote from, with their strengths."""
    sentences = list(_sentences(store, wiki, [hit for hit, _ in evidence]))
    # A heading or a question that repeats the question matches it well, and says nothing.
    sentences = [s for s in sentences if not s.is_heading and not _is_question(s.text)] or sentences
    weights = found.question.weights
    total = sum(weights.values()) or 1
    for sentence in sentences:
        sentence.terms = weights.keys() & terms(sentence.text, found.language)
        around = (weights.keys() & terms(sentence.context, found.language)) - sentence.terms
        covered = sum(weights[term] for term in sentence.terms) + 0.6 * sum(weights[term] for term in around)
        sentence.score = covered / total + 0.4 * evidence[sentence.place[0]][1]
    sentences = sorted(sentences, key=lambda sentence: -sentence.score)[:_MOST_EMBEDDED]
    _add_meaning(store, found, sentences)
    chosen = _choose(sorted(sentences, key=lambda sentence: -sentence.score), weights)
    hits = list(dict.fromkeys(sentence.place[0] for sentence in chosen))
    chosen.sort(key=lambda sentence: (hits.index(sentence.place[0]), sentence.place))
    return list({claim.text: claim for sentence in chosen for claim in sentence.claims}.values())


def _is_question(text: str) -> bool:
    return text.rstrip("*_ ").endswith(("?", "？", "؟"))


def _add_meaning(store: Store, found: Found, sentences: list[_Sentence]) -> None:
    if found.vector is None or len(sentences) < 2:
        return
    try:
        vectors = store.embedder.get().passages([sentence.text for sentence in sentences])
        cosines = [float(vector @ found.vector) for vector in vectors]
    except Exception:  # whatever a model or an endpoint may raise
        found.results.notices.append("The sentences were chosen by keyword alone, because the embedder failed.")
        return
    for sentence, cosine in zip(sentences, cosines, strict=True):
        sentence.score += max(found.question.closeness(cosine), 0)


def _choose(ranked: list[_Sentence], weights: dict[str, float]) -> list[_Sentence]:
    """The best, and those that are nearly as good or take up another part of the question."""
    chosen = ranked[:1]
    for sentence in ranked[1:]:
        fresh = sum(weights[term] for term in sentence.terms.difference(*(other.terms for other in chosen)))
        bar = _WORTH_ADDING if fresh > sum(weights.values()) / 4 else _NEARLY_AS_GOOD
        repeats = any(words(sentence.text) == words(claim.text) for other in chosen for claim in other.claims)
        if len(chosen) < _MOST_SENTENCES and sentence.score >= ranked[0].score - bar and not repeats:
            chosen.append(sentence)
    return chosen


def _sentences(store: Store, wiki: str, hits: Sequence[replies.Hit]) -> Iterator[_Sentence]:
    passages = {
        rank: (cited, cited.span)
        for rank, hit in enumerate(hits)
        if hit.kind == "passage" and (cited := hit.citations[0]).span
    }
    windows = [
        {
            "source_id": c.source_id,
            "version": c.version,
            "first": max(span.start - _REACH, 0),
            "last": span.end + _REACH,
        }
        for c, span in passages.values()
    ]
    with store.database.read() as tx:
        texts = tx.fetch_column(str, "asking.surroundings", wiki=wikis.find(tx, wiki).id, rows=as_json(windows))
    for (rank, (cited, span)), text in zip(passages.items(), texts, strict=True):
        yield from _of_passage(rank, hits[rank].title or "", cited, span.start, span.end, text or "")
    for rank, hit in enumerate(hits):
        if hit.claim_id:
            claim = AnswerClaim(text=hit.text, support=Support(claims=[hit.claim_id]))
            yield _Sentence(hit.text, f"{hit.title or ''}\n{hit.heading or ''}", [claim], (rank, 0))


def _of_passage(rank: int, title: str, cited: replies.Citation, start: int, end: int, text: str) -> Iterator[_Sentence]:
    """`text` is the passage with what stands round it."""
    offset = max(start - _REACH, 0)
    start, end = start - offset, end - offset

    def claim(piece: Extract) -> AnswerClaim:
        ref = Locator(cited.source_id, cited.version, chars=(offset + piece.start, offset + piece.end)).ref
        return AnswerClaim(text=text[piece.start : piece.end], support=Support(chunks=[ref]))

    def is_whole(piece: Extract) -> bool:
        return (piece.start > 0 or not offset) and piece.end < end + _REACH

    pieces = [piece for piece in extracts(text) if is_whole(piece)]
    if not any(piece.start < end and piece.end > start for piece in pieces):
        pieces = [Extract(start, end)] if text[start:end].strip() else []
    for above, piece in zip([None, *pieces], pieces, strict=False):
        if piece.start < end and piece.end > start:
            items = [other for other in pieces if other.lead_in == piece]
            own = [piece.lead_in] if piece.lead_in in pieces else []
            own += [piece, *(items if len(items) <= _MOST_ITEMS else [])]
            under = (other for other in (piece.heading, piece.lead_in, above) if other)
            context = "\n".join([title, *(text[other.start : other.end] for other in under)])
            claims = [claim(other) for other in own if other]
            yield _Sentence(text[piece.start : piece.end], context, claims, (rank, piece.start), piece.is_heading)
