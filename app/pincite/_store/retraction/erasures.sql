-- name: texts
-- One version for each text that the source has had, and that it or a copy still holds.
-- Excerpts share their bytes, and each has its own text.
SELECT DISTINCT ON (plain_sha256, excerpt) source_id, version FROM copies, substring(source_id FROM '^~excerpt/.*') excerpt
WHERE wiki_id = %(wiki)s AND original = ANY (originals_of(%(wiki)s, %(source)s)) AND erased_at IS NULL
ORDER BY plain_sha256, excerpt, version DESC

-- name: details
SELECT v.title, v.doi, coalesce(v.metadata ->> 'doi', v.metadata ->> 'DOI') AS metadata_doi, v.url
FROM copies c JOIN versions v USING (wiki_id, source_id, version) WHERE (c.wiki_id, c.original) = (%(wiki)s, %(source)s)
UNION
SELECT NULL, doi, notice_doi, NULL FROM notices WHERE (wiki_id, source_id) = (%(wiki)s, %(source)s)

-- name: reasons
SELECT DISTINCT reason FROM (
    SELECT wiki_id, reason FROM retractions
    UNION ALL SELECT wiki_id, reason FROM reinstatements
    UNION ALL SELECT wiki_id, reason FROM notices
    UNION ALL SELECT wiki_id, reason FROM decisions
    UNION ALL SELECT wiki_id, reason FROM overrides
    UNION ALL SELECT wiki_id, reason FROM claim_decisions
    UNION ALL SELECT wiki_id, reason FROM handlings
) given
WHERE wiki_id = %(wiki)s AND reason IS NOT NULL

-- name: erase
SELECT * FROM erase_source(%(wiki)s, %(source)s, %(reason)s, %(author)s, %(spared_rules)s::text[], %(quoting)s::text[])

-- name: destroyed
SELECT count(*) FILTER (WHERE NOT starts_with(source_id, '~document/')) AS versions, coalesce(sum((
    SELECT count(*) FROM spans s WHERE (s.wiki_id, s.source_id, s.version) = (v.wiki_id, v.source_id, v.version) AND NOT whole
)), 0)::integer AS quotes, coalesce(array_agg(DISTINCT source_id::text) FILTER (WHERE version = current_version), '{}') AS current
FROM version_status v WHERE wiki_id = %(wiki)s AND erased_at = %(moment)s

-- name: revisions
SELECT d.kind, d.name, r.revision, concat_ws(E'\n\n', r.body, r.question, r.metadata, r.findings) AS text
FROM jsonb_array_elements(%(keys)s::jsonb) k,
LATERAL (
    SELECT * FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (%(wiki)s, (k ->> 0)::bigint, (k ->> 1)::integer) LIMIT 1
) r,
LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (r.wiki_id, r.document_id) LIMIT 1) d

-- name: versions
SELECT 'source' AS kind, v.source_id AS name, v.version AS revision, concat_ws(E'\n\n', v.title, v.text, v.metadata, v.doi, v.url) AS text
FROM jsonb_array_elements(%(keys)s::jsonb) k,
LATERAL (SELECT * FROM versions v WHERE (v.wiki_id, v.source_id, v.version) = (%(wiki)s, k ->> 0, (k ->> 1)::integer) LIMIT 1) v

-- name: refusal
SELECT refusal_id AS id, ''::bytea AS bytes, concat_ws(E'\n\n', body, question, refs, findings) AS text FROM refusals
WHERE wiki_id = %(wiki)s AND refusal_id > coalesce(%(after)s::bigint, 0) ORDER BY refusal_id LIMIT %(limit)s

-- name: draft
SELECT hold_id AS id, bytes, concat_ws(E'\n\n', findings, locked, json_claims) AS text FROM holds
WHERE wiki_id = %(wiki)s AND hold_id > coalesce(%(after)s::bigint, 0) ORDER BY hold_id LIMIT %(limit)s

-- name: file
SELECT path AS id, bytes, '' AS text FROM companions
WHERE wiki_id = %(wiki)s AND path > coalesce(%(after)s::text, '') ORDER BY path LIMIT %(limit)s

-- name: add_repeats
INSERT INTO repeats (wiki_id, retraction_id, kind, name, revisions)
SELECT %(wiki)s, %(retraction)s, r.* FROM jsonb_to_recordset(%(rows)s::jsonb) r (kind text, id text, revisions integer[])

-- name: repeats
SELECT kind, CASE kind WHEN 'source' THEN name_of(wiki_id, name) ELSE name END AS id, revisions
FROM repeats WHERE (wiki_id, retraction_id) = (%(wiki)s, %(retraction)s) ORDER BY kind, name

-- name: sources
SELECT source_name FROM version_status
WHERE wiki_id = %(wiki)s AND erased_at IS NOT NULL AND version = current_version AND archived_at IS NULL
  AND source_name = name_of(wiki_id, source_id)  -- so not an excerpt
ORDER BY source_name

-- name: lock_vectors
LOCK TABLE vectors IN SHARE ROW EXCLUSIVE MODE

-- name: forget_unused_vectors
-- A vector outlives its entry, so those of the source's earlier versions can only be known as unused.
DELETE FROM vectors v
WHERE wiki_id = %(wiki)s AND (SELECT true FROM entries e WHERE (e.digest, e.wiki_id) = (v.digest, v.wiki_id) LIMIT 1) IS NULL

-- name: drop_wiki
SELECT drop_wiki(%(wiki)s, %(author)s)

-- name: holders
SELECT DISTINCT source_id FROM copies WHERE (wiki_id, original) = (%(wiki)s, %(source)s) AND erased_at IS NULL
