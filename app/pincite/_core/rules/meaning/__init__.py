"""Rules that read a claim beside its evidence."""
