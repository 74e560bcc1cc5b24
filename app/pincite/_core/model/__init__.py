"""The data that every other package shares: text and spans, refs, drafts, findings, policy, limits and errors."""
