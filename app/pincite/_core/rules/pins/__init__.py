"""Rules about the pins that a wiki's contract demands."""
