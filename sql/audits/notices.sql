-- What have journals said of the sources?
SELECT wiki, source_id, nature, issued_on, doi, notice_doi, record_id, reason
FROM audit.notices
ORDER BY wiki, source_id, issued_on, record_id
