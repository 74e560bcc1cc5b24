-- A reviewer's word that an affected answer has been dealt with, or has not after all. See sql/handling.sql.
CREATE TABLE handlings (
    wiki_id integer NOT NULL,
    handling_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    document_id bigint NOT NULL,
    -- False for a row that undoes the one before it.
    handled boolean NOT NULL,
    -- What had befallen the answer's citations by then.
    setbacks text[] NOT NULL,
    -- The reviewer's note.
    reason text NOT NULL CONSTRAINT handling_has_a_note CHECK (reason ~ '\S'),
    author text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (wiki_id, document_id) REFERENCES documents
);
CREATE INDEX handlings_by_answer ON handlings (wiki_id, document_id, handling_id);
