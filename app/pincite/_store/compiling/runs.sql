-- name: lock
SELECT lock_runs(%(wiki)s)

-- name: columns
-- One whose process is gone is shown as what it will be taken for.
run_id AS id, CASE
    WHEN state <> 'running' OR leased_until >= statement_timestamp() THEN state
    WHEN is_attended OR stopped IS NOT NULL THEN 'stopped'
    ELSE 'queued'
END AS state,
CASE WHEN state = 'running' AND leased_until < statement_timestamp() AND is_attended THEN coalesce(stopped, 'Its process ended.') ELSE stopped END AS stopped,
coalesce(ended_at, CASE WHEN leased_until < statement_timestamp() AND (is_attended OR stopped IS NOT NULL) THEN leased_until END) AS ended_at,
step, done, total, tokens, author, created_at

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
SELECT w.name FROM (
    SELECT DISTINCT ON (wiki_id) * FROM compile_runs WHERE state IN ('queued', 'running') ORDER BY wiki_id, state DESC
) r JOIN wikis w USING (wiki_id)
WHERE (r.state = 'queued' OR r.leased_until < statement_timestamp())
  AND coalesce(r.author = %(author)s::text, true) AND coalesce(w.name = %(wiki)s::text, true)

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
