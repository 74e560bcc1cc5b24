-- Erasing answers, and letting their questions expire. Each records itself.

-- Each answer with whom it was for, and what has been destroyed of it.
CREATE OR REPLACE VIEW askers AS
SELECT d.wiki_id, d.document_id, a.user_id, a.conversation, a.external_id, (
    SELECT e.created_at FROM erased_answers x JOIN answer_erasures e USING (wiki_id, erasure_id)
    WHERE (x.wiki_id, x.document_id, x.whole) = (d.wiki_id, d.document_id, true)
) AS erased_at, (
    SELECT e.created_at FROM erased_answers x JOIN answer_erasures e USING (wiki_id, erasure_id)
    WHERE (x.wiki_id, x.document_id, x.whole) = (d.wiki_id, d.document_id, false)
) AS expired_at
FROM documents d LEFT JOIN answers a USING (wiki_id, document_id)
WHERE d.kind = 'answer';

-- What both destroy ------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION erase_questions(
    wiki integer, erased bigint[], refused bigint[], scope text, why text, who text
) RETURNS answer_erasures LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
DECLARE
    erasure answer_erasures;
BEGIN
    INSERT INTO answer_erasures (wiki_id, scope, refusals, reason, author)
    VALUES (wiki, scope, cardinality(refused), why, who) RETURNING * INTO erasure;
    INSERT INTO erased_answers SELECT wiki, unnest(erased), scope <> 'expiry', erasure.erasure_id;

    PERFORM destroy_salts(wiki, 'revisions', revision_key(id, 1), '{question,asker}') FROM unnest(erased) id;
    UPDATE revisions SET (question, metadata) = (NULL, NULL) WHERE wiki_id = wiki AND document_id = ANY (erased);
    UPDATE answers SET (user_id, conversation, external_id) = (NULL, NULL, NULL) WHERE wiki_id = wiki AND document_id = ANY (erased);
    UPDATE handlings SET reason = '[erased]' WHERE wiki_id = wiki AND document_id = ANY (erased);
    -- The key's own digest stays, so that a retry cannot record the answer again.
    UPDATE idempotency_keys SET request = ''
    WHERE wiki_id = wiki AND answer IN (SELECT name COLLATE "default" FROM documents WHERE wiki_id = wiki AND document_id = ANY (erased));

    -- A refusal keeps only its rules, so that it is still counted.
    UPDATE refusals
    SET (body, refs, erased_at) = ('[erased]', '{}', erasure.created_at),
        (question, user_id, conversation, external_id) = (NULL, NULL, NULL, NULL),
        findings = (
            SELECT coalesce(jsonb_agg(jsonb_build_object('rule', f -> 'rule', 'severity', f -> 'severity', 'message', '[erased]')), '[]')
            FROM jsonb_array_elements(findings) f
        )
    WHERE wiki_id = wiki AND refusal_id = ANY (refused);
    RETURN erasure;
END $$;

CREATE OR REPLACE TRIGGER reseal_answer BEFORE UPDATE ON revisions FOR EACH ROW
WHEN ((NEW.question, NEW.metadata) IS DISTINCT FROM (OLD.question, OLD.metadata)) EXECUTE FUNCTION reseal_revision();

-- Erasing an answer, or all of a user's ----------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION claims_worded(wiki integer, words text) RETURNS SETOF claims LANGUAGE sql STABLE AS $$
    SELECT * FROM (SELECT * FROM pincite.claims WHERE hashtext(pincite.wording(text)) = hashtext(words) OFFSET 0) cl
    WHERE wiki_id = wiki AND pincite.wording(text) = words
$$;

CREATE OR REPLACE FUNCTION erase_claims(wiki integer, erased bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pincite, pg_temp AS $$
DECLARE
    wordings text[] := ARRAY(SELECT DISTINCT wording(text) FROM claims WHERE wiki_id = wiki AND document_id = ANY (erased));
BEGIN
    -- A decision that also covers a claim which stays passes to that claim. Or an erasure would end a page's dispute.
    UPDATE claim_decisions d SET reason = '[erased]', (document_id, revision, claim, text) = (
        SELECT coalesce(heir.document_id, d.document_id), coalesce(heir.revision, d.revision), coalesce(heir.claim, d.claim),
               coalesce(wording(heir.text), '')
        FROM (SELECT) one LEFT JOIN (
            SELECT * FROM claims_worded(wiki, d.text) cl
            WHERE cl.document_id <> ALL (erased) AND decision_covers(d.decision_id, cl.heading, cl.lead_in, ARRAY(
                SELECT c FROM citations c
                WHERE (c.wiki_id, c.document_id, c.revision, c.claim) = (wiki, cl.document_id, cl.revision, cl.claim)
            ))
            ORDER BY cl.document_id, cl.revision, cl.claim LIMIT 1
        ) heir ON true
    )
    WHERE wiki_id = wiki AND document_id = ANY (erased);

    UPDATE claims SET (text, heading, lead_in, line, body_start, body_end) = ('[erased]', NULL, NULL, NULL, NULL, NULL)
    WHERE wiki_id = wiki AND document_id = ANY (erased);
    DELETE FROM contradictions k WHERE wiki_id = wiki AND text = ANY (wordings) AND NOT EXISTS (SELECT FROM claims_worded(wiki, k.text));

    -- No judge can read them now, so from here on they are unverified.
    DELETE FROM score_queue WHERE wiki_id = wiki AND document_id = ANY (erased);
    INSERT INTO late_scores (wiki_id, document_id, revision, claim, reason)
    SELECT wiki, document_id, revision, claim, 'erased' FROM claims WHERE wiki_id = wiki AND document_id = ANY (erased);
    -- A verdict's digest does not say whose text it judged.
    DELETE FROM verdicts
    WHERE wiki_id = wiki AND created_at >= (SELECT min(began_at) FROM revisions WHERE wiki_id = wiki AND document_id = ANY (erased));
END $$;

-- The refused tries of an answer: from its token and for its user, with its external id or its question.
CREATE OR REPLACE FUNCTION refused_tries(wiki integer, document bigint) RETURNS SETOF bigint
LANGUAGE sql STABLE SET search_path = pincite, pg_temp AS $$
    SELECT f.refusal_id FROM revisions r JOIN askers a USING (wiki_id, document_id) JOIN refusals f USING (wiki_id, author)
    WHERE (wiki_id, document_id) = (wiki, document) AND f.kind = 'answer' AND f.user_id IS NOT DISTINCT FROM a.user_id
      AND (f.external_id = a.external_id OR (f.question = r.question AND f.conversation IS NOT DISTINCT FROM a.conversation))
$$;

-- Give an answer's id or a user. Returns no row, and records nothing, if nothing is left to erase.
CREATE OR REPLACE FUNCTION erase_answers(wiki integer, answer_id text, asker text, why text, who text)
RETURNS SETOF answer_erasures LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp SET enable_seqscan = on
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    scope text := 'user';
    erased bigint[];
    refused bigint[];
BEGIN
    PERFORM lock_wiki(wiki, true);
    IF answer_id IS NULL THEN
        erased := ARRAY(SELECT document_id FROM answers WHERE (user_id, wiki_id) = (asker, wiki));
        refused := ARRAY(SELECT refusal_id FROM refusals WHERE (user_id, wiki_id) = (asker, wiki));
    ELSE
        scope := 'answer';
        erased := ARRAY(
            SELECT document_id FROM documents JOIN askers USING (wiki_id, document_id)
            WHERE (name, kind, wiki_id) = (answer_id, 'answer', wiki) AND erased_at IS NULL
        );
        refused := ARRAY(SELECT refused_tries(wiki, erased[1]));
        asker := (SELECT user_id FROM answers WHERE (wiki_id, document_id) = (wiki, erased[1]));
    END IF;
    IF erased = '{}' AND refused = '{}' THEN
        RETURN;
    END IF;
    IF asker IS NOT NULL THEN
        why := regexp_replace(why, spellings(asker), '[erased]', 'gi');
    END IF;
    PERFORM set_config('pincite.destroying', 'on', true);

    -- One note may be on several users' answers. The others keep it, unless it names this user.
    UPDATE handlings SET reason = '[erased]' WHERE wiki_id = wiki AND asker IS NOT NULL AND reason IN (
        SELECT reason FROM handlings WHERE wiki_id = wiki AND document_id = ANY (erased) AND reason ~* spellings(asker)
    );
    RETURN NEXT erase_questions(wiki, erased, refused, scope, why, who);
    PERFORM destroy_salts(wiki, 'revisions', revision_key(id, 1), '{content,claims,pins,retrieved,notes}' || ARRAY(
        SELECT 'quotes ' || v.sha256 COLLATE "default" FROM citations c JOIN versions v USING (wiki_id, source_id, version)
        WHERE (wiki_id, c.document_id) = (wiki, id)
    )) FROM unnest(erased) id;
    PERFORM erase_claims(wiki, erased);
    PERFORM erase_chunks_of(wiki, erased);
    UPDATE revisions SET (body, title, findings) = ('[erased]', NULL, '[]') WHERE wiki_id = wiki AND document_id = ANY (erased);
    UPDATE answers SET model = NULL WHERE wiki_id = wiki AND document_id = ANY (erased);
    -- What was cited or retrieved stays, by its source and version. How the app wrote it does not.
    UPDATE citations SET locator = '[erased]' WHERE wiki_id = wiki AND document_id = ANY (erased);
    UPDATE retrievals SET (ref, score, retriever, retrieved_at) = ('[erased]', NULL, NULL, NULL)
    WHERE wiki_id = wiki AND document_id = ANY (erased);
    DELETE FROM retrievals t WHERE wiki_id = wiki AND document_id = ANY (erased)
      AND NOT EXISTS (SELECT FROM sources s WHERE (s.wiki_id, s.source_id) = (wiki, t.source_id));

    PERFORM set_config('pincite.destroying', '', true);
END $$;

-- The judge reads with no lock held, so it may come back with the words of a claim that was erased meanwhile.
CREATE OR REPLACE FUNCTION skip_erased_wording() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp AS $$
BEGIN
    PERFORM lock_wiki(NEW.wiki_id, false);
    IF EXISTS (SELECT FROM claims_worded(NEW.wiki_id, NEW.text)) THEN
        RETURN NEW;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER skip_erased_wording BEFORE INSERT ON contradictions FOR EACH ROW EXECUTE FUNCTION skip_erased_wording();

-- Expiry -----------------------------------------------------------------------------------------------------------

-- It moves by the hour, so that a busy wiki does not record an erasure each second.
CREATE OR REPLACE FUNCTION expiry_cutoff(days integer) RETURNS timestamptz LANGUAGE sql STABLE
RETURN date_trunc('hour', statement_timestamp(), 'UTC') - days * interval '24 hours';

-- The answers and refusals that are more than so many days old, and have something to lose. An answer may come twice.
CREATE OR REPLACE FUNCTION due_to_expire(wiki integer, days integer) RETURNS TABLE (document_id bigint, refusal_id bigint)
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT document_id, NULL::bigint FROM revisions
    WHERE wiki_id = wiki AND created_at < expiry_cutoff(days) AND (question IS NOT NULL OR metadata IS NOT NULL)
    UNION ALL
    SELECT document_id, NULL FROM answers
    WHERE wiki_id = wiki AND created_at < expiry_cutoff(days) AND coalesce(user_id, conversation, external_id) IS NOT NULL
    UNION ALL
    SELECT NULL, refusal_id FROM refusals
    WHERE wiki_id = wiki AND created_at < expiry_cutoff(days) AND kind = 'answer' AND erased_at IS NULL;
END;

-- Erases the questions of at most `most` answers and refusals. Returns no row, and records nothing, if none is due.
CREATE OR REPLACE FUNCTION expire_questions(wiki integer, days integer, most integer, who text)
RETURNS SETOF answer_erasures LANGUAGE plpgsql SECURITY DEFINER SET search_path = pincite, pg_temp
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    expired bigint[];
    refused bigint[];
BEGIN
    PERFORM lock_wiki(wiki, true);
    SELECT array_remove(array_agg(DISTINCT document_id), NULL), array_remove(array_agg(refusal_id), NULL) INTO expired, refused
    FROM (SELECT * FROM due_to_expire(wiki, days) LIMIT most) due;
    IF expired IS NULL THEN
        RETURN;
    END IF;
    PERFORM set_config('pincite.destroying', 'on', true);
    RETURN NEXT erase_questions(wiki, expired, refused, 'expiry', format('Days for which questions are kept: %s.', days), who);
    PERFORM set_config('pincite.destroying', '', true);
END $$;
