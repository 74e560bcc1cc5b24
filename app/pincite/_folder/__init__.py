"""Wiki folders and other files on disk. Nothing here needs a database."""
