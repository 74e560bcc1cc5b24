-- What became of a claim after it was written. Its latest row's `reason` takes the place of the claim's own.
CREATE TABLE late_scores (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    revision integer NOT NULL,
    claim integer NOT NULL,
    late_score_id bigint GENERATED ALWAYS AS IDENTITY,
    -- Null where the wiki turned its judge off or on.
    judge text,
    -- Null there too, and where the judge cannot read the claim.
    score smallint CONSTRAINT late_score_is_a_score CHECK (score IN (0, 1, 2)),
    reason text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (wiki_id, document_id, revision, claim, late_score_id),
    FOREIGN KEY (wiki_id, document_id, revision, claim) REFERENCES claims
);

-- The claims that wait for the judge. Each would be verified but for that, or for what has befallen its sources.
CREATE TABLE score_queue (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    revision integer NOT NULL,
    claim integer NOT NULL,
    leased_until timestamptz,
    -- Set when the judge has failed on it. It is left alone until then.
    retry_at timestamptz,
    PRIMARY KEY (wiki_id, document_id, revision, claim),
    FOREIGN KEY (wiki_id, document_id, revision, claim) REFERENCES claims
);

-- What earlier releases stored keeps its status until its turn comes.
INSERT INTO score_queue (wiki_id, document_id, revision, claim)
SELECT wiki_id, document_id, revision, claim
FROM claims cl
JOIN documents d USING (wiki_id, document_id)
JOIN wikis w USING (wiki_id)
JOIN (
    SELECT wiki_id, document_id, revision, claim, bool_and(via_claim IS NULL) AS is_direct FROM citations
    GROUP BY 1, 2, 3, 4 HAVING bool_and(reason IS NULL AND span_start IS NOT NULL)
) sound USING (wiki_id, document_id, revision, claim)
LEFT JOIN claim_scores s USING (wiki_id, document_id, revision, claim)
WHERE cl.revision = d.current_revision AND d.archived_at IS NULL AND s.score IS NULL
  -- A claim on which a judge failed was given the reason of one that it doubted.
  AND (cl.reason IS NULL OR (cl.reason = 'claim-unsupported' AND s.judge IS NOT NULL AND sound.is_direct))
  AND w.policy #>> '{severity,claim-unsupported}' IS DISTINCT FROM 'off';
