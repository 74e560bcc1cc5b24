-- Someone who has signed in through a provider. Only the issuer and its `sub` say who: a name can change hands.
CREATE TABLE people (
    person_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    issuer text NOT NULL,
    subject text NOT NULL,
    -- Each author that history may have for them, the current one last.
    authors text[] NOT NULL DEFAULT '{}',
    UNIQUE (issuer, subject)
);

-- A person's session keeps their groups, and not their roles, so that it follows a change of the mapping.
ALTER TABLE sessions
    ALTER COLUMN token_id DROP NOT NULL,
    ADD COLUMN person_id integer REFERENCES people,
    ADD COLUMN groups text[] NOT NULL DEFAULT '{}',
    ADD CHECK (num_nonnulls(token_id, person_id) = 1);
