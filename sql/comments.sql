-- What \d+ shows for the audit views. A column means the same in every view, unless a line for that view says otherwise.

COMMENT ON SCHEMA audit IS 'Read-only views of everything that pincite has stored or refused. Times are the server''s.';
COMMENT ON VIEW audit.claims IS 'Every claim of every revision, with its status today.';
COMMENT ON FUNCTION audit.claims_as_of IS
    'The claims of each page and answer that was live at that moment, with the status that they had then.';
COMMENT ON VIEW audit.citations IS 'Every citation and pin of every revision, with its status today.';
COMMENT ON VIEW audit.sources IS 'Every version of every source.';
COMMENT ON VIEW audit.answers_citing_retracted IS 'One row for each answer, claim and source that is retracted now.';
COMMENT ON VIEW audit.pages_citing_retracted IS 'One row for each revision, claim or pin, and source that is retracted now.';
COMMENT ON VIEW audit.edges_citing_retracted IS 'One row for each revision of an edge, and source that is retracted now.';
COMMENT ON VIEW audit.stale_claims IS 'Each stale citation or pin of a current revision.';
COMMENT ON VIEW audit.unverified_claims IS 'Each unverified claim of a current revision.';
COMMENT ON VIEW audit.retractions IS 'Every retraction, and the reinstatement that undid it, if any.';
COMMENT ON VIEW audit.erasures IS 'Every erasure of a source.';
COMMENT ON VIEW audit.answer_erasures IS 'Every erasure of an answer or of a user''s answers, and each batch of questions that expired.';
COMMENT ON VIEW audit.notices IS 'Each retraction, reinstatement, correction or expression of concern that a journal published.';
COMMENT ON VIEW audit.renames IS 'Each time that a source got a new name.';
COMMENT ON VIEW audit.answers IS 'Every recorded answer.';
COMMENT ON VIEW audit.retrievals IS 'Each document that was retrieved for an answer, cited or not.';
COMMENT ON VIEW audit.edges IS 'Every revision of every edge, with its status today.';
COMMENT ON VIEW audit.verdicts IS 'Each claim of each revision that a judge was given.';
COMMENT ON VIEW audit.reviews IS 'Every draft that was held, and what became of it.';
COMMENT ON VIEW audit.overrides IS 'Each finding that a reviewer accepted.';
COMMENT ON VIEW audit.claim_decisions IS
    'Each time that a reviewer confirmed or disputed a claim, or withdrew that. audit.claims has those in force.';
COMMENT ON VIEW audit.refusals IS 'Every write that the gate refused. Dry runs are not logged.';
COMMENT ON VIEW audit.events IS 'Everything that happened in a wiki.';

DO $$
DECLARE
    target record;
BEGIN
    FOR target IN
        WITH meanings (name, meaning) AS (VALUES
            ('answer_erasures.answers', 'The ids of the answers.'),
            ('answer_erasures.erased_at', 'When it was done.'),
            ('answer_erasures.reason', 'Why, without the user''s id.'),
            ('answer_erasures.refusals', 'How many refusals were emptied.'),
            ('answer_erasures.scope', 'answer, user, or expiry, which leaves an answer''s text.'),
            ('answers.erased_at', 'When the answer was erased; null unless it was.'),
            ('answer_id', 'The id returned when the answer was recorded.'),
            ('answered_at', 'When the answer was recorded.'),
            ('answers.metadata', 'What the app attached.'),
            ('answers.text', 'The answer as it was sent.'),
            ('archived_at', 'When the source was archived; null while it is live.'),
            ('author', 'Who did it: token:ID, with the token''s name if it has one, person:ID with the person''s name, cli:USER or sql:ROLE.'),
            ('captured_at', 'When the source was captured, as ISO 8601 text.'),
            ('cause', 'changed, archived, contradicted (by a new sentence) or superseded.'),
            ('cited', 'Whether the answer cites this source.'),
            ('claim_decisions.decision', 'confirmed, disputed or withdrawn.'),
            ('claim_decisions.reason', 'The reason given with the decision.'),
            ('claim_decisions.revision', 'The revision that the reviewer read.'),
            ('claim_id', 'The claim''s id. Null for a page-level pin.'),
            ('claim_text', 'The claim, without its markers. Null for a page-level pin.'),
            ('claims.awaits_judge', 'Whether it is in the judge''s queue now, even in claims_as_of.'),
            ('claims.decision', 'confirmed or disputed, if a reviewer''s decision is in force.'),
            ('claims.decision_reason', 'The reason given with that decision.'),
            ('claims.reason', 'The rule behind the status. Null when verified.'),
            ('claims.text', 'The claim, without its markers.'),
            ('cut_off', 'The model did not finish the answer.'),
            ('conversation', 'The app''s id for the conversation.'),
            ('created_at', 'When the row was written.'),
            ('decided_at', 'When it was decided.'),
            ('handled_at', 'When the answer was marked as handled. Null if it was not, was reopened, or has been hit again since.'),
            ('handled_by', 'Who marked it.'),
            ('handled_note', 'What they noted.'),
            ('decided_by', 'Who decided.'),
            ('detail', 'What else is known of the event.'),
            ('document_id', 'The page''s slug, or the id of the answer or edge. Null for a refused answer.'),
            ('document_kind', 'page, answer or edge.'),
            ('doi', 'The source''s DOI, as given.'),
            ('edge_id', 'subject-predicate-object, with each part''s % and - percent-encoded.'),
            ('edge_path', 'The edges that the support came through, in order; null if none.'),
            ('edges.subject', 'The node that the edge starts from.'),
            ('effective_at', 'When the version replaces what it supersedes, as ISO 8601 text, if that was given.'),
            ('end_line', 'The last line of the span, counted from 1.'),
            ('erased_at', 'When the bytes and text were destroyed; null unless they were.'),
            ('erasure_id', 'The erasure''s id, which is the subject of its event.'),
            ('erasures.reason', 'Why the source was erased.'),
            ('event', 'wiki-created, -changed or -dropped; answers-erased; questions-expired; source-stored, -renamed, -archived, -restored, -retracted, -reinstated or -erased; page-, answer- or edge-written or -refused; page- or edge-archived or -restored; notice-recorded; draft-held, -approved, -rejected or -replaced; claim-confirmed or -disputed; decision-withdrawn.'),
            ('expired_at', 'When its question, metadata and ids expired; null unless they did.'),
            ('external_id', 'The app''s own id for the answer.'),
            ('extractor', 'What made the text of a PDF or HTML, with its version.'),
            ('findings', 'Every finding, as the writer received it.'),
            ('git_blob_id', 'The git blob id of the source.'),
            ('is_current', 'Whether this is the latest revision or version, and is not archived.'),
            ('issued_on', 'The date of the notice.'),
            ('judge', 'The model that judged the claim.'),
            ('line', 'The line of the page on which the claim starts. Null for a claim sent as JSON.'),
            ('locator', 'What the writer asked for, as a ref.'),
            ('media_type', 'The media type of the original bytes.'),
            ('metadata', 'What the uploader attached.'),
            ('model', 'The model that wrote the answer, if it was named.'),
            ('modes', 'The modes of the policy under which it was held.'),
            ('nature', 'retraction, reinstatement, correction or expression-of-concern.'),
            ('new_name', 'The name that the source was given.'),
            ('notice_doi', 'The DOI of the notice itself.'),
            ('notices.doi', 'The DOI of the paper, as the notice gives it.'),
            ('notices.reason', 'The reasons that the notice gives.'),
            ('object', 'The node that the edge leads to.'),
            ('old_name', 'The name that the source had until then.'),
            ('overrides.reason', 'Why the reviewer accepted the finding.'),
            ('page', 'The page of a PDF on which the span starts.'),
            ('position', 'The claim''s place in its document, counted from 0.'),
            ('predicate', 'What the edge says of its two nodes.'),
            ('published_at', 'When the source was published, as ISO 8601 text.'),
            ('question', 'The question that the answer replied to, if it was given.'),
            ('quote', 'The whole text of the span. Null for a whole file, or where there is no span. [erased] once its source is.'),
            ('rank', 'Its place among what was retrieved, counted from 1.'),
            ('reason', 'Why the source was retracted.'),
            ('record_id', 'The notice''s id in Retraction Watch.'),
            ('ref', 'What was retrieved, as the app gave it.'),
            ('refs', 'The markers, refs and ids that the write cited, as written.'),
            ('refusal_id', 'The refusal''s id.'),
            ('refusals.erased_at', 'When it was erased or expired; null unless it was.'),
            ('refusals.text', 'The page or answer as it was sent.'),
            ('reinstated_at', 'When the retraction was undone; null while it stands.'),
            ('reinstated_by', 'Who undid it.'),
            ('reinstatement_reason', 'Why it was undone.'),
            ('repeats', 'The pages, answers and other texts that still held its words.'),
            ('retracted_at', 'When this text was retracted; null unless it is retracted now.'),
            ('retractions.retracted_at', 'When the retraction was recorded.'),
            ('retrievals.score', 'The retriever''s score.'),
            ('retrievals.source_version', 'The version that was retrieved. Null if the wiki did not have it.'),
            ('retrieved_at', 'When it was retrieved, as the app gave it.'),
            ('retriever', 'What retrieved it.'),
            ('review_id', 'The held draft''s id.'),
            ('reviews.reason', 'The reason given with the decision.'),
            ('reviews.revision', 'The revision that approval made.'),
            ('revision', 'The revision of the document, counted from 1.'),
            ('rule', 'The rule of the finding.'),
            ('sha256', 'The SHA-256 of the original bytes, in hex.'),
            ('slug', 'The page''s slug.'),
            ('renamed_at', 'When the source was renamed.'),
            ('source_id', 'The source''s id, which is its latest name if it was renamed.'),
            ('source_version', 'The version that was cited. It never changes.'),
            ('sources.text', 'The text that spans count into.'),
            ('span', 'Code points into the version''s text, from 0, end exclusive. Null if the citation did not resolve.'),
            ('start_line', 'The first line of the span, counted from 1.'),
            ('state', 'held, approved, rejected, or replaced by a later draft.'),
            ('status', 'Today: retracted, else stale, else unverified, else verified.'),
            ('subject', 'The wiki, source, document or claim that it happened to.'),
            ('chunk', 'For a chunk from the app''s own retriever: its id, document, title, URL and metadata, as sent.'),
            ('supplied_by_app', 'The text is an excerpt that an app sent, of a document that is not stored.'),
            ('supersedes', 'The sources that this version says it replaces.'),
            ('title', 'The source''s title.'),
            ('unverified_claims.text', 'The claim, without its markers.'),
            ('url', 'Where the source came from.'),
            ('shown', 'The app said that its user had already seen the answer.'),
            ('would_refuse', 'It has an error, and was recorded only because it was shown.'),
            ('user_id', 'The app''s id for the person who asked: `user` in the API.'),
            ('verdicts.score', '0 unsupported, 1 partly, 2 supported. Null where the judge failed.'),
            ('version', 'The version of the source, counted from 1.'),
            ('via_claim', 'The claim that the support came through; null if it was cited directly.'),
            ('wiki', 'The wiki''s name.'),
            ('written_at', 'When the revision was written.')
        )
        SELECT c.table_name, c.column_name, coalesce(own.meaning, shared.meaning) AS meaning
        FROM information_schema.columns c
        LEFT JOIN meanings own ON own.name = c.table_name || '.' || c.column_name
        LEFT JOIN meanings shared ON shared.name = c.column_name
        WHERE c.table_schema = 'audit' AND coalesce(own.meaning, shared.meaning) IS NOT NULL
    LOOP
        EXECUTE format('COMMENT ON COLUMN audit.%I.%I IS %L', target.table_name, target.column_name, target.meaning);
    END LOOP;
END $$;
