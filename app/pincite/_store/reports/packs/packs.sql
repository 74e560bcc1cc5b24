-- name: covered
-- As a retraction would: every version of the source, each copy under any id, and an app's excerpts of it.
WITH covered AS MATERIALIZED (
    SELECT DISTINCT source_id, version, sha256 FROM copies WHERE wiki_id = %(wiki)s AND original = ANY (originals_of(%(wiki)s, %(source)s))
), period AS (
    SELECT tstzrange(%(start)s::timestamptz, %(end)s::timestamptz) AS period
)

-- name: versions
-- include: covered
SELECT v.source_id, s.source_name, v.version, v.sha256, octet_length(v.bytes) AS size, v.media_type, v.title, v.author, v.created_at,
       v.retracted_at, v.erased_at, v.source_id <> %(source)s AS is_copy, v.version = s.current_version AS is_latest,
       period && tstzrange(v.created_at, (
           SELECT greatest(n.created_at, v.created_at) FROM versions n
           WHERE (n.wiki_id, n.source_id, n.version) = (v.wiki_id, v.source_id, v.version + 1)
       ), '[]') AS was_in_force
FROM period, covered c
JOIN version_status v ON (v.wiki_id, v.source_id, v.version) = (%(wiki)s, c.source_id, c.version)
JOIN sources s ON (s.wiki_id, s.source_id) = (v.wiki_id, v.source_id)
-- An excerpt has no file, and nor has a link.
WHERE s.excerpt_of IS NULL AND s.source_id !~ '^https?://'
ORDER BY is_copy, s.source_name, v.version

-- name: bytes
SELECT substring(bytes FROM %(offset)s::integer + 1 FOR %(length)s::integer) AS data FROM versions
WHERE (wiki_id, source_id, version) = (%(wiki)s, %(source)s, %(version)s)

-- name: history
-- include: covered
, holders AS (
    SELECT %(source)s::text COLLATE "C" AS source_id UNION SELECT source_id FROM covered WHERE source_id !~ '^~(excerpt|document)/'
), successors AS (
    SELECT DISTINCT source_id FROM supersessions WHERE wiki_id = %(wiki)s AND superseded IN (SELECT * FROM holders)
), related AS (
    -- A source is in force again when its successor is archived or retracted.
    SELECT * FROM holders UNION SELECT * FROM successors
), withdrawals AS (
    SELECT * FROM retractions WHERE wiki_id = %(wiki)s AND (source_id IN (SELECT * FROM related) OR retraction_id IN (
        SELECT retraction_id FROM retracted_bytes WHERE wiki_id = %(wiki)s AND sha256 IN (SELECT sha256 FROM covered)
    ))
), replacing AS (
    -- What each version of a successor says of each holder, beside what the version before it said.
    SELECT *, lag(supersedes, 1, false) OVER earlier AS did, lag(takes_effect) OVER earlier AS took_effect FROM (
        SELECT h.source_id AS older, v.source_id, v.version, v.author, v.created_at, h.source_id = ANY (v.supersedes::text[] COLLATE "C") AS supersedes,
               coalesce(v.effective_at, v.published_at) AS takes_effect
        FROM holders h, successors JOIN versions v USING (source_id) WHERE v.wiki_id = %(wiki)s
    ) said WINDOW earlier AS (PARTITION BY older, source_id ORDER BY version)
), events (source_id, what, reason, author, created_at) AS (
    SELECT v.source_id, concat(
        'Version ', v.version, ' stored', CASE WHEN v.reissue THEN ', as a corrected text' END,
        ', superseding ' || nullif(array_to_string(names_of(v.wiki_id, v.supersedes), ', '), '')
    ), NULL, v.author, v.created_at
    FROM holders JOIN versions v USING (source_id) WHERE v.wiki_id = %(wiki)s AND source_id !~ '^(https?://|~document/)'
    UNION ALL
    SELECT source_id, format('Renamed from %%s to %%s', old_name, new_name) COLLATE "default", NULL, author, created_at
    FROM holders JOIN renames USING (source_id) WHERE wiki_id = %(wiki)s AND old_name IS NOT NULL
    UNION ALL
    SELECT source_id, CASE event WHEN 'source-archived' THEN 'Archived' ELSE 'Restored' END, NULL, author, created_at
    FROM related JOIN changes ON subject = source_id WHERE wiki_id = %(wiki)s AND event IN ('source-archived', 'source-restored')
    UNION ALL
    SELECT older, CASE
        WHEN supersedes THEN concat('Superseded by ', name_of(%(wiki)s, source_id), ', with effect from ' || takes_effect)
        ELSE 'No longer superseded by ' || name_of(%(wiki)s, source_id)
    END COLLATE "default", NULL, author, created_at
    FROM replacing WHERE supersedes <> did OR (supersedes AND takes_effect IS DISTINCT FROM took_effect)
    UNION ALL
    SELECT source_id, CASE WHEN e.retraction_id IS NULL THEN 'Retracted' ELSE 'Erased' END, reason, author, created_at
    FROM withdrawals LEFT JOIN erasures e USING (wiki_id, retraction_id)
    UNION ALL
    SELECT r.source_id, 'Reinstated', i.reason, i.author, i.created_at FROM withdrawals r JOIN reinstatements i USING (wiki_id, retraction_id)
    UNION ALL
    SELECT source_id, concat('Journal''s notice recorded: ', replace(nature, '-', ' '), ', of ' || issued_on), reason, author, created_at
    FROM holders JOIN notices USING (source_id) WHERE wiki_id = %(wiki)s
)
SELECT name_of(%(wiki)s, source_id) AS source_name, what, reason, author, created_at, period @> created_at AS is_in_period
FROM events, period ORDER BY created_at, source_name, what

-- name: resting
-- Each revision that cites or pins it, and whether that belongs to the period. docs/reference/packs.md has the rules.
-- include: covered
SELECT d.kind, c.document_id, c.revision, CASE
    WHEN r.created_at >= upper(period) THEN false
    WHEN period @> r.created_at THEN true
    WHEN d.kind <> 'answer' THEN coalesce((
        SELECT n.created_at FROM revisions n WHERE (n.wiki_id, n.document_id, n.revision) = (d.wiki_id, d.document_id, c.revision + 1)
    ), d.archived_at, 'infinity') >= lower(period)
    -- An earlier answer belongs if it was hit in the period, even by something that was then undone.
    ELSE EXISTS (
        SELECT FROM citation_status_as_of(lower(period) - interval '1 microsecond') was
        JOIN covered v USING (source_id, version)
        WHERE (was.wiki_id, was.document_id, was.revision) = (d.wiki_id, d.document_id, 1) AND (
            EXISTS (SELECT FROM retracted_bytes b WHERE (b.wiki_id, b.sha256) = (d.wiki_id, v.sha256) AND period @> b.created_at)
            OR was.cause IS NULL AND (
                EXISTS (
                    SELECT FROM changes e
                    WHERE (e.wiki_id, e.subject, e.event) = (d.wiki_id, v.source_id COLLATE "default", 'source-archived') AND period @> e.created_at
                ) OR EXISTS (
                    SELECT FROM versions n
                    WHERE (n.wiki_id, n.source_id) = (d.wiki_id, v.source_id) AND period @> n.created_at AND was.span_start IS NOT NULL
                      AND NOT EXISTS (
                          SELECT FROM anchors a
                          WHERE (a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole, a.to_version)
                              = (d.wiki_id, v.source_id, v.version, was.span_start, was.span_end, was.whole, n.version)
                      )
                ) OR (
                    SELECT cause FROM citation_status_as_of(least(upper(period) - interval '1 microsecond', statement_timestamp())) later
                    WHERE (later.wiki_id, later.document_id, later.revision, later.citation) = (d.wiki_id, d.document_id, 1, was.citation)
                      AND later.claim IS NOT DISTINCT FROM was.claim
                ) IS NOT NULL
            )
        )
    )
END AS belongs
FROM period, (SELECT DISTINCT c.document_id, c.revision FROM covered v, citations_of(%(wiki)s, v.source_id, v.version) c) c,
LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (%(wiki)s, c.document_id) LIMIT 1) d,
LATERAL (SELECT created_at FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (%(wiki)s, c.document_id, c.revision) LIMIT 1) r
ORDER BY d.name, c.revision

-- name: covered_versions
-- include: covered
SELECT source_id, version FROM covered

-- name: only_retrieved
-- include: covered
SELECT count(*) FROM (
    SELECT t.document_id FROM period, (SELECT DISTINCT source_id, version FROM covered) v,
    LATERAL (SELECT * FROM retrievals t WHERE (t.source_id, t.wiki_id, t.version) = (v.source_id, %(wiki)s, v.version) OFFSET 0) t
    WHERE period @> (SELECT created_at FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (t.wiki_id, t.document_id, 1))
    EXCEPT
    SELECT c.document_id FROM covered v, citations_of(%(wiki)s, v.source_id, v.version) c
) uncited

-- name: records
SELECT d.kind, d.name, r.*, k.user_id AS "user", k.conversation, k.external_id, k.erased_at, k.expired_at,
       h.handled_by, h.handled_at, h.handled_note, d.archived_at IS NULL AND d.current_revision = r.revision AS is_current, (
           SELECT jsonb_agg(jsonb_build_object(
               'source_id', c.source_id, 'source_name', name_of(c.wiki_id, c.source_id), 'version', c.version, 'whole', c.whole,
               'is_excerpt', c.source_id ~ '^~(excerpt|document)/', 'span_start', c.span_start, 'span_end', c.span_end, 'quote', left(c.quote, %(longest)s),
               'cause', CASE c.status WHEN 'retracted' THEN c.status ELSE c.cause END, 'retraction_reason', c.retraction_reason,
               'retracted_source', c.retracted_source, 'superseded_by', c.superseded_by, 'contradicted_by', c.contradicted_by,
               'claim', cl.text, 'status', coalesce(cl.status, c.status)
           ) ORDER BY c.claim, c.citation)
           FROM citation_status c LEFT JOIN LATERAL (
               SELECT * FROM claim_status cl WHERE (cl.wiki_id, cl.document_id, cl.revision, cl.claim) = (c.wiki_id, c.document_id, c.revision, c.claim) LIMIT 1
           ) cl ON true
           WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, r.revision)
       ) AS citations
FROM unnest(%(documents)s::bigint[], %(revisions)s::integer[]) WITH ORDINALITY wanted (document_id, revision, place)
CROSS JOIN LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (%(wiki)s, wanted.document_id) LIMIT 1) d
CROSS JOIN LATERAL (
    SELECT document_id, revision, title, question, author, created_at FROM revisions r
    WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, wanted.revision) LIMIT 1
) r
LEFT JOIN LATERAL (SELECT * FROM askers k WHERE (k.wiki_id, k.document_id) = (d.wiki_id, d.document_id) LIMIT 1) k ON true
LEFT JOIN LATERAL (SELECT * FROM handled_answers h WHERE (h.wiki_id, h.document_id) = (d.wiki_id, d.document_id) LIMIT 1) h ON true
ORDER BY wanted.place

-- name: now
SELECT transaction_timestamp()
