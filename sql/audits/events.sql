-- What happened, in order?
SELECT wiki, created_at, event, subject, author, detail
FROM audit.events
ORDER BY wiki, created_at, subject
