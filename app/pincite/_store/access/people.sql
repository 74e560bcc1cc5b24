-- name: add
-- A conflict would use up an id, so it is left for two first sign-ins at once.
INSERT INTO people (issuer, subject)
SELECT %(issuer)s, %(subject)s WHERE NOT EXISTS (SELECT FROM people WHERE issuer = %(issuer)s AND subject = %(subject)s)
ON CONFLICT DO NOTHING

-- name: find
SELECT person_id FROM people WHERE issuer = %(issuer)s AND subject = %(subject)s

-- name: name
UPDATE people SET authors = array_remove(authors, %(author)s::text) || %(author)s::text WHERE person_id = %(person)s
