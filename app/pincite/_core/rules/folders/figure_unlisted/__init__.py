"""The `figure-unlisted` rule.

`lint --manifest` runs `deliverable.faults`.
"""

from pincite._core.model.draft import Fault as Fault
from pincite._core.model.names import shorten as shorten
from pincite._core.rules.context import Context as Context
from pincite._core.rules.context import Notice as Notice
from pincite._core.rules.context import Result as Result
from pincite._core.rules.context import Unverified as Unverified
from pincite._core.rules.rule import Examples, Rule
from pincite._core.rules.rule import InManifest as InManifest

RULE = Rule(
    name="figure-unlisted",
    severity="error",
    explanation=(
        "With `lint --manifest`: a figure in the deliverable has no entry, and is not among `allowed_non_figures`."
    ),
    examples=Examples(
        failing="the report says 12%, and the manifest lists only 1,200.",
        passing="the manifest lists both.",
        form="situation",
    ),
    scope="manifest",
)
