-- name: from_json
-- In the rows of earlier releases, a page's claim came as JSON if it has no line.
coalesce(cl.from_json, cl.line IS NULL)

-- name: add_document
INSERT INTO documents (wiki_id, kind, name) VALUES (%(wiki)s, %(kind)s, %(name)s) ON CONFLICT DO NOTHING
RETURNING *, NULL AS body, false AS has_json_claims

-- name: lock_document
SELECT FROM documents WHERE (wiki_id, kind, name) = (%(wiki)s, %(kind)s, %(name)s) FOR NO KEY UPDATE

-- name: document
-- A statement of its own, so that it sees the revision of a writer that held the lock first.
SELECT d.*, r.body, d.kind = 'page' AND EXISTS (
    SELECT FROM claims cl
    WHERE (cl.wiki_id, cl.document_id, cl.revision) = (d.wiki_id, d.document_id, d.current_revision) AND
    -- include: from_json
) AS has_json_claims
FROM documents d
LEFT JOIN revisions r ON (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision)
WHERE (d.wiki_id, d.kind, d.name) = (%(wiki)s, %(kind)s, %(name)s)

-- name: add_revision
INSERT INTO revisions (wiki_id, document_id, revision, body, title, question, metadata, findings, author, only_moves_markers, is_repin,
                       is_compiled, model)
VALUES (%(wiki)s, %(document)s, %(revision)s, %(body)s, %(title)s, %(question)s, %(metadata)s::jsonb,
        %(findings)s::jsonb, %(author)s, %(only_moves_markers)s, %(is_repin)s, %(is_compiled)s, %(model)s)

-- name: add_claims
INSERT INTO claims (
    wiki_id, document_id, revision, claim, claim_id, text, heading, line, paragraph, lead_in, body_start, body_end, reason,
    from_json, declared_unverified, inherited_reason
)
SELECT %(wiki)s, %(document)s, %(revision)s, r.*
FROM jsonb_to_recordset(%(rows)s::jsonb) r (
    claim integer, claim_id text, text text, heading text, line integer, paragraph integer, lead_in text,
    body_start integer, body_end integer, reason text, from_json boolean, declared_unverified boolean,
    inherited_reason text
)

-- name: add_spans
-- In key order, so that two writers who cite the same new spans cannot deadlock.
INSERT INTO spans (wiki_id, source_id, version, span_start, span_end, whole, start_line, end_line, page, quote)
SELECT %(wiki)s, r.*
FROM jsonb_to_recordset(%(rows)s::jsonb) r (
    source_id text, version integer, span_start integer, span_end integer, whole boolean,
    start_line integer, end_line integer, page integer, quote text
)
ORDER BY source_id, version, span_start, span_end, whole
ON CONFLICT DO NOTHING

-- name: add_anchors
INSERT INTO anchors (
    wiki_id, source_id, version, span_start, span_end, whole,
    to_version, to_start, to_end, to_start_line, to_end_line, to_page
)
SELECT %(wiki)s, r.*
FROM jsonb_to_recordset(%(rows)s::jsonb) r (
    source_id text, version integer, span_start integer, span_end integer, whole boolean,
    to_version integer, to_start integer, to_end integer, to_start_line integer, to_end_line integer, to_page integer
)
ORDER BY source_id, version, span_start, span_end, whole
ON CONFLICT DO NOTHING

-- name: add_citations
INSERT INTO citations (
    wiki_id, document_id, revision, citation, claim, marker, locator, source_id, version, span_start, span_end, whole,
    reason, via_claim, edge_path, memory
)
SELECT %(wiki)s, %(document)s, %(revision)s, r.*
FROM jsonb_to_recordset(%(rows)s::jsonb) r (
    citation integer, claim integer, marker integer, locator text, source_id text, version integer,
    span_start integer, span_end integer, whole boolean, reason text, via_claim text, edge_path text[], memory jsonb
)

-- name: add_scores
INSERT INTO claim_scores (wiki_id, document_id, revision, claim, judge, score)
SELECT %(wiki)s, %(document)s, %(revision)s, key::integer, %(judge)s, value::smallint FROM jsonb_each_text(%(scores)s::jsonb)

-- name: results
-- What the rules and the judge have said of each claim.
SELECT cl.claim, cl.text, cl.own_reason AS reason, cl.judge, cl.score
FROM assessed_claims cl
WHERE (cl.wiki_id, cl.document_id, cl.revision) = (%(wiki)s, %(document)s, %(revision)s)
ORDER BY cl.claim

-- name: json_claims
-- In the rows of earlier releases, a claim was declared unverified if it is uncited and no finding says so,
-- and its reason counts as inherited if a claim that it cites ever had one.
SELECT cl.claim, cl.text, cl.reason, cl.body_start, cl.body_end,
       coalesce(cl.declared_unverified, cl.reason IS NOT DISTINCT FROM 'claim-uncited' AND NOT (
           SELECT findings @> jsonb_build_array(jsonb_build_object('rule', 'claim-uncited', 'claim', cl.claim))
           FROM revisions r WHERE (r.wiki_id, r.document_id, r.revision) = (cl.wiki_id, cl.document_id, cl.revision)
       )) AS declared_unverified,
       CASE WHEN cl.from_json THEN cl.inherited_reason WHEN EXISTS (
           SELECT FROM citations c JOIN claims cited ON (cited.claim_id, cited.wiki_id) = (c.via_claim, c.wiki_id)
           WHERE (c.wiki_id, c.document_id, c.revision, c.claim) = (cl.wiki_id, cl.document_id, cl.revision, cl.claim)
             AND cited.reason IS NOT NULL
       ) THEN cl.reason END AS inherited_reason
FROM claims cl
WHERE (cl.wiki_id, cl.document_id, cl.revision) = (%(wiki)s, %(document)s, %(revision)s) AND
-- include: from_json
ORDER BY cl.claim

-- name: update_page
UPDATE documents
SET archived_at = NULL, link_keys = %(link_keys)s::text[], links_to = %(links_to)s::text[], path = coalesce(%(path)s, path),
    imported_revision = CASE WHEN %(path)s::text IS NULL THEN imported_revision ELSE %(revision)s END
WHERE (wiki_id, document_id) = (%(wiki)s, %(document)s)
