"""Requests that schemathesis makes from the OpenAPI document, aimed at a wiki that has something of every kind."""

import random
from collections import Counter
from contextlib import suppress

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.support.callers import new_token
from tests.support.wikis import POLICY, claim

PAGE = "Refunds take 30 days. ^[policy.md:3]"
REFS = ["doc://policy.md#L3", "doc://policy.md?v=1#char=10,31", "doc://policy.md", "doc://memo.md", "doc://old.md"]
# The wiki changes with each request, so a failure cannot be shrunk.
_UNSHRUNK = settings(deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))


def _furnish(wiki):
    """Returns what is real there: by the kind of route for ids in paths, and by the name of a field."""
    for source in ("policy.md", "memo.md", "old.md"):
        wiki.source(source, f"{POLICY}{source}\n")
    page = wiki.page("p", PAGE)
    edge = {"subject": "Refunds", "predicate": "take", "object": "30 days", "support": {"chunks": REFS[:1]}}
    edge = wiki.post("/edges", edge)["id"]
    answer = wiki.answer(claim("Refunds take 30 days.", *REFS[:1], REFS[-1]))["id"]
    wiki.retract("old.md")
    wiki.source("policy.md", "New.\n" + POLICY)
    wiki.call("PUT", "", 200, json={"policy": {"hold": ["low-confidence"]}})
    held = [wiki.page(slug, f"---\nconfidence: low\n---\n{PAGE}", 202)["id"] for slug in "abcde"]
    sources = ["policy.md", "memo.md", "old.md"]
    ids = {"sources": sources, "pages": ["p"], "edges": [edge], "answers": [answer], "reviews": held}
    ids["tokens"] = [new_token(wiki.store, "reader", wiki.name)[0] for _ in range(3)]
    fields = dict.fromkeys(("chunks", "ref", "refs", "retrieved"), REFS)
    fields |= dict.fromkeys(("query", "question", "text", "quote"), ("Refunds take 30 days.",))
    fields |= {"answer": ["Refunds take 30 days.", "Refunds take 30 days [1]."]}
    fields |= dict.fromkeys(("from", "to", "node"), ("Refunds", "30 days"))
    fields |= dict.fromkeys(("page", "pages", "slug", "into"), ("p",))
    fields |= dict.fromkeys(("source", "supersedes", "id"), sources)
    fields |= dict.fromkeys(("published_at", "captured_at", "published_from", "published_to"), ("2024-05-01",))
    fields |= {"wiki": [wiki.name], "expires": ["1h", "2999-01-01"]}
    fields |= {"url": ["https://example.org/a"], "doi": ["10.1000/a"], "as_of": ["2999-01-01T00:00Z"]}
    fields |= {"graph_edges": [edge], "claims": [page["claims"][0]["claim_id"]], "contract": ["source-files"]}
    return ids, fields | {"cursor": [""], "lines": ["3", "2-4"], "If-Match": ["*"]}


def _made_real(value, real, chance, field=None):
    if hasattr(value, "items"):
        return {name: _made_real(inner, real, chance, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_made_real(inner, real, chance, field) for inner in value]
    return chance.choice(real[field]) if isinstance(value, str) and field in real and chance.random() < 0.8 else value


def operations(client):
    """Those that archive come last."""
    schema = schemathesis.openapi.from_asgi("/openapi.json", client.app)
    schema.config.generation.update(with_security_parameters=False)  # or a fifth of the requests end at the guard
    return sorted((result.ok() for result in schema.get_all_operations()), key=lambda each: each.method == "delete")


class Target:
    def __init__(self, wiki):
        self._wiki, (self._ids, self._fields) = wiki, _furnish(wiki)

    def _send(self, case, chance):
        ids = self._ids.get("".join(case.path.split("/")[4:5]), ["p"])
        for name in case.path_parameters or ():
            if chance.random() < (0.95 if name == "wiki" else 0.7):
                case.path_parameters[name] = self._wiki.name if name == "wiki" else chance.choice(ids)
        if case.path.startswith("/v1/tokens/"):  # any other id might be that of the token in use
            case.path_parameters["id"] = chance.choice([*self._ids["tokens"], 2**31 - 1, 2**31, "x"])
        case.query, case.body = (_made_real(part, self._fields, chance) for part in (case.query, case.body))
        # The document cannot say that an answer has exactly one of these.
        if isinstance(case.body, dict) and "answer" in case.body and chance.random() < 0.8:
            case.body.pop("refs", None)
            case.body |= {} if case.body.get("claims") else {"claims": None, "refs": REFS[:1]}
        headers = {"Authorization": self._wiki.client.headers["Authorization"]}
        return case.call(headers=headers | ({"If-Match": "*"} if chance.random() < 0.5 else {}))

    def send(self, operation, examples, number=0, modes=tuple(GenerationMode)):
        """Requests that the document allows and that it does not. Returns how often each status came back."""
        statuses, chance = Counter(), random.Random(f"{operation.label} {number}")
        for mode in modes:

            @seed(number)
            @settings(_UNSHRUNK, max_examples=examples)
            @given(operation.as_strategy(generation_mode=mode))
            def send(case):
                reply = self._send(case, chance)
                assert reply.status_code < 500, reply.text
                statuses[reply.status_code] += 1

            # Some routes take any string, so nothing that is sent to them can be invalid.
            with suppress(*[Unsatisfiable] * (mode is GenerationMode.NEGATIVE)):
                send()
        return statuses
