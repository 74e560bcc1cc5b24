-- The two ways to destroy anything. Each records itself, and neither takes any text to put in history's place.

-- What an erased source has left in other rows ---------------------------------------------------------------------

-- A regular expression for an id as it is, percent-encoded, escaped in JSON, or as encode(..., 'escape') gives it.
CREATE OR REPLACE FUNCTION spellings(id text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT '(?<![A-Za-z0-9])' || string_agg(CASE WHEN c ~ '[A-Za-z0-9]' THEN c ELSE format(
        '(?:\\?\U%s|%s|%s%s)', lpad(to_hex(ascii(c)), 8, '0'), encoded, upper(encoded),
        CASE WHEN ascii(c) > 127 THEN '|' || replace(encode(convert_to(c, 'UTF8'), 'escape'), '\', '\\') END
    ) END, '' ORDER BY n) || '(?![A-Za-z0-9])'
    FROM string_to_table(id, NULL) WITH ORDINALITY t (c, n),
         regexp_replace(encode(convert_to(c, 'UTF8'), 'hex'), '..', '%\&', 'g') encoded
$$;

-- Decodes an id as `read_ref` does. Null if it is not percent-encoded UTF-8.
CREATE OR REPLACE FUNCTION decoded_id(written text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF strpos(written, '%') = 0 THEN
        RETURN normalize(written);
    END IF;
    RETURN (
        SELECT normalize(convert_from(string_agg(
            coalesce(decode(part[1], 'hex'), convert_to(part[2], 'UTF8')), '' ORDER BY n
        ), 'UTF8'))
        FROM regexp_matches(written, '%([0-9A-Fa-f]{2})|([^%]+|%)', 'g') WITH ORDINALITY t (part, n)
    );
EXCEPTION WHEN character_not_in_repertoire THEN
    RETURN NULL;
END $$;

-- Whether a ref is to one of the sources. A refused write may have a malformed one, such as `a.md:3` or `doc://a.md L3`,
-- so the id is also tried without its scheme, and up to its first space or line number.
CREATE OR REPLACE FUNCTION refers_to(ref text, sources text[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pincite, pg_temp AS $$
DECLARE
    -- What Python's strip() takes for a space. Alone, \s depends on the database's locale.
    space constant text := '[\s\u001c-\u001f\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]';
    id text := regexp_replace(ref, format('^%1$s*(doc://)?|[?#].*|%1$s+$', space), '', 'g');
BEGIN
    RETURN ARRAY[decoded_id(id), decoded_id(regexp_replace(id, '(\s|:L?[0-9]).*', ''))] && sources;
END $$;

-- The "ref" of each object, at any depth, that also has a "quote".
CREATE OR REPLACE FUNCTION quoted_refs(node json) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    SELECT ref #>> '{}' FROM jsonb_path_query(node::jsonb, 'strict $.** ? (exists (@.quote) && exists (@.ref)).ref') ref
$$;

-- JSON without the "quote" of each object whose "ref" is a key of `refs`. Its type is json and not jsonb, so that keys
-- keep their order, and whatever holds no such quote stays byte for byte.
CREATE OR REPLACE FUNCTION without_quotes_at(node json, refs jsonb) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pincite, pg_temp AS $$
BEGIN
    IF json_typeof(node) NOT IN ('array', 'object') THEN
        RETURN node;
    ELSIF NOT EXISTS (SELECT FROM quoted_refs(node) ref WHERE refs ? ref) THEN
        RETURN node;
    ELSIF json_typeof(node) = 'array' THEN
        RETURN (
            SELECT '[' || string_agg(without_quotes_at(item, refs)::text, ',' ORDER BY n) || ']'
            FROM json_array_elements(node) WITH ORDINALITY t (item, n)
        );
    END IF;
    RETURN (
        SELECT '{' || string_agg(to_json(key)::text || ':' || without_quotes_at(value, refs)::text, ',' ORDER BY n) || '}'
        FROM json_each(node) WITH ORDINALITY t (key, value, n)
        WHERE (key = 'quote' AND refs ? (node ->> 'ref')) IS NOT TRUE
    );
END $$;

-- JSON without the quotes that it declares of the sources. The setting undoes that of `erase_source`, under which each
-- node's query would be planned anew.
CREATE OR REPLACE FUNCTION json_without_quotes(node json, sources text[]) RETURNS json
LANGUAGE plpgsql STABLE STRICT SET search_path = pincite, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    refs jsonb := (SELECT jsonb_object_agg(ref, true) FROM quoted_refs(node) ref WHERE refers_to(ref, sources));
BEGIN
    IF refs IS NULL THEN
        RETURN node;
    END IF;
    RETURN without_quotes_at(node, refs);
END $$;

-- The body of a page or edge, without the quotes that it declared of the sources. Markdown stays as it is.
CREATE OR REPLACE FUNCTION without_quotes(body text, sources text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pincite, pg_temp AS $$
BEGIN
    IF sources = '{}' OR NOT starts_with(body, '{') THEN
        RETURN body;
    END IF;
    RETURN json_without_quotes(body::json, sources);
EXCEPTION WHEN data_exception OR statement_too_complex THEN
    -- A refusal does not say which form its body has. This is Markdown that starts with a brace.
    RETURN body;
END $$;

-- Findings, without the text of those that match one of the patterns or are about one of the claims (-1 is a pin;
-- null is every claim). A finding is taken to quote its source unless its rule is spared.
CREATE OR REPLACE FUNCTION without_excerpts(findings jsonb, patterns text[], claims integer[], spared_rules text[])
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(jsonb_agg(CASE
        WHEN f ->> 'rule' = ANY (spared_rules) THEN f
        WHEN claims IS NULL OR coalesce((f ->> 'claim')::integer, -1) = ANY (claims)
             OR concat_ws(' ', f ->> 'message', f ->> 'suggestion') ~ ANY (patterns)
        THEN f || '{"message": "This finding is about a source that was erased.", "suggestion": null, "fix": null}'
        ELSE f
    END ORDER BY n), '[]')
    FROM jsonb_array_elements(findings) WITH ORDINALITY t (f, n)
$$;

-- The same for a draft that never landed. It has no citations to say which claim cited what, so all its findings are
-- cleared if its text names one of the sources.
CREATE OR REPLACE FUNCTION without_draft_excerpts(findings jsonb, draft text, sources text[], spared_rules text[])
RETURNS jsonb LANGUAGE plpgsql STABLE SET search_path = pincite, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    patterns text[] := ARRAY(SELECT spellings(id) FROM unnest(sources) id);
BEGIN
    IF draft ~ ANY (patterns) THEN
        RETURN without_excerpts(findings, patterns, NULL, spared_rules);
    END IF;
    RETURN without_excerpts(findings, patterns, '{}', spared_rules);
END $$;

CREATE OR REPLACE FUNCTION cleared_refusal(r refusals, sources text[], spared_rules text[]) RETURNS refusals
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
BEGIN
    r.findings := without_draft_excerpts(r.findings, normalize(r.body || ' ' || array_to_string(r.refs, ' ')), sources, spared_rules);
    IF r.kind <> 'answer' THEN
        r.body := without_quotes(r.body, sources);
    END IF;
    RETURN r;
END $$;

CREATE OR REPLACE FUNCTION cleared_hold(h holds, sources text[], spared_rules text[]) RETURNS holds
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
BEGIN
    h.findings := without_draft_excerpts(h.findings, concat_ws(' ', encode(h.bytes, 'escape'), h.json_claims), sources, spared_rules);
    IF h.structured THEN
        h.bytes := convert_to(without_quotes(convert_from(h.bytes, 'UTF8'), sources), 'UTF8');
    END IF;
    h.json_claims := json_without_quotes(h.json_claims::json, sources);
    h.locked := (
        SELECT jsonb_agg(bound ORDER BY n) FROM jsonb_array_elements(h.locked) WITH ORDINALITY t (bound, n)
        WHERE NOT EXISTS (
            SELECT FROM version_status v
            WHERE v.wiki_id = h.wiki_id AND v.erased_at IS NOT NULL AND (
                v.sha256 = bound #>> '{cited,sha256}'
                OR (bound #>> '{cited,source}' = ANY (all_names_of(v.wiki_id, ARRAY[v.source_id::text])) AND v.version = v.current_version)
            )
        )
    );
    RETURN h;
END $$;

-- Refusals and holds are written just after the gate's transaction, so an erasure can fall between the two.
CREATE OR REPLACE FUNCTION clear_latecomer() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
DECLARE
    latest erasures;
    sources text[];
BEGIN
    PERFORM lock_wiki(NEW.wiki_id, false);
    SELECT * INTO latest FROM erasures WHERE wiki_id = NEW.wiki_id ORDER BY retraction_id DESC LIMIT 1;
    IF NOT FOUND THEN
        RETURN NEW;
    END IF;
    sources := all_names_of(NEW.wiki_id, ARRAY(
        SELECT source_id::text FROM version_status
        WHERE wiki_id = NEW.wiki_id AND version = current_version AND erased_at > transaction_timestamp() - interval '1 minute'
    ));
    IF TG_TABLE_NAME = 'holds' THEN
        RETURN cleared_hold(NEW, sources, latest.spared_rules);
    END IF;
    RETURN cleared_refusal(NEW, sources, latest.spared_rules);
END $$;

CREATE OR REPLACE TRIGGER clear_latecomer BEFORE INSERT ON refusals FOR EACH ROW EXECUTE FUNCTION clear_latecomer();
CREATE OR REPLACE TRIGGER clear_latecomer BEFORE INSERT ON holds FOR EACH ROW EXECUTE FUNCTION clear_latecomer();

-- Erasing a source --------------------------------------------------------------------------------------------------

-- Retracts the source, and empties each version that has one of its texts. The search index is the caller's to clear.
-- `spared_rules` names the rules whose findings quote no source, and `quoting` has the recorded reasons that quote this one.
-- If it was erased before, no second erasure is recorded, and whatever an earlier release left of it is cleared.
CREATE OR REPLACE FUNCTION erase_source(wiki integer, source text, why text, who text, spared_rules text[], quoting text[] DEFAULT '{}')
RETURNS SETOF retractions LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp SET enable_seqscan = on
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    retraction retractions;
    originals text[];
    digests text[];
    ids text[];
    sources text[];
    patterns text[];
    name text;
BEGIN
    PERFORM lock_wiki(wiki, true);
    originals := originals_of(wiki, source);
    IF EXISTS (SELECT FROM copies WHERE wiki_id = wiki AND original = ANY (originals) AND erased_at IS NULL) THEN
        INSERT INTO retractions (wiki_id, source_id, reason, author) VALUES (wiki, source, why, who) RETURNING * INTO retraction;
        INSERT INTO erasures VALUES (wiki, retraction.retraction_id, spared_rules);
    ELSE
        SELECT r.* INTO STRICT retraction FROM erasures JOIN retractions r USING (wiki_id, retraction_id)
        JOIN retracted_bytes b USING (wiki_id, retraction_id) JOIN versions v USING (wiki_id, sha256)
        WHERE wiki_id = wiki AND v.source_id = ANY (originals) AND NOT b.late
        ORDER BY v.version DESC, retraction_id DESC LIMIT 1;
    END IF;
    digests := ARRAY(SELECT DISTINCT unnest(ARRAY[sha256, plain_sha256]) FROM copies WHERE wiki_id = wiki AND original = ANY (originals));
    ids := ARRAY(SELECT DISTINCT source_id FROM versions WHERE wiki_id = wiki AND sha256 = ANY (digests));
    sources := ARRAY(SELECT DISTINCT unnest(all_names_of(wiki, ids)));
    patterns := ARRAY(SELECT spellings(id) FROM unnest(sources) id);
    PERFORM set_config('pincite.destroying', 'on', true);

    PERFORM destroy_salts(wiki, 'versions', jsonb_build_object('source_id', source_id, 'version', version), '{content}')
    FROM versions WHERE wiki_id = wiki AND sha256 = ANY (digests) AND erased_at IS NULL;
    PERFORM destroy_salts(wiki, 'revisions', revision_key(document_id, revision), array_agg(DISTINCT part))
    FROM (
        SELECT c.document_id, c.revision, unnest(ARRAY[
            'notes', CASE WHEN v.sha256 = ANY (digests) THEN 'quotes ' || v.sha256 END, CASE d.kind WHEN 'edge' THEN 'content' END
        ]) AS part
        FROM citations c JOIN versions v USING (wiki_id, source_id, version) JOIN documents d USING (wiki_id, document_id)
        WHERE wiki_id = wiki AND (v.sha256 = ANY (digests) OR c.memory ->> 'sha256' = ANY (digests))
        UNION ALL
        SELECT document_id, 1, 'notes' FROM answer_chunks WHERE wiki_id = wiki AND source_id = ANY (ids)
    ) touched
    GROUP BY document_id, revision;

    UPDATE versions v SET (bytes, text, layout, title, url, doi, captured_at, published_at, effective_at, metadata, erased_at, seal) = (
        SELECT bytes, text, layout, title, url, doi, captured_at, published_at, effective_at, metadata, erased_at, seal
        FROM tombstone(v, retraction.created_at)
    )
    WHERE wiki_id = wiki AND sha256 = ANY (digests) AND erased_at IS NULL;

    -- A source that holds a copy keeps the notices about a DOI that its other versions have.
    UPDATE notices n SET (doi, notice_doi) = (NULL, NULL)
    WHERE wiki_id = wiki AND source_id = ANY (ids) AND NOT EXISTS (
        SELECT FROM versions v
        WHERE (v.wiki_id, v.source_id) = (n.wiki_id, n.source_id) AND strpos(lower(concat(v.doi, v.url, v.metadata)), n.doi) > 0
    );

    FOREACH name IN ARRAY ARRAY['retractions', 'reinstatements', 'notices', 'decisions', 'overrides', 'claim_decisions', 'handlings'] LOOP
        EXECUTE format('UPDATE %I SET reason = ''[erased]'' WHERE wiki_id = $1 AND reason = ANY ($2)', name) USING wiki, quoting;
    END LOOP;

    UPDATE answer_chunks SET details = bare_details(details) WHERE wiki_id = wiki AND source_id = ANY (ids);

    UPDATE spans s SET quote = '[erased]' FROM versions v
    WHERE (v.wiki_id, v.source_id, v.version) = (s.wiki_id, s.source_id, s.version)
      AND v.wiki_id = wiki AND v.sha256 = ANY (digests) AND NOT s.whole;

    -- A locator is a ref, then a JSON list of the pin, the reason and the quotes.
    WITH cited AS (
        UPDATE citations c
        SET locator = CASE WHEN c.locator ~ '^doc://\S+ \[' THEN split_part(c.locator, ' ', 1) || coalesce(' ' || nullif(
                jsonb_path_query_array(substr(c.locator, strpos(c.locator, ' '))::jsonb, '$[0, 1]'), '[null, null]'
            )::text, '') ELSE c.locator END,
            -- Only what holds no words is kept, so that a new key cannot escape.
            memory = (
                SELECT jsonb_object_agg(key, value) FROM jsonb_each(c.memory)
                WHERE key IN ('source', 'sha256', 'blob', 'substance', 'lookalikes', 'reason')
            )
        FROM versions v
        WHERE (v.wiki_id, v.source_id, v.version) = (c.wiki_id, c.source_id, c.version)
          AND v.wiki_id = wiki AND (v.sha256 = ANY (digests) OR c.memory ->> 'sha256' = ANY (digests))
        RETURNING c.document_id, c.revision, coalesce(c.claim, -1) AS claim
    )
    UPDATE revisions r SET (findings, body) = (
        without_excerpts(r.findings, patterns, c.claims, spared_rules),
        CASE WHEN d.kind = 'edge' THEN without_quotes(r.body, sources) ELSE r.body END
    )
    FROM (SELECT document_id, revision, array_agg(DISTINCT claim) AS claims FROM cited GROUP BY 1, 2) c
    JOIN documents d ON (d.wiki_id, d.document_id) = (wiki, c.document_id)
    WHERE (r.wiki_id, r.document_id, r.revision) = (wiki, c.document_id, c.revision);

    UPDATE refusals r SET (body, findings) = (SELECT body, findings FROM cleared_refusal(r, sources, spared_rules))
    WHERE wiki_id = wiki AND r <> cleared_refusal(r, sources, spared_rules);
    UPDATE holds h SET (bytes, json_claims, findings, locked)
        = (SELECT bytes, json_claims, findings, locked FROM cleared_hold(h, sources, spared_rules))
    WHERE wiki_id = wiki AND h <> cleared_hold(h, sources, spared_rules);

    PERFORM erase_compiled(wiki, ids);
    -- A verdict's digest does not say whose text it judged.
    DELETE FROM verdicts
    WHERE wiki_id = wiki AND created_at >= (SELECT min(created_at) FROM versions WHERE wiki_id = wiki AND sha256 = ANY (digests));
    DELETE FROM companions WHERE wiki_id = wiki AND ARRAY[encode(sha256(bytes), 'hex'), encode(sha256(plain_form(bytes)), 'hex')] && digests;

    PERFORM set_config('pincite.destroying', '', true);
    RETURN NEXT retraction;
END $$;

-- An edge loses its quotes above. One that was altered before must not come out of that with a good seal.
CREATE OR REPLACE FUNCTION reseal_revision() RETURNS trigger LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
BEGIN
    IF current_setting('pincite.destroying', true) = 'on' AND OLD.seal = revision_seal(OLD) THEN
        NEW.seal := revision_seal(NEW);
    END IF;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER reseal_revision BEFORE UPDATE ON revisions FOR EACH ROW WHEN (NEW.body <> OLD.body)
EXECUTE FUNCTION reseal_revision();

CREATE OR REPLACE FUNCTION refuse_reinstatement() RETURNS trigger LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM erasures WHERE (wiki_id, retraction_id) = (NEW.wiki_id, NEW.retraction_id)) THEN
        RAISE EXCEPTION 'An erased source cannot be reinstated.' USING ERRCODE = 'check_violation', CONSTRAINT = 'erasure_is_final';
    END IF;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER erasure_is_final BEFORE INSERT ON reinstatements FOR EACH ROW EXECUTE FUNCTION refuse_reinstatement();

-- Dropping a wiki ---------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION drop_wiki(wiki integer, who text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    PERFORM lock_wiki(wiki, true);
    PERFORM lock_log(wiki);
    PERFORM lock_keywords(wiki, true);
    LOCK TABLE vectors IN SHARE ROW EXCLUSIVE MODE;
    -- Waits for whoever is adding a row without the wiki's lock, such as a token or a verdict.
    PERFORM FROM wikis WHERE wiki_id = wiki FOR UPDATE;
    PERFORM FROM tokens WHERE wiki_id = wiki FOR UPDATE;
    INSERT INTO dropped_wikis (name, author) SELECT name, who FROM wikis WHERE wiki_id = wiki;
    PERFORM set_config('pincite.destroying', 'on', true);
    PERFORM set_config('pincite.dropping', 'on', true);
    DELETE FROM sessions WHERE token_id IN (SELECT token_id FROM tokens WHERE wiki_id = wiki);
    -- Every table that has the wiki in it, in one statement, so that foreign keys are checked when all is gone.
    EXECUTE (
        SELECT 'WITH ' || string_agg(format('%I AS (DELETE FROM %I WHERE wiki_id = $1)', 'from_' || relname, relname), ', ') || ' SELECT'
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
        WHERE c.relnamespace = 'pincite'::regnamespace AND c.relkind = 'r' AND a.attname = 'wiki_id'
    ) USING wiki;
    PERFORM set_config('pincite.destroying', '', true);
    PERFORM set_config('pincite.dropping', '', true);
    EXECUTE format('DROP INDEX IF EXISTS %I', 'vectors_of_' || wiki);
END $$;

-- Makes an erasure of a retraction that came in a lock, so that its text is never stored. A lock destroys nothing, so
-- this returns false if the text is stored already.
CREATE OR REPLACE FUNCTION adopt_erasure(wiki integer, retraction bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    PERFORM lock_wiki(wiki, true);
    IF EXISTS (
        SELECT FROM retracted_bytes JOIN versions USING (wiki_id, sha256)
        WHERE (wiki_id, retraction_id) = (wiki, retraction) AND erased_at IS NULL
    ) THEN
        RETURN false;
    END IF;
    INSERT INTO erasures VALUES (wiki, retraction, '{}');
    RETURN true;
END $$;
