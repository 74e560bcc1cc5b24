"""Who may do what in the web app, and what it refuses."""

import os
import re
import subprocess
import sys
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest

from pincite._app.server import create_app
from pincite._core.model.roles import ROLES
from pincite._store.access import sessions, tokens
from pincite._web import guard, sign_in
from tests.support import showcase
from tests.support.callers import ADMIN, new_token
from tests.support.visitors import Visitor, parsed, texts
from tests.support.wikis import POLICY

# Each form, and the REST route that does the same.
FORMS = {
    "/check": ("put", "/pages/{slug}"),
    "/save": ("put", "/pages/{slug}"),
    "/upload": ("put", "/sources/{id}"),
    "/ask": ("post", "/ask"),
    "/compile": ("post", "/compile"),
    "/stop/1": ("post", "/compile/{id}/stop"),
    "/approve/1": ("post", "/reviews/{id}/approve"),
    "/reject/1": ("post", "/reviews/{id}/reject"),
    "/claims/x": ("post", "/claims/{id}/confirm"),
    "/repin/x": ("post", "/repins"),
    "/retract/x": ("post", "/retractions"),
    "/reinstate/x": ("post", "/reinstatements"),
}


def is_signed_in(visitor):
    return visitor.client.get(visitor.root + "/pages", follow_redirects=False).status_code == 200


def test_a_stranger_is_sent_to_sign_in_and_then_back(wiki):
    visitor, token = Visitor(wiki), new_token(wiki.store, "reader")[1]
    [target] = visitor.get("/pages", q="a b").xpath("//input[@name='next']/@value")
    assert target == f"{visitor.root}/pages?q=a+b"
    assert visitor.send("/sign-in", token="pin_wrong").status_code == 401
    assert not is_signed_in(visitor)
    assert visitor.send("/sign-in", token=f" {token}\n", next=target).headers["location"] == target
    assert is_signed_in(visitor)


@pytest.mark.parametrize(
    "target", ["//a.example", "/\\a.example", "https://a.example", "/\t/a.example", "javascript:1"]
)
def test_signing_in_never_leads_to_another_site(wiki, target):
    visitor = Visitor(wiki, "reader")
    assert visitor.send("/sign-in", token=visitor.token, next=target).headers["location"] == "/"


def test_the_cookie_is_guarded_and_is_no_token(wiki):
    plain, secure = Visitor(wiki, "admin"), Visitor(wiki, "admin", base_url="https://testserver")
    cookie, secret = plain.signed_in.headers["set-cookie"], plain.client.cookies[guard.COOKIE]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and plain.token not in cookie
    assert "Secure" not in cookie and "Secure" in secure.signed_in.headers["set-cookie"]
    assert plain.client.get(wiki.url).status_code == 401
    assert plain.client.put(f"{wiki.url}/sources/a.md", content="Text.").status_code == 401
    assert plain.client.get(wiki.url, headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    with wiki.sql() as (connection, _):
        assert not any(secret.encode() in row[0] for row in connection.execute("SELECT sha256 FROM sessions"))


def test_a_session_is_new_at_sign_in_and_holds_on_another_server(wiki):
    visitor, token = Visitor(wiki), new_token(wiki.store, "reader")[1]
    visitor.client.get("/sign-in")
    before = visitor.client.cookies[guard.COOKIE]
    visitor.send("/sign-in", token=token)
    assert sessions.find(wiki.store, before) is None
    visitor.client = type(visitor.client)(create_app(wiki.store), cookies=visitor.client.cookies)
    assert is_signed_in(visitor)


def test_a_session_ends_on_sign_out_revocation_or_expiry(wiki, monkeypatch):
    leaving, revoked = Visitor(wiki, "reader"), Visitor(wiki, "reader")
    secret = leaving.client.cookies[guard.COOKIE]
    leaving.send("/sign-out")
    assert sessions.find(wiki.store, secret) is None
    assert is_signed_in(revoked)
    tokens.revoke(wiki.store, ADMIN, revoked.token_id)
    assert not is_signed_in(revoked)
    monkeypatch.setattr(sessions, "LASTS", timedelta(0))
    assert sessions.find(wiki.store, sessions.begin(wiki.store, leaving.token)) is None


def test_a_link_signs_in_once_and_not_late(wiki, monkeypatch):
    def opened(link):
        visitor = Visitor(wiki)
        visitor.client.get("/sign-in?" + urlsplit(link).query)
        return is_signed_in(visitor)

    link = sign_in.link(wiki.store, ADMIN)
    assert [opened(link), opened(link)] == [True, False]
    monkeypatch.setattr(sessions, "LINK_LASTS", timedelta(0))
    assert not opened(sign_in.link(wiki.store, ADMIN))


def test_demo_serve_prints_a_link_to_its_wiki_and_logs_no_secret(store):
    environment = os.environ | {"PINCITE_DATABASE_URL": store.database.url, "PINCITE_EMBEDDER": "none"}
    command = [sys.executable, "-m", "pincite", "demo", "--serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            next(line for line in run.stdout if line.startswith("pincite serves http://127.0.0.1:"))
            link = run.stdout.readline().split()[-1]
            with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                assert re.fullmatch(r"demo(-\d+)?", texts(parsed(browser.get(link)), "//h1")[0])
        finally:
            run.terminate()
        log = run.stdout.read()
    assert '"path": "/sign-in"' in log and parse_qs(urlsplit(link).query)["code"][0] not in log


@pytest.mark.parametrize("role", ROLES)
def test_each_form_needs_the_role_of_its_rest_route(wiki, client, role):
    paths, visitor = client.get("/openapi.json").json()["paths"], Visitor(wiki, role)
    for form, (method, path) in FORMS.items():
        needed = paths["/v1/wikis/{wiki}" + path][method]["x-role"]
        status = visitor.send(visitor.root + form).status_code
        assert (status == 403) == (ROLES.index(role) < ROLES.index(needed)) and status < 500, form
    assert (visitor.send("/", name="").status_code == 403) == (role != "admin")


@pytest.mark.parametrize("role", ["reader", "editor"])
def test_nothing_is_offered_that_the_role_cannot_use(wiki, role):
    visitor, seen = Visitor(wiki, role), {}
    for screen in showcase.screens(wiki, showcase.fill(wiki)):
        response = visitor.client.get(visitor.root + screen)
        targets = parsed(response).xpath("//a/@href | //@action | //@formaction") if response.status_code == 200 else []
        seen |= {
            target.split("?")[0].split("/")[3]: screen for target in targets if target.startswith(visitor.root + "/")
        }
    for_editors = {"new", "edit", "upload", "save", "check", "review", "ask"}
    assert not seen.keys() & {"approve", "reject", "repin", "retract", "reinstate"}, seen
    assert seen.keys() & for_editors == (for_editors if role == "editor" else set()), seen


def test_a_token_for_one_wiki_sees_nothing_of_another(wiki, make_wiki):
    other = make_wiki()
    screens, visitor = showcase.screens(other, showcase.fill(other)), Visitor(wiki, "admin", scoped=True)
    for path in [*screens, "/original/shipping.md", "/picture/returns-audit.pdf", "/audits/events?format=csv"]:
        assert visitor.client.get(f"/w/{other.name}{path}").status_code == 403, path
    assert {visitor.send(f"/w/{other.name}{form}").status_code for form in FORMS} == {403}
    assert visitor.send("/", name="another").status_code == 403
    assert visitor.client.get("/w/no-such-wiki").status_code == 403
    assert other.name not in visitor.client.get("/").text
    [draft] = other.get("/reviews")["items"]
    visitor.get(f"/review/{draft['id']}", 404)
    wiki.source("a.md", POLICY)
    wiki.page("returns", "Refunds take 30 days. ^[a.md:3]\n\n[[Shipping]]\n")
    page = visitor.get("/pages/returns")
    assert texts(page, "//a[@class='missing']") == ["Shipping"] and not page.xpath("//*[@class='backlinks']//a")
    assert "fee-memo" not in visitor.client.get(visitor.root + "/audits/events?format=csv").text


def test_no_form_is_taken_without_its_csrf_token(wiki):
    visitor, other = Visitor(wiki, "admin"), Visitor(wiki, "admin")
    for path in ["/", "/sign-in", "/sign-out", *(visitor.root + form for form in FORMS)]:
        for csrf in ("", "é", other.csrf):
            assert visitor.send(path, csrf=csrf, token=visitor.token).status_code == 403, path
    fields = {"csrf": visitor.csrf}
    assert visitor.client.post("/sign-out", data=fields, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert visitor.client.get("/sign-out").status_code == 405
    assert is_signed_in(visitor)


def test_a_body_has_a_limit_and_a_strangers_is_not_read(wiki):
    def endless():
        yield b"reason="
        yield b"x" * guard.FORM_BYTES

    visitor, form = Visitor(wiki, "admin"), {"Content-Type": "application/x-www-form-urlencoded"}
    assert visitor.send(visitor.root + "/retract/x", reason="x" * guard.FORM_BYTES).status_code == 413
    assert visitor.client.post(visitor.root + "/retract/x", content=endless(), headers=form).status_code == 413
    unread = endless()
    assert Visitor(wiki).client.post(visitor.root + "/upload", content=unread, headers=form).status_code == 401
    assert next(unread) == b"reason="


def test_every_screen_has_the_policy_and_needs_nothing_that_it_forbids(wiki):
    visitor = Visitor(wiki, "admin")
    paths = [visitor.root + screen for screen in showcase.screens(wiki, showcase.fill(wiki))]
    for path in [*paths, "/", "/docs", "/sign-in", "/nowhere"]:
        response = visitor.client.get(path)
        assert response.status_code == (404 if path == "/nowhere" else 200), path
        policy, page = response.headers["content-security-policy"], parsed(response)
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert not page.xpath("//style | //@style | //script[text()] | //@*[starts-with(name(), 'on')]"), path
        assert all(re.match("/[^/]", target) for target in page.xpath("//@src | //link/@href")), path


def test_a_users_text_stays_text(wiki):
    visitor = Visitor(wiki, "admin")
    for screen in showcase.fill_with_scripts(wiki):
        page = visitor.get(screen)
        assert "<img src=x" in page.text_content() + " ".join(page.xpath("//@value")), screen
        assert not page.xpath("//main//img | //main//script | //@onerror"), screen
        assert not [link for link in page.xpath("//@href") if link.startswith(("javascript", "data"))], screen
    original = visitor.client.get(visitor.root + "/original/saved.html").headers
    assert original["content-type"] == "application/octet-stream" and "attachment" in original["content-disposition"]


def test_bad_input_gets_a_page_and_programs_still_get_problems(wiki, client):
    wiki.source("a.md", POLICY)
    wiki.page("p", "Refunds take 30 days. ^[a.md:3]")
    visitor = Visitor(wiki, "admin")
    for path in [
        *(
            f"/sources/a.md?{query}"
            for query in ("v=0", "v=9", "mark=5,2", "mark=1,9999", "mark=x", "lines=99", "at=-1")
        ),
        *(f"/pages/p?{query}" for query in ("cite=2", "revision=99999999999", "as_of=then")),
        *(f"/{section}?{query}" for section in ("pages", "sources", "stale") for query in ("cursor=!", "q=%00")),
        *(f"/{section}/%00" for section in ("pages", "answers", "edges", "history", "retract", "review", "audits")),
        *("/search?q=a&include=retracted", "/search?q=a&limit=500", "/picture/a.md", "/diff/p", "/repin/none"),
    ]:
        response = visitor.client.get(visitor.root + path)
        assert response.status_code in (404, 422) and parsed(response).xpath("//*[@class='failure']"), path
    broken = {"Content-Type": "multipart/form-data; boundary=b"}
    assert visitor.client.post(visitor.root + "/save", content=b"nonsense", headers=broken).status_code == 422
    for path in ("/nowhere", "/v1/nowhere"):
        assert visitor.client.get(path, headers={"Accept": "*/*"}).headers["content-type"] == "application/problem+json"


def test_a_session_ends_when_its_token_expires(wiki):
    visitor = Visitor(wiki, "reader")
    with wiki.sql(as_owner=True) as (connection, _):
        connection.execute("UPDATE tokens SET expires_at = now() WHERE token_id = %s", [visitor.token_id])
    assert not is_signed_in(visitor)
    assert visitor.send("/sign-in", token=visitor.token).status_code == 401
