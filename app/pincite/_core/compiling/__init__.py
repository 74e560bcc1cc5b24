"""Makes pages of sources: what to show a model, what to keep of its words, and where they go on a page."""
