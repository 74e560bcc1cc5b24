"""What is read about a whole wiki: audits, the overview, evaluation and verification."""
