-- `compile`: one run at a time in a wiki, and nothing kept of a source that is erased.

-- Held while a run is queued or taken. Its holder waits for no other lock.
CREATE OR REPLACE FUNCTION lock_runs(wiki integer) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pincite, pg_temp
AS $$ SELECT pg_advisory_xact_lock('pincite.compile_runs'::regclass::oid::integer, wiki) $$;

-- A reply or a report does not say whose words it has, so all of the wiki's go. A run writes only under the wiki's lock,
-- and only if it is not void, so it cannot put back what it has in memory.
CREATE OR REPLACE FUNCTION erase_compiled(wiki integer, ids text[]) RETURNS void
LANGUAGE sql SET search_path = pincite, pg_temp AS $$
    UPDATE compile_runs SET report = NULL, is_void = (state = 'running') WHERE wiki_id = wiki;
    DELETE FROM compile_replies WHERE wiki_id = wiki;
    DELETE FROM compile_readings WHERE wiki_id = wiki AND source_id = ANY (ids);
    DELETE FROM compile_concepts WHERE wiki_id = wiki AND name NOT IN (
        SELECT jsonb_object_keys(reading -> 'confidence') FROM compile_readings WHERE wiki_id = wiki
    );
    UPDATE compile_pages SET (given, draft_given) = (given - ids, draft_given - ids) WHERE wiki_id = wiki;
    DELETE FROM compile_pages p WHERE wiki_id = wiki AND given = '{}' AND draft_sha256 IS NULL
      AND NOT EXISTS (SELECT FROM documents d WHERE (d.name, d.kind, d.wiki_id) = (p.slug, 'page', wiki));
$$;
