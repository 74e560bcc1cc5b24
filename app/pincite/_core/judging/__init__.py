"""What a judge is given to read: a claim and its evidence, each with its context."""
