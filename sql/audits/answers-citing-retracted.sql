-- Which answers cited a source that is retracted now?
SELECT wiki, answer_id, question, claim_id, claim_text, source_id, answered_at, retracted_at, reason, handled_at
FROM audit.answers_citing_retracted
ORDER BY wiki, answered_at, claim_id, source_id
