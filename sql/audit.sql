-- The public audit views. A column is never removed, renamed or moved: new ones go last.
--
-- Their `source_id` is the name that a source has now, or an excerpt's document: see sql/renames.sql and sql/chunks.sql.

CREATE SCHEMA IF NOT EXISTS audit;

CREATE OR REPLACE VIEW audit.claims AS
SELECT r.wiki, r.kind AS document_kind, r.name::text AS document_id, r.revision, r.is_current, c.claim_id, c.text,
       c.status, c.reason, r.author, r.created_at, c.claim AS position, c.line,
       EXISTS (
           SELECT FROM score_queue q WHERE (q.wiki_id, q.document_id, q.revision, q.claim) = (c.wiki_id, c.document_id, c.revision, c.claim)
       ) AS awaits_judge,
       d.outcome AS decision, d.reason AS decision_reason, d.author AS decided_by, d.created_at AS decided_at
FROM claim_status c
JOIN revision_status r USING (wiki_id, document_id, revision)
LEFT JOIN claim_decisions d USING (decision_id);

CREATE OR REPLACE FUNCTION audit.claims_as_of(moment timestamptz) RETURNS SETOF audit.claims
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pincite, pg_temp SET jit = off AS $$
    SELECT r.wiki, r.kind, r.name::text, r.revision, true, c.claim_id, c.text, c.status, c.reason, r.author, r.created_at,
           c.claim, c.line,
           EXISTS (
               SELECT FROM score_queue q WHERE (q.wiki_id, q.document_id, q.revision, q.claim) = (c.wiki_id, c.document_id, c.revision, c.claim)
           ),
           d.outcome, d.reason, d.author, d.created_at
    FROM (
        SELECT DISTINCT ON (wiki_id, document_id) wiki_id, document_id, wiki, kind, name, revision, author, created_at
        FROM revision_status WHERE created_at <= moment ORDER BY wiki_id, document_id, revision DESC
    ) r,
    LATERAL (
        SELECT * FROM claim_status_as_of(moment) c
        WHERE (c.wiki_id, c.document_id, c.revision) = (r.wiki_id, r.document_id, r.revision) OFFSET 0
    ) c
    LEFT JOIN claim_decisions d USING (decision_id)
    WHERE archived_at_as_of(r.wiki_id, r.kind, r.name, moment) IS NULL
$$;

CREATE OR REPLACE VIEW audit.citations AS
SELECT r.wiki, r.kind AS document_kind, r.name::text AS document_id, r.revision, r.is_current, cl.claim_id,
       s.shown_name AS source_id, c.version AS source_version,
       CASE WHEN c.span_start IS NOT NULL THEN int4range(c.span_start, c.span_end) END AS span,
       c.start_line, c.end_line, c.quote, c.edge_path, c.status, r.created_at, c.page, c.via_claim, c.locator,
       c.retracted_at, s.excerpt_of IS NOT NULL AS supplied_by_app, (
           SELECT k.details::jsonb FROM answer_chunks k WHERE (k.wiki_id, k.document_id) = (c.wiki_id, c.document_id) AND c.marker = ANY (k.markers)
       ) AS chunk
FROM citation_status c
-- The citation has the name too, but a filter on that would reach no index.
JOIN sources s USING (wiki_id, source_id)
JOIN revision_status r USING (wiki_id, document_id, revision)
LEFT JOIN claims cl USING (wiki_id, document_id, revision, claim);

CREATE OR REPLACE VIEW audit.sources AS
SELECT w.name AS wiki, s.shown_name AS source_id, v.version, v.version = v.current_version AND v.archived_at IS NULL AS is_current,
       v.sha256, v.text, v.doi, v.created_at, v.retracted_at, v.title, v.url, v.media_type, v.git_blob_ids[1] AS git_blob_id,
       v.captured_at, v.published_at, v.metadata, v.author, v.archived_at, v.layout ->> 'extractor' AS extractor,
       ARRAY(
           SELECT coalesce((SELECT source_name FROM sources s WHERE (s.wiki_id, s.source_id) = (v.wiki_id, id)), id)
           FROM unnest(v.supersedes) id
       ) COLLATE "default" AS supersedes,
       v.erased_at, v.effective_at, s.excerpt_of IS NOT NULL AS supplied_by_app
FROM version_status v
JOIN sources s USING (wiki_id, source_id)
JOIN wikis w USING (wiki_id);

CREATE OR REPLACE VIEW audit.answers_citing_retracted AS
SELECT DISTINCT ON (wiki, name, claim, source_name)
       wiki, name::text AS answer_id, question, claim_id, claim_text, source_name AS source_id, created_at AS answered_at,
       retracted_at, retraction_reason AS reason, author, a.user_id, a.conversation, a.external_id,
       h.handled_by, h.handled_at, h.handled_note
FROM retracted_citations c
LEFT JOIN LATERAL (SELECT * FROM handled_answers h WHERE (h.wiki_id, h.document_id) = (c.wiki_id, c.document_id) LIMIT 1) h ON true
LEFT JOIN LATERAL (
    SELECT user_id, conversation, external_id FROM answers a WHERE (a.wiki_id, a.document_id) = (c.wiki_id, c.document_id) LIMIT 1
) a ON true
WHERE kind = 'answer'
ORDER BY wiki, name, claim, source_name, retracted_at;

CREATE OR REPLACE VIEW audit.pages_citing_retracted AS
SELECT DISTINCT ON (wiki, name, revision, claim, source_name)
       wiki, name::text AS slug, revision, is_current, claim_id, claim_text, source_name AS source_id, created_at AS written_at,
       retracted_at, retraction_reason AS reason, author
FROM retracted_citations
WHERE kind = 'page'
ORDER BY wiki, name, revision, claim, source_name, retracted_at;

CREATE OR REPLACE VIEW audit.edges_citing_retracted AS
SELECT DISTINCT ON (wiki, name, revision, source_name)
       wiki, name::text AS edge_id, revision, is_current, claim_id, claim_text, source_name AS source_id, created_at AS written_at,
       retracted_at, retraction_reason AS reason, author
FROM retracted_citations
WHERE kind = 'edge'
ORDER BY wiki, name, revision, source_name, retracted_at;

-- These two start from the few documents that can have a row, in order, so that their first rows come quickly.
CREATE OR REPLACE VIEW audit.stale_claims AS
SELECT d.wiki, d.kind AS document_kind, d.name::text AS document_id, d.current_revision AS revision, c.claim_id, c.claim_text,
       c.source_name AS source_id, c.version AS source_version, c.start_line, c.end_line,
       coalesce(c.quote, c.memory ->> 'quote') AS quote, c.cause,
       (SELECT question FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision)),
       h.handled_by, h.handled_at, h.handled_note
FROM (
    SELECT w.name AS wiki, d.*, s.claims AS suspects FROM wikis w, LATERAL (
        SELECT document_id, revision, array_agg(DISTINCT claim) AS claims FROM suspect_citations(w.wiki_id)
        WHERE status IS DISTINCT FROM 'retracted' GROUP BY 1, 2
    ) s, LATERAL (
        SELECT wiki_id, document_id, kind, name, current_revision FROM documents d
        WHERE (d.wiki_id, d.document_id) = (w.wiki_id, s.document_id) AND d.current_revision = s.revision AND d.archived_at IS NULL LIMIT 1
    ) d
    ORDER BY w.name, d.kind, d.name::text
) d
LEFT JOIN LATERAL (SELECT * FROM handled_answers h WHERE (h.wiki_id, h.document_id) = (d.wiki_id, d.document_id) LIMIT 1) h ON true,
LATERAL (
    SELECT c.*, cl.claim_id, cl.text AS claim_text FROM citation_status c
    LEFT JOIN claims cl USING (wiki_id, document_id, revision, claim)
    WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision)
      AND array_position(d.suspects, c.claim) IS NOT NULL AND c.status = 'stale'
    OFFSET 0
) c;

CREATE OR REPLACE VIEW audit.unverified_claims AS
SELECT d.wiki, d.kind AS document_kind, d.name::text AS document_id, d.current_revision AS revision, c.claim AS position, c.line,
       c.claim_id, c.text, c.reason,
       (SELECT question FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision))
FROM (
    SELECT w.name AS wiki, d.* FROM wikis w, LATERAL (
        SELECT wiki_id, document_id, kind, name, current_revision FROM documents d
        WHERE d.wiki_id = w.wiki_id AND d.archived_at IS NULL AND d.unproved_claims > 0
        UNION
        SELECT d.* FROM claims_with_decisions(w.wiki_id) c, LATERAL (
            SELECT wiki_id, document_id, kind, name, current_revision FROM documents d
            WHERE (d.wiki_id, d.document_id) = (w.wiki_id, c.document_id) AND d.archived_at IS NULL LIMIT 1
        ) d
    ) d
    ORDER BY w.name, d.kind, d.name::text
) d,
LATERAL (
    SELECT * FROM claim_status c
    WHERE (c.wiki_id, c.document_id, c.revision) = (d.wiki_id, d.document_id, d.current_revision) AND c.status = 'unverified'
    OFFSET 0
) c;

CREATE OR REPLACE VIEW audit.retractions AS
SELECT w.name AS wiki, coalesce(s.shown_name, r.source_id) AS source_id, r.reason, r.author, r.created_at AS retracted_at,
       i.created_at AS reinstated_at, i.reason AS reinstatement_reason, i.author AS reinstated_by
FROM retractions r
JOIN wikis w USING (wiki_id)
LEFT JOIN reinstatements i USING (wiki_id, retraction_id)
-- One from a lock may have no source.
LEFT JOIN sources s USING (wiki_id, source_id);

CREATE OR REPLACE VIEW audit.erasures AS
SELECT w.name AS wiki, coalesce(s.shown_name, r.source_id) AS source_id, r.reason, r.author, r.created_at AS erased_at, (
    SELECT coalesce(jsonb_agg(jsonb_build_object('kind', kind, 'id', coalesce(o.shown_name, name), 'revisions', revisions) ORDER BY kind, name), '[]')
    FROM repeats p LEFT JOIN sources o ON (o.wiki_id, o.source_id, 'source') = (p.wiki_id, p.name, p.kind)
    WHERE (p.wiki_id, p.retraction_id) = (r.wiki_id, r.retraction_id)
) AS repeats
FROM erasures
JOIN retractions r USING (wiki_id, retraction_id)
LEFT JOIN sources s USING (wiki_id, source_id)
JOIN wikis w USING (wiki_id);

CREATE OR REPLACE VIEW audit.answer_erasures AS
SELECT w.name AS wiki, e.erasure_id, e.scope, ARRAY(
    SELECT d.name::text FROM erased_answers x JOIN documents d USING (wiki_id, document_id) WHERE x.erasure_id = e.erasure_id ORDER BY 1
) AS answers, e.refusals, e.reason, e.author, e.created_at AS erased_at
FROM answer_erasures e
JOIN wikis w USING (wiki_id);

CREATE OR REPLACE VIEW audit.notices AS
SELECT w.name AS wiki, s.source_name AS source_id, n.nature, n.issued_on, n.reason, n.doi, n.notice_doi, n.record_id, n.author, n.created_at
FROM notices n
JOIN sources s USING (wiki_id, source_id)
JOIN wikis w USING (wiki_id);

CREATE OR REPLACE VIEW audit.renames AS
SELECT w.name AS wiki, s.source_name AS source_id, r.old_name::text, r.new_name::text, r.author, r.created_at AS renamed_at
FROM renames r
JOIN sources s USING (wiki_id, source_id)
JOIN wikis w USING (wiki_id)
WHERE r.old_name IS NOT NULL;

CREATE OR REPLACE VIEW audit.answers AS
SELECT r.wiki, r.name::text AS answer_id, r.question, r.body AS text, a.model, r.metadata, r.author, r.created_at AS answered_at,
       a.user_id, a.conversation, a.external_id, k.erased_at, k.expired_at,
       a.shown IS TRUE AS shown, r.findings @> '[{"severity": "error"}]' AS would_refuse, a.cut_off IS TRUE AS cut_off,
       h.handled_by, h.handled_at, h.handled_note
FROM revision_status r
LEFT JOIN answers a USING (wiki_id, document_id)
LEFT JOIN LATERAL (SELECT * FROM handled_answers h WHERE (h.wiki_id, h.document_id) = (r.wiki_id, r.document_id) LIMIT 1) h ON true
LEFT JOIN LATERAL (SELECT * FROM askers k WHERE (k.wiki_id, k.document_id) = (r.wiki_id, r.document_id) LIMIT 1) k ON true
WHERE r.kind = 'answer';

CREATE OR REPLACE VIEW audit.retrievals AS
SELECT r.wiki, r.name::text AS answer_id, r.question, t.rank, t.source_name AS source_id, t.version AS source_version, t.ref, t.score,
       t.retriever, t.retrieved_at,
       EXISTS (
           SELECT FROM citations c WHERE (c.wiki_id, c.document_id, c.source_id) = (t.wiki_id, t.document_id, t.source_id)
       ) AS cited,
       a.model, r.created_at AS answered_at, v.retracted_at, v.retraction_reason AS reason,
       a.user_id, a.conversation, a.external_id
FROM (
    -- In two parts, so that a filter on the name reaches an index.
    SELECT t.*, s.shown_name AS source_name FROM retrievals t JOIN sources s USING (wiki_id, source_id)
    UNION ALL
    SELECT t.*, t.source_id FROM retrievals t WHERE NOT EXISTS (SELECT FROM sources s WHERE (s.wiki_id, s.source_id) = (t.wiki_id, t.source_id))
) t
JOIN answers a USING (wiki_id, document_id)
JOIN revision_status r USING (wiki_id, document_id)
-- One that was uploaded only after the answer is taken at its first version.
LEFT JOIN version_status v ON (v.wiki_id, v.source_id, v.version) = (t.wiki_id, t.source_id, coalesce(t.version, 1));

CREATE OR REPLACE VIEW audit.edges AS
SELECT r.wiki, r.name::text AS edge_id, e.subject, e.predicate, e.object, r.revision, r.is_current, c.claim_id, c.status,
       r.author, r.created_at
FROM edges e
JOIN revision_status r USING (wiki_id, document_id)
JOIN claim_status c USING (wiki_id, document_id, revision);

CREATE OR REPLACE VIEW audit.verdicts AS
SELECT r.wiki, r.kind AS document_kind, r.name::text AS document_id, r.revision, r.is_current, cl.claim_id,
       cl.text AS claim_text, cl.judge, cl.score::integer, coalesce(cl.scored_late_at, r.created_at) AS created_at
FROM assessed_claims cl
JOIN revision_status r USING (wiki_id, document_id, revision)
WHERE cl.judge IS NOT NULL;

CREATE OR REPLACE VIEW audit.reviews AS
SELECT w.name AS wiki, h.hold_id AS review_id, h.slug::text, h.modes, h.findings, h.author, h.created_at,
       coalesce(d.outcome, 'held') AS state, d.reason, d.revision, d.author AS decided_by, d.created_at AS decided_at
FROM holds h
JOIN wikis w USING (wiki_id)
LEFT JOIN decisions d USING (wiki_id, hold_id);

CREATE OR REPLACE VIEW audit.overrides AS
SELECT w.name AS wiki, d.name::text AS slug, nullif(o.claim_id, '') AS claim_id, o.rule, o.reason, o.author, o.created_at
FROM overrides o
JOIN documents d USING (wiki_id, document_id)
JOIN wikis w USING (wiki_id);

CREATE OR REPLACE VIEW audit.claim_decisions AS
SELECT r.wiki, r.kind AS document_kind, r.name::text AS document_id, r.revision, cl.claim_id, cl.text AS claim_text,
       d.outcome AS decision, d.reason, d.author AS decided_by, d.created_at AS decided_at
FROM claim_decisions d
JOIN claims cl USING (wiki_id, document_id, revision, claim)
JOIN revision_status r USING (wiki_id, document_id, revision);

CREATE OR REPLACE VIEW audit.refusals AS
SELECT w.name AS wiki, r.kind AS document_kind, r.name AS document_id, r.body AS text, r.question, r.refs, r.findings,
       r.author, r.created_at, r.refusal_id, r.user_id, r.conversation, r.external_id, r.erased_at
FROM refusals r
JOIN wikis w USING (wiki_id);

CREATE OR REPLACE VIEW audit.events AS
SELECT w.name AS wiki, e.event, coalesce(s.shown_name, e.subject) AS subject, e.detail, e.author, e.created_at
FROM (
    SELECT wiki_id, event, subject COLLATE "C", detail, author, created_at FROM changes
    UNION ALL
    SELECT wiki_id, 'source-stored', source_id,
           jsonb_build_object('version', version, 'sha256', sha256, 'reissue', reissue), author, created_at
    FROM versions JOIN sources USING (wiki_id, source_id) WHERE excerpt_of IS NULL
    UNION ALL
    SELECT wiki_id, kind || '-written', name, jsonb_strip_nulls(jsonb_build_object('revision', revision, 'model', model)), author, created_at
    FROM revision_status
    UNION ALL
    SELECT wiki_id, kind || '-refused', name COLLATE "C", '{}', author, created_at FROM refusals
    UNION ALL
    SELECT wiki_id, 'source-retracted', source_id, jsonb_build_object('reason', reason), author, created_at
    FROM retractions
    UNION ALL
    SELECT wiki_id, 'source-reinstated', r.source_id, jsonb_build_object('reason', i.reason), i.author, i.created_at
    FROM reinstatements i JOIN retractions r USING (wiki_id, retraction_id)
    UNION ALL
    SELECT wiki_id, 'source-erased', source_id, jsonb_build_object('reason', reason), author, created_at
    FROM erasures JOIN retractions USING (wiki_id, retraction_id)
    UNION ALL
    SELECT wiki_id, CASE scope WHEN 'expiry' THEN 'questions-expired' ELSE 'answers-erased' END, erasure_id::text COLLATE "C",
           jsonb_build_object('reason', reason), author, created_at
    FROM answer_erasures
    UNION ALL
    SELECT wiki_id, CASE WHEN handled THEN 'answer-handled' ELSE 'answer-reopened' END, d.name,
           jsonb_build_object('note', reason), author, created_at
    FROM handlings JOIN documents d USING (wiki_id, document_id)
    UNION ALL
    SELECT wiki_id, 'source-renamed', source_id, jsonb_build_object('old_name', old_name, 'new_name', new_name), author, created_at
    FROM renames WHERE old_name IS NOT NULL
    UNION ALL
    SELECT wiki_id, 'notice-recorded', source_id, jsonb_build_object('nature', nature), author, created_at FROM notices
    UNION ALL
    SELECT wiki_id, 'draft-held', slug, jsonb_build_object('review', hold_id), author, created_at FROM holds
    UNION ALL
    SELECT wiki_id, 'draft-' || d.outcome, h.slug, jsonb_build_object('review', hold_id, 'reason', d.reason), d.author, d.created_at
    FROM decisions d JOIN holds h USING (wiki_id, hold_id)
    UNION ALL
    SELECT wiki_id, CASE d.outcome WHEN 'withdrawn' THEN 'decision-withdrawn' ELSE 'claim-' || d.outcome END, cl.claim_id,
           jsonb_build_object('reason', d.reason), d.author, d.created_at
    FROM claim_decisions d JOIN claims cl USING (wiki_id, document_id, revision, claim)
) e
JOIN wikis w USING (wiki_id)
LEFT JOIN sources s ON (s.wiki_id, s.source_id) = (e.wiki_id, e.subject) AND s.shown_name <> s.source_id AND e.event ~ '^(source|notice)-'
UNION ALL
SELECT name, 'wiki-dropped', name, '{}', author, created_at FROM dropped_wikis;
