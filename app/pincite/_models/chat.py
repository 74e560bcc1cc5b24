"""An OpenAI-compatible chat endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pincite._core.model import finish_reasons, limits
from pincite._core.model.names import storable
from pincite._models.endpoint import Endpoint, EndpointFailed, ModelFailed, ModelSettings

__all__ = [
    "Chat",
    "Completion",
    "Message",
    "ModelFailed",
    "ModelSettings",
    "Patience",
    "ReplyCutOff",
    "ReplyEmpty",
    "ReplyFiltered",
    "UnusableReply",
    "Usage",
]

Message = dict[str, str]
"""`role` and `content`."""


@dataclass(frozen=True)
class Usage:
    """The tokens that a call took. Reasoning counts as output."""

    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Completion:
    text: str
    """Without any reasoning in front of it."""
    usage: Usage | None
    """None if the endpoint does not say."""


class UnusableReply(ModelFailed):
    """The endpoint works, and this reply cannot be used. Its tokens were spent all the same."""

    def __init__(self, cause: str, usage: Usage | None = None) -> None:
        super().__init__(cause)
        self.usage = usage


class ReplyCutOff(UnusableReply):
    pass


class ReplyFiltered(UnusableReply):
    """A content filter stopped the request or the reply, or the model declined."""


class ReplyEmpty(UnusableReply):
    pass


@dataclass(frozen=True)
class Patience:
    reply_seconds: float
    retry_seconds: float
    waits: int
    """See `Endpoint.post`."""


class Chat:
    """Safe to share between threads."""

    def __init__(self, settings: ModelSettings, patience: Patience | None = None) -> None:
        self.name, self.settings, self._given_patience = settings.model, settings, patience
        self._takes_schemas = True

    @property
    def _patience(self) -> Patience:
        """Return by default that of a call for which somebody waits."""
        return self._given_patience or Patience(limits.MODEL_SECONDS, limits.MODEL_RETRY_SECONDS, limits.MODEL_ATTEMPTS)

    @cached_property
    def _endpoint(self) -> Endpoint:
        return Endpoint(self.settings, "/chat/completions", self._patience.reply_seconds, limits.MODEL_REPLY_BYTES)

    def complete(self, messages: Sequence[Message], schema: dict[str, Any] | None = None) -> Completion:
        """Return the model's whole reply, or raise `ModelFailed`. An endpoint that can is held to the JSON schema."""
        request = {"model": self.name, "messages": list(messages), "temperature": 0}
        reply = self._post_with_schema(request, schema) if schema and self._takes_schemas else self._post(request)
        try:
            return self._read(reply["choices"][0], _usage(reply))
        except (LookupError, TypeError, AttributeError):
            raise ModelFailed(f"the endpoint of {self.name} did not send a chat completion") from None

    def _post_with_schema(self, request: dict[str, Any], schema: dict[str, Any]) -> Any:
        """Endpoints that take no schema each say so in other words. So any refusal is tried again without it."""
        form = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        try:
            return self._post(request | {"response_format": form})
        except EndpointFailed as error:
            if error.status not in (400, 422, 500, 501):
                raise
        reply = self._post(request)
        self._takes_schemas = False
        return reply

    def _post(self, request: dict[str, Any]) -> Any:
        try:
            return self._endpoint.post(request, self._patience.retry_seconds, self._patience.waits)
        except EndpointFailed as error:
            if error.objects_to("content_filter"):  # as Azure refuses a prompt
                raise ReplyFiltered(f"the request to {self.name} was stopped by a content filter") from None
            if "temperature" not in request or not error.objects_to("temperature"):
                raise
        del request["temperature"]  # reasoning models take none
        return self._post(request)

    def _read(self, choice: Any, usage: Usage | None) -> Completion:
        reason, message = str(choice.get("finish_reason")).lower(), choice.get("message") or {}
        if reason in finish_reasons.FILTERED or message.get("refusal"):
            raise ReplyFiltered(f"the reply of {self.name} was filtered or declined", usage)
        text = _text_of(message.get("content")).rpartition("</think>")[2].strip()
        if reason in finish_reasons.CUT_OFF or text.startswith("<think>"):
            raise ReplyCutOff(f"the reply of {self.name} was cut off", usage)
        if not text:
            raise ReplyEmpty(f"the reply of {self.name} was empty", usage)
        return Completion(storable(text), usage)


def _text_of(content: Any) -> str:
    """Content is a string, null, or a list of parts among which the model's thinking may be."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")


def _usage(reply: Any) -> Usage | None:
    match reply.get("usage"):
        case {"prompt_tokens": 0}:  # some proxies fill in zeros
            return None
        # Gemini counts reasoning in the total alone.
        case {"prompt_tokens": int(read), "total_tokens": int(total)} if total >= read:
            return Usage(read, total - read)
        case {"prompt_tokens": int(read), "completion_tokens": int(written)}:
            return Usage(read, written)
    return None
