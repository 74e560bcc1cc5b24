"""Rules about a draft as a whole."""
