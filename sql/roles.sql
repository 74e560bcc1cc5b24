-- Two roles. pincite does all its work as the first, which can add history but not change it. The second can log
-- in, and can read the audit views and nothing else.
--
-- Roles belong to the whole server, so their names carry the database's: one store's auditor cannot read another.

DO $$
DECLARE
    stem text := CASE current_database()
        WHEN 'pincite' THEN 'pincite'
        ELSE 'pincite_' || CASE WHEN octet_length(current_database()) <= 47 THEN current_database() ELSE md5(current_database()) END
    END;
    app text := stem || '_app';
    auditor text := stem || '_auditor';
    secret text := coalesce(
        (SELECT password FROM roles WHERE name = auditor), replace(gen_random_uuid()::text || gen_random_uuid(), '-', '')
    );
    vector_schema text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector');
    target record;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = app) THEN
        EXECUTE format('CREATE ROLE %I', app);
        EXECUTE format('GRANT %I TO %I', app, current_user);
    END IF;
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = auditor) THEN
        EXECUTE format('CREATE ROLE %I LOGIN PASSWORD %L', auditor, secret);
        EXECUTE format('ALTER ROLE %I SET default_transaction_read_only = on', auditor);
    ELSIF NOT EXISTS (SELECT FROM roles WHERE name = auditor) THEN
        EXECUTE format('ALTER ROLE %I LOGIN PASSWORD %L', auditor, secret);
    END IF;
    DELETE FROM roles;
    INSERT INTO roles VALUES ('app', app, NULL), ('auditor', auditor, secret);

    EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I, %I', current_database(), app, auditor);
    EXECUTE format('GRANT USAGE ON SCHEMA audit TO %I, %I', app, auditor);
    EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA audit TO %I, %I', app, auditor);

    IF NOT has_schema_privilege(app, vector_schema::regnamespace, 'USAGE') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %I', vector_schema, app);
    END IF;
    REVOKE ALL ON ALL FUNCTIONS IN SCHEMA pincite FROM PUBLIC;
    EXECUTE format('GRANT USAGE ON SCHEMA pincite TO %I', app);
    EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA pincite TO %I', app);
    EXECUTE format('GRANT SELECT ON ALL SEQUENCES IN SCHEMA pincite TO %I', app);  -- for a backup
    EXECUTE format('GRANT EXECUTE ON FUNCTION lock_wiki, enter_wiki, check_quotes, is_same_wording, wordings, anchor_in_rereading, characters_at, entry_status, entry_sources,
                    lock_keywords, build_vector_index, forget_vectors, version_seal, revision_seal,
                    erase_source, adopt_erasure, drop_wiki, as_utf8, plain_form, with_line_ends TO %I', app);
    FOR target IN SELECT proname FROM pg_proc WHERE pronamespace = 'pincite'::regnamespace AND proname ~ '_as_of$' LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %I TO %I', target.proname, app);
    END LOOP;
    -- These read no table, and whoever is let read an audit view runs them.
    GRANT EXECUTE ON FUNCTION happened_by, status_from, unverified_reason, is_about_meaning, wording, start_of TO PUBLIC;
    EXECUTE format('GRANT EXECUTE ON FUNCTION citations_of, decision_covers, replacements, outdated_by, contradicting_sentence,
                    suspect_citations, claims_with_decisions, setbacks_of TO %I, %I', app, auditor);
    EXECUTE format('GRANT EXECUTE ON FUNCTION source_called, name_of, names_of, old_names_of, renamed_under TO %I', app);
    EXECUTE format('GRANT EXECUTE ON FUNCTION erase_answers, expire_questions, due_to_expire, expiry_cutoff TO %I', app);
    EXECUTE format('GRANT EXECUTE ON FUNCTION id_of_document, bytes_of_document, source_of_document, originals_of, all_names_of,
                    bare_details, file_name, plain_url TO %I', app);
    REVOKE ALL ON ALL FUNCTIONS IN SCHEMA audit FROM PUBLIC;
    EXECUTE format('GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA audit TO %I, %I', app, auditor);

    -- It may add rows to these, but the server sets their times and which of them is current.
    FOR target IN
        SELECT table_name, string_agg(quote_ident(column_name), ', ') AS columns
        FROM information_schema.columns
        WHERE table_schema = 'pincite'
          AND table_name IN ('wikis', 'tokens', 'sources', 'versions', 'retractions', 'reinstatements', 'spans', 'anchors',
                             'documents', 'revisions', 'claims', 'citations', 'refusals', 'edges', 'answers', 'retrievals',
                             'idempotency_keys', 'handlings', 'notices', 'verdicts', 'claim_scores', 'holds', 'decisions', 'overrides',
                             'repeats', 'late_scores', 'claim_decisions', 'contradictions', 'retraction_dois', 'renames',
                             'answer_chunks')
          AND column_name NOT IN ('created_at', 'began_at', 'current_version', 'current_revision', 'seal', 'erased_at', 'renamed_to')
        GROUP BY table_name
    LOOP
        EXECUTE format('GRANT INSERT (%s) ON %I TO %I', target.columns, target.table_name, app);
    END LOOP;
    EXECUTE format('GRANT UPDATE (contract, reason, policy, language, embedder, embedder_sha256, dimensions) ON wikis TO %I', app);
    EXECUTE format('GRANT UPDATE (revoked_at, expires_at) ON tokens TO %I', app);
    EXECUTE format('GRANT UPDATE (archived_at, path) ON sources TO %I', app);
    EXECUTE format('GRANT UPDATE (archived_at, link_keys, links_to, path, imported_revision) ON documents TO %I', app);
    EXECUTE format('GRANT INSERT, UPDATE, DELETE ON companions, unpinnable_paths, embedding_queue, score_queue, addition_queue TO %I', app);
    EXECUTE format('GRANT INSERT, DELETE ON entries, segments, postings, fresh_entries, dead_entries, vectors TO %I', app);
    EXECUTE format('GRANT INSERT, DELETE ON sessions, sign_in_links TO %I', app);
    EXECUTE format('GRANT INSERT (issuer, subject), UPDATE (authors) ON people TO %I', app);
    EXECUTE format('GRANT INSERT, UPDATE, DELETE ON sent_forms, seen_versions TO %I', app);
    EXECUTE format('GRANT UPDATE (embedding, stands_in) ON vectors TO %I', app);
    EXECUTE format('GRANT UPDATE (last_outdated_entry) ON wikis TO %I', app);
    EXECUTE format('GRANT INSERT, UPDATE, DELETE ON synced_folders, synced_files TO %I', app);
    EXECUTE format('GRANT INSERT ON leaves, verifier_keys TO %I', app);
    EXECUTE format('GRANT DELETE ON log_queue TO %I', app);
    EXECUTE format('GRANT EXECUTE ON FUNCTION lock_log, lock_keys, leaves_of TO %I', app);
    EXECUTE format('GRANT INSERT, UPDATE, DELETE ON webhooks, deliveries, delivery_attempts TO %I', app);
    EXECUTE format('GRANT EXECUTE ON FUNCTION lock_feed, publish_events TO %I', app);
    EXECUTE format('GRANT INSERT, UPDATE, DELETE ON compile_runs, compile_replies, compile_readings, compile_concepts, compile_pages TO %I', app);
    EXECUTE format('GRANT EXECUTE ON FUNCTION lock_runs TO %I', app);
    EXECUTE format('GRANT USAGE ON SEQUENCE entries_entry_id_seq TO %I', app);
END $$;
