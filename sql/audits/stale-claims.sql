-- Which claims and pins cite text that has changed or is no longer in force?
SELECT wiki, document_kind, document_id, claim_id, claim_text, source_id, source_version, quote, cause, question, handled_at
FROM audit.stale_claims
ORDER BY wiki, document_kind, document_id, claim_id
