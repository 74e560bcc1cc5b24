"""What search and `ask` need that takes no database: passages, sentences, questions and graph paths."""
