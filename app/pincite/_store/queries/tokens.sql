-- name: create
INSERT INTO tokens (sha256, role, wiki_id, name) VALUES (%(sha256)s, %(role)s, %(wiki)s, %(name)s) RETURNING token_id

-- name: find
SELECT t.token_id, t.role, t.name, w.name AS wiki
FROM tokens t LEFT JOIN wikis w USING (wiki_id)
WHERE t.sha256 = %(sha256)s AND t.revoked_at IS NULL

-- name: list
SELECT t.token_id AS id, t.name, t.role, w.name AS wiki, t.created_at, t.revoked_at
FROM tokens t LEFT JOIN wikis w USING (wiki_id)
ORDER BY t.token_id

-- name: revoke
UPDATE tokens SET revoked_at = coalesce(revoked_at, statement_timestamp()) WHERE token_id = %(token)s RETURNING token_id
