-- name: list
-- It starts from the sources, as the audits do: see sql/reports.sql.
WITH covered AS (
    SELECT source_id, version FROM copies
    WHERE %(source)s::text IS NOT NULL AND wiki_id = %(wiki)s AND original = ANY (originals_of(%(wiki)s, %(source)s))
), candidates AS (
    SELECT d.* FROM (SELECT DISTINCT document_id FROM suspect_citations(%(wiki)s)) s,
    LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (%(wiki)s, s.document_id) LIMIT 1) d
    WHERE d.kind = 'answer' AND d.name > %(after)s::text AND (%(source)s IS NULL OR d.document_id IN (SELECT unnest(ARRAY(
        SELECT c.document_id FROM covered v, citations_of(%(wiki)s, v.source_id, v.version) c
    ))))
    ORDER BY d.name OFFSET 0
), found AS (
    SELECT d.wiki_id, d.document_id, d.name, k.user_id, k.conversation, k.external_id, h.handled_by, h.handled_at, h.handled_note, c.*
    FROM candidates d
    LEFT JOIN LATERAL (SELECT * FROM handled_answers h WHERE (h.wiki_id, h.document_id) = (d.wiki_id, d.document_id) LIMIT 1) h ON true,
    -- An erased answer has nobody left to tell.
    LATERAL (
        SELECT * FROM askers k
        WHERE (k.wiki_id, k.document_id) = (d.wiki_id, d.document_id) AND k.erased_at IS NULL AND (h.handled_at IS NOT NULL) = %(handled)s
        LIMIT 1
    ) k,
    LATERAL (
        SELECT min(status) AS status, jsonb_agg(DISTINCT jsonb_build_object(  -- 'retracted' sorts before 'stale'
            'source_id', name_of(wiki_id, source_id), 'cause', CASE status WHEN 'retracted' THEN status ELSE cause END, 'reason', retraction_reason
        )) AS causes
        FROM citation_status c
        WHERE (c.wiki_id, c.document_id, c.revision) = (k.wiki_id, k.document_id, 1) AND status IN ('retracted', 'stale')
        HAVING bool_or(%(source)s IS NULL OR (c.source_id, c.version) IN (SELECT * FROM covered))
    ) c
    ORDER BY d.name LIMIT %(limit)s
)
SELECT f.*, r.*, f.name AS id, f.user_id AS "user", md5(setbacks_of(f.wiki_id, f.document_id)::text) AS etag,
       f.handled_at IS NULL AND (
           SELECT handled FROM handlings l WHERE (l.wiki_id, l.document_id) = (f.wiki_id, f.document_id) ORDER BY handling_id DESC LIMIT 1
       ) IS TRUE AS came_back
FROM found f, LATERAL (
    SELECT question, left(body, 200) AS opening, created_at FROM revisions r
    WHERE (r.wiki_id, r.document_id, r.revision) = (f.wiki_id, f.document_id, 1) LIMIT 1
) r
ORDER BY f.name

-- name: states
SELECT d.name AS id, d.document_id, setbacks, md5(setbacks::text) AS etag,
       (SELECT erased_at IS NOT NULL FROM askers k WHERE (k.wiki_id, k.document_id) = (d.wiki_id, d.document_id)) AS is_erased,
       (SELECT handled_note FROM handled_answers h WHERE (h.wiki_id, h.document_id) = (d.wiki_id, d.document_id))
FROM unnest(%(answers)s::text[]) given (id),
LATERAL (SELECT * FROM documents d WHERE (d.name, d.kind, d.wiki_id) = (given.id COLLATE "C", 'answer', %(wiki)s) LIMIT 1) d,
setbacks_of(d.wiki_id, d.document_id) setbacks

-- name: add
INSERT INTO handlings (wiki_id, document_id, handled, setbacks, reason, author)
SELECT %(wiki)s, document_id, %(handled)s, setbacks, %(note)s, %(author)s
FROM jsonb_to_recordset(%(rows)s::jsonb) r (document_id bigint, setbacks text[])
