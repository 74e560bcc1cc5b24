"""The web app's sessions, and what backlinks and the overview are read from."""

from pathlib import Path

from alembic import op

from pincite._core.contracts import contract_named
from pincite._core.markdown.pages import parse_page
from pincite._core.markdown.wikilinks import linked_keys

revision = "0003"
down_revision = "0002"

_LINKING = """
SELECT d.wiki_id, d.document_id, d.name, r.body, w.contract
FROM documents d
JOIN revisions r ON (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision)
JOIN wikis w ON w.wiki_id = d.wiki_id
WHERE (d.wiki_id, d.document_id) > (%s, %s) AND d.kind = 'page' AND strpos(r.body, '[[') > 0
ORDER BY d.wiki_id, d.document_id
LIMIT 200
"""


def upgrade() -> None:
    connection = op.get_bind()
    script = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
    connection.exec_driver_sql(script, execution_options={"no_parameters": True})
    after = 0, 0
    while pages := connection.exec_driver_sql(_LINKING, after).all():
        for page in pages:
            keys = linked_keys(parse_page(page.name, page.body.encode(), contract_named(page.contract)))
            after = page.wiki_id, page.document_id
            connection.exec_driver_sql(
                "UPDATE documents SET links_to = %s::text[] WHERE (wiki_id, document_id) = (%s, %s)", (keys, *after)
            )
