-- name: bm25
-- Okapi BM25 with Lucene's idf, which is never negative. Entries are checked in rank order until enough are found.
WITH corpus AS (
    SELECT count(*)::float8 AS size, avg(length)::float8 AS mean_length FROM entries WHERE wiki_id = %(wiki)s
), query AS MATERIALIZED (
    SELECT q.term, q.weight * ln(1 + (size - holders + 0.5) / (holders + 0.5)) AS weight, mean_length
    FROM unnest(%(terms)s::text[], %(weights)s::integer[]) q (term, weight), corpus,
    LATERAL (SELECT count(*)::float8 AS holders FROM postings p WHERE (p.wiki_id, p.term) = (%(wiki)s, q.term)) n
), ranked AS (
    SELECT p.entry_id,
           sum(weight * frequency * (%(k1)s + 1) / (frequency + %(k1)s * (1 - %(b)s + %(b)s * length / mean_length))) AS score
    FROM query q, LATERAL (SELECT * FROM postings p WHERE (p.wiki_id, p.term) = (%(wiki)s, q.term) OFFSET 0) p
    GROUP BY p.entry_id
    ORDER BY score DESC, p.entry_id OFFSET 0
)
SELECT * FROM ranked r
WHERE (
    SELECT status FROM entry_status s
    WHERE (s.wiki_id, s.entry_id) = (%(wiki)s, r.entry_id) AND s.kind = ANY (%(kinds)s::text[])
) = ANY (%(statuses)s::text[])
ORDER BY score DESC, entry_id
LIMIT %(limit)s

-- name: dense
WITH ranked AS (
    SELECT e.entry_id, -(v.embedding <#> %(vector)s::vector) AS score
    FROM entries e, LATERAL (SELECT embedding FROM vectors v WHERE (v.wiki_id, v.digest) = (e.wiki_id, e.digest) LIMIT 1) v
    WHERE e.wiki_id = %(wiki)s AND e.kind = ANY (%(kinds)s::text[])
    ORDER BY score DESC, e.entry_id OFFSET 0
)
SELECT * FROM ranked r
WHERE (SELECT status FROM entry_status s WHERE (s.wiki_id, s.entry_id) = (%(wiki)s, r.entry_id)) = ANY (%(statuses)s::text[])
ORDER BY score DESC, entry_id
LIMIT %(limit)s

-- name: pending
SELECT count(*) AS pending FROM embedding_queue WHERE wiki_id = %(wiki)s

-- name: hits
SELECT e.entry_id, e.kind, e.text, e.title, e.claim_id, c.*,
       (SELECT status FROM entry_status s WHERE (s.wiki_id, s.entry_id) = (e.wiki_id, e.entry_id)) AS status
FROM entries e
LEFT JOIN LATERAL (
    SELECT d.name AS page, cl.heading
    FROM documents d
    JOIN claims cl ON (cl.claim_id, cl.wiki_id, cl.revision) = (e.claim_id, d.wiki_id, d.current_revision)
    WHERE (d.wiki_id, d.document_id) = (e.wiki_id, e.document_id) LIMIT 1
) c ON true
WHERE e.wiki_id = %(wiki)s AND e.entry_id = ANY (%(entries)s::bigint[])

-- name: citations
-- A claim's citations, and for a passage the passage itself.
SELECT e.entry_id, c.*
FROM entries e
CROSS JOIN LATERAL (
    SELECT c.citation, c.source_id, c.version, c.span_start, c.span_end, c.whole, c.start_line, c.end_line, c.page,
           c.quote, c.status, c.locator, c.edge_path, c.via_claim, r.created_at,
           c.to_version, c.to_start, c.to_end, c.to_start_line, c.to_end_line, c.to_page
    FROM documents d
    JOIN revisions r ON (r.wiki_id, r.document_id, r.revision) = (d.wiki_id, d.document_id, d.current_revision)
    JOIN claims cl ON (cl.claim_id, cl.wiki_id, cl.revision) = (e.claim_id, d.wiki_id, d.current_revision)
    JOIN citation_status c
      ON (c.wiki_id, c.document_id, c.revision, c.claim) = (cl.wiki_id, cl.document_id, cl.revision, cl.claim)
    WHERE (d.wiki_id, d.document_id) = (e.wiki_id, e.document_id)
    UNION ALL
    SELECT 0, e.source_id, e.version, e.span_start, e.span_end, false, e.start_line, e.end_line, e.page,
           e.text, 'verified', '', NULL, NULL, v.created_at, NULL, NULL, NULL, NULL, NULL, NULL
    FROM versions v
    WHERE (v.wiki_id, v.source_id, v.version) = (e.wiki_id, e.source_id, e.version)
) c
WHERE e.wiki_id = %(wiki)s AND e.entry_id = ANY (%(entries)s::bigint[])
ORDER BY e.entry_id, c.citation
