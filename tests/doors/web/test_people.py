"""People sign in through a provider, here a stand-in."""

import logging
import threading
import time
from urllib.parse import urlsplit

import jwt
import pytest
from fastapi.testclient import TestClient

from pincite._web import app, guard, provider
from tests.support import showcase
from tests.support.callers import new_token
from tests.support.identity import CLIENT_ID, CLIENT_SECRET, KEYS, IdentityProvider
from tests.support.visitors import Visitor, parsed, texts
from tests.support.wikis import POLICY

PUBLIC = "https://wiki.example"
STAFF = "CN=Support Team,OU=Groups,DC=example,DC=com"


@pytest.fixture
def idp(store, wiki, monkeypatch):
    with IdentityProvider() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        server.claims = {"sub": wiki.name, "name": "First Editor", "groups": [STAFF]}
        monkeypatch.setattr(store, "base_url", PUBLIC)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        settings = {"ISSUER": server.issuer, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET}
        for name, value in (settings | {"ROLES": f"editor@{wiki.name}={STAFF}"}).items():
            monkeypatch.setenv(f"PINCITE_OIDC_{name}", value)
        yield server
        server.may_answer.set()
        server.shutdown()


class Browser(Visitor):
    def __init__(self, wiki, idp):
        self.store, self.idp, self.root, self.client = wiki.store, idp, f"/w/{wiki.name}", None
        self.change_server()

    def change_server(self):
        """Go on at a server that has just read its settings."""
        self.client = TestClient(app.create_app(self.store, dict), PUBLIC, cookies=self.client and self.client.cookies)

    def open(self, address, **params):
        return self.client.get(address, params=params or None, follow_redirects=False)

    def start(self, **params):
        """Return the address that the provider sends the browser back to."""
        return self.idp.authorize(self.open("/sign-in/provider", **params).headers["location"])

    def sign_in(self, **claims):
        self.idp.claims |= claims
        return self.open(self.start())

    @property
    def author(self):
        return "".join(texts(parsed(self.client.get("/sign-in")), "//*[@class='who']"))


@pytest.fixture
def browser(wiki, idp):
    return Browser(wiki, idp)


def problem(response, status):
    assert response.status_code == status, response.text
    return texts(parsed(response), "//*[@role='alert']")[0]


def test_a_person_signs_in_across_servers_and_history_names_them(wiki, idp, browser):
    wiki.source("policy.md", POLICY)
    idp.claims |= {"email": "editor@example.com", "email_verified": True}
    [link] = browser.get("/pages", q="a b").xpath("//a[contains(@class, 'primary')]/@href")
    started = browser.open(link)
    assert all(part in started.headers["set-cookie"] for part in ("HttpOnly", "Secure", "SameSite=lax"))
    back = idp.authorize(started.headers["location"])
    assert back.startswith(f"{PUBLIC}/sign-in/callback?") and idp.asked["scope"] == "openid profile email"
    browser.change_server()
    assert browser.open(back).headers["location"] == f"{browser.root}/pages?q=a+b"
    browser.send(browser.root + "/save", slug="p", markdown="Refunds take 30 days. ^[policy.md:3]")
    assert wiki.get("/pages/p")["author"] == browser.author
    assert browser.author.startswith("person:") and browser.author.endswith(" (First Editor <editor@example.com>)")
    secret = browser.client.cookies[guard.COOKIE]
    for header in ({"Authorization": f"Bearer {secret}"}, {"Authorization": "", "Cookie": f"{guard.COOKIE}={secret}"}):
        assert wiki.client.put(f"{wiki.url}/sources/a.md", content="Text.", headers=header).status_code == 401
    browser.send("/sign-out")
    browser.client.cookies.set(guard.COOKIE, secret)
    assert not browser.author


@pytest.mark.parametrize("target", ["//a.example", "/\\a.example", "https://a.example", "/?q=" + "a" * 3000])
def test_the_way_back_never_leads_to_another_site(browser, target):
    assert browser.open(browser.start(next=target)).headers["location"] == "/"


def test_two_tabs_each_keep_their_address(browser):
    targets = ['/one?a=1&b=%22;"', "/two"]
    backs = [browser.start(next=target) for target in targets]
    assert [browser.open(back).headers["location"] for back in backs] == ["/one?a=1&b=%22;%22", "/two"]


@pytest.mark.parametrize(
    "claims",
    [
        {"nonce": "another"},
        {"nonce": None},
        {"aud": "another"},
        {"aud": "another", "azp": CLIENT_ID},
        {"aud": [CLIENT_ID, "another"], "azp": "another"},
        {"iss": "https://another.example"},
        {"exp": int(time.time()) - 600},
        {"exp": None},
        {"sub": None},
        {"sub": ""},
        {"sub": "a\0"},
    ],
    ids=lambda claims: "-".join(claims),
)
def test_an_id_token_with_a_wrong_claim_is_refused(browser, claims):
    assert problem(browser.sign_in(**claims), 401) and not browser.author


@pytest.mark.parametrize(("key", "algorithm"), [(KEYS["second"], "RS256"), (None, "none"), ("k" * 32, "HS256")])
def test_an_id_token_that_the_providers_key_did_not_sign_is_refused(idp, browser, key, algorithm):
    idp.sign = lambda claims: jwt.encode(claims, key, algorithm, {"kid": "first"})
    assert "failed a check" in problem(browser.sign_in(), 401) and not browser.author


def test_a_rotated_key_is_taken_at_once_and_the_old_one_no_more(idp, browser):
    for idp.key_id in KEYS:
        assert browser.sign_in().status_code == 303
    idp.sign = lambda claims: jwt.encode(claims, KEYS["first"], "RS256", {"kid": "first"})
    assert browser.sign_in().status_code == 401


def test_a_code_works_once_in_its_own_attempt_and_is_never_logged(wiki, idp, browser, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "pincite")
    back, other = browser.start(), Browser(wiki, idp)
    code = urlsplit(back).query.partition("&")[0]
    assert "another browser" in problem(other.open(back), 401)
    cookies = dict(browser.client.cookies)
    assert browser.open(back).status_code == 303 and browser.author
    assert browser.open(back).headers["location"] == "/"
    other.client.cookies.update(cookies)
    assert "invalid_grant" in problem(other.open(back), 401)
    swapped = browser.start().partition("&")[0] + "&" + other.start().partition("&")[2]
    assert "invalid_grant" in problem(other.open(swapped), 401)
    monkeypatch.setenv("PINCITE_OIDC_CLIENT_SECRET", "mistyped")
    other.change_server()
    assert "invalid_client" in problem(other.sign_in(), 401) and not other.author
    assert "invalid_grant" in caplog.text and code[5:] not in caplog.text and "mistyped" not in caplog.text


def test_a_denial_is_shown_and_keeps_the_address(browser):
    state = browser.start(next="/wanted").partition("&")[2]
    denied = browser.open(f"/sign-in/callback?error=access_denied&{state}")
    assert "access_denied" in problem(denied, 401) and "next=%2Fwanted" in denied.text
    for query in ("", "state=%00", "state=é;&code=a", "code=a"):
        assert browser.open(f"/sign-in/callback?{query}").status_code in (401, 422)


@pytest.mark.parametrize("endpoint", ["openid-configuration", "token", "keys", "userinfo"])
def test_a_provider_that_fails_gives_a_page(idp, browser, endpoint):
    del idp.claims["groups"]
    for reply in [(503, b"Down"), (200, b"<html>"), (200, []), (200, {}), (302, b"")]:
        idp.replies = {}
        back = browser.start()
        idp.replies[endpoint] = reply
        response = browser.open(back)
        assert response.status_code in (401, 502) and "provider" in problem(response, response.status_code), reply


def test_a_provider_that_hangs_or_is_gone_stops_no_token(wiki, idp, browser, monkeypatch):
    idp.metadata["issuer"] = "https://another.example"
    assert "PINCITE_OIDC_ISSUER" in problem(browser.open("/sign-in/provider"), 502)
    idp.may_answer.clear()
    with monkeypatch.context() as patch:
        patch.setattr(provider, "WAIT_SECONDS", 0.1)
        assert "did not answer" in problem(browser.open("/sign-in/provider"), 502)
    idp.may_answer.set()
    idp.shutdown()
    idp.server_close()
    browser.change_server()
    assert "cannot be reached" in problem(browser.open("/sign-in/provider"), 502)
    browser.send("/sign-in", token=new_token(wiki.store, "reader")[1])
    assert browser.author.startswith("token:")


def test_what_the_provider_offers_is_used(idp, browser):
    idp.metadata["issuer"] = idp.claims["iss"] = idp.issuer + "/"
    idp.metadata |= {"scopes_supported": ["groups"], "token_endpoint_auth_methods_supported": ["client_secret_post"]}
    assert browser.sign_in().status_code == 303
    assert idp.asked["scope"].endswith(" groups") and "prompt" not in idp.asked
    browser.start(afresh=1)
    assert idp.asked["prompt"] == "login"


def test_groups_come_from_the_id_token_else_from_userinfo_of_the_same_person(idp, browser):
    idp.userinfo = {"groups": [STAFF]}
    assert browser.sign_in(groups=[], name=None).status_code == 403
    assert browser.sign_in(groups=None).status_code == 303
    idp.userinfo["sub"] = "another"
    assert browser.sign_in().status_code == 401


def test_someone_who_is_not_mapped_is_told_why_and_nothing_is_kept(wiki, browser, monkeypatch, caplog):
    assert "Your groups: Sales; " in problem(browser.sign_in(groups=["Sales", STAFF.lower()]), 403)
    assert "no claim groups" in problem(browser.sign_in(groups=None), 403)
    monkeypatch.delenv("PINCITE_OIDC_ROLES")
    browser.change_server()
    assert "nobody who signs in" in caplog.text
    assert "PINCITE_OIDC_ROLES is not set" in problem(browser.sign_in(groups=[STAFF]), 403)
    assert not browser.author
    with wiki.sql() as (connection, _):
        assert not connection.execute("SELECT 1 FROM people WHERE subject = %s", [wiki.name]).fetchall()


def test_a_person_has_a_role_in_each_wiki(wiki, make_wiki, idp, monkeypatch):
    read, hidden = make_wiki(), make_wiki()
    showcase.fill(read)
    monkeypatch.setenv("PINCITE_OIDC_ROLES", f"admin@{wiki.name}={STAFF}; reader@{read.name}={STAFF}; admin=Others")
    browser, token = Browser(wiki, idp), Browser(read, idp)
    token.send("/sign-in", token=new_token(wiki.store, "reader", read.name)[1])
    browser.sign_in()
    start = browser.client.get("/")
    assert texts(parsed(start), "//td[@class='main']") == sorted([wiki.name, read.name])
    assert "Create a wiki" not in start.text and browser.send("/", name="another").status_code == 403
    assert browser.get("/new").xpath("//textarea") and browser.open(f"/w/{hidden.name}").status_code == 403
    assert browser.open("/w/no-such-wiki").status_code == 403
    browser.root = token.root
    for screen in ("", "/pages/returns", "/dependents/fee-memo.md", "/audits/events", "/audits/unverified-claims"):
        assert texts(browser.get(screen), "//main") == texts(token.get(screen), "//main"), screen
    assert texts(browser.get(""), "//form[@class='account']/*[@class='tag']") == ["reader"]
    browser.get("/answers", 403)
    browser.post("/save", 403, slug="p", markdown="Words.")
    others = [new_token(wiki.store, "reader", name)[0] for name in (read.name, hidden.name, None)]
    assert {browser.send(f"/tokens/{other}/revoke").status_code for other in others} == {404}
    assert read.name not in browser.open("/tokens").text
    made = [browser.send("/tokens", role="app", wiki=name).status_code for name in (wiki.name, read.name, "*")]
    assert made == [200, 403, 403]


def test_an_open_session_follows_the_settings_and_ends_in_an_hour(wiki, browser, monkeypatch):
    browser.sign_in(groups=[STAFF, "Later"])
    for name, value, status in [
        ("ROLES", f"reader={STAFF}", 403),
        ("ROLES", "reviewer=Later", 200),
        ("ROLES", "admin=Others", 303),
        ("ISSUER", "http://127.0.0.1/another", 303),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv(f"PINCITE_OIDC_{name}", value)
            browser.change_server()
        assert browser.open(browser.root + "/new").status_code == status, value
    browser.change_server()
    for minutes, status in ((50, 200), (10, 303)):
        with wiki.sql(as_owner=True) as (connection, _):
            earlier = "UPDATE sessions SET expires_at = expires_at - %s * interval '1 min' WHERE person_id IS NOT NULL"
            connection.execute(earlier, [minutes])
        assert browser.open(browser.root).status_code == status


def test_answers_stay_a_persons_own_under_a_new_name_and_never_pass_to_a_namesake(wiki, browser):
    wiki.source("policy.md", POLICY)
    browser.sign_in()
    first = browser.author
    browser.send(browser.root + "/ask", question="How long do refunds take?")
    browser.sign_in(name="Renamed")
    assert browser.author == first.replace("First Editor", "Renamed")
    assert "How long do refunds take?" in browser.get("/answers").text_content()
    browser.sign_in(sub=wiki.name.upper(), name="First Editor")
    assert browser.author != first and "How long do refunds take?" not in browser.get("/answers").text_content()


def test_with_no_provider_none_is_offered(wiki):
    browser = Browser(wiki, None)
    assert "/sign-in/provider" not in browser.open("/sign-in").text
    assert {browser.client.get(f"/sign-in/{path}").status_code for path in ("provider", "callback")} == {404}
