"""The settings of a provider, what its claims say of a person, and a person's roles."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product

import pytest

from pincite._core.model.errors import Forbidden, SetupError
from pincite._core.model.roles import ROLES
from pincite._store.access import people, sessions
from pincite._store.access.people import Person
from pincite._store.access.provider_settings import ProviderSettings
from pincite._store.callers import Caller, Grant, operation, strongest


@pytest.fixture
def settings(monkeypatch):
    def read(**changed):
        for name, value in ({"ISSUER": "https://id.example", "CLIENT_ID": "a", "CLIENT_SECRET": "b"} | changed).items():
            monkeypatch.setenv(f"PINCITE_OIDC_{name}", value)
        return ProviderSettings.from_environment()

    return read


@pytest.mark.parametrize(
    "group",
    [
        "Support Team",
        "/staff/eu",
        "3f2b8c1e-0d4a-4b7e-9c55-6a1e2f7d8b90",
        r"CN=A\, B,OU=x",
        "a@example.com",
        "a;b",
        "É",
    ],
)
def test_a_group_may_be_named_anything(settings, group):
    written = group.replace(";", ";;")
    mapped = settings(ROLES=f"reader={written}; admin=other\r\n editor @ shop, desk = {written} ;\n")
    assert mapped.grants_of({group}) == (("reader", None), ("editor", "shop"), ("editor", "desk"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("ROLES", text) for text in ("staff", "staff=admin", "admin=", "admin@=a", "admin@a b=c", "admin@a,=c")),
        *(("ISSUER", text) for text in ("", "id.example", "http://id.example", "https://", "https://[", "https://a:b")),
        *(("ISSUER", f"https://{text}") for text in ("u:p@id.example", "a/?b", "a/.well-known/openid-configuration")),
        *(("SESSION_MINUTES", text) for text in ("0", "1h", "1441")),
        ("CLIENT_ID", " "),
        ("CLIENT_SECRET", ""),
    ],
)
def test_a_wrong_setting_is_named(settings, name, value):
    with pytest.raises(SetupError, match=f"PINCITE_OIDC_{name}"):
        settings(**{name: value})


def test_a_server_that_is_half_set_up_does_not_start(cli, monkeypatch):
    monkeypatch.setenv("PINCITE_OIDC_ROLES", "admin=staff")
    ran = cli("serve", "--port", "0")
    assert ran.status != 0 and "half set up" in ran.err


@pytest.mark.parametrize(
    ("claim", "claims", "groups"),
    [
        ("groups", {"groups": "One, whole"}, ["One, whole"]),
        ("groups", {"groups": ["a\0", 7, None, True, {"b": 1}]}, ["a\ufffd", "7"]),
        ("realm_access.roles", {"realm_access": {"roles": ["a"]}}, ["a"]),
        ("realm_access.roles", {"realm_access": "roles"}, None),
        ("https://example.com/groups", {"https://example.com/groups": ["a"]}, ["a"]),
        ("roles", {"roles": {"a": {"org": "b"}}}, ["a"]),
        ("email", {"email": "a@example.com", "email_verified": True}, ["a@example.com"]),
        ("email", {"email": "a@example.com", "email_verified": "false"}, None),
    ],
)
def test_groups_are_read_in_each_shape(claim, claims, groups):
    assert people.groups_in(claims, claim) == groups


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"name": "A", "email": "a@example.com"}, "A"),
        ({"email": "a@example.com", "email_verified": True}, "<a@example.com>"),
        ({"name": "A <boss@example.com>"}, "A boss@example.com"),
        ({"name": "x)\ntoken:1 (\u202eops\0"}, "x token:1 ops"),
        ({"name": 5, "preferred_username": "user"}, "user"),
        ({"name": " "}, "subject"),
    ],
)
def test_a_name_cannot_pass_for_more_than_a_name(claims, name):
    assert Person.from_claims({"sub": "subject"} | claims, "groups").name == name


def test_an_operation_runs_under_the_strongest_grant_for_its_wiki():
    @operation("app")
    def role_in(store, caller, wiki):
        return caller.role

    possible = [Grant(*each) for each in product(ROLES, ("a", "b", None))]
    for grants, before, wiki in product(combinations(possible, 2), ("a", "b"), ("a", "b", "c", None)):
        caller = Caller("someone", *strongest(grants), grants=grants).within(before)
        held = max((grant.role for grant in grants if grant.wiki in (None, wiki)), key=ROLES.index, default="reader")
        if held == "reader":
            with pytest.raises(Forbidden):
                role_in(None, caller, wiki)
        else:
            assert role_in(None, caller, wiki) == held


def test_one_subject_of_two_issuers_is_two_people(store, settings):
    person, authors = Person("shared", "Name", ["staff"]), set()
    for issuer in ("https://one.example", "https://one.example/", "https://two.example"):
        provider = settings(ISSUER=issuer, ROLES="reader=staff")
        authors.add(sessions.find(store, sessions.admit(store, person, provider), provider).author)
    assert len(authors) == 2


def test_two_first_sign_ins_at_once_make_one_person(store, wiki, settings):
    provider = settings(ROLES="reader=staff")
    with ThreadPoolExecutor() as pool:
        with store.database.write("tests") as tx:
            person_id = people.record(tx, Person(wiki.name, "Early", []), provider.issuer)
            second = pool.submit(sessions.admit, store, Person(wiki.name, "Late", ["staff"]), provider)
            blocked = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'transactionid'"
            with wiki.sql(as_owner=True) as (connection, _):
                while not connection.execute(blocked).fetchall():
                    assert not second.done()
        caller = sessions.find(store, second.result(), provider)
    assert caller.own_authors == [f"person:{person_id} (Early)", f"person:{person_id} (Late)"]
