-- name: is_ready
-- Whether the webhook `h` is free, and has an event that is due.
greatest(h.leased_until, h.paused_until, '-infinity') <= statement_timestamp() AND (
    SELECT true FROM deliveries d WHERE (d.wiki_id, d.webhook_id) = (h.wiki_id, h.webhook_id) AND d.due_at <= statement_timestamp() LIMIT 1
)

-- name: waiting_wikis
SELECT DISTINCT w.name FROM webhooks h JOIN wikis w USING (wiki_id) WHERE
-- include: is_ready

-- name: ready
SELECT webhook_id FROM webhooks h WHERE wiki_id = %(wiki)s AND
-- include: is_ready

-- name: lease
UPDATE webhooks h SET leased_until = statement_timestamp() + make_interval(secs => %(seconds)s)
FROM (
    SELECT * FROM deliveries WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s) AND due_at <= statement_timestamp()
    ORDER BY due_at, event_id LIMIT 1
) d
WHERE (h.wiki_id, h.webhook_id) = (d.wiki_id, d.webhook_id) AND greatest(h.leased_until, h.paused_until, '-infinity') <= statement_timestamp()
RETURNING h.url, h.secret, h.leased_until, d.event_id, d.failures, d.due_at, (SELECT position FROM events e WHERE e.event_id = d.event_id)

-- name: log
-- Ends the lease, unless it ran out and another worker has one. It logs nothing if the webhook was removed meanwhile.
WITH counted AS (
    UPDATE webhooks SET attempts = attempts + 1, leased_until = nullif(leased_until, %(leased_until)s),
                        paused_until = statement_timestamp() + make_interval(secs => %(pause)s)
    WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s) RETURNING attempts
), forgotten AS (
    DELETE FROM delivery_attempts WHERE (wiki_id, webhook_id, attempt) = (%(wiki)s, %(webhook)s, (SELECT attempts - %(kept)s FROM counted))
)
INSERT INTO delivery_attempts (wiki_id, webhook_id, attempt, event_id, status, error, retry_at)
SELECT %(wiki)s, %(webhook)s, attempts, %(event)s, %(status)s::smallint, %(error)s::text, statement_timestamp() + make_interval(secs => %(wait)s)
FROM counted

-- name: as_leased
-- One that an admin has sent again meanwhile has another time, and stays due.
(event_id, webhook_id, due_at) = (%(event)s, %(webhook)s, %(due_at)s)

-- name: settle
DELETE FROM deliveries WHERE
-- include: as_leased

-- name: put_off
UPDATE deliveries SET failures = failures + 1, due_at = statement_timestamp() + make_interval(secs => %(wait)s) WHERE
-- include: as_leased

-- name: disable
WITH given_up AS (UPDATE deliveries SET due_at = NULL WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s))
UPDATE webhooks SET disabled_at = statement_timestamp() WHERE (wiki_id, webhook_id) = (%(wiki)s, %(webhook)s)
