-- Which current claims landed without proof?
SELECT wiki, document_kind, document_id, line, claim_id, text, reason
FROM audit.claims
WHERE is_current AND status = 'unverified'
ORDER BY wiki, document_kind, document_id, position
