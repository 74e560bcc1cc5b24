-- name: lock
SELECT lock_runs(%(wiki)s)

-- name: columns
run_id AS id, state, step, done, total, tokens, stopped, author, created_at, ended_at

-- name: find
SELECT report,
-- include: columns
FROM compile_runs WHERE (wiki_id, run_id) = (%(wiki)s, %(run)s::bigint)

-- name: list
SELECT
-- include: columns
FROM compile_runs WHERE wiki_id = %(wiki)s AND run_id < %(before)s::bigint ORDER BY run_id DESC LIMIT %(limit)s

-- name: in_state
SELECT run_id FROM compile_runs WHERE (wiki_id, state) = (%(wiki)s, %(state)s)

-- name: add
WITH forgotten AS (
    DELETE FROM compile_runs WHERE wiki_id = %(wiki)s AND ended_at IS NOT NULL AND run_id <= (
        SELECT run_id FROM compile_runs WHERE wiki_id = %(wiki)s ORDER BY run_id DESC OFFSET %(kept)s - 1 LIMIT 1
    )
)
INSERT INTO compile_runs (wiki_id, state, options, is_attended, author)
VALUES (%(wiki)s, %(state)s, %(options)s::jsonb, %(state)s = 'running', %(author)s)
RETURNING run_id

-- name: end_abandoned
-- Its process is gone. A worker takes over one that nobody attends, unless `every`.
UPDATE compile_runs SET (state, ended_at, stopped) = ('stopped', statement_timestamp(), coalesce(stopped, 'Its process ended.'))
WHERE (wiki_id, state) = (%(wiki)s, 'running') AND leased_until < statement_timestamp()
  AND (%(every)s OR is_attended OR is_void OR stopped IS NOT NULL OR takes >= %(most_takes)s)

-- name: waiting_wikis
SELECT DISTINCT w.name FROM compile_runs r JOIN wikis w USING (wiki_id)
WHERE r.state = 'queued' OR (r.state = 'running' AND r.leased_until < statement_timestamp())

-- name: next
-- One that was abandoned comes before one that is queued. There is none while a process runs one.
SELECT run_id FROM (
    SELECT * FROM compile_runs WHERE wiki_id = %(wiki)s AND state IN ('queued', 'running') ORDER BY state DESC LIMIT 1
) first WHERE state = 'queued' OR leased_until < statement_timestamp()

-- name: take
UPDATE compile_runs SET (state, takes, leased_until) = ('running', takes + 1, statement_timestamp() + make_interval(secs => %(seconds)s))
WHERE (wiki_id, run_id) = (%(wiki)s, %(run)s::bigint)
RETURNING wiki_id, run_id, takes, options, tokens, author

-- name: is_ours
(wiki_id, run_id, takes, state) = (%(wiki)s, %(run)s::bigint, %(takes)s, 'running')

-- name: renew
UPDATE compile_runs
SET (leased_until, step, done, total, tokens)
    = (statement_timestamp() + make_interval(secs => %(seconds)s), %(step)s, %(done)s, %(total)s, %(tokens)s::bigint)
WHERE
-- include: is_ours
RETURNING stopped, is_void

-- name: standing
SELECT stopped, is_void FROM compile_runs WHERE
-- include: is_ours

-- name: end
UPDATE compile_runs
SET state = CASE WHEN %(stopped)s::text IS NULL THEN 'done' ELSE 'stopped' END, stopped = %(stopped)s, ended_at = statement_timestamp(),
    report = CASE WHEN NOT is_void THEN %(report)s::jsonb END, tokens = %(tokens)s::bigint, step = NULL
WHERE
-- include: is_ours

-- name: stop
UPDATE compile_runs
SET stopped = coalesce(stopped, %(why)s), state = CASE state WHEN 'queued' THEN 'stopped' ELSE state END,
    ended_at = CASE state WHEN 'queued' THEN statement_timestamp() END
WHERE (wiki_id, run_id) = (%(wiki)s, %(run)s::bigint) AND ended_at IS NULL
