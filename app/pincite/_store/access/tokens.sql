-- name: described
t.token_id AS id, t.name, t.role, (SELECT name FROM wikis w WHERE w.wiki_id = t.wiki_id) AS wiki,
CASE WHEN t.revoked_at IS NOT NULL THEN 'revoked' WHEN t.expires_at <= statement_timestamp() THEN 'expired' ELSE 'live' END AS status,
t.created_at, t.expires_at, t.revoked_at, t.replaces

-- name: in_scope
(%(only)s::text[] IS NULL OR t.wiki_id IN (SELECT wiki_id FROM wikis WHERE name = ANY(%(only)s::text[])))

-- name: now
SELECT statement_timestamp() AS now

-- name: create
INSERT INTO tokens AS t (sha256, role, wiki_id, name, expires_at, replaces, earlier_authors)
VALUES (%(sha256)s, %(role)s, %(wiki)s, %(name)s, %(ends)s, %(replaces)s, %(earlier_authors)s::text[])
RETURNING
-- include: described

-- name: find
SELECT t.token_id, t.role, t.name, t.expires_at, t.earlier_authors, w.name AS wiki
FROM tokens t LEFT JOIN wikis w USING (wiki_id)
WHERE t.sha256 = %(sha256)s AND t.revoked_at IS NULL AND coalesce(t.expires_at > statement_timestamp(), true)

-- name: by_id
SELECT t.token_id, t.role, t.name, t.expires_at, t.earlier_authors, w.name AS wiki
FROM tokens t LEFT JOIN wikis w USING (wiki_id)
WHERE t.token_id = %(token)s AND
-- include: in_scope

-- name: get
SELECT
-- include: described
FROM tokens t WHERE t.token_id = %(token)s AND
-- include: in_scope

-- name: list
SELECT
-- include: described
FROM tokens t WHERE t.token_id > %(after)s::bigint AND
-- include: in_scope
ORDER BY t.token_id LIMIT %(limit)s

-- name: expire
UPDATE tokens t SET expires_at = least(expires_at, %(ends)s) WHERE token_id = %(token)s AND
-- include: in_scope
RETURNING
-- include: described

-- name: revoke
UPDATE tokens t SET revoked_at = coalesce(revoked_at, statement_timestamp()) WHERE token_id = %(token)s AND
-- include: in_scope
RETURNING token_id
