-- Every key starts with the wiki. No foreign key cascades. Functions, triggers, views and grants are in sql/.

CREATE DOMAIN path_name AS text COLLATE "C"
    CONSTRAINT path_name_has_real_segments CHECK ((VALUE !~ '(^|/)\.{0,2}(/|$)' OR VALUE ~ '^https?://') AND VALUE IS NFC NORMALIZED);

CREATE TABLE roles (
    purpose text PRIMARY KEY,
    name text NOT NULL,
    password text
);

CREATE TABLE wikis (
    wiki_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL CONSTRAINT wiki_name_is_unique UNIQUE,
    contract text NOT NULL,
    reason text,
    policy jsonb NOT NULL,
    language text NOT NULL DEFAULT 'english',
    -- The model that made the wiki's vectors, and the type that their HNSW index casts them to, once there is one.
    embedder text,
    embedder_sha256 text,
    dimensions integer,
    vector_index text CONSTRAINT vector_index_is_a_type CHECK (vector_index IN ('vector', 'halfvec')),
    created_at timestamptz NOT NULL DEFAULT statement_timestamp()
);

CREATE TABLE tokens (
    token_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sha256 bytea NOT NULL CONSTRAINT token_is_unique UNIQUE,
    role text NOT NULL CONSTRAINT token_role_is_known CHECK (role IN ('reader', 'app', 'editor', 'reviewer', 'admin')),
    wiki_id integer REFERENCES wikis,
    name text,
    revoked_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp()
);

-- Changes to the few columns that can change. Written by triggers.
CREATE TABLE changes (
    wiki_id integer NOT NULL REFERENCES wikis,
    change_id bigint GENERATED ALWAYS AS IDENTITY,
    event text NOT NULL,
    subject text NOT NULL,
    detail jsonb NOT NULL,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, change_id)
);
CREATE INDEX changes_by_subject ON changes (wiki_id, subject);

CREATE TABLE sources (
    wiki_id integer NOT NULL REFERENCES wikis,
    source_id path_name NOT NULL,
    current_version integer NOT NULL DEFAULT 0,
    archived_at timestamptz,
    -- Where import found it. Null once the file is gone and the source is pruned.
    path text,
    PRIMARY KEY (wiki_id, source_id)
);

CREATE TABLE versions (
    wiki_id integer NOT NULL,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    bytes bytea NOT NULL,
    sha256 text COLLATE "C" GENERATED ALWAYS AS (encode(sha256(bytes), 'hex')) STORED,
    -- A file with CRLF that did not come through git has a second, as git's line-ending filter would leave it.
    git_blob_ids text[] NOT NULL,
    text text NOT NULL,
    length integer GENERATED ALWAYS AS (char_length(text)) STORED,
    -- For a PDF or HTML: the extractor and its version, and where pages and headings begin.
    layout jsonb,
    media_type text NOT NULL,
    title text,
    url text,
    doi text,
    -- ISO 8601 text, since a date keeps the precision that it came with.
    captured_at text COLLATE "C",
    published_at text COLLATE "C",
    metadata jsonb NOT NULL DEFAULT '{}',
    supersedes text[] NOT NULL DEFAULT '{}',
    reissue boolean NOT NULL DEFAULT false,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, source_id, version),
    FOREIGN KEY (wiki_id, source_id) REFERENCES sources
);
CREATE INDEX versions_by_bytes ON versions (sha256, wiki_id);

-- versions.supersedes, by the source that is superseded. Written by a trigger.
CREATE TABLE supersessions (
    wiki_id integer NOT NULL,
    superseded path_name NOT NULL,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (wiki_id, superseded, source_id, version),
    FOREIGN KEY (wiki_id, source_id, version) REFERENCES versions
);

CREATE TABLE retractions (
    wiki_id integer NOT NULL,
    retraction_id bigint GENERATED ALWAYS AS IDENTITY,
    source_id path_name NOT NULL,
    -- The source's current version at the time. 0 for one from a lock, whose source is not stored yet.
    version integer NOT NULL,
    -- A retraction from a lock also lists its bytes, and covers nothing else if a corrected text has followed.
    sha256s text[] NOT NULL DEFAULT '{}',
    covers_source boolean NOT NULL DEFAULT true,
    reason text NOT NULL CONSTRAINT retraction_has_a_reason CHECK (reason ~ '\S'),
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, retraction_id),
    FOREIGN KEY (wiki_id) REFERENCES wikis
);
CREATE INDEX retractions_by_source ON retractions (wiki_id, source_id);

CREATE TABLE reinstatements (
    wiki_id integer NOT NULL,
    retraction_id bigint NOT NULL,
    reason text NOT NULL CONSTRAINT reinstatement_has_a_reason CHECK (reason ~ '\S'),
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, retraction_id),
    FOREIGN KEY (wiki_id, retraction_id) REFERENCES retractions
);

-- The bytes that each retraction covers, under whatever id. Written by triggers.
CREATE TABLE retracted_bytes (
    wiki_id integer NOT NULL,
    sha256 text COLLATE "C" NOT NULL,
    retraction_id bigint NOT NULL,
    created_at timestamptz NOT NULL,
    -- Uploaded after the retraction. Such bytes may yet be reissued as the corrected text.
    late boolean NOT NULL DEFAULT false,
    PRIMARY KEY (wiki_id, sha256, retraction_id),
    FOREIGN KEY (wiki_id, retraction_id) REFERENCES retractions
);

-- Each distinct span that was ever cited, once.
CREATE TABLE spans (
    wiki_id integer NOT NULL,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    span_start integer NOT NULL,
    span_end integer NOT NULL,
    whole boolean NOT NULL,
    start_line integer NOT NULL,
    end_line integer NOT NULL,
    page integer,
    quote text,
    PRIMARY KEY (wiki_id, source_id, version, span_start, span_end, whole),
    FOREIGN KEY (wiki_id, source_id, version) REFERENCES versions,
    CONSTRAINT span_runs_forward CHECK (0 <= span_start AND span_start <= span_end AND 1 <= start_line AND start_line <= end_line),
    CONSTRAINT span_has_its_quote CHECK (whole = (quote IS NULL))
);

-- Where a span's text stands in a later version. A span with no anchor in the current version is stale.
CREATE TABLE anchors (
    wiki_id integer NOT NULL,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    span_start integer NOT NULL,
    span_end integer NOT NULL,
    whole boolean NOT NULL,
    to_version integer NOT NULL,
    to_start integer NOT NULL,
    to_end integer NOT NULL,
    to_start_line integer NOT NULL,
    to_end_line integer NOT NULL,
    to_page integer,
    PRIMARY KEY (wiki_id, source_id, version, span_start, span_end, whole, to_version),
    FOREIGN KEY (wiki_id, source_id, version, span_start, span_end, whole) REFERENCES spans,
    FOREIGN KEY (wiki_id, source_id, to_version) REFERENCES versions,
    CONSTRAINT anchor_runs_forward CHECK (version < to_version AND 0 <= to_start AND to_start <= to_end)
);

-- Pages, answers and edges.
CREATE TABLE documents (
    wiki_id integer NOT NULL REFERENCES wikis,
    document_id bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL CONSTRAINT document_kind_is_known CHECK (kind IN ('page', 'answer', 'edge')),
    name path_name NOT NULL,
    current_revision integer NOT NULL DEFAULT 0,
    archived_at timestamptz,
    link_keys text[] NOT NULL DEFAULT '{}',
    -- Where import found the page (null once it is pruned), and the revision that it left.
    path text,
    imported_revision integer,
    PRIMARY KEY (wiki_id, document_id),
    CONSTRAINT document_name_is_unique UNIQUE (name, kind, wiki_id),
    CONSTRAINT answer_is_final CHECK (kind <> 'answer' OR (archived_at IS NULL AND current_revision <= 1))
);
CREATE INDEX documents_by_link_key ON documents USING gin (link_keys) WITH (fastupdate = off) WHERE kind = 'page';

CREATE TABLE revisions (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    revision integer NOT NULL,
    body text NOT NULL,
    title text,
    question text,
    metadata jsonb,
    findings jsonb NOT NULL DEFAULT '[]',
    author text NOT NULL,
    -- Tells the transaction that wrote the revision, which alone may add its claims and citations.
    began_at timestamptz NOT NULL DEFAULT transaction_timestamp(),
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, document_id, revision),
    FOREIGN KEY (wiki_id, document_id) REFERENCES documents
);

CREATE TABLE claims (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    revision integer NOT NULL,
    claim integer NOT NULL,
    claim_id text COLLATE "C" NOT NULL,
    text text NOT NULL,
    heading text,
    line integer,
    -- Which block of the page it is in, and the lead-in or table header that the block stands under.
    paragraph integer NOT NULL DEFAULT 0,
    lead_in text,
    body_start integer,
    body_end integer,
    -- Set where the claim is unverified whatever its citations say.
    reason text,
    PRIMARY KEY (wiki_id, document_id, revision, claim),
    FOREIGN KEY (wiki_id, document_id, revision) REFERENCES revisions
);
CREATE UNIQUE INDEX claims_by_id ON claims (claim_id, wiki_id, revision);

CREATE TABLE citations (
    wiki_id integer NOT NULL,
    document_id bigint NOT NULL,
    revision integer NOT NULL,
    citation integer NOT NULL,
    -- Null for a pin.
    claim integer,
    -- Which marker of the revision, and what it asked for. An edit that keeps both keeps the binding.
    marker integer NOT NULL,
    locator text NOT NULL,
    source_id path_name NOT NULL,
    version integer NOT NULL,
    span_start integer,
    span_end integer,
    whole boolean NOT NULL,
    -- Set where the citation landed without proof.
    reason text,
    -- For one that was already stale when it was imported: what the folder's lock knew of its text.
    memory jsonb,
    via_claim text,
    edge_path text[],
    -- The only index that starts with the wiki, so that the planner has no worse one to take for a claim's citations.
    CONSTRAINT citation_key UNIQUE NULLS NOT DISTINCT (wiki_id, document_id, revision, claim, citation),
    FOREIGN KEY (wiki_id, document_id, revision) REFERENCES revisions,
    FOREIGN KEY (wiki_id, document_id, revision, claim) REFERENCES claims,
    FOREIGN KEY (wiki_id, source_id, version) REFERENCES versions,
    CONSTRAINT citation_span_is_checked FOREIGN KEY (wiki_id, source_id, version, span_start, span_end, whole) REFERENCES spans,
    CONSTRAINT citation_has_a_span_or_a_reason CHECK (
        (span_start IS NULL) = (span_end IS NULL) AND (span_start IS NOT NULL OR reason IS NOT NULL)
    )
);
CREATE INDEX citations_by_source ON citations (source_id, wiki_id, version);

CREATE TABLE refusals (
    wiki_id integer NOT NULL REFERENCES wikis,
    refusal_id bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    name text,
    body text NOT NULL,
    question text,
    refs text[] NOT NULL,
    findings jsonb NOT NULL,
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    PRIMARY KEY (wiki_id, refusal_id)
);

-- A folder's index, log and pincite.toml: kept for export, never evidence.
CREATE TABLE companions (
    wiki_id integer NOT NULL REFERENCES wikis,
    path path_name NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (wiki_id, path)
);

-- What import learnt from a repository of paths that cannot be sources.
CREATE TABLE unpinnable_paths (
    wiki_id integer NOT NULL REFERENCES wikis,
    path text COLLATE "C" NOT NULL,
    kind text NOT NULL,
    PRIMARY KEY (wiki_id, path)
);

-- The search index. All of it can be rebuilt from the tables above, and none of it holds a status.

-- A claim of a page's current revision, or a passage of a source's current version.
CREATE TABLE entries (
    wiki_id integer NOT NULL,
    entry_id bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    document_id bigint,
    claim_id text COLLATE "C",
    source_id path_name,
    version integer,
    span_start integer,
    span_end integer,
    start_line integer,
    end_line integer,
    page integer,
    length integer NOT NULL,
    -- Of the title, heading and text, which are what is embedded.
    digest bytea NOT NULL,
    title text,
    heading text,
    text text NOT NULL,
    PRIMARY KEY (wiki_id, entry_id)
);
CREATE INDEX entries_by_document ON entries (wiki_id, document_id) WHERE document_id IS NOT NULL;
CREATE INDEX entries_by_source ON entries (wiki_id, source_id) WHERE source_id IS NOT NULL;
CREATE INDEX entries_by_text ON entries (digest, wiki_id) INCLUDE (entry_id);

-- The keyword index: see app/pincite/_store/search/keywords.py.
CREATE TABLE segments (
    wiki_id integer NOT NULL,
    segment bigint GENERATED ALWAYS AS IDENTITY,
    entries bigint NOT NULL,
    length bigint NOT NULL,
    PRIMARY KEY (wiki_id, segment)
);

-- A run of terms in order, with their blocks end to end. A row for each term would be mostly overhead.
CREATE TABLE postings (
    wiki_id integer NOT NULL,
    segment bigint NOT NULL,
    first_term text COLLATE "C" NOT NULL,
    terms text[] COLLATE "C" NOT NULL,
    -- Where each block starts, and where the last one ends.
    offsets integer[] NOT NULL,
    blocks bytea NOT NULL,
    PRIMARY KEY (wiki_id, segment, first_term)
) WITH (toast_tuple_target = 8000);
ALTER TABLE postings ALTER terms SET STORAGE PLAIN, ALTER offsets SET STORAGE PLAIN, ALTER blocks SET STORAGE EXTERNAL;

CREATE TABLE fresh_entries (
    wiki_id integer NOT NULL,
    entry_id bigint NOT NULL,
    length integer NOT NULL,
    terms text[] COLLATE "C" NOT NULL,
    frequencies integer[] NOT NULL,
    PRIMARY KEY (wiki_id, entry_id)
) WITH (toast_tuple_target = 8000);

CREATE TABLE dead_entries (
    wiki_id integer NOT NULL,
    entry_id bigint NOT NULL,
    length integer NOT NULL,
    PRIMARY KEY (wiki_id, entry_id)
);

-- Keyed by text, so that unchanged text is never embedded twice.
CREATE TABLE vectors (
    wiki_id integer NOT NULL,
    digest bytea NOT NULL,
    embedding vector NOT NULL,
    PRIMARY KEY (wiki_id, digest)
);

CREATE TABLE embedding_queue (
    wiki_id integer NOT NULL,
    entry_id bigint NOT NULL,
    leased_until timestamptz,
    attempts integer NOT NULL DEFAULT 0,
    -- Set once it is given up on.
    error text,
    PRIMARY KEY (wiki_id, entry_id)
);
