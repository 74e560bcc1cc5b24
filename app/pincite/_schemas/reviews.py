"""Requests about held drafts, and the exception that says that one was held."""

from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from pincite._core.model import limits
from pincite._core.model.errors import PinciteError
from pincite._core.model.fields import Input, Reason
from pincite._core.model.names import shorten
from pincite._core.rules.registry import all_rules
from pincite._schemas import replies

ACCEPTABLE = [rule.name for rule in all_rules().values() if rule.acceptable]


def _acceptable(name: str) -> str:
    if name not in ACCEPTABLE:
        raise ValueError(f"{shorten(name)} cannot be accepted, only {', '.join(ACCEPTABLE)}. The page must be mended")
    return name


class Approval(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{}, {"accept": ["figure-unsupported"], "reason": "It is the sum of table 2."}]}
    )

    accept: list[Annotated[str, AfterValidator(_acceptable)]] = Field(
        default=[], description="Support rules whose findings are accepted. Their claims land `unverified`."
    )
    claims: list[int] | None = Field(
        default=None, max_length=limits.CLAIMS, description="Accept them only on the claims at these positions."
    )
    reason: Reason | None = None

    @model_validator(mode="after")
    def _has_a_reason(self) -> "Approval":
        if self.accept and not self.reason:
            raise ValueError("accepting a finding needs a `reason`")
        return self


class Rejection(Input):
    reason: Reason | None = None


class Held(PinciteError):
    def __init__(self, review: replies.Review) -> None:
        queued = "would be held for review" if review.id is None else f"is held for review, as draft {review.id}"
        super().__init__(f"The page {queued}. {' '.join(review.why)}")
        self.review = review
