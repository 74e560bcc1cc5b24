-- Whether the claim was sent as JSON, and then whether with `"unverified": true`. Null in the rows of earlier releases.
ALTER TABLE claims ADD COLUMN from_json boolean, ADD COLUMN declared_unverified boolean;

-- The reason that it took from a claim or edge that it cites. Its `reason` may be that, or one of its own.
ALTER TABLE claims ADD COLUMN inherited_reason text;

-- For a held page in Markdown, the JSON claims that came with it: a list of objects, in which a citation may be {"ref", "quote"}.
ALTER TABLE holds ADD COLUMN json_claims jsonb;

-- The rules whose findings quote no source, as the erasing code knew them. The findings of any other rule are cleared.
ALTER TABLE erasures ADD COLUMN spared_rules text[] NOT NULL DEFAULT '{}';

-- sql/ no longer defines these, or gives them other arguments.
DROP FUNCTION IF EXISTS
    archived_then(integer, text, text, timestamptz),
    retracted_then(integer, text, timestamptz),
    citations_then(integer, bigint, integer, timestamptz),
    claims_then(integer, bigint, integer, timestamptz),
    erase_source(integer, text, text, text),
    cleared_hold(holds, text[]),
    cleared_refusal(refusals, text[]),
    without_excerpts(jsonb, text[], integer[]);
