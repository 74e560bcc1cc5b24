-- Which writes were refused, and under which rules?
SELECT wiki, document_kind, document_id, author, created_at,
       ARRAY(SELECT DISTINCT f ->> 'rule' FROM jsonb_array_elements(findings) f WHERE f ->> 'severity' = 'error') AS rules
FROM audit.refusals
ORDER BY wiki, created_at
