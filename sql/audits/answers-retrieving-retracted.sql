-- Which answers retrieved a source that is retracted now, whether or not they cited it?
SELECT wiki, answer_id, question, source_id, rank, score, retriever, cited, answered_at, retracted_at, reason
FROM audit.retrievals
WHERE retracted_at IS NOT NULL
ORDER BY wiki, answered_at, answer_id, rank
