"""Who may do what: callers, tokens and browser sessions."""
