"""Somebody at the web app, without a browser: a cookie jar, and forms sent as a browser would send them."""

from fastapi.testclient import TestClient
from lxml import html

from pincite._app.server import create_app
from tests.support.callers import new_token


def parsed(response):
    return html.fromstring(response.text)


def texts(tree, path):
    return [" ".join(element.text_content().split()) for element in tree.xpath(path)]


class Visitor:
    _apps = {}  # noqa: RUF012 (building the API's routes takes a while)

    def __init__(self, wiki, role=None, scoped=False, base_url="http://testserver"):
        if wiki.store not in self._apps:
            self._apps[wiki.store] = create_app(wiki.store)
        self.client = TestClient(self._apps[wiki.store], base_url, headers={"Accept": "text/html"})
        self.root = f"/w/{wiki.name}"
        if role:
            self.token_id, self.token = new_token(wiki.store, role, wiki.name if scoped else None)
            self.signed_in = self.send("/sign-in", token=self.token)
            assert self.signed_in.status_code == 303

    @property
    def csrf(self):
        return parsed(self.client.get("/sign-in")).xpath("//input[@name='csrf']/@value")[0]

    def send(self, path, files=None, **fields):
        return self.client.post(path, data={"csrf": self.csrf, **fields}, files=files, follow_redirects=False)

    def get(self, path, expect=200, **params):
        response = self.client.get(self.root + path, params=params or None)
        assert response.status_code == expect, response.text
        return parsed(response)

    def post(self, path, expect=303, **fields):
        """The page that comes back, or that the reply leads to."""
        response = self.send(self.root + path, **fields)
        assert response.status_code == expect, response.text
        return parsed(self.client.get(response.headers["location"]) if expect == 303 else response)

    def every_page(self, path):
        """Follows a list's `next` links to its end."""
        pages = [self.get(path)]
        while following := pages[-1].xpath("//a[@rel='next']/@href"):
            target = following[0]
            pages.append(self.get(path.partition("?")[0] + target if target[0] == "?" else target[len(self.root) :]))
        return pages
