-- Which live pages cite a source that is retracted now?
SELECT wiki, slug, claim_id, claim_text, source_id, retracted_at, reason
FROM audit.pages_citing_retracted
WHERE is_current
ORDER BY wiki, slug, claim_id, source_id
