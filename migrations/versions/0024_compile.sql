ALTER TABLE revisions ADD is_compiled boolean NOT NULL DEFAULT false, ADD model text;
ALTER TABLE holds ADD is_compiled boolean NOT NULL DEFAULT false, ADD model text;

-- None of the rest is history. sql/compile.sql says what an erasure does to it.

CREATE TABLE compile_runs (
    wiki_id integer NOT NULL REFERENCES wikis,
    run_id bigint GENERATED ALWAYS AS IDENTITY,
    state text NOT NULL CONSTRAINT run_state_is_known CHECK (state IN ('queued', 'running', 'done', 'stopped')),
    options jsonb NOT NULL,
    -- A command runs it, so no worker takes it over.
    is_attended boolean NOT NULL,
    -- How often it was taken. Only the process that took it last may write.
    takes integer NOT NULL DEFAULT 0,
    leased_until timestamptz,
    -- Why it must stop, or did.
    stopped text,
    -- A source was erased meanwhile, so it may keep nothing more.
    is_void boolean NOT NULL DEFAULT false,
    step text,
    done integer NOT NULL DEFAULT 0,
    total integer NOT NULL DEFAULT 0,
    tokens bigint NOT NULL DEFAULT 0,
    report jsonb,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    ended_at timestamptz,
    PRIMARY KEY (wiki_id, run_id)
);
CREATE UNIQUE INDEX compile_runs_under_way ON compile_runs (wiki_id, state) WHERE state IN ('queued', 'running');

-- A model's replies, until what they were for is finished.
CREATE TABLE compile_replies (
    wiki_id integer NOT NULL REFERENCES wikis,
    subject text COLLATE "C" NOT NULL,
    -- Of the model's name and the messages.
    digest bytea NOT NULL,
    reply text NOT NULL,
    PRIMARY KEY (wiki_id, subject, digest)
);

-- The sentences of the version that was last read, as spans and digests, and the concepts that each bears on.
CREATE TABLE compile_readings (
    wiki_id integer NOT NULL REFERENCES wikis,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    reading jsonb NOT NULL,
    PRIMARY KEY (wiki_id, source_id)
);

-- The page for each concept's name.
CREATE TABLE compile_concepts (
    wiki_id integer NOT NULL REFERENCES wikis,
    name text COLLATE "C" NOT NULL,
    slug path_name NOT NULL,
    PRIMARY KEY (wiki_id, name)
);

CREATE TABLE compile_pages (
    wiki_id integer NOT NULL REFERENCES wikis,
    slug path_name NOT NULL,
    -- By source, the digests of the sentences from which it has been written.
    given jsonb NOT NULL DEFAULT '{}',
    -- The stale and retracted citations that need no more work, since a reviewer rejected that.
    settled text NOT NULL DEFAULT '',
    -- It was archived by `compile`, which may so bring it back.
    is_emptied boolean NOT NULL DEFAULT false,
    -- The same of a draft that is on its way through the gate, or is held. Its SHA-256 shows what became of it.
    draft_given jsonb,
    draft_settled text,
    draft_sha256 bytea,
    draft_base integer,
    PRIMARY KEY (wiki_id, slug)
);
