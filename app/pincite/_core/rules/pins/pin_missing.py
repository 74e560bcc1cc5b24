"""The `pin-missing` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="pin-missing",
    severity="error",
    explanation=(
        "What the wiki's contract demands is absent from the frontmatter, or the page cites what it has not pinned."
    ),
    examples=Examples(
        failing="---\nsource_paths: [policy.md]\n---\nRefunds take 30 days. ^[policy.md:3]",
        passing=(
            "---\nsource_paths: [policy.md]\nsource_git_blobs: {policy.md: "
            "326e1e9325379117038a46a19326aab09c3f4cbb}\n---\nRefunds take 30 days. ^[policy.md:3]"
        ),
        contract="code-paths",
    ),
    concerns_schema=True,
)
