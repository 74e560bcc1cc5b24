-- name: list
SELECT name AS slug, title, revision, author, model, created_at
FROM revision_status
WHERE wiki_id = %(wiki)s AND kind = %(kind)s AND is_current AND name > %(after)s::text
ORDER BY name
LIMIT %(limit)s

-- name: archive
UPDATE documents SET archived_at = coalesce(archived_at, statement_timestamp()),
                     path = CASE WHEN NOT %(pruned)s THEN path END
WHERE (wiki_id, kind, name) = (%(wiki)s, %(kind)s, %(name)s)
RETURNING document_id
