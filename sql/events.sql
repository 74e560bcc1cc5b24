-- Events. Triggers write each in the transaction that causes it, and `publish_events` puts it in the feed afterwards.
--
-- The deferred ones run at the commit, when a new version has its anchors and a retraction its copies.

CREATE OR REPLACE TRIGGER history_does_not_change BEFORE DELETE OR TRUNCATE ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE OR REPLACE TRIGGER event_keeps_its_place BEFORE UPDATE ON events FOR EACH ROW WHEN (OLD.position IS NOT NULL)
EXECUTE FUNCTION refuse_change();

-- What is affected -------------------------------------------------------------------------------------------------

-- The documents of which one of these is the current revision. It always gives one row.
CREATE OR REPLACE FUNCTION live_documents(wiki integer, given document_revision[], OUT pages bigint[], OUT answers bigint[], OUT edges bigint[])
LANGUAGE plpgsql STABLE SET search_path = pincite, pg_temp AS $$
BEGIN
    SELECT coalesce(array_agg(document_id) FILTER (WHERE kind = 'page'), '{}'),
           coalesce(array_agg(document_id) FILTER (WHERE kind = 'answer'), '{}'),
           coalesce(array_agg(document_id) FILTER (WHERE kind = 'edge'), '{}')
    INTO pages, answers, edges
    FROM (SELECT DISTINCT * FROM unnest(given) ORDER BY document_id) r, LATERAL (
        SELECT kind FROM documents d
        WHERE (d.wiki_id, d.document_id, d.current_revision) = (wiki, r.document_id, r.revision) AND d.archived_at IS NULL LIMIT 1
    ) d;
END $$;

-- What cites a version of a source that is not retracted.
CREATE OR REPLACE FUNCTION citing_source(wiki integer, source text) RETURNS document_revision[]
LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT array_agg((c.document_id, c.revision)::document_revision)
    FROM version_status v, citations_of(wiki, v.source_id, v.version) c
    WHERE (v.wiki_id, v.source_id) = (wiki, source COLLATE "C") AND v.retracted_at IS NULL
$$;

-- The stored versions that have these bytes.
CREATE OR REPLACE VIEW covered_versions AS
SELECT b.wiki_id, b.retraction_id, b.sha256, v.source_id, v.version
FROM retracted_bytes b
JOIN LATERAL (SELECT wiki_id, source_id, version FROM versions v WHERE v.sha256 = b.sha256 OFFSET 0) v ON v.wiki_id = b.wiki_id;

-- Supersession -----------------------------------------------------------------------------------------------------

-- Announces each source that `successor` supersedes now, and did not just before `moment`.
CREATE OR REPLACE FUNCTION announce_supersessions(wiki integer, successor text, moment timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
DECLARE
    just_before timestamptz := moment - interval '1 microsecond';
    replaced record;
BEGIN
    FOR replaced IN
        SELECT o.source_id, o.archived_at IS NULL AND o.retracted_at IS NULL AS is_live
        FROM version_status v, LATERAL (SELECT DISTINCT unnest(v.supersedes) COLLATE "C" AS id) named, LATERAL (
            SELECT * FROM version_status o WHERE (o.wiki_id, o.source_id) = (wiki, named.id) ORDER BY version DESC LIMIT 1
        ) o
        WHERE (v.wiki_id, v.source_id, v.version) = (wiki, successor COLLATE "C", v.current_version) ORDER BY 1
    LOOP
        CONTINUE WHEN NOT EXISTS (SELECT FROM superseded WHERE (wiki_id, source_id, newer) = (wiki, replaced.source_id, successor));
        CONTINUE WHEN EXISTS (
            SELECT FROM superseded_as_of(just_before) WHERE (wiki_id, source_id, newer) = (wiki, replaced.source_id, successor)
        );
        INSERT INTO events (wiki_id, type, source_id, superseded_by, pages, answers, edges)
        SELECT wiki, 'source.superseded', replaced.source_id, successor, * FROM live_documents(wiki, citing_source(wiki, replaced.source_id));
        -- One that is out of use supersedes others only while it is itself superseded.
        IF NOT replaced.is_live THEN
            PERFORM announce_supersessions(wiki, replaced.source_id, moment);
        END IF;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION announce_successor() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    takes_effect timestamptz := start_of(coalesce(NEW.effective_at, NEW.published_at));
BEGIN
    IF takes_effect > statement_timestamp() THEN
        INSERT INTO supersession_queue VALUES (NEW.wiki_id, takes_effect, NEW.source_id, NEW.version);
    ELSE
        PERFORM announce_supersessions(NEW.wiki_id, NEW.source_id, NEW.created_at);
    END IF;
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS announce_successor ON versions;
CREATE CONSTRAINT TRIGGER announce_successor AFTER INSERT ON versions INITIALLY DEFERRED
FOR EACH ROW WHEN (NEW.supersedes <> '{}') EXECUTE FUNCTION announce_successor();

-- A source changes -------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION span_stands_in(sp spans, later integer) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pincite, pg_temp AS $$
BEGIN
    RETURN sp.version = later OR EXISTS (
        SELECT FROM anchors a LEFT JOIN lapsed_anchors l USING (wiki_id, source_id, version, span_start, span_end, whole, to_version)
        WHERE (a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole, a.to_version)
            = (sp.wiki_id, sp.source_id, sp.version, sp.span_start, sp.span_end, sp.whole, later) AND l.created_at IS NULL
    );
END $$;

-- It affects what cites a span that stood in the version before, and does not in this one. None stands in a retracted text.
CREATE OR REPLACE FUNCTION announce_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    retracted_versions integer[] := ARRAY(
        SELECT version FROM version_status WHERE (wiki_id, source_id) = (NEW.wiki_id, NEW.source_id) AND retracted_at IS NOT NULL
    );
BEGIN
    INSERT INTO events (wiki_id, type, source_id, version, pages, answers, edges)
    SELECT NEW.wiki_id, 'source.changed', NEW.source_id, NEW.version, * FROM live_documents(NEW.wiki_id, ARRAY(
        SELECT (c.document_id, c.revision)::document_revision FROM spans sp, LATERAL (
            SELECT document_id, revision FROM citations c
            WHERE (c.source_id, c.wiki_id, c.version, c.span_start, c.span_end, c.whole)
                = (sp.source_id, sp.wiki_id, sp.version, sp.span_start, sp.span_end, sp.whole) AND c.memory IS NULL OFFSET 0
        ) c
        WHERE (sp.wiki_id, sp.source_id) = (NEW.wiki_id, NEW.source_id) AND sp.version <> ALL (retracted_versions)
          AND span_stands_in(sp, NEW.version - 1) AND (NEW.version = ANY (retracted_versions) OR NOT span_stands_in(sp, NEW.version))
    ));
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS announce_change ON versions;
CREATE CONSTRAINT TRIGGER announce_change AFTER INSERT ON versions INITIALLY DEFERRED
FOR EACH ROW WHEN (NEW.version > 1) EXECUTE FUNCTION announce_change();

CREATE OR REPLACE FUNCTION announce_contradictions() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    INSERT INTO events (wiki_id, type, source_id, version, pages, answers, edges)
    SELECT wiki_id, 'source.contradicted', source_id, to_version, live.*
    FROM (
        SELECT k.wiki_id, k.source_id, k.to_version, array_agg((c.document_id, c.revision)::document_revision) AS citing
        FROM added k, LATERAL (
            SELECT document_id, revision FROM citations c JOIN claims cl USING (wiki_id, document_id, revision, claim)
            WHERE (c.source_id, c.wiki_id, c.version, c.span_start, c.span_end) = (k.source_id, k.wiki_id, k.version, k.span_start, k.span_end)
              AND wording(cl.text) = k.text OFFSET 0
        ) c
        WHERE k.to_version = (SELECT current_version FROM sources s WHERE (s.wiki_id, s.source_id) = (k.wiki_id, k.source_id))
          -- One that an upload carries over from the version before is no news.
          AND NOT EXISTS (
              SELECT FROM contradictions e
              WHERE (e.wiki_id, e.source_id, e.version, e.span_start, e.span_end, e.to_version, e.text)
                  = (k.wiki_id, k.source_id, k.version, k.span_start, k.span_end, k.to_version - 1, k.text)
          )
        GROUP BY 1, 2, 3
    ) contradicted, live_documents(wiki_id, citing) live;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER announce_contradictions AFTER INSERT ON contradictions REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION announce_contradictions();

CREATE OR REPLACE FUNCTION announce_archiving() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    INSERT INTO events (wiki_id, type, source_id, pages, answers, edges)
    SELECT NEW.wiki_id, replace(NEW.event, '-', '.'), NEW.subject, * FROM live_documents(NEW.wiki_id, citing_source(NEW.wiki_id, NEW.subject));
    -- If a new version brought it back, the trigger of that version does this.
    IF NEW.event = 'source-restored' AND NOT EXISTS (
        SELECT FROM versions WHERE (wiki_id, source_id) = (NEW.wiki_id, NEW.subject) AND created_at >= transaction_timestamp()
    ) THEN
        PERFORM announce_supersessions(NEW.wiki_id, NEW.subject, NEW.created_at);
    END IF;
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS announce_archiving ON changes;
CREATE CONSTRAINT TRIGGER announce_archiving AFTER INSERT ON changes INITIALLY DEFERRED
FOR EACH ROW WHEN (NEW.event IN ('source-archived', 'source-restored')) EXECUTE FUNCTION announce_archiving();

-- Retraction -------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION announce_retraction() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    INSERT INTO events (wiki_id, type, source_id, erased, pages, answers, edges)
    SELECT NEW.wiki_id, 'source.retracted', NEW.source_id,
           EXISTS (SELECT FROM erasures WHERE (wiki_id, retraction_id) = (NEW.wiki_id, NEW.retraction_id)), *
    FROM live_documents(NEW.wiki_id, ARRAY(
        SELECT (c.document_id, c.revision)::document_revision FROM covered_versions v, citations_of(v.wiki_id, v.source_id, v.version) c
        WHERE (v.wiki_id, v.retraction_id) = (NEW.wiki_id, NEW.retraction_id)
    ));
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS announce_retraction ON retractions;
CREATE CONSTRAINT TRIGGER announce_retraction AFTER INSERT ON retractions INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION announce_retraction();

-- An upload can show that a stored text, which is cited, is a copy of one that was retracted earlier.
CREATE OR REPLACE FUNCTION announce_late_copy() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    INSERT INTO events (wiki_id, type, source_id, erased, pages, answers, edges)
    SELECT r.wiki_id, 'source.retracted', r.source_id, false, live.*
    FROM retractions r, live_documents(r.wiki_id, ARRAY(
        SELECT (c.document_id, c.revision)::document_revision FROM covered_versions v, citations_of(v.wiki_id, v.source_id, v.version) c
        WHERE (v.wiki_id, v.sha256, v.retraction_id) = (r.wiki_id, NEW.sha256, r.retraction_id)
    )) live
    WHERE (r.wiki_id, r.retraction_id) = (NEW.wiki_id, NEW.retraction_id) AND r.created_at <> NEW.created_at
      AND live.pages || live.answers || live.edges <> '{}';
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER announce_late_copy AFTER INSERT ON retracted_bytes FOR EACH ROW EXECUTE FUNCTION announce_late_copy();

-- It affects only what no other retraction covers, and is no news if another covers all of it.
CREATE OR REPLACE FUNCTION announce_reinstatement() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    freed covered_versions[] := ARRAY(
        SELECT v FROM covered_versions v
        WHERE (v.wiki_id, v.retraction_id) = (NEW.wiki_id, NEW.retraction_id)
          AND NOT EXISTS (SELECT FROM covered_bytes b WHERE (b.wiki_id, b.sha256) = (v.wiki_id, v.sha256))
    );
BEGIN
    IF freed = '{}' THEN
        RETURN NULL;
    END IF;
    INSERT INTO events (wiki_id, type, source_id, pages, answers, edges)
    SELECT r.wiki_id, 'source.reinstated', r.source_id, live.*
    FROM retractions r, live_documents(NEW.wiki_id, ARRAY(
        SELECT (c.document_id, c.revision)::document_revision FROM unnest(freed) v, citations_of(v.wiki_id, v.source_id, v.version) c
    )) live
    WHERE (r.wiki_id, r.retraction_id) = (NEW.wiki_id, NEW.retraction_id);
    PERFORM announce_supersessions(NEW.wiki_id, source_id, NEW.created_at) FROM (SELECT DISTINCT source_id FROM unnest(freed)) v;
    RETURN NULL;
END $$;

DROP TRIGGER IF EXISTS announce_reinstatement ON reinstatements;
CREATE CONSTRAINT TRIGGER announce_reinstatement AFTER INSERT ON reinstatements INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION announce_reinstatement();

-- Review -----------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION announce_hold() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    INSERT INTO events (wiki_id, type, hold_id) VALUES (NEW.wiki_id, 'draft.held', NEW.hold_id);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER announce_hold AFTER INSERT ON holds FOR EACH ROW EXECUTE FUNCTION announce_hold();

-- Not for a claim that a reviewer has confirmed, or whose revision is no longer current.
CREATE OR REPLACE FUNCTION announce_doubt() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    INSERT INTO events (wiki_id, type, claim_id, score, pages, answers, edges)
    SELECT NEW.wiki_id, 'claim.doubted', cl.claim_id, NEW.score, live.*
    FROM decided_claims cl, live_documents(NEW.wiki_id, ARRAY[(NEW.document_id, NEW.revision)::document_revision]) live
    WHERE (cl.wiki_id, cl.document_id, cl.revision, cl.claim) = (NEW.wiki_id, NEW.document_id, NEW.revision, NEW.claim)
      AND cl.own_reason IS NOT NULL AND live.pages || live.answers || live.edges <> '{}';
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER announce_doubt AFTER INSERT ON late_scores FOR EACH ROW WHEN (NEW.score < 2) EXECUTE FUNCTION announce_doubt();

-- Publishing -------------------------------------------------------------------------------------------------------

-- No writer takes this lock, and whoever has it waits for no writer. The wiki's row keeps it from being dropped meanwhile.
CREATE OR REPLACE FUNCTION lock_feed(wiki integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    PERFORM FROM wikis WHERE wiki_id = wiki FOR KEY SHARE;
    PERFORM pg_advisory_xact_lock('pincite.events'::regclass::oid::integer, wiki);
END $$;

CREATE OR REPLACE VIEW wikis_to_publish AS
SELECT wiki_id, name FROM wikis w
WHERE (SELECT true FROM events e WHERE e.wiki_id = w.wiki_id AND position IS NULL LIMIT 1)
   OR (SELECT true FROM supersession_queue q WHERE q.wiki_id = w.wiki_id AND due_at <= statement_timestamp() LIMIT 1);

-- Gives at most `most` committed events the next places in the feed, and queues them for each webhook. Returns how many.
-- One that commits later gets a later place, whenever it was written, so no cursor has passed it.
CREATE OR REPLACE FUNCTION publish_events(wiki integer, most integer) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    due record;
    last bigint;
    published integer;
BEGIN
    PERFORM lock_feed(wiki);
    FOR due IN
        WITH taken AS (DELETE FROM supersession_queue WHERE wiki_id = wiki AND due_at <= statement_timestamp() RETURNING *)
        -- A later version may have changed the date.
        SELECT source_id, min(due_at) AS due_at FROM taken t
        WHERE version = (SELECT current_version FROM source_status_as_of(t.due_at) s WHERE (s.wiki_id, s.source_id) = (wiki, t.source_id))
        GROUP BY 1 ORDER BY 2, 1
    LOOP
        PERFORM announce_supersessions(wiki, due.source_id, due.due_at);
    END LOOP;

    SELECT coalesce(max(position), 0) INTO last FROM events WHERE wiki_id = wiki;
    UPDATE events e SET position = last + next.place
    FROM unnest(ARRAY(SELECT event_id FROM events WHERE wiki_id = wiki AND position IS NULL ORDER BY event_id LIMIT most))
         WITH ORDINALITY next (event_id, place)
    WHERE e.event_id = next.event_id;
    GET DIAGNOSTICS published = ROW_COUNT;

    INSERT INTO deliveries (wiki_id, webhook_id, event_id, due_at)
    SELECT wiki, h.webhook_id, e.event_id, statement_timestamp() FROM webhooks h JOIN events e USING (wiki_id)
    WHERE wiki_id = wiki AND e.position > last AND h.disabled_at IS NULL AND (h.types IS NULL OR e.type = ANY (h.types));
    RETURN published;
END $$;
