"""The `pin-mismatch` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="pin-mismatch",
    severity="error",
    explanation=(
        "A pin's digest, URL or date is not the source's, or it pins what cannot be pinned. In the store, a "
        "pin that is carried over from the page's last revision is `citation-stale` instead."
    ),
    examples=Examples(
        failing=(
            "---\nsource_paths: [policy.md]\nsource_git_blobs: {policy.md: "
            "0000000000000000000000000000000000000000}\n---\nRefunds take 30 days. ^[policy.md:3]"
        ),
        passing=(
            "---\nsource_paths: [policy.md]\nsource_git_blobs: {policy.md: "
            "326e1e9325379117038a46a19326aab09c3f4cbb}\n---\nRefunds take 30 days. ^[policy.md:3]"
        ),
        contract="code-paths",
    ),
)
