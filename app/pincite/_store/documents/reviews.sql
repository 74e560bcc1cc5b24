-- name: lock_queue
-- A new page has no row to lock, and the application's role may take no advisory lock of its own.
SELECT lock_wiki(%(wiki)s, true)

-- name: undecided
(SELECT true FROM decisions d WHERE (d.wiki_id, d.hold_id) = (h.wiki_id, h.hold_id)) IS NULL

-- name: same
SELECT hold_id FROM holds h
WHERE (slug, wiki_id, base_revision, base_was_live) = (%(slug)s, %(wiki)s, %(revision)s, %(live)s)
  AND (bytes, structured) = (%(bytes)s, %(structured)s) AND locked IS NOT DISTINCT FROM %(locked)s::jsonb
  AND json_claims IS NOT DISTINCT FROM %(json_claims)s::jsonb AND coalesce(seen = %(seen)s::jsonb, true) AND
-- include: undecided
LIMIT 1

-- name: replace_imported
-- What an earlier import held of a file gives way to what the file says now.
INSERT INTO decisions (wiki_id, hold_id, outcome, author)
SELECT wiki_id, hold_id, 'replaced', %(author)s FROM holds h WHERE (slug, wiki_id, path) = (%(slug)s, %(wiki)s, %(path)s::text)
ON CONFLICT DO NOTHING

-- name: add
INSERT INTO holds (
    wiki_id, slug, bytes, structured, base_revision, base_was_live, modes, why, findings, path, locked, json_claims, seen, author,
    is_compiled, model
)
VALUES (%(wiki)s, %(slug)s, %(bytes)s, %(structured)s, %(revision)s, %(live)s, %(modes)s::text[], %(why)s::text[],
        %(findings)s::jsonb, %(path)s, %(locked)s::jsonb, %(json_claims)s::jsonb, %(seen)s::jsonb, %(author)s,
        %(is_compiled)s, %(model)s)
RETURNING hold_id

-- name: summary
h.hold_id AS id, h.slug, h.modes, h.why, h.base_revision, h.author, h.model, h.created_at, coalesce(x.outcome, 'held') AS state,
x.reason, x.revision, x.author AS decided_by, x.created_at AS decided_at,
x.outcome IS NULL AND (h.base_was_live <> (d.document_id IS NOT NULL AND d.archived_at IS NULL) OR (
    SELECT true FROM revisions r
    WHERE (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id) AND r.revision > h.base_revision AND NOT r.only_moves_markers
    LIMIT 1
) IS NOT NULL) AS outdated
FROM holds h
LEFT JOIN LATERAL (SELECT * FROM decisions x WHERE (x.wiki_id, x.hold_id) = (h.wiki_id, h.hold_id) LIMIT 1) x ON true
LEFT JOIN LATERAL (SELECT * FROM documents d WHERE (d.name, d.kind, d.wiki_id) = (h.slug, 'page', h.wiki_id) LIMIT 1) d ON true

-- name: find
SELECT h.bytes, h.structured, h.findings, h.path, h.locked, h.json_claims, h.base_was_live, h.seen, h.is_compiled,
coalesce(d.current_revision, 0) AS current_revision, (
    SELECT body FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, h.base_revision)
) AS base_markdown,
-- include: summary
WHERE (h.wiki_id, h.hold_id) = (%(wiki)s, %(id)s::bigint)

-- name: list
SELECT
-- include: summary
WHERE h.wiki_id = %(wiki)s AND h.hold_id > %(after)s::bigint AND (%(every)s OR x.outcome IS NULL)
ORDER BY h.hold_id
LIMIT %(limit)s

-- name: rejected
SELECT
-- include: summary
WHERE h.wiki_id = %(wiki)s AND x.outcome = 'rejected'
  AND (%(slug)s::text IS NULL OR h.slug = %(slug)s::text)
  AND (%(authors)s::text[] IS NULL OR h.author = ANY (%(authors)s::text[]))
  AND NOT (%(unanswered)s AND EXISTS (
      SELECT FROM (
          SELECT author, created_at FROM holds later WHERE (later.slug, later.wiki_id) = (h.slug, h.wiki_id)
          UNION ALL
          SELECT author, created_at FROM revisions r
          WHERE (r.wiki_id, r.document_id) = (d.wiki_id, d.document_id) AND NOT r.only_moves_markers
      ) written
      WHERE written.author = ANY (%(authors)s::text[]) AND written.created_at > x.created_at
  ))
ORDER BY x.created_at DESC
LIMIT %(limit)s

-- name: versions_then
SELECT coalesce(jsonb_object_agg(name_of(%(wiki)s, source_id), version), '{}') FROM (
    SELECT source_id, max(version) AS version FROM versions WHERE wiki_id = %(wiki)s AND created_at <= %(moment)s GROUP BY source_id
) versions

-- name: decide
INSERT INTO decisions (wiki_id, hold_id, outcome, reason, revision, author)
VALUES (%(wiki)s, %(id)s, %(outcome)s, %(reason)s, %(revision)s, %(author)s)
ON CONFLICT DO NOTHING
RETURNING hold_id

-- name: overrides
SELECT claim_id, rule FROM overrides WHERE (wiki_id, document_id) = (%(wiki)s, %(document)s)

-- name: add_overrides
INSERT INTO overrides (wiki_id, document_id, claim_id, rule, reason, author)
SELECT %(wiki)s, %(document)s, pair ->> 0, pair ->> 1, %(reason)s, %(author)s FROM jsonb_array_elements(%(pairs)s::jsonb) pair

-- name: carry_overrides
INSERT INTO overrides (wiki_id, document_id, claim_id, rule, reason, author)
SELECT o.wiki_id, o.document_id, moved.value, o.rule, o.reason, o.author
FROM jsonb_each_text(%(moved)s::jsonb) moved JOIN overrides o ON o.claim_id = moved.key
WHERE (o.wiki_id, o.document_id) = (%(wiki)s, %(document)s)
ON CONFLICT DO NOTHING
