-- name: versions
SELECT source_id AS id, version AS number, length FROM versions
WHERE wiki_id = %(wiki)s AND (source_id, version) > (%(id)s, %(number)s::integer)
ORDER BY source_id, version
LIMIT %(limit)s

-- name: revisions
SELECT document_id AS id, revision AS number, octet_length(body) AS length FROM revisions
WHERE wiki_id = %(wiki)s AND (document_id, revision) > (%(id)s::bigint, %(number)s::integer)
ORDER BY document_id, revision
LIMIT %(limit)s
