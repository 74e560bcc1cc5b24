-- name: remove
WITH removed AS (
    DELETE FROM entries
    WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(
        SELECT entry_id FROM entries WHERE wiki_id = %(wiki)s AND document_id = %(document)s::bigint
        UNION ALL
        SELECT entry_id FROM entries WHERE wiki_id = %(wiki)s AND source_id = ANY (%(sources)s::text[])
    ))
    RETURNING entry_id, terms
), unqueued AS (
    DELETE FROM embedding_queue WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(SELECT entry_id FROM removed))
)
DELETE FROM postings WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM postings p WHERE (p.wiki_id, p.term, p.entry_id) = (%(wiki)s, t.term, r.entry_id))
    FROM removed r, unnest(r.terms) t (term)
))

-- name: add
WITH given AS MATERIALIZED (
    SELECT nextval('entries_entry_id_seq') AS entry_id, r.*
    FROM jsonb_to_recordset(%(rows)s::jsonb) r (
        kind text, document_id bigint, claim_id text, source_id text, version integer, span_start integer,
        span_end integer, start_line integer, end_line integer, page integer, length integer, digest text, title text,
        text text, terms text[], frequencies integer[]
    )
), added AS (
    INSERT INTO entries OVERRIDING SYSTEM VALUE
    SELECT %(wiki)s, entry_id, kind, document_id, claim_id, source_id, version, span_start, span_end, start_line,
           end_line, page, length, decode(digest, 'hex'), title, text, terms
    FROM given
), queued AS (
    INSERT INTO embedding_queue (wiki_id, entry_id)
    SELECT %(wiki)s, entry_id FROM given g
    WHERE (SELECT true FROM vectors v WHERE (v.wiki_id, v.digest) = (%(wiki)s, decode(g.digest, 'hex'))) IS NULL
)
INSERT INTO postings
SELECT %(wiki)s, t.term, entry_id, t.frequency, length FROM given, unnest(terms, frequencies) t (term, frequency)
ORDER BY t.term COLLATE "C"
