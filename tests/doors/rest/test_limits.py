"""The limits on request rate and on the shape of JSON."""

from fastapi.testclient import TestClient

from pincite._core.model import limits
from pincite._rest import rate
from pincite._rest.app import create_app
from tests.support.callers import new_token


def test_each_token_has_its_own_rate_and_made_up_ones_share_one(store, wiki, monkeypatch):
    now = 1_000.0
    monkeypatch.setattr(rate, "monotonic", lambda: now)
    client = TestClient(rate.RateLimit(create_app(store), 3))
    one, other = (new_token(store, "reader")[1] for _ in range(2))

    def get(token):
        return client.get(wiki.url, headers={"Authorization": f"Bearer {token}"})

    assert [get(token).status_code for token in (one, other, "a", "b")] == [200, 200, 401, 429]
    assert [get(one).status_code for _ in range(4)] == [200, 200, 200, 429]
    assert (get(one).headers["Retry-After"], get(other).status_code, client.get("/healthz").status_code) == (
        "20",
        200,
        200,
    )
    now += 20
    assert [get(one).status_code for _ in range(2)] == [200, 429]


def test_many_values_are_refused_but_text_that_looks_like_them_is_not(wiki):
    many = "[" + "[]," * limits.JSON_VALUES + "[]]"
    for method, path in (("POST", "/answers"), ("PUT", "/pages/p")):
        refusal = wiki.call(method, path, 413, content=many, headers={"Content-Type": "application/json"})
        assert "JSON values" in refusal["detail"]
    wiki.post("/sources", {"sources": [{"id": "many", "text": f'\\"{many}'}]})
