-- Which answers are affected, and which of those a reviewer has handled.
--
-- A handling lists what it dealt with, and holds until the answer meets with anything else. Times could not tell that:
-- a change may be written before a handling and commit after it.

-- A label for each retracted or stale citation of an answer. It changes only when the citation is hit anew.
CREATE OR REPLACE FUNCTION setbacks_of(wiki integer, answer bigint) RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pincite, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT concat_ws(' ', c.claim, c.citation, CASE
            WHEN c.status = 'retracted' THEN 'retracted ' || extract(epoch FROM c.retracted_at)
            WHEN c.cause = 'archived' THEN 'archived ' || extract(epoch FROM c.source_archived_at)
            WHEN c.cause = 'superseded' THEN 'superseded ' || (
                SELECT md5(string_agg(newer, '/' ORDER BY newer)) FROM superseded n WHERE (n.wiki_id, n.source_id) = (c.wiki_id, c.source_id)
            )
            -- With the last version that had its text, which may come back and go again.
            WHEN c.cause = 'changed' THEN 'changed ' || (
                SELECT coalesce(max(a.to_version), c.version) FROM anchors a
                WHERE (a.wiki_id, a.source_id, a.version, a.span_start, a.span_end, a.whole)
                    = (c.wiki_id, c.source_id, c.version, c.span_start, c.span_end, c.whole)
            )
            ELSE c.cause
        END)
        FROM citation_status c
        WHERE (c.wiki_id, c.document_id, c.revision) = (wiki, answer, 1) AND c.status IN ('retracted', 'stale')
        ORDER BY c.claim, c.citation
    );
END $$;

-- Each answer that is handled now.
CREATE OR REPLACE VIEW handled_answers AS
SELECT h.wiki_id, h.document_id, h.author AS handled_by, h.created_at AS handled_at, h.reason AS handled_note
FROM handlings h
WHERE h.handled AND CASE
    WHEN h.handling_id = (SELECT max(handling_id) FROM handlings l WHERE (l.wiki_id, l.document_id) = (h.wiki_id, h.document_id))
    THEN h.setbacks @> setbacks_of(h.wiki_id, h.document_id)
END;
