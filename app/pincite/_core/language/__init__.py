"""What is known about words: sentences, terms, figures and quotes. No rule lives here."""
