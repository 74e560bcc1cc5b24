-- A browser that is signed in, by the SHA-256 of its cookie. It may do what its token may.
CREATE TABLE sessions (
    sha256 bytea PRIMARY KEY,
    token_id integer NOT NULL REFERENCES tokens,
    expires_at timestamptz NOT NULL
);

-- A link that `pincite serve` printed and that nobody has opened yet.
CREATE TABLE sign_in_links (
    sha256 bytea PRIMARY KEY,
    author text NOT NULL,
    expires_at timestamptz NOT NULL
);

-- The keys that the wikilinks of a page's current revision ask for.
ALTER TABLE documents ADD COLUMN links_to text[] NOT NULL DEFAULT '{}';
CREATE INDEX documents_by_link_target ON documents USING gin (links_to) WITH (fastupdate = off) WHERE kind = 'page';

CREATE INDEX refusals_by_time ON refusals (wiki_id, created_at);
CREATE INDEX citations_stale_on_import ON citations (source_id, wiki_id) WHERE memory IS NOT NULL;
