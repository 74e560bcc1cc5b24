"""The metrics of `pincite eval`. They are defined as llmwiki defines them, so that its thresholds carry over."""
