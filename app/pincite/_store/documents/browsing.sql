-- name: described
-- What a list shows of each document `d`. Its status is the worst of its claims' and its broken pins'.
SELECT d.name, d.current_revision AS revision, r.*, s.*
FROM listed d,
LATERAL (
    SELECT title, author, created_at FROM revisions r
    WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision) LIMIT 1
) r,
LATERAL (
    SELECT count(claim) AS claims, coalesce(array_agg(DISTINCT status), '{}') AS statuses FROM (
        SELECT claim, status FROM claim_status c
        WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision)
        UNION ALL
        SELECT claim, status FROM citation_status c
        WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision)
          AND claim IS NULL AND status IN ('stale', 'retracted')
    ) parts
) s

-- name: by_name
WITH listed AS (
    SELECT * FROM documents d
    WHERE (wiki_id, kind) = (%(wiki)s, %(kind)s) AND kind <> 'answer' AND name > %(after)s::text AND archived_at IS NULL
      AND (strpos(lower(name COLLATE "default"), lower(%(words)s)) > 0 OR strpos(array_to_string(link_keys, ' '), %(key)s) > 0 OR (
          SELECT strpos(lower(concat_ws(' ', subject, predicate, object) COLLATE "default"), lower(%(words)s)) > 0
          FROM edges e WHERE d.kind = 'edge' AND (e.wiki_id, e.document_id) = (d.wiki_id, d.document_id)
      ))
    ORDER BY name LIMIT %(limit)s
)
-- include: described
ORDER BY d.name

-- name: backlinks
WITH linking AS MATERIALIZED (
    SELECT wiki_id, document_id, name, archived_at, current_revision FROM documents
    WHERE kind = 'page' AND links_to && (SELECT array_append(link_keys, '/' || name) FROM documents WHERE (name, kind, wiki_id) = (%(slug)s, 'page', %(wiki)s))
), listed AS (
    SELECT * FROM linking WHERE wiki_id = %(wiki)s AND archived_at IS NULL AND name > %(after)s::text AND name <> %(slug)s
    ORDER BY name LIMIT %(limit)s
)
-- include: described
ORDER BY d.name

-- name: linked
WITH linked AS MATERIALIZED (
    SELECT wiki_id, name, link_keys, archived_at FROM documents WHERE kind = 'page' AND link_keys && %(keys)s::text[]
)
SELECT name, link_keys FROM linked WHERE wiki_id = %(wiki)s AND archived_at IS NULL ORDER BY name

-- name: document
SELECT current_revision, archived_at FROM documents WHERE (name, kind, wiki_id) = (%(name)s, %(kind)s, %(wiki)s) AND kind <> 'answer'

-- name: revisions
SELECT r.revision, r.title, r.author, r.model, r.created_at
FROM documents d, LATERAL (
    SELECT * FROM revisions r
    WHERE (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id) AND r.revision < %(before)s::bigint
    ORDER BY r.revision DESC LIMIT %(limit)s
) r
WHERE (d.name, d.kind, d.wiki_id) = (%(slug)s, 'page', %(wiki)s)
ORDER BY r.revision DESC

-- name: sources
SELECT v.* FROM (
    SELECT * FROM sources
    WHERE wiki_id = %(wiki)s AND source_name > %(after)s::text AND archived_at IS NULL AND excerpt_of IS NULL
      AND strpos(lower(source_name COLLATE "default"), lower(%(words)s)) > 0
    ORDER BY source_name LIMIT %(limit)s
) s, LATERAL (
    SELECT source_name AS id, version, sha256, title, media_type, created_at, retracted_at FROM version_status v
    WHERE (v.wiki_id, v.source_id, v.version) = (s.wiki_id, s.source_id, s.current_version) LIMIT 1
) v
ORDER BY id

-- name: source
SELECT name_of(wiki_id, source_id) AS id, version, sha256, title, media_type, created_at, retracted_at FROM version_status
WHERE wiki_id = %(wiki)s AND source_id = ANY (ARRAY[(SELECT source_id FROM source_called(%(wiki)s, %(source)s)), id_of_document(%(source)s)])
ORDER BY source_id = id_of_document(%(source)s), version DESC LIMIT 1
