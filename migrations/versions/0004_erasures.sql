ALTER TABLE tokens ADD COLUMN expires_at timestamptz;

-- Triggers set these once, so that `pincite verify` has something to hold a row against, and a tombstone keeps its digest.
ALTER TABLE versions ALTER sha256 DROP EXPRESSION, ADD COLUMN seal bytea, ADD COLUMN erased_at timestamptz;
ALTER TABLE revisions ADD COLUMN seal bytea;
CREATE INDEX versions_erased ON versions (wiki_id, sha256) WHERE erased_at IS NOT NULL;

-- Here and not in sql/, because stored seals depend on them.
CREATE FUNCTION version_seal(v versions) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT sha256(sha256(convert_to(v.text, 'UTF8')) || convert_to(jsonb_build_array(
        v.sha256, v.git_blob_ids, v.layout, v.media_type, v.title, v.url, v.doi, v.captured_at, v.published_at, v.metadata,
        v.supersedes, v.reissue, v.author, v.erased_at IS NULL
    )::text, 'UTF8'))
$$;
CREATE FUNCTION revision_seal(r revisions) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT sha256(convert_to(jsonb_build_array(r.body, r.title, r.question, r.metadata, r.author)::text, 'UTF8'))
$$;

-- sql/triggers.sql makes them again, in this transaction.
DROP TRIGGER IF EXISTS history_does_not_change ON versions;
DROP TRIGGER IF EXISTS history_does_not_change ON revisions;
UPDATE versions v SET seal = version_seal(v);
UPDATE revisions r SET seal = revision_seal(r);
ALTER TABLE versions ALTER sha256 SET NOT NULL, ALTER seal SET NOT NULL;
ALTER TABLE revisions ALTER seal SET NOT NULL;

-- A retraction whose bytes were destroyed. Written by erase_source alone.
CREATE TABLE erasures (
    wiki_id integer NOT NULL,
    retraction_id bigint NOT NULL,
    PRIMARY KEY (wiki_id, retraction_id),
    FOREIGN KEY (wiki_id, retraction_id) REFERENCES retractions
);

-- What repeated the erased words. It cannot be worked out once they are gone.
CREATE TABLE repeats (
    wiki_id integer NOT NULL,
    retraction_id bigint NOT NULL,
    kind text NOT NULL,
    name text COLLATE "C" NOT NULL,
    -- Which of its revisions or versions.
    revisions integer[] NOT NULL,
    PRIMARY KEY (wiki_id, retraction_id, kind, name),
    FOREIGN KEY (wiki_id, retraction_id) REFERENCES erasures
);

-- Written by drop_wiki alone.
CREATE TABLE dropped_wikis (
    drop_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp()
);
