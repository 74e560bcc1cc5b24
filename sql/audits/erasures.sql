-- What was erased, by whom and why, and what still repeated its words?
SELECT wiki, source_id, reason, author, erased_at, repeats
FROM audit.erasures
ORDER BY wiki, erased_at
