"""Reads a provider's reply, whether it is an SDK's object or JSON."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from pincite._core.model.errors import PinciteError
from pincite._core.model.fields import describe
from pincite._core.model.names import shorten

Index = Annotated[int, Field(ge=0, strict=True)]


class CitationError(PinciteError, ValueError):
    """The reply cannot be read, or a citation in it does not fit its text or the documents given."""


class Wire(BaseModel):
    """The fields that an adapter reads, in either spelling. The rest is ignored."""

    model_config = ConfigDict(from_attributes=True, alias_generator=to_camel, validate_by_name=True, loc_by_alias=False)


_Wire = TypeVar("_Wire", bound=Wire)


def read(model: type[_Wire], reply: object, what: str) -> _Wire:
    try:
        return model.model_validate(reply)
    except ValidationError as error:
        raise CitationError(f"This is not a complete {what}. {describe(error.errors())}") from None


def field_of(reply: object, name: str) -> object:
    return reply.get(name) if isinstance(reply, Mapping) else getattr(reply, name, None)


def which_block(
    index: int | None, blocks: Collection[int], holds: Callable[[int], bool], name: str, words: str | None
) -> int:
    """Find the text block that a citation's offsets are into. Providers leave the index out, even if it is not 0."""
    if index is not None:
        if index not in blocks:
            raise CitationError(f"A citation has {name} {index}, and the reply has no text there.")
        return index
    possible = [block for block in blocks if len(blocks) == 1 or (words and holds(block))]
    if len(possible) != 1:
        cited = f' of "{shorten(words)}"' if words else ""
        raise CitationError(f"The citation{cited} has no {name}, and its text does not tell which block is meant.")
    return possible[0]
