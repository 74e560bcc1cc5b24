-- The last line of defence. These hold for hand-written SQL too. The triggers of retraction are in sql/retraction.sql,
-- and those of spans in sql/spans.sql.

-- History does not change ---------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Set by the erasures. It gives the application's role nothing, which has no right to these statements at all.
    IF current_setting('pincite.destroying', true) = 'on' AND TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION '% on pincite.% is refused: history does not change', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation', CONSTRAINT = 'history_does_not_change';
END $$;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'versions', 'retractions', 'reinstatements', 'retracted_bytes', 'spans', 'anchors', 'revisions', 'claims',
        'citations', 'refusals', 'changes', 'supersessions', 'edges', 'answers', 'retrievals', 'idempotency_keys', 'notices',
        'verdicts', 'claim_scores', 'late_scores', 'holds', 'decisions', 'overrides', 'erasures', 'repeats', 'dropped_wikis',
        'claim_decisions', 'handlings', 'lapsed_anchors', 'contradictions', 'retraction_dois', 'renames',
        'answer_erasures', 'erased_answers', 'answer_chunks',
        'leaves', 'verifier_keys', 'logged_tables'
    ] LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER history_does_not_change BEFORE UPDATE OR DELETE OR TRUNCATE ON %I
                        FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()', name);
    END LOOP;
    FOREACH name IN ARRAY ARRAY['wikis', 'sources', 'documents'] LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER history_does_not_change BEFORE DELETE OR TRUNCATE ON %I
                        FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()', name);
    END LOOP;
END $$;

CREATE OR REPLACE TRIGGER source_keeps_its_history BEFORE UPDATE ON sources FOR EACH ROW
WHEN (NEW.source_id <> OLD.source_id OR NEW.wiki_id <> OLD.wiki_id OR NEW.current_version < OLD.current_version)
EXECUTE FUNCTION refuse_change();

CREATE OR REPLACE TRIGGER document_keeps_its_history BEFORE UPDATE ON documents FOR EACH ROW
WHEN ((NEW.wiki_id, NEW.kind, NEW.name) <> (OLD.wiki_id, OLD.kind, OLD.name) OR NEW.current_revision < OLD.current_revision)
EXECUTE FUNCTION refuse_change();

CREATE OR REPLACE FUNCTION refuse_late_rows() RETURNS trigger
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
BEGIN
    IF EXISTS (
        SELECT FROM (SELECT DISTINCT wiki_id, document_id, revision FROM added) a
        WHERE transaction_timestamp() <> (
            SELECT began_at FROM revisions r
            WHERE (r.wiki_id, r.document_id, r.revision) = (a.wiki_id, a.document_id, a.revision)
        )
    ) THEN
        RAISE EXCEPTION '% cannot be added to a revision that is already written', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation', CONSTRAINT = 'history_does_not_change';
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER revision_is_closed AFTER INSERT ON claims REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION refuse_late_rows();
CREATE OR REPLACE TRIGGER revision_is_closed AFTER INSERT ON citations REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION refuse_late_rows();
CREATE OR REPLACE TRIGGER revision_is_closed AFTER INSERT ON claim_scores REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION refuse_late_rows();

-- Each version and revision is sealed as it is written ------------------------------------------------------------

CREATE OR REPLACE FUNCTION tombstone(v versions, moment timestamptz) RETURNS versions
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
BEGIN
    SELECT '', '', '{}', moment INTO v.bytes, v.text, v.metadata, v.erased_at;
    SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL
    INTO v.layout, v.title, v.url, v.doi, v.captured_at, v.published_at, v.effective_at;
    v.seal := version_seal(v);
    RETURN v;
END $$;

-- Extends to a new version each retraction of a copy of its text. Returns when that text was erased, if it was.
CREATE OR REPLACE FUNCTION cover_new_copy(wiki integer, digest text, plain_digest text, plain bytea) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
DECLARE
    digests text[] := ARRAY[digest, plain_digest];
    covering record;
    erased timestamptz;
BEGIN
    -- A lock or an erasure may have left only the digest of the bytes, and not that of their plain form.
    IF EXISTS (SELECT FROM retractions WHERE wiki_id = wiki AND sha256s <> '{}') OR EXISTS (SELECT FROM erasures WHERE wiki_id = wiki) THEN
        digests := digests || copy_digests(plain);
    END IF;
    FOR covering IN
        SELECT b.retraction_id, bool_and(b.late) AS late
        FROM unnest(digests) d, LATERAL (SELECT * FROM covered_bytes b WHERE (b.wiki_id, b.sha256) = (wiki, d COLLATE "C") OFFSET 0) b
        GROUP BY 1 ORDER BY 1
    LOOP
        -- A stored copy may only now be known as one. To retract it takes the lock of a retraction.
        PERFORM lock_wiki(wiki, true) FROM version_status WHERE plain_sha256 = plain_digest AND wiki_id + 0 = wiki AND retracted_at IS NULL;
        PERFORM cover_text(wiki, covering.retraction_id, digest, plain_digest, clock_timestamp(), covering.late);
        IF NOT covering.late THEN
            erased := coalesce(erased, (
                SELECT created_at FROM erasures JOIN retractions USING (wiki_id, retraction_id)
                WHERE (wiki_id, retraction_id) = (wiki, covering.retraction_id)
            ));
        END IF;
    END LOOP;
    RETURN erased;
END $$;

-- A file's bytes, or those of its text if it is a text file in another encoding.
CREATE OR REPLACE FUNCTION as_utf8(data bytea, decoded text, layout jsonb) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN layout ->> 'encoding' IS NULL THEN data ELSE convert_to(decoded, 'UTF8') END;

CREATE OR REPLACE FUNCTION seal_version() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    plain bytea := plain_form(as_utf8(NEW.bytes, NEW.text, NEW.layout));
BEGIN
    PERFORM lock_wiki(NEW.wiki_id, false);
    NEW.sha256 := encode(sha256(NEW.bytes), 'hex');
    NEW.plain_sha256 := CASE WHEN plain = NEW.bytes THEN NEW.sha256 ELSE encode(sha256(plain), 'hex') END;
    NEW.erased_at := NULL;
    IF EXISTS (SELECT FROM retractions WHERE wiki_id = NEW.wiki_id) THEN
        NEW.erased_at := cover_new_copy(NEW.wiki_id, NEW.sha256, NEW.plain_sha256, plain);
    END IF;
    -- A text that was erased is never stored again.
    IF NEW.erased_at IS NOT NULL THEN
        RETURN tombstone(NEW, NEW.erased_at);
    END IF;
    NEW.seal := version_seal(NEW);
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER seal BEFORE INSERT ON versions FOR EACH ROW EXECUTE FUNCTION seal_version();

CREATE OR REPLACE FUNCTION seal_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.seal := pincite.revision_seal(NEW);
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER seal BEFORE INSERT ON revisions FOR EACH ROW EXECUTE FUNCTION seal_revision();

-- What may change is logged -------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION log_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    author text := coalesce(nullif(current_setting('pincite.author', true), ''), 'sql:' || session_user);
    fields jsonb := to_jsonb(NEW);
BEGIN
    IF TG_TABLE_NAME <> 'wikis' THEN
        INSERT INTO changes (wiki_id, event, subject, detail, author)
        VALUES (NEW.wiki_id,
                coalesce(fields ->> 'kind', 'source') || CASE WHEN NEW.archived_at IS NULL THEN '-restored' ELSE '-archived' END,
                coalesce(fields ->> 'name', fields ->> 'source_id'), '{}', author);
        RETURN NULL;
    END IF;
    IF TG_OP = 'UPDATE' AND NEW.contract <> OLD.contract
       AND EXISTS (SELECT FROM documents WHERE wiki_id = NEW.wiki_id AND kind = 'page') THEN
        RAISE EXCEPTION 'The contract of % cannot change, because it has pages.', NEW.name
            USING ERRCODE = 'check_violation', CONSTRAINT = 'contract_is_fixed';
    END IF;
    INSERT INTO changes (wiki_id, event, subject, detail, author)
    VALUES (NEW.wiki_id, CASE TG_OP WHEN 'INSERT' THEN 'wiki-created' ELSE 'wiki-changed' END, NEW.name,
            fields - ARRAY['wiki_id', 'name', 'created_at', 'embedder', 'embedder_sha256', 'dimensions', 'vector_index'], author);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER log_creation AFTER INSERT ON wikis FOR EACH ROW EXECUTE FUNCTION log_change();
CREATE OR REPLACE TRIGGER log_change AFTER UPDATE ON wikis FOR EACH ROW
WHEN ((NEW.contract, NEW.reason, NEW.policy, NEW.language) IS DISTINCT FROM (OLD.contract, OLD.reason, OLD.policy, OLD.language))
EXECUTE FUNCTION log_change();
CREATE OR REPLACE TRIGGER log_change AFTER UPDATE ON sources FOR EACH ROW
WHEN (NEW.archived_at IS DISTINCT FROM OLD.archived_at) EXECUTE FUNCTION log_change();
CREATE OR REPLACE TRIGGER log_change AFTER UPDATE ON documents FOR EACH ROW
WHEN (NEW.archived_at IS DISTINCT FROM OLD.archived_at) EXECUTE FUNCTION log_change();

-- Versions and revisions come in order, and the last is current --------------------------------------------------

CREATE OR REPLACE FUNCTION advance_revision() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    UPDATE documents SET current_revision = NEW.revision
    WHERE (wiki_id, document_id) = (NEW.wiki_id, NEW.document_id) AND current_revision = NEW.revision - 1;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'revision % does not follow the current one', NEW.revision
            USING ERRCODE = 'check_violation', CONSTRAINT = 'revisions_come_in_order';
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER advance_revision AFTER INSERT ON revisions FOR EACH ROW EXECUTE FUNCTION advance_revision();

CREATE OR REPLACE FUNCTION advance_version() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    covering bigint;
    twin text;
BEGIN
    UPDATE sources SET current_version = NEW.version
    WHERE (wiki_id, source_id) = (NEW.wiki_id, NEW.source_id) AND current_version = NEW.version - 1;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'version % of % does not follow the current one', NEW.version, NEW.source_id
            USING ERRCODE = 'check_violation', CONSTRAINT = 'versions_come_in_order';
    END IF;
    IF NEW.supersedes <> '{}' THEN
        INSERT INTO supersessions SELECT DISTINCT NEW.wiki_id, old_id, NEW.source_id, NEW.version FROM unnest(NEW.supersedes) old_id;
        IF EXISTS (
            WITH RECURSIVE newer (id) AS (
                SELECT NEW.source_id::text COLLATE "C"
                UNION
                -- OFFSET 0 keeps it a look-up by key. As a join, it may be planned to read all the wiki's supersessions.
                SELECT n.source_id::text FROM newer, LATERAL (
                    SELECT * FROM supersessions n WHERE (n.wiki_id, n.superseded) = (NEW.wiki_id, newer.id) OFFSET 0
                ) n
                WHERE n.version = (SELECT max(version) FROM versions v WHERE (v.wiki_id, v.source_id) = (n.wiki_id, n.source_id))
            )
            SELECT FROM newer WHERE id = ANY (NEW.supersedes)
        ) THEN
            RAISE EXCEPTION '% cannot supersede itself, or a source that supersedes it.', name_of(NEW.wiki_id, NEW.source_id)
                USING ERRCODE = 'check_violation', CONSTRAINT = 'supersession_has_no_cycle';
        END IF;
    END IF;
    -- Uploading never lifts a retraction.
    FOR covering IN
        SELECT retraction_id FROM standing_retractions
        WHERE (wiki_id, source_id) = (NEW.wiki_id, NEW.source_id) AND covers_uploads
    LOOP
        PERFORM lock_wiki(NEW.wiki_id, true);
        SELECT source_name INTO twin FROM version_status v
        WHERE plain_sha256 = NEW.plain_sha256 AND wiki_id + 0 = NEW.wiki_id AND retracted_at IS NULL AND NOT EXISTS (
            SELECT FROM standing_retractions r WHERE (r.wiki_id, r.source_id) = (v.wiki_id, v.source_id) AND r.covers_uploads
        );
        IF FOUND THEN
            RAISE EXCEPTION '% is retracted, so storing this text in it would retract % too.', name_of(NEW.wiki_id, NEW.source_id), twin
                USING ERRCODE = 'check_violation', CONSTRAINT = 'upload_retracts_nothing_else';
        END IF;
        PERFORM cover_text(NEW.wiki_id, covering, NEW.sha256, NEW.plain_sha256, clock_timestamp(), true);
    END LOOP;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER advance_version AFTER INSERT ON versions FOR EACH ROW EXECUTE FUNCTION advance_version();
