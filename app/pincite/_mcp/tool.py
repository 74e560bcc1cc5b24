"""What a tool is, and how a call becomes a result."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from mcp import types
from pydantic import BaseModel, Field

from pincite._core.model.errors import Conflict, PinciteError, SetupError
from pincite._core.model.fields import Input, validated
from pincite._core.model.findings import Refused
from pincite._mcp import wording
from pincite._mcp.agent import Agent
from pincite._mcp.parts import first_part
from pincite._store.callers import Operation, role_of
from pincite._store.store import Store

_log = logging.getLogger(__name__)
MEND_FIRST = "Mend these, and send it again for the rest."
Arguments = TypeVar("Arguments", bound=Input)


class InWiki(Input):
    wiki: str = Field(description="A name from `list_wikis`.")


@dataclass(frozen=True)
class Result:
    """A client may show its model either of the two, so each is whole."""

    text: str
    data: BaseModel | dict[str, Any]
    is_error: bool = False

    def as_mcp(self) -> types.CallToolResult:
        data = self.data.model_dump(mode="json") if isinstance(self.data, BaseModel) else self.data
        content = types.TextContent(type="text", text=self.text)
        return types.CallToolResult(content=[content], structured_content=data, is_error=self.is_error)


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    run: Callable[[Store, Agent, Arguments], Result]
    """Its name and docstring are the tool's."""
    arguments: type[Arguments]
    operation: Operation
    """The one of the store that it calls. Its role is checked before the arguments are read."""
    read_only: bool = False
    replaces: bool = False
    """It can put something in the place of what is served. That history keeps the old does not make it additive."""
    teaches_contracts: bool = False

    def described(self, contracts: str) -> types.Tool:
        schema = self.arguments.model_json_schema()
        schema.pop("examples", None)  # they are REST's, and have no `wiki`
        description = " ".join((self.run.__doc__ or "").split())
        if self.teaches_contracts:
            description += contracts
        return types.Tool(
            name=self.run.__name__,
            description=description,
            input_schema=schema,
            annotations=types.ToolAnnotations(
                read_only_hint=self.read_only, destructive_hint=self.replaces, open_world_hint=False
            ),
        )

    def call(self, store: Store, caller: Agent, given: dict[str, Any]) -> Result:
        try:
            wiki = given.get("wiki")
            caller.require(role_of(self.operation), wiki if isinstance(wiki, str) else None)
            return self.run(store, caller, validated(self.arguments, given, "The call"))
        except Refused as refusal:
            return refused(refusal)
        except Conflict as error:  # also one that is a fault of set-up, such as a missing model
            return _failure(str(error))
        except SetupError as error:
            _log.error("%s", error)  # it may name the database's host and user
            return _failure("The database is not available. Try again; the server's log has the cause.")
        except PinciteError as error:
            return _failure(str(error))


def refused(refusal: Refused, notices: Sequence[str] = ()) -> Result:
    part, cut = first_part({"findings": [finding.as_json() for finding in refusal.findings]}, MEND_FIRST)
    listed = wording.findings(refusal.findings[part.ranges["findings"]])
    text = wording.joined(wording.refused(refusal), listed, notices=[*notices, *cut])
    data: dict[str, Any] = part.items | {"notices": [*notices, *cut]}
    if refusal.mended:
        text += f"\n\nWithout its failing sentences, it passes:\n{refusal.mended['answer']}"
        data["mended"] = refusal.mended
    return Result(text, data, is_error=True)


def _failure(message: str) -> Result:
    return Result(message, {"error": message}, is_error=True)
