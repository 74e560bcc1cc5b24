CREATE TYPE document_revision AS (document_id bigint, revision integer);

-- The feed, and the outbox of webhooks. Written by the triggers of sql/events.sql.
-- It holds no words and no user: an answer's user is looked up each time that the event is read or sent.
CREATE TABLE events (
    wiki_id integer NOT NULL REFERENCES wikis,
    event_id bigint GENERATED ALWAYS AS IDENTITY,
    -- The id that readers see. It is random, so that no other wiki, and no restored store, gives it out again.
    name text COLLATE "C" NOT NULL DEFAULT 'evt_' || replace(gen_random_uuid()::text, '-', '') CONSTRAINT event_name_is_unique UNIQUE,
    -- Its place in the feed. It is given once, after the commit.
    position bigint,
    type text NOT NULL,
    source_id text COLLATE "C",
    version integer,
    superseded_by text COLLATE "C",
    erased boolean,
    hold_id bigint,
    claim_id text COLLATE "C",
    score smallint,
    -- The documents that it affected.
    pages bigint[] NOT NULL DEFAULT '{}',
    answers bigint[] NOT NULL DEFAULT '{}',
    edges bigint[] NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (event_id)
);
CREATE UNIQUE INDEX events_by_position ON events (wiki_id, position) WHERE position IS NOT NULL;
CREATE INDEX events_to_publish ON events (wiki_id, event_id) WHERE position IS NULL;

-- Versions that will supersede other sources at a date to come. No write marks that moment.
CREATE TABLE supersession_queue (
    wiki_id integer NOT NULL REFERENCES wikis,
    due_at timestamptz NOT NULL,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (wiki_id, due_at, source_id, version)
);
INSERT INTO supersession_queue
SELECT wiki_id, due_at, source_id, version
FROM versions JOIN sources USING (wiki_id, source_id), coalesce(effective_at, published_at) written,
     timezone('UTC', (written || substr('0000-01-01', length(written) + 1))::timestamp) due_at
WHERE supersedes <> '{}' AND version = current_version AND due_at > statement_timestamp();

CREATE TABLE webhooks (
    wiki_id integer NOT NULL REFERENCES wikis,
    webhook_id integer GENERATED ALWAYS AS IDENTITY,
    url text NOT NULL,
    -- Null for every type, also those of later releases.
    types text[],
    -- As it was given out, since each attempt is signed with it.
    secret text NOT NULL,
    leased_until timestamptz,
    -- Its receiver asked to be left alone until then.
    paused_until timestamptz,
    attempts bigint NOT NULL DEFAULT 0,
    disabled_at timestamptz,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, webhook_id)
);

-- The events that a webhook's receiver has not yet accepted.
CREATE TABLE deliveries (
    wiki_id integer NOT NULL,
    webhook_id integer NOT NULL,
    event_id bigint NOT NULL REFERENCES events,
    failures integer NOT NULL DEFAULT 0,
    -- Null once it is given up on.
    due_at timestamptz,
    PRIMARY KEY (event_id, webhook_id),
    FOREIGN KEY (wiki_id, webhook_id) REFERENCES webhooks
);
CREATE INDEX deliveries_by_time ON deliveries (wiki_id, webhook_id, due_at, event_id);

-- A webhook's latest attempts. Nothing of the request's body or the reply's is kept.
CREATE TABLE delivery_attempts (
    wiki_id integer NOT NULL,
    webhook_id integer NOT NULL,
    attempt bigint NOT NULL,
    event_id bigint NOT NULL REFERENCES events,
    status smallint,
    -- Null if it was delivered.
    error text,
    retry_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, webhook_id, attempt),
    FOREIGN KEY (wiki_id, webhook_id) REFERENCES webhooks
);
CREATE INDEX delivery_attempts_by_event ON delivery_attempts (event_id);
