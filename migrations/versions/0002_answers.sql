-- An edge is a document with one claim.
CREATE TABLE edges (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    subject text COLLATE "C" NOT NULL,
    predicate text COLLATE "C" NOT NULL,
    object text COLLATE "C" NOT NULL,
    PRIMARY KEY (wiki_id, document_id),
    FOREIGN KEY (wiki_id, document_id) REFERENCES documents
);
CREATE INDEX edges_by_subject ON edges (subject, wiki_id);
CREATE INDEX edges_by_object ON edges (object, wiki_id);

-- What is known of how an answer was made. One from before this table has no row.
CREATE TABLE answers (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    model text,
    -- It came as prose, so its marks such as [1] are markers.
    numbered boolean NOT NULL,
    PRIMARY KEY (wiki_id, document_id),
    FOREIGN KEY (wiki_id, document_id) REFERENCES documents
);

CREATE TABLE retrievals (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    rank integer NOT NULL,
    ref text NOT NULL,
    source_id text COLLATE "C" NOT NULL,
    -- Null where the wiki did not have it.
    version integer,
    score double precision,
    retriever text,
    retrieved_at timestamptz,
    PRIMARY KEY (wiki_id, document_id, rank),
    FOREIGN KEY (wiki_id, document_id) REFERENCES answers,
    FOREIGN KEY (wiki_id, source_id, version) REFERENCES versions
);
CREATE INDEX retrievals_by_source ON retrievals (source_id, wiki_id, version);

CREATE TABLE idempotency_keys (
    wiki_id integer NOT NULL REFERENCES wikis,
    -- The SHA-256 of the writer and the key, and that of the request.
    key bytea NOT NULL,
    request bytea NOT NULL,
    answer text NOT NULL,
    PRIMARY KEY (wiki_id, key)
);

-- What a journal has published about a source.
CREATE TABLE notices (
    wiki_id integer NOT NULL,
    source_id path_name NOT NULL,
    record_id text NOT NULL,
    nature text NOT NULL
        CONSTRAINT notice_nature_is_known CHECK (nature IN ('retraction', 'reinstatement', 'correction', 'expression-of-concern')),
    doi text,
    notice_doi text,
    issued_on date,
    reason text,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, source_id, record_id, nature),
    FOREIGN KEY (wiki_id, source_id) REFERENCES sources
);

-- What a judge said of a claim and the text that it cites, by the SHA-256 of the two. A cache.
CREATE TABLE verdicts (
    wiki_id integer NOT NULL REFERENCES wikis,
    judge text COLLATE "C" NOT NULL,
    digest bytea NOT NULL,
    score smallint NOT NULL CONSTRAINT verdict_is_a_score CHECK (score IN (0, 1, 2)),
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, judge, digest)
);

CREATE TABLE claim_scores (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    revision integer NOT NULL,
    claim integer NOT NULL,
    judge text NOT NULL,
    -- Null where the judge failed.
    score smallint CONSTRAINT claim_score_is_a_score CHECK (score IN (0, 1, 2)),
    PRIMARY KEY (wiki_id, document_id, revision, claim),
    FOREIGN KEY (wiki_id, document_id, revision, claim) REFERENCES claims
);

-- A draft that waits for a reviewer. It is no page: nothing refers to it but its decision.
CREATE TABLE holds (
    wiki_id integer NOT NULL REFERENCES wikis,
    hold_id bigint GENERATED ALWAYS AS IDENTITY,
    slug path_name NOT NULL,
    -- As it was sent: Markdown, or JSON if `structured`.
    bytes bytea NOT NULL,
    structured boolean NOT NULL,
    -- The page's last revision at the time, and whether that was live.
    base_revision integer NOT NULL,
    base_was_live boolean NOT NULL,
    modes text[] NOT NULL,
    why text[] NOT NULL,
    findings jsonb NOT NULL,
    -- Where import found it, and what the folder's lock knew of its citations.
    path text,
    locked jsonb,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, hold_id)
);
CREATE INDEX holds_by_slug ON holds (slug, wiki_id);

CREATE TABLE decisions (
    wiki_id integer NOT NULL,
    hold_id bigint NOT NULL,
    outcome text NOT NULL CONSTRAINT decision_is_known CHECK (outcome IN ('approved', 'rejected', 'replaced')),
    reason text,
    revision integer,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, hold_id),
    FOREIGN KEY (wiki_id, hold_id) REFERENCES holds
);

-- A finding that a reviewer accepted. It stands for as long as the claim keeps its id.
CREATE TABLE overrides (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    -- Empty for a finding on a pin.
    claim_id text COLLATE "C" NOT NULL,
    rule text NOT NULL,
    reason text NOT NULL CONSTRAINT override_has_a_reason CHECK (reason ~ '\S'),
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, document_id, claim_id, rule),
    FOREIGN KEY (wiki_id, document_id) REFERENCES documents
);
