-- What was retracted, by whom and why?
SELECT wiki, source_id, reason, author, retracted_at, reinstated_at
FROM audit.retractions
ORDER BY wiki, retracted_at
