-- name: add_fresh
INSERT INTO fresh_entries
SELECT %(wiki)s, r.* FROM jsonb_to_recordset(%(rows)s::jsonb) r (entry_id bigint, length integer, terms text[], frequencies integer[])

-- name: add_segment
INSERT INTO segments (wiki_id, entries, length) VALUES (%(wiki)s, %(entries)s, %(length)s) RETURNING segment

-- name: add_runs
INSERT INTO postings
SELECT %(wiki)s, %(segment)s, terms[1], r.*
FROM ROWS FROM (jsonb_to_recordset(%(runs)s::jsonb) AS (terms text[], offsets integer[]), unnest(%(blocks)b::bytea[])) r

-- name: read
-- One statement, so that a merge cannot fall between its parts.
SELECT s.entries + f.entries - d.entries AS entries, s.length + f.length - d.length AS length, d.dead,
       p.terms, p.sizes, p.blocks,
       (
           SELECT json_object_agg(term, postings) FROM (
               SELECT term, json_agg(ARRAY[entry_id, frequency, length]) AS postings
               FROM fresh_entries, unnest(terms, frequencies) t (term, frequency)
               WHERE wiki_id = %(wiki)s AND terms && %(terms)s::text[] AND term = ANY (%(terms)s::text[])
               GROUP BY term
           ) fresh
       ) AS fresh
FROM (SELECT coalesce(sum(entries), 0) AS entries, coalesce(sum(length), 0) AS length FROM segments WHERE wiki_id = %(wiki)s) s,
     (SELECT count(*) AS entries, coalesce(sum(length), 0) AS length FROM fresh_entries WHERE wiki_id = %(wiki)s) f,
     (
         SELECT count(*) AS entries, coalesce(sum(length), 0) AS length, string_agg(int8send(entry_id), '') AS dead
         FROM dead_entries WHERE wiki_id = %(wiki)s
     ) d,
     (
         SELECT array_agg(t.term) AS terms, array_agg(offsets[at + 1] - offsets[at]) AS sizes,
                string_agg(substr(blocks, offsets[at] + 1, offsets[at + 1] - offsets[at]), '') AS blocks
         FROM segments s, unnest(%(terms)s::text[]) t (term),
         LATERAL (
             SELECT offsets, blocks, array_position(terms, t.term) AS at FROM postings p
             WHERE (p.wiki_id, p.segment) = (s.wiki_id, s.segment) AND first_term <= t.term
             ORDER BY first_term DESC LIMIT 1
         ) p
         WHERE s.wiki_id = %(wiki)s AND at IS NOT NULL
     ) p

-- name: untidy_wikis
SELECT name FROM wikis w
WHERE EXISTS (SELECT FROM fresh_entries e WHERE e.wiki_id = w.wiki_id OFFSET %(least)s - 1)
   OR EXISTS (SELECT FROM dead_entries e WHERE e.wiki_id = w.wiki_id OFFSET %(least)s)
   OR EXISTS (SELECT FROM segments s WHERE s.wiki_id = w.wiki_id OFFSET 3)

-- name: try_lock
SELECT lock_keywords(%(wiki)s, false) AS locked

-- name: state
SELECT (SELECT count(*) FROM fresh_entries WHERE wiki_id = %(wiki)s) AS fresh,
       (SELECT string_agg(int8send(entry_id), '') FROM dead_entries WHERE wiki_id = %(wiki)s) AS dead,
       (SELECT json_object_agg(segment, entries) FROM segments WHERE wiki_id = %(wiki)s) AS segments

-- name: take_fresh
DELETE FROM fresh_entries
WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(SELECT entry_id FROM fresh_entries WHERE wiki_id = %(wiki)s LIMIT 20000))
RETURNING *

-- name: forget_dead
DELETE FROM dead_entries WHERE wiki_id = %(wiki)s AND entry_id = ANY (%(entries)s::bigint[])

-- name: forget_dead_fresh
WITH gone AS (
    DELETE FROM fresh_entries
    WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(SELECT entry_id FROM dead_entries WHERE wiki_id = %(wiki)s))
    RETURNING entry_id
)
DELETE FROM dead_entries WHERE wiki_id = %(wiki)s AND entry_id = ANY (ARRAY(SELECT entry_id FROM gone))

-- name: runs
SELECT * FROM postings WHERE (wiki_id, segment) = (%(wiki)s, %(segment)s) AND first_term >= %(start)s
ORDER BY first_term LIMIT %(limit)s

-- name: drop_segments
WITH blocks AS (DELETE FROM postings WHERE wiki_id = %(wiki)s AND segment = ANY (%(segments)s::bigint[]))
DELETE FROM segments WHERE wiki_id = %(wiki)s AND segment = ANY (%(segments)s::bigint[])
