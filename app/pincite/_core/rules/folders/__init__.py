"""Rules about a wiki folder as a whole."""
