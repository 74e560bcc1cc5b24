"""Who may do what: tokens, people, browser sessions, and whose an answer is."""
