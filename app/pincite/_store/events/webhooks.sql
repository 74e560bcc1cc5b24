-- name: count
SELECT count(*) FROM webhooks WHERE wiki_id = %(wiki)s

-- name: add
INSERT INTO webhooks (wiki_id, url, types, secret, author) VALUES (%(wiki)s, %(url)s, %(types)s::text[], %(secret)s, %(author)s)
RETURNING webhook_id

-- name: described
SELECT webhook_id AS id, url, types AS events, d.pending, d.failed, disabled_at, author, created_at
FROM webhooks h, LATERAL (
    SELECT count(due_at) AS pending, count(*) - count(due_at) AS failed FROM deliveries d
    WHERE (d.wiki_id, d.webhook_id) = (h.wiki_id, h.webhook_id)
) d
WHERE wiki_id = %(wiki)s

-- name: find
-- include: described
AND webhook_id = %(webhook)s

-- name: list
-- include: described
AND webhook_id > %(after)s::bigint ORDER BY webhook_id LIMIT %(limit)s

-- name: remove
WITH undelivered AS (DELETE FROM deliveries WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s)),
     attempted AS (DELETE FROM delivery_attempts WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s))
DELETE FROM webhooks WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s)

-- name: attempts
SELECT a.attempt, e.name AS event, e.type, a.error IS NULL AS delivered, a.status, a.error, a.retry_at, a.created_at
FROM delivery_attempts a, LATERAL (SELECT name, type FROM events e WHERE e.event_id = a.event_id LIMIT 1) e
WHERE (a.wiki_id, a.webhook_id) = (%(wiki)s, %(webhook)s) AND a.attempt < %(before)s::bigint
ORDER BY a.attempt DESC LIMIT %(limit)s

-- name: resume
UPDATE webhooks SET paused_until = NULL WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s)

-- name: resend_one
INSERT INTO deliveries (wiki_id, webhook_id, event_id, due_at) VALUES (%(wiki)s, %(webhook)s, %(event)s, statement_timestamp())
ON CONFLICT (event_id, webhook_id) DO UPDATE SET (failures, due_at) = (0, excluded.due_at)

-- name: resend_undelivered
WITH queued AS (
    UPDATE deliveries SET (failures, due_at) = (0, statement_timestamp()) WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s) RETURNING true
)
SELECT count(*) FROM queued
