-- name: revision
SELECT r.*, d.name, d.archived_at
FROM documents d
JOIN revisions r ON (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id)
                AND r.revision = coalesce(%(revision)s::integer, d.current_revision)
WHERE (d.wiki_id, d.kind, d.name) = (%(wiki)s, %(kind)s, %(name)s)

-- name: claims
SELECT * FROM claim_status WHERE (wiki_id, document_id, revision) = (%(wiki)s, %(document)s, %(revision)s) ORDER BY claim

-- name: citations
SELECT c.*, r.created_at
FROM citation_status c JOIN revisions r USING (wiki_id, document_id, revision)
WHERE (wiki_id, document_id, revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY c.citation

-- name: list
SELECT name AS slug, name AS id, title, question, revision, author, created_at
FROM revision_status
WHERE wiki_id = %(wiki)s AND kind = %(kind)s AND is_current AND name > %(after)s::text
ORDER BY name
LIMIT %(limit)s

-- name: archive
UPDATE documents SET archived_at = coalesce(archived_at, statement_timestamp())
WHERE (wiki_id, kind, name) = (%(wiki)s, %(kind)s, %(name)s)
RETURNING document_id
