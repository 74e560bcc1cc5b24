-- name: wikis
SELECT name FROM wikis ORDER BY name

-- name: unguarded
SELECT c.relname, t.tgname FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
WHERE c.relnamespace = 'pincite'::regnamespace AND NOT t.tgisinternal AND t.tgenabled NOT IN ('O', 'A')
ORDER BY 1, 2

-- name: versions
-- Quotes come as digests, since overlapping spans can hold a text many times over.
SELECT v.source_id, v.version, v.text, v.layout, v.title, v.erased_at, v.retracted_at, v.indexed,
       v.sealed, v.erased_at IS NOT NULL OR (
           encode(sha256(v.bytes), 'hex') = v.sha256
           AND encode(sha256(plain_form(as_utf8(v.bytes, v.text, v.layout))), 'hex') = v.plain_sha256
       ) AS bytes_hold,
       CASE
           WHEN v.erased_at IS NOT NULL THEN v.bytes = '' AND v.text = ''
           ELSE v.layout IS NOT NULL OR v.text = '' OR v.bytes IN (convert_to(v.text, 'UTF8'), convert_to(U&'\FEFF' || v.text, 'UTF8'))
       END AS text_holds,
       CASE WHEN v.layout ->> 'encoding' IS NOT NULL THEN v.bytes END AS encoded,
       (
           SELECT coalesce(json_agg(json_build_array('span', span_start, span_end, start_line, end_line, CASE WHEN quote IS NOT NULL THEN ARRAY[encode(sha256(convert_to(quote, 'UTF8')), 'hex')] END)), '[]')
           FROM spans s WHERE (s.wiki_id, s.source_id, s.version) = (v.wiki_id, v.source_id, v.version)
       ) AS spans,
       (
           SELECT coalesce(json_agg(json_build_array(
               'anchor', to_start, to_end, to_start_line, to_end_line,
               CASE WHEN s.quote IS NOT NULL THEN ARRAY(
                   SELECT encode(sha256(convert_to(wording, 'UTF8')), 'hex') FROM unnest(wordings(s.quote)) wording
                   WHERE NOT EXISTS (SELECT FROM anchor_in_rereading(a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole))
               ) END
           )), '[]')
           FROM anchors a, LATERAL (
               SELECT quote FROM spans s
               WHERE (s.wiki_id, s.source_id, s.version, s.span_start, s.span_end, s.whole)
                   = (a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole) LIMIT 1
           ) s
           WHERE (a.wiki_id, a.source_id, a.to_version) = (v.wiki_id, v.source_id, v.version) AND v.version > 1
             AND (SELECT erased_at FROM versions o WHERE (o.wiki_id, o.source_id, o.version) = (a.wiki_id, a.source_id, a.version)) IS NULL
       ) AS anchors,
       (
           SELECT coalesce(json_agg(json_build_array(entry_id, span_start, span_end, title, text) ORDER BY span_start), '[]')
           FROM entries e WHERE (e.wiki_id, e.source_id) = (v.wiki_id, v.source_id) AND v.indexed
       ) AS passages
FROM jsonb_array_elements(%(keys)s::jsonb) k, LATERAL (
    SELECT v.*, own.sealed, v.version = v.current_version AND v.archived_at IS NULL AND v.erased_at IS NULL
           AND v.source_name = name_of(v.wiki_id, v.source_id) AS indexed  -- an excerpt is not
    FROM version_status v, LATERAL (
        SELECT o.seal = version_seal(o) AS sealed FROM versions o
        WHERE (o.wiki_id, o.source_id, o.version) = (v.wiki_id, v.source_id, v.version) LIMIT 1
    ) own
    WHERE (v.wiki_id, v.source_id, v.version) = (%(wiki)s, k ->> 0, (k ->> 1)::integer) LIMIT 1
) v

-- name: revisions
SELECT d.kind, d.name, r.revision, r.title, r.sealed, char_length(r.body) AS length, d.indexed,
       (SELECT true FROM erased_answers x WHERE (x.wiki_id, x.document_id, x.whole) = (r.wiki_id, r.document_id, true)) IS NOT NULL AS erased,
       (
           SELECT coalesce(json_agg(json_build_array(claim, claim_id, text, heading, body_end) ORDER BY claim), '[]') FROM claims c
           WHERE (c.wiki_id, c.document_id, c.revision) = (r.wiki_id, r.document_id, r.revision)
       ) AS claims,
       (
           SELECT coalesce(json_agg(json_build_array(citation, claim, locator) ORDER BY citation), '[]') FROM citations c
           WHERE (c.wiki_id, c.document_id, c.revision) = (r.wiki_id, r.document_id, r.revision)
       ) AS citations,
       (
           SELECT coalesce(json_agg(json_build_array(claim_id, title, heading, text)), '[]') FROM entries e
           WHERE (e.wiki_id, e.document_id) = (r.wiki_id, r.document_id) AND d.indexed
       ) AS entries
FROM jsonb_array_elements(%(keys)s::jsonb) k,
LATERAL (
    SELECT *, r.seal = revision_seal(r) AS sealed FROM revisions r
    WHERE (r.wiki_id, r.document_id, r.revision) = (%(wiki)s, (k ->> 0)::bigint, (k ->> 1)::integer) LIMIT 1
) r,
LATERAL (
    SELECT *, d.kind = 'page' AND d.current_revision = r.revision AND d.archived_at IS NULL AS indexed
    FROM documents d WHERE (d.wiki_id, d.document_id) = (r.wiki_id, r.document_id) LIMIT 1
) d

-- name: entries
SELECT entry_id, title, heading, text, length, digest FROM entries
WHERE wiki_id = %(wiki)s AND entry_id > %(after)s::bigint ORDER BY entry_id LIMIT %(limit)s

-- name: entry
SELECT coalesce('source ' || source_id, 'page ' || (
    SELECT name FROM documents d WHERE (d.wiki_id, d.document_id) = (e.wiki_id, e.document_id)
), 'search index') AS owner
FROM entries e WHERE (wiki_id, entry_id) = (%(wiki)s, %(entry)s::bigint)

-- name: fresh_entries
SELECT * FROM fresh_entries WHERE wiki_id = %(wiki)s AND entry_id > %(after)s::bigint ORDER BY entry_id LIMIT %(limit)s

-- name: compare_tables
-- What follows reads whole tables, where a look-up for each row could take time by the square.
SELECT set_config('enable_seqscan', 'on', true), set_config('enable_nestloop', 'off', true),
       set_config('plan_cache_mode', 'force_custom_plan', true)

-- name: mismatches
SELECT 'source ' || s.source_id AS place, 'Its versions do not run from 1 to the current one.' AS message
FROM sources s LEFT JOIN versions v USING (wiki_id, source_id) WHERE s.wiki_id = %(wiki)s
GROUP BY s.source_id, s.current_version
HAVING (count(v.version), coalesce(max(v.version), 0)) <> (s.current_version, s.current_version)
UNION ALL
SELECT 'source ' || s.source_name, 'Its name is not that of its last rename.'
FROM sources s LEFT JOIN (
    SELECT DISTINCT ON (source_id) source_id, new_name FROM renames WHERE wiki_id = %(wiki)s ORDER BY source_id, rename_id DESC
) r USING (source_id)
WHERE s.wiki_id = %(wiki)s AND s.renamed_to IS DISTINCT FROM r.new_name
UNION ALL
SELECT item.kind || ' ' || item.name, 'Whether it is archived, or since when, is not what its history says.'
FROM (
    SELECT 'source' AS kind, source_id::text AS name, archived_at FROM sources WHERE wiki_id = %(wiki)s
    UNION ALL
    SELECT kind, name, archived_at FROM documents WHERE wiki_id = %(wiki)s
) item LEFT JOIN (
    SELECT DISTINCT ON (1, 2) split_part(event, '-', 1) AS kind, subject COLLATE "C" AS name,
           CASE WHEN event ~ '-archived$' THEN created_at END AS since
    FROM changes WHERE wiki_id = %(wiki)s AND event ~ '-(archived|restored)$' ORDER BY 1, 2, change_id DESC
) changed USING (kind, name)
WHERE archived_at IS DISTINCT FROM since
UNION ALL
SELECT 'settings', 'They are not those of their last recorded change.' FROM wikis
WHERE wiki_id = %(wiki)s AND jsonb_build_array(contract, reason, policy, language) IS DISTINCT FROM (
    SELECT jsonb_build_array(detail -> 'contract', detail -> 'reason', detail -> 'policy', detail -> 'language') FROM changes
    WHERE wiki_id = %(wiki)s AND event IN ('wiki-created', 'wiki-changed') ORDER BY change_id DESC LIMIT 1
)
UNION ALL
SELECT 'source ' || source_id || ', version ' || version, 'No erasure is recorded at the time that it gives.' FROM versions
WHERE wiki_id = %(wiki)s AND erased_at IS NOT NULL AND erased_at NOT IN (
    SELECT created_at FROM erasures JOIN retractions USING (wiki_id, retraction_id) WHERE wiki_id = %(wiki)s
)
UNION ALL
SELECT DISTINCT 'source ' || source_id || ', version ' || version, 'What it supersedes is not what it was stored with.'
FROM (SELECT source_id, version, superseded::text FROM supersessions WHERE wiki_id = %(wiki)s) kept
FULL JOIN (
    SELECT source_id, version, unnest(supersedes) COLLATE "C" AS superseded FROM versions WHERE wiki_id = %(wiki)s
) declared USING (source_id, version, superseded)
WHERE kept.version IS NULL OR declared.version IS NULL
UNION ALL
SELECT d.kind || ' ' || d.name, 'Its revisions do not run from 1 to the current one.'
FROM documents d LEFT JOIN revisions r USING (wiki_id, document_id) WHERE d.wiki_id = %(wiki)s
GROUP BY d.kind, d.name, d.current_revision
HAVING (count(r.revision), coalesce(max(r.revision), 0)) <> (d.current_revision, d.current_revision)
UNION ALL
SELECT 'source ' || v.source_id || ', version ' || v.version, 'A retraction of the source does not cover its bytes.'
FROM retractions r JOIN versions v USING (wiki_id, source_id)
WHERE r.wiki_id = %(wiki)s AND r.covers_source AND v.version <= r.version AND NOT EXISTS (
    SELECT FROM retracted_bytes b WHERE (b.wiki_id, b.sha256, b.retraction_id) = (v.wiki_id, v.sha256, r.retraction_id)
)
UNION ALL
SELECT 'source ' || v.source_id || ', version ' || v.version,
       CASE WHEN v.erased_at IS NULL THEN 'Its bytes were erased, and are still stored.' ELSE 'It is emptied, and no erasure is recorded.' END
FROM versions v LEFT JOIN (
    -- An upgrade retracts a stored copy of what was erased, and destroys nothing.
    SELECT sha256, bool_or(b.created_at = r.created_at) AS was_destroyed
    FROM erasures JOIN retractions r USING (wiki_id, retraction_id) JOIN retracted_bytes b USING (wiki_id, retraction_id)
    WHERE wiki_id = %(wiki)s AND NOT late GROUP BY sha256
) x USING (sha256)
WHERE v.wiki_id = %(wiki)s AND CASE WHEN v.erased_at IS NULL THEN x.was_destroyed ELSE x.sha256 IS NULL END
UNION ALL
SELECT 'answer ' || d.name, 'What was erased of it is still stored.'
FROM erased_answers x JOIN documents d USING (wiki_id, document_id) JOIN revisions r USING (wiki_id, document_id)
LEFT JOIN answers a USING (wiki_id, document_id)
WHERE wiki_id = %(wiki)s AND (num_nonnulls(r.question, r.metadata, a.user_id, a.conversation, a.external_id) > 0 OR (x.whole AND r.body <> '[erased]'))
UNION ALL
SELECT 'search index, entry ' || e.entry_id, 'It is of no live page, nor of the current version of a live source.'
FROM entries e
LEFT JOIN documents d ON (d.wiki_id, d.document_id) = (e.wiki_id, e.document_id) AND d.kind = 'page' AND d.archived_at IS NULL
LEFT JOIN sources s ON (s.wiki_id, s.source_id, s.current_version) = (e.wiki_id, e.source_id, e.version) AND s.archived_at IS NULL
LEFT JOIN versions v ON (v.wiki_id, v.source_id, v.version) = (s.wiki_id, s.source_id, s.current_version) AND v.erased_at IS NULL
WHERE e.wiki_id = %(wiki)s AND d.wiki_id IS NULL AND v.wiki_id IS NULL
UNION ALL
SELECT 'search index, entry ' || e.entry_id, 'It has no vector, and is not queued for one.'
FROM entries e
WHERE e.wiki_id = %(wiki)s AND NOT EXISTS (SELECT FROM vectors v WHERE (v.wiki_id, v.digest) = (e.wiki_id, e.digest))
  AND NOT EXISTS (SELECT FROM embedding_queue q WHERE (q.wiki_id, q.entry_id) = (e.wiki_id, e.entry_id))
UNION ALL
SELECT 'search index, entry ' || q.entry_id, 'It is queued for a vector, and does not exist.'
FROM embedding_queue q
WHERE q.wiki_id = %(wiki)s AND NOT EXISTS (SELECT FROM entries e WHERE (e.wiki_id, e.entry_id) = (q.wiki_id, q.entry_id))
UNION ALL
SELECT 'search index, vector ' || encode(v.digest, 'hex'), 'It does not have the dimensions of the wiki''s model.'
FROM vectors v WHERE v.wiki_id = %(wiki)s AND vector_dims(v.embedding) IS DISTINCT FROM %(dimensions)s::integer
UNION ALL
SELECT DISTINCT 'search index, segment ' || p.segment, 'It has terms, and does not exist.'
FROM postings p
WHERE p.wiki_id = %(wiki)s AND NOT EXISTS (SELECT FROM segments s WHERE (s.wiki_id, s.segment) = (p.wiki_id, p.segment))
UNION ALL
SELECT 'search index', 'The index of its vectors is missing.' FROM wikis
WHERE wiki_id = %(wiki)s AND vector_index IS NOT NULL AND NOT EXISTS (
    SELECT FROM pg_class c JOIN pg_index i ON i.indexrelid = c.oid
    WHERE (c.relnamespace, c.relname::text) = ('pincite'::regnamespace, 'vectors_of_' || %(wiki)s) AND i.indisvalid
)
LIMIT %(limit)s

-- name: foreign_keys
SELECT k.conrelid::regclass::text AS child, k.confrelid::regclass::text AS parent,
       string_agg('c.' || quote_ident(c.attname), ', ' ORDER BY n) AS own,
       string_agg('p.' || quote_ident(p.attname), ', ' ORDER BY n) AS theirs
FROM pg_constraint k, unnest(k.conkey, k.confkey) WITH ORDINALITY t (own, theirs, n), pg_attribute c, pg_attribute p
WHERE k.connamespace = 'pincite'::regnamespace AND k.contype = 'f'
  AND (c.attrelid, c.attnum) = (k.conrelid, t.own) AND (p.attrelid, p.attnum) = (k.confrelid, t.theirs)
GROUP BY k.oid, k.conrelid, k.confrelid
HAVING bool_or(c.attname = 'wiki_id')
ORDER BY 1, 2

-- name: orphans
SELECT DISTINCT ROW({own})::text AS key FROM {child} c
WHERE c.wiki_id = %(wiki)s AND ROW({own}) IS NOT NULL AND NOT EXISTS (SELECT FROM {parent} p WHERE ({theirs}) = ({own}))
LIMIT %(limit)s
