"""`pincite.toml`: a folder's contract, policy and thresholds."""

import tomllib
from typing import Any

import tomli_w
from pydantic import Field

from pincite._core import contracts
from pincite._core.language.terms import DEFAULT_LANGUAGE, Language
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._core.model.fields import Input, Reason, validated
from pincite._core.model.policy import Policy
from pincite._core.rules.registry import CheckedPolicy
from pincite._folder.layout import CONFIG

EVAL = "eval"


class Config(Input):
    contract: str = contracts.DEFAULT
    reason: Reason | None = None
    language: Language = DEFAULT_LANGUAGE
    policy: CheckedPolicy = Field(default_factory=Policy)

    def as_toml(self, replacing: bytes = b"") -> bytes:
        """Return the file, with the thresholds of the one that it is `replacing`."""
        settings = {"contract": self.contract} | self.model_dump(exclude_defaults=True)
        thresholds = thresholds_in_config(replacing)
        return tomli_w.dumps(settings | ({EVAL: thresholds} if thresholds else {})).encode()


def read_toml(data: bytes, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise WrongUsage(f"{name} is not valid UTF-8 TOML: {error}") from None


def thresholds_in_config(data: bytes, name: str = CONFIG) -> dict[str, float]:
    table = read_toml(data, name).get(EVAL)
    if table is None:
        return {}
    from pincite._core.evaluation.thresholds import read_thresholds

    return read_thresholds(table, f"[{EVAL}] in {name}")


def read_config(data: bytes) -> Config:
    """Return the settings. Thresholds are checked too, but are no setting of a wiki."""
    thresholds_in_config(data)
    try:
        return validated(Config, {key: value for key, value in read_toml(data, CONFIG).items() if key != EVAL}, CONFIG)
    except InvalidInput as error:
        raise WrongUsage(str(error)) from None
