"""What `ask` gives a language model, and what its drafted claims then cite."""

from collections.abc import Sequence

from pincite._core.inputs.answer_sentences import asserts_something
from pincite._core.inputs.answers import AnswerClaim
from pincite._core.inputs.claims import AnswerSupport
from pincite._models.chat import Chat
from pincite._models.drafting import CLAIM_RULES, Drafted, Drafter, Task, schema_of_claims
from pincite._schemas import replies

_CLAIMS_ASKED_FOR = 8
_TASK = Task(
    f"Answer the question from the numbered evidence alone, in a few claims. {CLAIM_RULES} "
    "If it does not answer the question, give no claims.",
    form='{"claims": [{"text": string, "evidence": [number]}]}',
    most_claims=20,
)


def drafter(chat: Chat, question: str, hits: Sequence[replies.Hit]) -> Drafter:
    names = [hit.claim_id or hit.citations[0].ref for hit in hits]
    evidence = []
    for name, hit in zip(names, hits, strict=True):
        about = {"source": name, "title": hit.title, "heading": hit.heading, "date": hit.date}
        if hit.kind == "passage":
            about["context"] = hit.context
        evidence.append(about | {"text": hit.text})
    schema = schema_of_claims(len(hits), _CLAIMS_ASKED_FOR)
    return Drafter(
        lambda messages: chat.complete(messages, schema).text, _TASK, evidence, {"question": question}, names
    )


def as_claims(drafted: Sequence[Drafted], hits: Sequence[replies.Hit]) -> list[AnswerClaim]:
    claims = []
    for each in drafted:
        cited = [hits[position] for position in each.evidence]
        chunks = dict.fromkeys(hit.citations[0].ref for hit in cited if not hit.claim_id)
        claim_ids = dict.fromkeys(hit.claim_id for hit in cited if hit.claim_id)
        if asserts_something(each.text):
            support = AnswerSupport(chunks=list(chunks), claims=list(claim_ids))
            claims.append(AnswerClaim(text=each.text, support=support))
    return claims
