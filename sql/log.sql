-- Each wiki's log. A write only queues its records, which takes no lock. `_store/log/entering.py` makes leaves of them.

-- Held by whoever adds leaves, and by an erasure. No writer takes it, and its holder waits for no lock of sql/locks.sql.
CREATE OR REPLACE FUNCTION lock_log(wiki integer) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pincite, pg_temp
AS $$ SELECT pg_advisory_xact_lock('pincite.leaves'::regclass::oid::integer, wiki) $$;

-- Held by whoever makes a key, so that two servers do not each make a first one.
CREATE OR REPLACE FUNCTION lock_keys() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pincite, pg_temp
AS $$ SELECT pg_advisory_xact_lock('pincite.verifier_keys'::regclass::oid::integer, 0) $$;

-- The leaves of one record: one, unless somebody has put the record in twice. A key may be too long for an index.
CREATE OR REPLACE FUNCTION leaves_of(wiki integer, record_kind text, record_key jsonb) RETURNS SETOF leaves
LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        SELECT * FROM pincite.leaves WHERE jsonb_hash_extended(key, 0) = jsonb_hash_extended(record_key, 0) AND kind = record_kind
          AND wiki_id + 0 = wiki OFFSET 0
    ) found WHERE key = record_key
$$;

-- Erasing ----------------------------------------------------------------------------------------------------------

-- Destroys the salts of some parts of a record, or of all if `parts` is null. Only a recorded erasure may call it.
-- With the lock, a record is either entered by now, or will be entered as the erasure leaves it.
CREATE OR REPLACE FUNCTION destroy_salts(wiki integer, record_kind text, record_key jsonb, parts text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pincite, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    place bigint;
BEGIN
    PERFORM lock_log(wiki);
    FOR place IN SELECT position FROM leaves_of(wiki, record_kind, record_key) LOOP
        UPDATE leaves SET salts = coalesce(salts - parts, '{}') WHERE (wiki_id, position) = (wiki, place);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION revision_key(document bigint, number integer) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object('document_id', document, 'revision', number);

-- In most tables, each column that an erasure can change is a part of its own. The arguments name the table's key.
CREATE OR REPLACE FUNCTION destroy_salts_of_row() RETURNS trigger LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
DECLARE
    before jsonb := to_jsonb(OLD);
    changed text[];
BEGIN
    IF TG_OP = 'UPDATE' THEN
        changed := ARRAY(SELECT key FROM jsonb_each(to_jsonb(NEW)) WHERE value <> before -> key);
    END IF;
    PERFORM destroy_salts(OLD.wiki_id, TG_TABLE_NAME, (SELECT jsonb_object_agg(name, before -> name) FROM unnest(TG_ARGV) name), changed);
    RETURN NULL;
END $$;

-- Queueing ---------------------------------------------------------------------------------------------------------

-- `_store/log/tables.py` lists the same tables, with what their leaves commit to. Each gets a function of its own, so
-- that its statement is planned once, and reads only the key of a row that may be large.
DO $do$
DECLARE
    logged record;
    backlog text[];
BEGIN
    FOR logged IN
        SELECT *, ARRAY(SELECT format('%L, r.%1$I', part) FROM unnest(key) part) AS members,
               -- An excerpt's id is a digest of its text, and an erasure deletes it. Its answer's leaf has it.
               CASE name WHEN 'versions' THEN $$NOT starts_with(r.source_id, '~excerpt/')$$ ELSE 'true' END AS condition
        FROM (VALUES
            ('changes', '{change_id}'::text[]), ('versions', '{source_id,version}'), ('renames', '{source_id,rename_id}'),
            ('revisions', '{document_id,revision}'), ('late_scores', '{document_id,revision,claim,late_score_id}'),
            ('contradictions', '{contradiction_id}'), ('holds', '{hold_id}'), ('decisions', '{hold_id}'),
            ('overrides', '{document_id,claim_id,rule}'), ('claim_decisions', '{decision_id}'),
            ('retractions', '{retraction_id}'), ('retracted_bytes', '{sha256,retraction_id}'),
            ('retraction_dois', '{retraction_id,doi_sha256}'), ('reinstatements', '{retraction_id}'),
            ('notices', '{source_id,record_id,nature}'), ('erasures', '{retraction_id}'), ('answer_erasures', '{erasure_id}'),
            ('erased_answers', '{document_id,whole}'), ('handlings', '{handling_id}')
        ) listed (name, key)
    LOOP
        EXECUTE format($$
            CREATE OR REPLACE FUNCTION %1$I() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $body$
            DECLARE
                r ALIAS FOR NEW;
            BEGIN
                IF %4$s THEN
                    INSERT INTO log_queue (wiki_id, kind, key) VALUES (r.wiki_id, %2$L, jsonb_build_object(%3$s));
                END IF;
                RETURN NULL;
            END $body$;
            CREATE OR REPLACE TRIGGER a_leaf_is_queued AFTER INSERT ON %2$I FOR EACH ROW EXECUTE FUNCTION %1$I()
        $$, 'queue_leaf_of_' || logged.name, logged.name, array_to_string(logged.members, ', '), logged.condition);

        -- The erasures name the parts of these two themselves.
        IF logged.name NOT IN ('versions', 'revisions') THEN
            EXECUTE format($$
                CREATE OR REPLACE TRIGGER destroy_salts AFTER UPDATE OR DELETE ON %I FOR EACH ROW
                WHEN (current_setting('pincite.destroying', true) = 'on' AND current_setting('pincite.dropping', true) IS DISTINCT FROM 'on')
                EXECUTE FUNCTION destroy_salts_of_row(%s)
            $$, logged.name, array_to_string(logged.key, ', '));
        END IF;

        INSERT INTO logged_tables VALUES (logged.name) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            backlog := backlog || format(
                'SELECT wiki_id, %L AS kind, jsonb_build_object(%s) AS key, %s::timestamptz AS written FROM %1$I r WHERE %4$s',
                logged.name, array_to_string(logged.members, ', '),
                coalesce((SELECT attname::text FROM pg_attribute WHERE (attrelid, attname) = (logged.name::regclass, 'created_at')), 'NULL'),
                logged.condition
            );
        END IF;
    END LOOP;

    IF backlog IS NOT NULL THEN
        EXECUTE format(
            'INSERT INTO log_queue (wiki_id, kind, key, late) SELECT wiki_id, kind, key, true FROM (%s) old ORDER BY written, kind, key',
            array_to_string(backlog, ' UNION ALL ')
        );
    END IF;
END $do$;
