-- name: waiting_wikis
SELECT name FROM wikis_to_publish

-- name: is_behind
SELECT true FROM wikis_to_publish WHERE wiki_id = %(wiki)s

-- name: lock
SELECT lock_feed(%(wiki)s)

-- name: publish
SELECT publish_events(%(wiki)s, %(most)s)

-- name: find
SELECT event_id, name, position FROM events WHERE name = %(name)s AND wiki_id + 0 = %(wiki)s AND position IS NOT NULL

-- name: last
SELECT name FROM events WHERE wiki_id = %(wiki)s AND position IS NOT NULL ORDER BY position DESC LIMIT 1

-- name: readable_answers
-- Those of the event `e` that were written by one of `authors`, or all if that is null.
LATERAL (
    SELECT CASE WHEN %(authors)s::text[] IS NULL THEN e.answers ELSE ARRAY(
        SELECT id FROM unnest(e.answers) id
        WHERE (SELECT author FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (e.wiki_id, id, 1)) = ANY (%(authors)s::text[])
    ) END AS answers OFFSET 0
) readable

-- name: described
-- The document `listed.id`, with whom it was for.
LATERAL (
    SELECT d.kind, d.name AS id, a.user_id AS user, a.conversation, a.external_id
    FROM documents d LEFT JOIN answers a USING (wiki_id, document_id) WHERE (d.wiki_id, d.document_id) = (e.wiki_id, listed.id) LIMIT 1
) d

-- name: read
SELECT e.name AS id, e.type, e.created_at AS timestamp, name_of(e.wiki_id, e.source_id) AS source, e.version,
       name_of(e.wiki_id, e.superseded_by) AS superseded_by, e.erased, e.hold_id AS review, e.claim_id AS claim, e.score,
       (SELECT slug FROM holds h WHERE (h.wiki_id, h.hold_id) = (e.wiki_id, e.hold_id)),
       jsonb_build_object('pages', cardinality(e.pages), 'answers', cardinality(readable.answers), 'edges', cardinality(e.edges)) AS counts,
       (
           SELECT coalesce(jsonb_agg(d ORDER BY place), '[]')
           FROM unnest(e.pages[:%(most)s] || e.edges[:%(most)s] || readable.answers[:%(most)s]) WITH ORDINALITY listed (id, place),
           -- include: described
       ) AS documents
FROM events e,
-- include: readable_answers
WHERE e.wiki_id = %(wiki)s AND e.position > %(after)s AND (%(with_drafts)s OR e.hold_id IS NULL)
  AND (e.claim_id IS NULL OR cardinality(readable.answers) = cardinality(e.answers))
ORDER BY e.position LIMIT %(limit)s

-- name: affected
SELECT d.*, listed.place FROM events e, LATERAL (
    SELECT * FROM unnest(e.pages || e.edges || e.answers) WITH ORDINALITY listed (id, place)
    WHERE place > %(after)s AND (%(authors)s::text[] IS NULL OR place <= cardinality(e.pages) + cardinality(e.edges) OR (
        SELECT author FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (e.wiki_id, id, 1)
    ) = ANY (%(authors)s::text[]))
    ORDER BY place LIMIT %(limit)s
) listed,
-- include: described
WHERE e.event_id = %(event)s
ORDER BY listed.place
