"""An auditor's pack: all that is known of one source and of what rested on it, as files."""
