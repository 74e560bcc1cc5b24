"""The `figure-unsupported` rule."""

from pincite._core.rules.rule import Examples, Rule

RULE = Rule(
    name="figure-unsupported",
    severity="error",
    explanation=(
        "An exact figure in the claim is nowhere in the sources that it cites. It is a warning if the figure "
        'is elsewhere in them, is not exact ("about 40"), is a small count in words or follows from the '
        "claim's other figures, or if the claim is marked `[synthesis]`."
    ),
    examples=Examples(
        failing="Refunds take 45 days. ^[policy.md:3]",
        passing="Refunds take thirty days. ^[policy.md:3]",
    ),
    reads_meaning=True,
    acceptable=True,
    unverifies=True,
)
