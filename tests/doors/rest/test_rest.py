"""Tokens, lists, bad input and the OpenAPI document."""

import json
import re

import pytest
from fastapi.routing import iter_route_contexts

from pincite._core.model import limits, roles
from pincite._store.callers import Caller
from tests.support.callers import new_token
from tests.support.wikis import POLICY

JSON = {"Content-Type": "application/json"}


def operations(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if path.startswith("/v1"):
                yield method.upper(), path, operation


def bearer(store, role, wiki=None):
    return {"Authorization": "Bearer " + new_token(store, role, wiki)[1]}


# The least role of each route, from the manual and not from the routes. Otherwise a GET needs a reader.
LEAST = {
    "admin": ["PUT ", "DELETE ", "POST erasures", "GET webhooks", "POST webhooks", "DELETE webhooks"],
    "reviewer": [
        *("POST retractions", "POST reinstatements", "POST repins", "POST reviews", "POST claims"),
        *("GET affected", "POST affected", "GET report"),
    ],
    "editor": [
        *(
            "GET reviews",
            "POST sources",
            "POST renames",
            "POST rereads",
            "GET folders",
            "POST folders",
            "PUT folders",
            "POST edges",
            "POST merges",
            "GET compile",
            "POST compile",
        ),
        *("PUT pages", "PUT sources", "DELETE pages", "DELETE sources", "DELETE edges"),
    ],
    "app": ["GET answers", "GET refusals", "GET events", "POST answers", "POST ask", "POST chunks"],
    "reader": ["POST search", "POST cite"],
}
ROLES = ["reader", "app", "editor", "reviewer", "admin"]


def walk_routes(client, store, wiki, other):
    least = {route: role for role, routes in LEAST.items() for route in routes}
    scopes = {"own": wiki.name, "every": None, "other": other.name}
    callers = {(role, scope): bearer(store, role, name) for role in ROLES for scope, name in scopes.items()}
    for method, path, _ in operations(client):
        url = re.sub(r"{\w+}", "1", path.replace("{wiki}", wiki.name))
        route = f"{method} {''.join(path.split('/')[4:5])}"
        if path.startswith("/v1/tokens"):
            url, needed = path.replace("{id}", str(2**31 - 1)), "admin"  # token 1 is in use
        else:
            needed = least.get(route, "reader") if method == "GET" else least[route]
        for header in ("", "Bearer nonsense", "Basic x"):
            assert client.request(method, url, headers={"Authorization": header}, content="{").status_code == 401
        for (role, scope), headers in callers.items():
            allowed = ROLES.index(role) >= ROLES.index(needed) and (scope != "other" or "{wiki}" not in path)
            status = client.request(method, url, headers=headers).status_code
            let_in = (404, 409) if route == "POST compile" else (200, 404, 422)  # there is no model
            assert status in (let_in if allowed else (403,)), (method, path, role, scope)


def test_every_route_against_every_role_and_scope(wiki, make_wiki, client, store):
    assert list(roles.ROLES) == ROLES
    walk_routes(client, store, wiki, make_wiki())
    listed = client.get("/v1/wikis", headers=bearer(store, "admin", wiki.name)).json()["items"]
    assert [item["name"] for item in listed] == [wiki.name]
    assert client.get("/healthz", headers={"Authorization": ""}).status_code == 200


@pytest.mark.parametrize("overlooked", ["role", "wiki"])
def test_the_walk_finds_a_guard_that_overlooks_something(wiki, make_wiki, client, store, monkeypatch, overlooked):
    require = Caller.require

    def lax(caller, role, name):
        require(caller, *(("reader", name) if overlooked == "role" else (role, caller.wiki)))

    monkeypatch.setattr(Caller, "require", lax)
    with pytest.raises(AssertionError, match="'reader', 'own'" if overlooked == "role" else "'other'"):
        walk_routes(client, store, wiki, make_wiki())


def test_no_route_under_v1_is_left_out_of_the_walk(client):
    routes = [route for route in iter_route_contexts(client.app.routes) if route.path.startswith("/v1")]
    assert sum(len(route.methods) for route in routes) == len(list(operations(client)))


def test_tokens_are_stored_hashed_name_their_author_and_can_be_revoked(wiki, cli, client):
    token = cli("token", "create", "--role", "editor", "--wiki", wiki.name, "--name", "bot").out.strip()
    headers = {"Authorization": f"Bearer {token}"}
    with wiki.sql() as (connection, _):
        assert token[4:] not in str(
            connection.execute("SELECT t::text, encode(sha256, 'escape') FROM tokens t").fetchall()
        )
    wiki.call("PUT", "/sources/a", 201, content="text", headers=headers)
    [number] = [row["id"] for row in cli("token", "list", as_json=True).json if row["wiki"] == wiki.name]
    assert wiki.audit("sources", "author") == [{"author": f"token:{number} (bot)"}]
    cli("token", "revoke", number)
    wiki.call("GET", "", 401, headers=headers)


def test_lists_are_paged(wiki):
    names = sorted(f"{prefix}/{n}" for prefix in ("a", "笔") for n in range(4))
    wiki.post("/sources", {"sources": [{"id": name, "text": "Text."} for name in names]})
    seen, cursor = [], {}
    while True:
        page = wiki.get("/sources", limit=3, **cursor)
        seen += [item["id"] for item in page["items"]]
        if not page["next_cursor"]:
            break
        cursor = {"cursor": page["next_cursor"]}
    assert seen == names
    wiki.page("p", "Text. ^[a/0]")
    answer = wiki.answer({"text": "Text.", "support": {"chunks": ["doc://a/0"]}})
    assert (wiki.get("/pages")["items"][0]["slug"], wiki.get("/answers")["items"][0]["id"]) == ("p", answer["id"])
    assert wiki.get("")["counts"] == {"sources": 8, "pages": 1, "answers": 1, "edges": 0, "claims": 1}


def test_a_batch_is_all_or_none_and_keeps_its_text_unchanged(wiki):
    good = {"id": "a", "text": "\ufeff one\r\ntwo  ", "metadata": {"k": 1}}
    for bad in ({"id": "../b", "text": "x"}, {"id": "b", "text": ""}, good):
        wiki.post("/sources", {"sources": [good, bad]}, 422)
    assert wiki.get("/sources")["items"] == []
    wiki.post("/sources", {"sources": [good]})
    assert {key: wiki.get("/sources/a")[key] for key in good} == good
    assert wiki.get("/sources/a", lines="2")["text"] == "two  "


def test_stored_html_is_never_served_as_a_page(wiki, client):
    wiki.call(
        "PUT", "/sources/a.html", 201, content="<p>Hi</p><script>x()</script>", headers={"Content-Type": "text/html"}
    )
    headers = client.get(wiki.url + "/sources/a.html?raw=true").headers
    assert (headers["Content-Disposition"], headers["Content-Security-Policy"]) == ("attachment", "sandbox")


@pytest.mark.parametrize("path", ["/sources/a.md", "/pages/a"])
@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 422, "empty"),
        (b"\xef\xbb\xbf \n", 422, "empty"),
        (b"\x01\x02\xff\x00\x00\x81", 422, "binary"),
        (b"one\ntwo\x00", 422, "NUL byte on line 2"),
        (b"caf\x81", 422, "not UTF-8"),
        (limits.SOURCE_BYTES + 1, 413, "too large"),
        (limits.FILE_BYTES + 1, 413, "too large"),
    ],
)
def test_bad_bytes_are_refused_with_the_cause(wiki, client, path, content, status, cause):
    response = client.put(wiki.url + path, content=b"x" * content if isinstance(content, int) else content)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert cause in response.text


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("POST", "/search", "", "empty"),
        ("POST", "/search", "{", "not valid JSON"),
        ("POST", "/search", b'{"query": "\xff"}', "UTF-8"),
        ("POST", "/search", "[" * 100_000, "nested"),
        ("POST", "/search", '{"query": " "}', "empty"),
        ("POST", "/search", '{"query": "a\\u0000"}', "NUL"),
        ("POST", "/search", '{"query": "a\\ud800"}', "surrogate"),
        ("POST", "/search", '{"query": "a", "\\ud800": 1}', "surrogate"),
        ("POST", "/search", '{"query": "a", "limt": 1}', "limt: unknown field"),
        ("POST", "/search", '{"query": "a", "include": ["retracted"]}', "include"),
        ("POST", "/search", '{"query": "a", "limit": ' + "9" * 5000 + "}", "JSON"),
        ("POST", "/search?limit=1", '{"query": "a"}', "limit: unknown field"),
        ("POST", "/answers?dryrun=true", '{"answer": "a", "claims": []}', "dryrun: unknown field"),
        ("POST", "/answers", '{"answer": "a", "claims": [], "metadata": {"k": NaN}}', "NaN"),
        ("POST", "/answers", '{"answer": "a", "claims": [], "metadata": {"k": ' + "[" * 99 + "]" * 99 + "}}", "nested"),
        ("POST", "/retractions", '{"source": "a", "reason": ""}', "reason"),
        ("PUT", "/pages/p", '{"title": "a"}', "claims"),
        ("PUT", "/pages/p", "[" * 100_000, "JSON"),
        ("PUT", "/sources/a//b", "text", "segment"),
        ("PUT", "/sources/a/%2E%2E/b", "text", "segment"),
        ("PUT", "/sources/a%00", "text", "control character"),
        ("PUT", "/sources/a%1B", "text", "control character"),
        ("PUT", "/sources/a%FF", "text", "UTF-8"),
        ("PUT", "/sources/a?title=%00", "text", "NUL"),
        ("PUT", "/sources/a?published_at=01/02/2024", "text", "ISO 8601"),
        ("PUT", "", '{"contract": "nonsense"}', "no contract"),
        ("PUT", "%20x", "{}", "not a wiki name"),
        ("GET", "/sources/policy.md?lines=7-99", None, "within 1-8"),
        ("GET", "/sources/policy.md?v=99999999999", None, "less than"),
        ("GET", "/sources?cursor=!", None, "cursor"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests_are_refused_with_the_cause(wiki, method, path, body, cause):
    wiki.source("policy.md", POLICY)
    problem = wiki.call(method, path, 422, content=body, headers=JSON)
    assert cause in problem["detail"]
    assert (problem["status"], problem["type"]) == (422, "urn:pincite:invalid-input")


def test_what_is_not_there_is_a_404_problem(wiki, client):
    for url in ("/v1/wikis/nowhere", *(f"{wiki.url}/{path}" for path in ("pages/x", "sources/x", "answers/x", "x"))):
        assert client.get(url).json()["status"] == 404
    wiki.retract("x", 404)


def test_openapi_has_a_schema_for_each_reply_and_no_loose_end(client):
    document = client.get("/openapi.json").json()
    assert set(re.findall(r"#/components/schemas/([\w-]+)", json.dumps(document))) <= set(
        document["components"]["schemas"]
    )
    for method, path, operation in operations(client):
        assert operation["description"]
        assert method not in ("PUT", "POST") or path.endswith(("/end", "/stop")) or operation["requestBody"]
        for status, reply in operation["responses"].items():
            if status != "204":
                media_type, content = next(iter(reply["content"].items()))
                schemas = content["schema"].get("anyOf", [content["schema"]])
                assert "json" not in media_type or all("$ref" in each for each in schemas), path


def test_the_openapi_examples_work(wiki, client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    [source], [page], [answer, prose], [query] = (
        schemas[f"{n}Input"]["examples"] for n in ("Source", "Page", "Answer", "Search")
    )
    wiki.post("/sources", {"sources": [source]})
    assert wiki.page("p", page)["status"] == wiki.post("/answers", answer)["status"] == "verified"
    assert wiki.post("/answers", prose)["status"] == "verified"
    assert len(wiki.search(**query)) == 2
