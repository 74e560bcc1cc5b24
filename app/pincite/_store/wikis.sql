-- name: find
SELECT * FROM wikis WHERE name = %(name)s

-- name: enter
SELECT * FROM enter_wiki(%(name)s, %(alone)s)

-- name: create
INSERT INTO wikis (name, contract, reason, policy) VALUES (%(name)s, %(contract)s, %(reason)s, %(policy)s::jsonb)
ON CONFLICT (name) DO NOTHING
RETURNING wiki_id

-- name: change
UPDATE wikis
SET contract = coalesce(%(contract)s, contract), reason = coalesce(%(reason)s, reason),
    policy = coalesce(%(policy)s::jsonb, policy)
WHERE wiki_id = %(wiki)s

-- name: set_language
UPDATE wikis SET language = %(language)s WHERE wiki_id = %(wiki)s

-- name: describe
SELECT w.*,
       (SELECT count(*) FROM sources WHERE wiki_id = %(wiki)s AND archived_at IS NULL AND excerpt_of IS NULL) AS sources,
       d.*,
       (SELECT count(*) FROM score_queue WHERE wiki_id = %(wiki)s) + (SELECT count(*) FROM addition_queue WHERE wiki_id = %(wiki)s) AS pending_scores,
       (SELECT count(*) FROM embedding_queue WHERE wiki_id = %(wiki)s AND error IS NULL AND %(embeds)s) AS pending_embeddings,
       failed.*
FROM wikis w, (
    SELECT count(*) FILTER (WHERE kind = 'page') AS pages, count(*) FILTER (WHERE kind = 'answer') AS answers,
           count(*) FILTER (WHERE kind = 'edge') AS edges, coalesce(sum(claims) FILTER (WHERE kind = 'page'), 0) AS claims
    FROM documents WHERE wiki_id = %(wiki)s AND archived_at IS NULL
) d, (
    SELECT count(*) AS failed_embeddings, min(error) AS embedding_error
    FROM embedding_queue WHERE wiki_id = %(wiki)s AND error IS NOT NULL
) failed
WHERE wiki_id = %(wiki)s

-- name: list
SELECT * FROM wikis WHERE name > %(after)s AND coalesce(name = ANY(%(only)s::text[]), true) ORDER BY name LIMIT %(limit)s
