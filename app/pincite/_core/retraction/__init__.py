"""What retraction and erasure need that takes no database: journals' notices, and finding repeated words."""
