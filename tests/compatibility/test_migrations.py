"""A stored schema is only upgraded by a new migration, so nothing that makes one may change without it."""

import ast
import hashlib
from contextlib import closing

import psycopg

from pincite._store.database import connections, resources, schema
from pincite._store.database.endpoint import Endpoint

# For each revision: the digest of its own files, and of sql/ as it stood then. Add a line; never change one.
DIGESTS = {
    "0001": ("ee330dcfa17a4666", "4ee891e6ca24b929"),
    "0002": ("8ee3122c0e958480", "0bf448b66611047c"),
    "0003": ("e4c7a4101e52cbbd", "0bf448b66611047c"),
    "0004": ("df394ae39279ba00", "9ae7d0b00cd33fd6"),
    "0005": ("9cdf9f4e4f4ba0c1", "1b8ec7da6cc0c300"),
    "0006": ("09cbfec8a4a5e66f", "be3cdbd01ff0e974"),
    "0007": ("bc7eabfcb3400ea1", "c64b660ba4a7fd02"),
    "0008": ("20ab833d9e3fbb7d", "8d85997758a2fd1e"),
    "0009": ("7000772a38f8073d", "8d85997758a2fd1e"),
    "0010": ("1b1ed0b017ec41bc", "8d85997758a2fd1e"),
    "0011": ("e909bc5708e762ad", "8d85997758a2fd1e"),
    "0012": ("6c91a3cb9cd1ced3", "8d85997758a2fd1e"),
    "0013": ("5f3b2a8833e0b447", "8d85997758a2fd1e"),
    "0014": ("85094ff719cac632", "8d85997758a2fd1e"),
    "0015": ("704c7dd60dccaf1b", "8d85997758a2fd1e"),
    "0016": ("2b275901554c9891", "8d85997758a2fd1e"),
    "0017": ("60e07b47a54669b3", "8d85997758a2fd1e"),
    "0018": ("718b36c87bfc9df9", "8d85997758a2fd1e"),
    "0019": ("80343a67577be0c9", "8d85997758a2fd1e"),
    "0020": ("6ce58d88ecdfa363", "8d85997758a2fd1e"),
    "0021": ("963c1f9c0da93d60", "8d85997758a2fd1e"),
    "0022": ("bce4018fe58ee9ab", "8d85997758a2fd1e"),
    "0023": ("6f4cbfe0982c3710", "8d85997758a2fd1e"),
    "0024": ("e41b10c3c2e21c40", "8d85997758a2fd1e"),
}

# Each page, and the keys that its wikilinks had under the release that brought schema 0003.
LINKS = {
    "[[Refund Policy|the rules]] and [[refund-policy]].": ["refund-policy"],
    "[[wiki/concepts/Fees.md#Late fees]] [[#Own heading]]": [
        "fees",
        "wikiconceptsfeesmd",
        "wikiconceptsfeesmdlate-fees",
    ],
    "[[Cafe\u0301 笔记!]] [[?]] [[two\nlines]]": ["?", "café-笔记", "two-lines"],
    f"[[{'x' * 400}]]": ["x" * 300],
    "`[[a]]` ``[[b]] ` [[c]]`` ` [[kept]]": ["kept"],
    "```\n[[a]]\n```\n\n    [[b]]\n\n> ~~~\n> [[c]]\n> ~~~\n\n- item\n\n    [[kept]]\n": ["kept"],
    "[[kept]]\n\n```\n[[never closed]]\n": ["kept"],
    "\ufeff---\r\nrelated: '[[a]]'\r\n---\r\n# [[kept]]\r\n\r\n    [[b]]\r[[also]]": ["also", "kept"],
    "<!-- [[a]]\n\n[[b]] --> [[kept]] `<!--` [[also]] `-->` <!-- [[open]]": ["also", "kept", "open"],
    "<think>\n```\n[[a]]\n</think>\n[[kept]]\n\n<THINKING>[[b]]": ["kept"],
    "<think>[[a]]</think>\n---\ntitle: '[[b]]'\n---\n[[kept]]": ["kept"],
    "[[a]]\n</think>\n[[kept]]": ["kept"],
    "Text.[^1]\n\n[^1]: [[a]]\n[[b]]\n\n    [[c]]\n\n[[kept]]": ["kept"],
    "![[a.png]] \\[[b]] ^[c.md [d]] ^[[e]] \\![[kept]] \\\\[[also]]": ["also", "kept"],
    "| [[head]] | b |\n|---|---|\n| [[cell\\|x]] | [[bare|y]] | [[extra]] |\n": ["bare", "cell", "extra", "head"],
    "<div>\n[[kept]]\n</div>\n\n[label]: [[also]]\n\n## See also\n\n> - [[last]]": ["also", "kept", "last"],
    "No link.": [],
}
ADD_PAGE = """
WITH page AS (
    INSERT INTO documents (wiki_id, kind, name, current_revision) VALUES (1, %s, %s, 2) RETURNING document_id
)
INSERT INTO revisions (wiki_id, document_id, revision, body, author)
SELECT 1, document_id, number, body, 'me' FROM page, (VALUES (1, '[[earlier]]'), (2, %s)) t (number, body)
"""


def digest(paths):
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)).hexdigest()[:16]


def test_no_migration_is_edited():
    found = {name: digest(sorted((resources.MIGRATIONS / "versions").glob(f"{name}_*"))) for name in schema.REVISIONS}
    assert found == {name: own for name, (own, _) in DIGESTS.items()}


def test_a_change_to_the_views_or_triggers_comes_with_a_migration():
    assert digest(resources.SQL / f"{name}.sql" for name in schema.SCRIPTS) == DIGESTS[schema.REVISIONS[-1]][1]


def test_no_migration_imports_the_package():
    """The package changes, and what a released migration does must not."""
    imported = set()
    for path in resources.MIGRATIONS.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add("." if node.level else node.module.partition(".")[0])
    assert "alembic" in imported
    assert not imported & {"pincite", "importlib", "."}


def test_an_upgrade_from_the_first_schema_finds_the_links_of_each_page(empty_database):
    pages = [*LINKS] * 15  # more than one batch
    with closing(Endpoint(empty_database)) as endpoint, endpoint.engine.begin() as connection:
        schema.migrate(connection, "0001")
        connection.exec_driver_sql("INSERT INTO wikis (name, contract, policy) VALUES ('w', 'source-files', '{}')")
        connection.exec_driver_sql(ADD_PAGE, [("page", f"p{number}", body) for number, body in enumerate(pages)])
        connection.exec_driver_sql(ADD_PAGE, ("edge", "e", "[[In an edge]]"))

    connections.upgrade(empty_database)

    with psycopg.connect(empty_database) as connection:
        found = dict(connection.execute("SELECT name, links_to FROM pincite.documents").fetchall())
    assert found == {"e": []} | {f"p{number}": LINKS[body] for number, body in enumerate(pages)}
