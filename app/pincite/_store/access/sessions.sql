-- name: sweep
WITH links AS (DELETE FROM sign_in_links WHERE expires_at < statement_timestamp())
DELETE FROM sessions WHERE expires_at < statement_timestamp()

-- name: add
INSERT INTO sessions (sha256, token_id, expires_at)
SELECT %(sha256)s, token_id, statement_timestamp() + %(lasts)s FROM tokens
WHERE sha256 = %(token)s AND revoked_at IS NULL AND coalesce(expires_at > statement_timestamp(), true)
RETURNING token_id

-- name: find
SELECT t.token_id, t.role, t.name, t.expires_at, t.earlier_authors, w.name AS wiki
FROM sessions s
JOIN tokens t USING (token_id)
LEFT JOIN wikis w USING (wiki_id)
WHERE s.sha256 = %(sha256)s AND least(s.expires_at, t.expires_at) > statement_timestamp() AND t.revoked_at IS NULL

-- name: add_person
INSERT INTO sessions (sha256, person_id, groups, expires_at)
VALUES (%(sha256)s, %(person)s, %(groups)s::text[], statement_timestamp() + %(lasts)s)

-- name: find_person
SELECT p.authors, s.groups FROM sessions s JOIN people p USING (person_id)
WHERE s.sha256 = %(sha256)s AND s.expires_at > statement_timestamp() AND p.issuer = %(issuer)s

-- name: end
WITH ended AS (DELETE FROM sessions WHERE sha256 = %(sha256)s RETURNING token_id)
UPDATE tokens SET revoked_at = statement_timestamp()
WHERE token_id = (SELECT token_id FROM ended) AND by_link AND revoked_at IS NULL

-- name: add_link
INSERT INTO sign_in_links (sha256, author, expires_at) VALUES (%(sha256)s, %(author)s, statement_timestamp() + %(lasts)s)

-- name: use_link
WITH link AS (DELETE FROM sign_in_links WHERE sha256 = %(sha256)s AND expires_at > statement_timestamp() RETURNING author)
INSERT INTO tokens (sha256, role, name, expires_at, by_link)
SELECT %(token)s, 'admin', author || ' by link', statement_timestamp() + %(lasts)s, true FROM link
RETURNING token_id
