-- How to read the store as it is now, or as it was at some moment.

-- Makes two things of one query, in which $1 is a moment and 'infinity' is now:
--
--     the function NAME_as_of(moment), whose body is the query;
--     the view NAME, which is the query with 'infinity' for $1, and with the view OTHER for each OTHER_as_of($1).
--
-- The view cannot just call the function. A function reads tables with its caller's rights, and the auditor has none on
-- them; one that took its owner's could not be inlined, so no filter would reach an index.
--
-- The moment says how each row stood then. It is for the caller to leave out rows that were written later.
CREATE OR REPLACE FUNCTION define_view_with_history(name text, query text) RETURNS void LANGUAGE plpgsql AS $function$
DECLARE
    query_now text := replace(replace(query, '_as_of($1)', ''), '$1', $$'infinity'::timestamptz$$);
BEGIN
    EXECUTE format('CREATE OR REPLACE VIEW %I AS %s', name, query_now);
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION %I(timestamptz) RETURNS SETOF %I LANGUAGE sql STABLE BEGIN ATOMIC %s; END',
        name || '_as_of', name, query
    );
END $function$;

-- The planner knows this to be true in a view of now, which so pays nothing for it.
CREATE OR REPLACE FUNCTION happened_by(created_at timestamptz, moment timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN moment = 'infinity' OR created_at <= moment;

-- When a source, page or edge was archived, if it was so at that moment. Its own row only says how it is now.
CREATE OR REPLACE FUNCTION archived_at_as_of(wiki integer, kind text, name text, moment timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT CASE WHEN event = kind || '-archived' THEN created_at END FROM changes
    WHERE (wiki_id, subject) = (wiki, name) AND event IN (kind || '-archived', kind || '-restored') AND created_at <= moment
    ORDER BY change_id DESC LIMIT 1
$$;

-- Each source, with the version that is current, whether it is archived, and its name.
SELECT define_view_with_history('source_status', $$
    SELECT s.wiki_id, s.source_id, s.path,
           CASE WHEN $1 = 'infinity' THEN s.current_version ELSE (
               SELECT max(v.version) FROM versions v WHERE (v.wiki_id, v.source_id) = (s.wiki_id, s.source_id) AND v.created_at <= $1
           ) END AS current_version,
           CASE WHEN $1 = 'infinity' THEN s.archived_at ELSE archived_at_as_of(s.wiki_id, 'source', s.source_id, $1) END AS archived_at,
           CASE WHEN $1 = 'infinity' THEN s.source_name ELSE coalesce((
               SELECT r.new_name::text FROM renames r WHERE (r.wiki_id, r.source_id) = (s.wiki_id, s.source_id) AND r.created_at <= $1
               ORDER BY r.rename_id DESC LIMIT 1
           ), s.source_id) END AS source_name
    FROM sources s
$$);

-- Each revision, with its document and whether it is current.
CREATE OR REPLACE VIEW revision_status AS
SELECT r.wiki_id, r.document_id, r.revision, r.body, r.title, r.question, r.metadata, r.findings, r.author, r.began_at,
       r.created_at, w.name AS wiki, d.kind, d.name, d.archived_at,
       r.revision = d.current_revision AND d.archived_at IS NULL AS is_current, r.model
FROM revisions r
JOIN documents d USING (wiki_id, document_id)
JOIN wikis w USING (wiki_id);
