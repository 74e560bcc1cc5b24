"""`pincite.toml`: a folder's contract and policy."""

import tomllib

import tomli_w
from pydantic import Field

from pincite._core import contracts
from pincite._core.errors import InvalidInput, WrongUsage
from pincite._core.fields import Input, Reason, validated
from pincite._core.policy import Policy
from pincite._core.terms import DEFAULT_LANGUAGE, Language
from pincite._folder.layout import CONFIG


class Config(Input):
    contract: str = contracts.DEFAULT
    reason: Reason | None = None
    language: Language = DEFAULT_LANGUAGE
    policy: Policy = Field(default_factory=Policy)

    def as_toml(self) -> bytes:
        return tomli_w.dumps({"contract": self.contract} | self.model_dump(exclude_defaults=True)).encode()


def read_config(data: bytes) -> Config:
    try:
        return validated(Config, tomllib.loads(data.decode("utf-8-sig")), CONFIG)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise WrongUsage(f"{CONFIG} is not valid UTF-8 TOML: {error}") from None
    except InvalidInput as error:
        raise WrongUsage(str(error)) from None
