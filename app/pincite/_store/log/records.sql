-- Stored leaves depend on what these give, so a released one never changes its results.
-- They read only tables. Whoever could rewrite a row could as well rewrite a view, or a function of the schema.

-- name: rows
SELECT k.place, to_jsonb(t) AS columns,
       ARRAY(
           (SELECT 'source' FROM erasures WHERE wiki_id = %(wiki)s LIMIT 1)
           UNION ALL (SELECT 'answer' FROM answer_erasures WHERE wiki_id = %(wiki)s AND scope <> 'expiry' LIMIT 1)
           UNION ALL (SELECT 'expiry' FROM answer_erasures WHERE wiki_id = %(wiki)s AND scope = 'expiry' LIMIT 1)
       ) AS erasures
FROM jsonb_array_elements(%(keys)s::jsonb) WITH ORDINALITY k (key, place),
     jsonb_populate_record(NULL::{table}, k.key) wanted
LEFT JOIN LATERAL (SELECT {columns} FROM {table} WHERE wiki_id = %(wiki)s AND ({key}) = ({wanted}) LIMIT 1) t ON true

-- name: versions
SELECT k.place, v.erased_at IS NOT NULL AND (v.text, v.metadata) = ('', '{}') AND num_nonnulls(
           v.layout, v.title, v.url, v.doi, v.captured_at, v.published_at, v.effective_at
       ) = 0 AS is_erased,
       json_build_object(
           'source_id', v.source_id, 'version', v.version, 'sha256', v.sha256, 'plain_sha256', v.plain_sha256,
           'git_blob_ids', v.git_blob_ids, 'media_type', v.media_type, 'supersedes', v.supersedes, 'reissue', v.reissue,
           'author', v.author, 'created_at', v.created_at,
           'excerpt_of', (SELECT excerpt_of FROM sources s WHERE (s.wiki_id, s.source_id) = (v.wiki_id, v.source_id))
       ) AS lasting,
       json_build_object(
           'text', encode(sha256(convert_to(v.text, 'UTF8')), 'hex'), 'layout', encode(sha256(convert_to(v.layout::text, 'UTF8')), 'hex'),
           'title', v.title, 'url', v.url, 'doi', v.doi, 'captured_at', v.captured_at, 'published_at', v.published_at,
           'effective_at', v.effective_at, 'metadata', v.metadata::text
       ) AS content
FROM jsonb_array_elements(%(keys)s::jsonb) WITH ORDINALITY k (key, place), LATERAL (
    SELECT * FROM versions v WHERE (v.wiki_id, v.source_id, v.version) = (%(wiki)s, key ->> 'source_id', (key ->> 'version')::integer) LIMIT 1
) v

-- name: revisions
-- A receipt shows `about`, `question`, `content`, `claims` and `pins`. `lasting` is what else outlives every erasure, and
-- `notes` is what else a source's erasure can change.
SELECT k.place,
       json_build_object(
           'kind', d.kind, 'id', d.name, 'revision', r.revision, 'author', r.author, 'written_at', r.created_at,
           'shown', a.shown IS TRUE, 'cut_off', a.cut_off IS TRUE
       ) AS about,
       r.question,
       json_build_object(
           'title', r.title, 'text', r.body, 'model', coalesce(a.model, r.model), 'would_refuse', r.findings @> '[{"severity": "error"}]'
       ) AS content,
       coalesce(claimed.shown, '[]') AS claims,
       coalesce(cited.shown, '[]') AS citations,
       json_build_array(r.metadata::text, a.user_id, a.conversation, a.external_id) AS asker,
       json_build_array(
           r.only_moves_markers, r.is_repin, r.is_compiled, a.numbered, a.marks::text, claimed.lasting, cited.lasting,
           (SELECT ARRAY[subject, predicate, object] FROM edges e WHERE (e.wiki_id, e.document_id) = (r.wiki_id, r.document_id))
       )::text AS lasting,
       json_build_array(chunks.sent, (
           SELECT json_agg(json_build_array(rank, ref, source_id, version, score, retriever, retrieved_at) ORDER BY rank)
           FROM retrievals t WHERE (t.wiki_id, t.document_id) = (r.wiki_id, r.document_id)
       ))::text AS retrieved,
       json_build_array(r.findings::text, claimed.notes, cited.notes, chunks.notes)::text AS notes,
       (SELECT bool_or(whole) FROM erased_answers x WHERE (x.wiki_id, x.document_id) = (r.wiki_id, r.document_id)) AS is_wholly_erased,
       coalesce(cited.erased, '{}') AS erased_sources,
       (cited.is_touched OR chunks.is_touched) IS TRUE AS is_touched_by_source_erasure
FROM jsonb_array_elements(%(keys)s::jsonb) WITH ORDINALITY k (key, place)
CROSS JOIN LATERAL (
    SELECT * FROM revisions r
    WHERE (r.wiki_id, r.document_id, r.revision) = (%(wiki)s, (key ->> 'document_id')::bigint, (key ->> 'revision')::integer) LIMIT 1
) r
CROSS JOIN LATERAL (SELECT * FROM documents d WHERE (d.wiki_id, d.document_id) = (r.wiki_id, r.document_id) LIMIT 1) d
LEFT JOIN LATERAL (SELECT * FROM answers a WHERE (a.wiki_id, a.document_id) = (r.wiki_id, r.document_id) LIMIT 1) a ON true
CROSS JOIN LATERAL (
    SELECT json_agg(json_build_object(
               'id', claim_id, 'text', text, 'heading', heading, 'lead_in', lead_in, 'reason', reason, 'judge', judge, 'score', score
           ) ORDER BY claim) AS shown,
           json_agg(json_build_array(
               claim, claim_id, paragraph, reason, from_json, declared_unverified, inherited_reason, judge, score
           ) ORDER BY claim) AS lasting,
           json_agg(json_build_array(line, body_start, body_end) ORDER BY claim) AS notes
    FROM claims cl LEFT JOIN LATERAL (
        SELECT judge, score FROM claim_scores s
        WHERE (s.wiki_id, s.document_id, s.revision, s.claim) = (cl.wiki_id, cl.document_id, cl.revision, cl.claim) LIMIT 1
    ) s ON true
    WHERE (cl.wiki_id, cl.document_id, cl.revision) = (r.wiki_id, r.document_id, r.revision)
) claimed
CROSS JOIN LATERAL (
    SELECT json_agg(json_build_object(
               'claim', c.claim, 'source', v.name_then, 'version', c.version, 'sha256', v.sha256, 'supplied_by_app', v.supplied_by_app,
               'whole', c.whole, 'start', c.span_start, 'end', c.span_end, 'start_line', sp.start_line, 'end_line', sp.end_line,
               'page', sp.page, 'reason', c.reason, 'quote', sp.quote
           ) ORDER BY c.citation) AS shown,
           json_agg(json_build_array(
               c.citation, c.claim, c.marker, v.sha256, c.whole, c.via_claim, c.edge_path, c.memory -> 'sha256',
               -- An answer's erasure moves its citations of excerpts to their documents.
               CASE WHEN NOT v.supplied_by_app THEN json_build_array(c.source_id, c.version, c.span_start, c.span_end, c.reason) END
           ) ORDER BY c.citation) AS lasting,
           json_agg(json_build_array(c.source_id, c.locator, c.memory::text) ORDER BY c.citation) AS notes,
           array_agg(DISTINCT v.sha256) FILTER (WHERE v.erased_at IS NOT NULL) AS erased,
           bool_or(v.erased_at IS NOT NULL OR (c.memory IS NOT NULL AND EXISTS (SELECT FROM erasures WHERE wiki_id = r.wiki_id))) AS is_touched
    FROM citations c
    LEFT JOIN LATERAL (
        SELECT v.sha256, v.erased_at, s.excerpt_of IS NOT NULL AS supplied_by_app, coalesce(s.excerpt_of, (
            SELECT new_name FROM renames n WHERE (n.wiki_id, n.source_id) = (v.wiki_id, v.source_id) AND n.created_at <= r.created_at
            ORDER BY rename_id DESC LIMIT 1
        ), v.source_id) AS name_then
        FROM versions v, LATERAL (SELECT * FROM sources s WHERE (s.wiki_id, s.source_id) = (v.wiki_id, v.source_id) LIMIT 1) s
        WHERE (v.wiki_id, v.source_id, v.version) = (c.wiki_id, c.source_id, c.version) LIMIT 1
    ) v ON true
    LEFT JOIN LATERAL (
        SELECT * FROM spans sp
        WHERE (sp.wiki_id, sp.source_id, sp.version, sp.span_start, sp.span_end, sp.whole)
            = (c.wiki_id, c.source_id, c.version, c.span_start, c.span_end, c.whole) LIMIT 1
    ) sp ON true
    WHERE (c.wiki_id, c.document_id, c.revision) = (r.wiki_id, r.document_id, r.revision)
) cited
CROSS JOIN LATERAL (
    SELECT json_agg(json_build_array(chunk, markers, document, source_id) ORDER BY chunk) AS sent,
           json_agg(json_build_array(details::text, v.excerpt) ORDER BY chunk) AS notes, bool_or(v.is_erased) AS is_touched
    FROM answer_chunks h, LATERAL (
        SELECT min(CASE WHEN starts_with(v.source_id, '~excerpt/') THEN encode(sha256(convert_to(v.text, 'UTF8')), 'hex') END) AS excerpt,
               bool_or(v.erased_at IS NOT NULL) AS is_erased
        FROM versions v WHERE (v.wiki_id, v.source_id) = (h.wiki_id, h.source_id)
    ) v
    WHERE (h.wiki_id, h.document_id) = (r.wiki_id, r.document_id)
) chunks
