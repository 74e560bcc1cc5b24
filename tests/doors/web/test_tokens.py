"""An admin manages tokens in the web app."""

import pytest

from tests.support.callers import new_token
from tests.support.visitors import Visitor, parsed, texts


def works(wiki, token):
    return wiki.client.get(wiki.url, headers={"Authorization": f"Bearer {token}"}).status_code == 200


def made(response):
    """Return a new token's address and its secret."""
    page = parsed(response)
    return "/tokens/" + texts(page, "//*[@class='crumbs']")[0].partition("token:")[2], texts(page, "//pre")[0]


def test_a_token_is_shown_once_rotated_expired_and_revoked(wiki):
    admin = Visitor(wiki, "admin", scoped=True)
    fields = {"name": "<b>desk", "role": "app", "wiki": wiki.name, "expires": "90d", "nonce": "once"}
    response = admin.send("/tokens", **fields)
    address, old = made(response)
    assert works(wiki, old) and response.headers["cache-control"] == "no-store"
    for later in (admin.send("/tokens", **fields), admin.client.get("/tokens"), admin.client.get(address)):
        assert later.status_code == 200 and old not in later.text
    new_address, new = made(admin.send(address + "/replace"))
    assert texts(parsed(admin.client.get("/tokens")), "//td[@class='main']/a")[1:] == ["<b>desk", "<b>desk"]
    assert address in parsed(admin.client.get(new_address)).xpath("//dd/a/@href")
    assert admin.send(address + "/expire", expires="100d").status_code == 409
    assert admin.send(address + "/expire", expires="1h").status_code == 303 and works(wiki, old)
    assert admin.send(address + "/expire", expires="0s").status_code == 303 and not works(wiki, old)
    assert works(wiki, new) and admin.send(new_address + "/revoke").status_code == 303 and not works(wiki, new)
    assert texts(parsed(admin.client.get("/tokens")), "//td[2]") == ["Live", "Expired", "Revoked"]


def test_a_mistake_comes_back_with_what_was_typed(wiki):
    admin = Visitor(wiki, "admin")
    for mistake in ({"wiki": ""}, {"wiki": "none"}, {"role": "king"}, {"expires": "soon"}, {"expires": "2001-01-01"}):
        response = admin.send("/tokens", **{"name": "desk", "role": "app", "wiki": wiki.name} | mistake)
        assert response.status_code in (404, 422) and parsed(response).xpath("//input[@value='desk']"), mistake
    for name in ("x", "0", "9" * 30, "2000000000", "%00"):
        assert admin.client.get(f"/tokens/{name}").status_code in (404, 422)
    assert "Every wiki" in admin.send("/tokens", role="reader", wiki="*").text


@pytest.mark.parametrize(("role", "status"), [("reviewer", 403), ("admin", 404)])
def test_only_an_admin_of_its_wiki_reaches_a_token(wiki, make_wiki, role, status):
    other = make_wiki()
    token_id, token = new_token(wiki.store, "reader", other.name)
    visitor = Visitor(wiki, role, scoped=True)
    assert bool(visitor.get("").xpath("//a[@href='/tokens']")) == (role == "admin")
    assert other.name not in visitor.client.get("/tokens").text
    assert visitor.client.get(f"/tokens/{token_id}").status_code == status
    assert {visitor.send(f"/tokens/{token_id}/{form}").status_code for form in ("replace", "expire", "revoke")} == {
        status
    }
    assert {visitor.send("/tokens", role="reader", wiki=name).status_code for name in (other.name, "*")} == {403}
    assert visitor.send("/tokens", role="reader", wiki=wiki.name, csrf="").status_code == 403
    assert works(other, token)
