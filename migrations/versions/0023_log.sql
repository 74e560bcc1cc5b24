-- The tables that are logged. sql/log.sql adds each, and queues the rows that it has by then as late.
CREATE TABLE logged_tables (name text PRIMARY KEY);

-- Records that wait to be entered. A record is named by its table and its key there.
CREATE TABLE log_queue (
    wiki_id integer NOT NULL,
    turn bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    key jsonb NOT NULL,
    late boolean NOT NULL DEFAULT false,
    PRIMARY KEY (wiki_id, turn)
);

CREATE TABLE leaves (
    wiki_id integer NOT NULL REFERENCES wikis,
    position bigint NOT NULL,
    kind text NOT NULL,
    key jsonb NOT NULL,
    late boolean NOT NULL,
    -- As it was hashed.
    entered_at text NOT NULL,
    -- Each by the name of its part, in hex. An erasure takes salts away.
    commitments jsonb NOT NULL,
    salts jsonb NOT NULL,
    -- The leaf's hash, and then that of each larger subtree that it completes.
    hashes bytea[] NOT NULL,
    PRIMARY KEY (wiki_id, position)
);
CREATE INDEX leaves_by_record ON leaves (jsonb_hash_extended(key, 0), kind, wiki_id);

-- The public half of each key that the store has signed with. The last is current.
CREATE TABLE verifier_keys (
    number integer PRIMARY KEY,
    key text NOT NULL UNIQUE,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp()
);

-- Its other key has a claim's words, which the log must not keep.
ALTER TABLE contradictions ADD contradiction_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
