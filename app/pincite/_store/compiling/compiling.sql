-- name: reply
SELECT reply FROM compile_replies WHERE (wiki_id, subject, digest) = (%(wiki)s, %(subject)s, %(digest)s)

-- name: keep_reply
INSERT INTO compile_replies VALUES (%(wiki)s, %(subject)s, %(digest)s, %(reply)s) ON CONFLICT DO NOTHING

-- name: forget_replies
DELETE FROM compile_replies WHERE (wiki_id, subject) = (%(wiki)s, %(subject)s)

-- name: sources
-- Those that are in force, with their last readings.
SELECT s.source_id AS id, s.source_name AS name, s.current_version AS version, r.version AS version_read, r.reading
FROM sources s
CROSS JOIN LATERAL (
    SELECT retracted_at FROM version_status v WHERE (v.wiki_id, v.source_id, v.version) = (s.wiki_id, s.source_id, s.current_version) LIMIT 1
) v
LEFT JOIN LATERAL (SELECT * FROM compile_readings r WHERE (r.wiki_id, r.source_id) = (s.wiki_id, s.source_id) LIMIT 1) r ON true
WHERE s.wiki_id = %(wiki)s AND s.archived_at IS NULL AND s.excerpt_of IS NULL AND v.retracted_at IS NULL
  AND s.source_id NOT IN (SELECT source_id FROM superseded WHERE wiki_id = %(wiki)s)
ORDER BY s.source_name

-- name: keep_reading
INSERT INTO compile_readings VALUES (%(wiki)s, %(source)s, %(version)s, %(reading)s::jsonb)
ON CONFLICT (wiki_id, source_id) DO UPDATE SET (version, reading) = (excluded.version, excluded.reading)

-- name: concepts
SELECT name, slug FROM compile_concepts WHERE wiki_id = %(wiki)s ORDER BY name

-- name: keep_concepts
INSERT INTO compile_concepts SELECT %(wiki)s, key, value FROM jsonb_each_text(%(slugs)s::jsonb) ON CONFLICT DO NOTHING

-- name: pages
-- Every page that there has been. A repin that only moves markers is no edit.
SELECT d.name AS slug, d.current_revision AS revision, d.archived_at IS NULL AS is_live, d.link_keys, (
    SELECT title FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision)
), (
    SELECT true FROM revisions r WHERE (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id) AND NOT (r.is_compiled OR r.is_repin) LIMIT 1
) IS NOT NULL AS is_edited
FROM documents d WHERE (d.wiki_id, d.kind) = (%(wiki)s, 'page') AND d.current_revision > 0 ORDER BY d.name

-- name: setbacks
-- For each live page, a label for those of its citations that no longer hold, and their sources.
SELECT d.name AS slug, d.current_revision || ' ' || md5(c.labels) AS label, c.sources
FROM (SELECT DISTINCT document_id, revision FROM suspect_citations(%(wiki)s)) s, LATERAL (
    SELECT * FROM documents d
    WHERE (d.wiki_id, d.document_id, d.current_revision, d.kind) = (%(wiki)s, s.document_id, s.revision, 'page') AND d.archived_at IS NULL LIMIT 1
) d, LATERAL (
    SELECT string_agg(citation || status, ' ' ORDER BY citation) AS labels, array_agg(DISTINCT source_id::text) AS sources FROM citation_status c
    WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision) AND status IN ('stale', 'retracted')
) c
WHERE c.labels IS NOT NULL

-- name: states
SELECT p.slug, p.given, p.settled, p.is_emptied, p.draft_given, p.draft_settled, EXISTS (
    SELECT FROM documents d JOIN revisions r USING (wiki_id, document_id)
    WHERE p.draft_sha256 IS NOT NULL AND (d.name, d.kind, d.wiki_id) = (p.slug, 'page', p.wiki_id) AND r.revision > p.draft_base
      AND sha256(convert_to(r.body, 'UTF8')) = p.draft_sha256
) AS has_landed, (
    SELECT max(hold_id) FROM holds h
    WHERE p.draft_sha256 IS NOT NULL AND (h.slug, h.wiki_id, h.base_revision) = (p.slug, p.wiki_id, p.draft_base) AND sha256(h.bytes) = p.draft_sha256
) AS hold_id
FROM compile_pages p WHERE p.wiki_id = %(wiki)s

-- name: settle
INSERT INTO compile_pages (wiki_id, slug, given, settled, is_emptied) VALUES (%(wiki)s, %(slug)s, %(given)s::jsonb, %(settled)s, %(is_emptied)s)
ON CONFLICT (wiki_id, slug) DO UPDATE
SET (given, settled, is_emptied) = (excluded.given, excluded.settled, excluded.is_emptied),
    (draft_given, draft_settled, draft_sha256, draft_base) = (NULL, NULL, NULL, NULL)

-- name: announce_draft
INSERT INTO compile_pages (wiki_id, slug, draft_given, draft_settled, draft_sha256, draft_base)
VALUES (%(wiki)s, %(slug)s, %(given)s::jsonb, %(settled)s, sha256(convert_to(%(markdown)s, 'UTF8')), %(base)s)
ON CONFLICT (wiki_id, slug) DO UPDATE
SET (draft_given, draft_settled, draft_sha256, draft_base) = (excluded.draft_given, excluded.draft_settled, excluded.draft_sha256, excluded.draft_base)

-- name: replace_held
-- What an earlier run had held of a page gives way to what this one makes of it.
INSERT INTO decisions (wiki_id, hold_id, outcome, author)
SELECT wiki_id, hold_id, 'replaced', %(author)s FROM holds
WHERE (slug, wiki_id) = (%(slug)s, %(wiki)s) AND is_compiled AND hold_id IS DISTINCT FROM %(kept)s::bigint
ON CONFLICT DO NOTHING

-- name: was_rejected
SELECT true FROM holds h JOIN decisions d USING (wiki_id, hold_id)
WHERE (h.slug, h.wiki_id, h.base_revision, h.bytes) = (%(slug)s, %(wiki)s, %(base)s, convert_to(%(markdown)s, 'UTF8')) AND d.outcome = 'rejected'

-- name: linking_to_archived
SELECT d.name FROM documents d
WHERE (d.wiki_id, d.kind) = (%(wiki)s, 'page') AND d.archived_at IS NULL AND d.links_to && ARRAY(
    SELECT unnest(link_keys) FROM documents WHERE (wiki_id, kind) = (%(wiki)s, 'page') AND archived_at IS NOT NULL
)
ORDER BY d.name
