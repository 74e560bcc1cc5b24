"""The names of nodes, and the ids of edges."""

import re
from typing import Annotated
from urllib.parse import unquote

from pydantic import AfterValidator, Field

from pincite._core.model import limits
from pincite._core.model.fields import Filled
from pincite._core.model.names import nfc

Node = Annotated[Filled, Field(max_length=limits.NAME_BYTES), AfterValidator(lambda name: nfc(name.strip()))]
_BAD_SEGMENT = re.compile(r"(?:^|/)\s*+\.{0,2}\s*+(?:/|$)")


def edge_id(subject: str, predicate: str, object: str) -> str:
    name = "-".join(part.replace("%", "%25").replace("-", "%2D") for part in (subject, predicate, object))
    # As in a node that is a URL. No name has such a segment, since none could stand in a route.
    return nfc(name.replace("/", "%2F") if _BAD_SEGMENT.search(name) else name)


def normal_id(written: str) -> str:
    """Return the one spelling of an id, however much of its parts was percent-encoded."""
    parts = [unquote(part).replace("\0", "%00") for part in written.split("-")]
    return edge_id(*parts) if len(parts) == 3 else nfc(written)
