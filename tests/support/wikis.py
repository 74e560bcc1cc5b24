"""A wiki as the tests drive it: over REST, in SQL and as a folder."""

from collections import namedtuple
from contextlib import contextmanager
from urllib.parse import quote

import psycopg
from psycopg.rows import dict_row

Ran = namedtuple("Ran", "status out err json")

POLICY = "# Policy\n\nRefunds take 30 days.\nGift cards are final.\n\n## Fees\n\nThere is no restocking fee.\n"


def rules_of(findings, severity=None):
    return [finding["rule"] for finding in findings if severity in (None, finding["severity"])]


def write_folder(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def read_folder(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def claim(text, *chunks, **support):
    return {"text": text, "support": {"chunks": list(chunks), **support}}


class Wiki:
    def __init__(self, client, store, name):
        self.client, self.store, self.name, self.url = client, store, name, f"/v1/wikis/{name}"

    def call(self, method, path, expect, **request):
        response = self.client.request(method, self.url + path, **request)
        assert response.status_code in (expect if isinstance(expect, tuple) else (expect,)), response.text
        return response.json() if response.content else None

    def create(self, **settings):
        self.call("PUT", "", 201, json=settings)
        return self

    def get(self, path, expect=200, **params):
        return self.call("GET", path, expect, params=params)

    def post(self, path, body, expect=201, **params):
        return self.call("POST", path, expect, json=body, params=params)

    def source(self, source_id, content, expect=(200, 201), **params):
        return self.call("PUT", f"/sources/{quote(source_id)}", expect, content=content, params=params)

    def page(self, slug, page, expect=(200, 201), if_match="*", **params):
        body = {"json": page} if isinstance(page, dict) else {"content": page}
        headers = {"If-Match": if_match} if if_match else {}
        return self.call("PUT", f"/pages/{quote(slug)}", expect, headers=headers, params=params, **body)

    def refused(self, page):
        """The rules under which the page is refused."""
        return rules_of(self.page("refused", page, 422)["findings"], "error")

    def answer(self, *claims, expect=201, **fields):
        text = " ".join(claim["text"] for claim in claims)
        return self.post("/answers", {"answer": text, "claims": claims, **fields}, expect)

    def retract(self, source_id, expect=201):
        return self.post("/retractions", {"source": source_id, "reason": "withdrawn"}, expect)

    def reinstate(self, source_id, expect=201):
        return self.post("/reinstatements", {"source": source_id, "reason": "cleared"}, expect)

    def search(self, query, **options):
        return self.post("/search", {"query": query, **options}, 200)["hits"]

    def statuses(self, slug):
        return [claim["status"] for claim in self.get(f"/pages/{slug}")["claims"]]

    def audit(self, view, columns="*", where="true"):
        with psycopg.connect(self.store.database.auditor_url, row_factory=dict_row) as auditor:
            query = f"SELECT {columns} FROM audit.{view} WHERE wiki = %s AND {where}"
            return auditor.execute(query, [self.name]).fetchall()

    @contextmanager
    def sql(self, as_owner=False):
        """A connection under the application's role, and the wiki's id."""
        with psycopg.connect(self.store.database.url) as connection:
            connection.execute("SET search_path = pincite")
            if not as_owner:
                connection.execute("SELECT set_config('role', name, false) FROM roles WHERE purpose = 'app'")
            wiki_id = connection.execute("SELECT wiki_id FROM wikis WHERE name = %s", [self.name]).fetchone()[0]
            connection.commit()
            yield connection, wiki_id

    def row_counts(self):
        """For every table of the schema, so that a new table cannot escape the tests."""
        with self.sql() as (connection, wiki_id):
            tables = connection.execute(
                "SELECT table_name FROM information_schema.columns JOIN information_schema.tables "
                "USING (table_schema, table_name) "
                "WHERE table_schema = 'pincite' AND column_name = 'wiki_id' AND table_type = 'BASE TABLE'"
            ).fetchall()
            count = "SELECT count(*) FROM {} WHERE wiki_id = %s"
            return {table: connection.execute(count.format(table), [wiki_id]).fetchone()[0] for (table,) in tables}
