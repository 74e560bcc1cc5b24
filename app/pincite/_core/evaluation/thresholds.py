"""The bounds that a wiki's metrics must keep."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, model_validator
from rapidfuzz import fuzz, process

from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._core.model.fields import validated
from pincite._core.model.names import shorten

_Percent = Annotated[float, Field(ge=0, le=100)]
_Rate = Annotated[float, Field(ge=0, le=1)]
_Count = Annotated[int, Field(ge=0)]
_Result = Literal["passed", "failed", "skipped"]
_JUDGED = ("citation_support_mean", "citation_judge_error_max")


class Metrics(BaseModel):
    """A metric and its threshold have one name. One that ends in `_max` is a ceiling, and the others are floors."""

    health_score: _Percent | None = None
    citation_coverage_percent: _Percent | None = None
    citation_precision_percent: _Percent | None = None
    claim_level_citation_rate: _Rate | None = None
    source_utilization_rate: _Rate | None = None
    source_warnings_max: _Count | None = None
    verified_claim_rate: _Rate | None = None
    citation_support_mean: Annotated[float, Field(ge=0, le=2)] | None = None
    citation_judge_error_max: _Count | None = None


class _Given(Metrics):
    @model_validator(mode="before")
    @classmethod
    def _known_and_plain(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("It must give one threshold a line, such as health_score and then 90.")
        for name, value in given.items():
            if name not in cls.model_fields:
                plain = str(name)[:100].lower().replace("-", "_")
                near = process.extractOne(plain, list(cls.model_fields), scorer=fuzz.WRatio, score_cutoff=60)
                mend = f"Did you mean {near[0]}?" if near else f"They are: {', '.join(cls.model_fields)}."
                raise ValueError(f"There is no threshold {shorten(str(name))!r}. {mend}")
            if isinstance(value, bool) or not isinstance(value, int | float | str):
                raise ValueError(f"{name} must be a number.")
        return given


class Outcome(BaseModel):
    name: str
    threshold: float
    value: float | None
    status: _Result
    message: str


def read_thresholds(given: object, what: str) -> dict[str, float]:
    try:
        return validated(_Given, given, what).model_dump(exclude_none=True)
    except InvalidInput as error:
        raise WrongUsage(str(error)) from None


def hold_to(metrics: Metrics, thresholds: Mapping[str, float], judged: bool) -> list[Outcome]:
    outcomes = []
    for name, threshold in thresholds.items():
        value = getattr(metrics, name)
        status, fact = _compare(name, value, threshold, judged)
        outcomes.append(Outcome(name=name, threshold=threshold, value=value, status=status, message=f"{name} {fact}."))
    return outcomes


def _compare(name: str, value: float | None, threshold: float, judged: bool) -> tuple[_Result, str]:
    if name in _JUDGED and not judged:
        return "skipped", "was not checked: it needs --suite full"
    if value is None:
        return "failed", f"could not be measured, and so does not reach {threshold:g}"
    if name.endswith("_max"):
        if value > threshold:
            return "failed", f"is {value:g}, above {threshold:g}"
        return "passed", f"is {value:g}, at most {threshold:g}"
    if value < threshold:
        return "failed", f"is {value:g}, below {threshold:g}"
    return "passed", f"is {value:g}, at least {threshold:g}"
