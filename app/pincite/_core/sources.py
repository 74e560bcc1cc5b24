"""From uploaded bytes to what a version stores."""

import hashlib
import mimetypes
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import ConfigDict, Field

from pincite._core import limits
from pincite._core.errors import TooLarge, UnsupportedMedia
from pincite._core.fields import Input, IsoDate, Label
from pincite._core.frontmatter import Frontmatter, Unreadable
from pincite._core.names import path_name, shorten
from pincite._core.text import BOM, decode, with_lf

_MEDIA_TYPE = re.compile(r"[a-z0-9.+-]+/[a-z0-9.+_-]+")
_SAYS_NOTHING = ("application/octet-stream", "application/x-www-form-urlencoded")
_NOT_TEXT = ("image/", "audio/", "video/", "font/", "multipart/", "application/pdf", "application/zip")
# Python's own table, not the machine's, so that a file gets the same type everywhere.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("text/markdown", ".md")


class SourceDetails(Input):
    title: Label | None = Field(default=None, description="Searchable, and not part of the text.")
    url: Label | None = None
    doi: Label | None = None
    captured_at: IsoDate | None = Field(default=None, description="An ISO 8601 date or time.")
    published_at: IsoDate | None = Field(default=None, description="An ISO 8601 year, month, date or time.")


class SourceInput(SourceDetails):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"id": "policy.md", "text": "# Refunds\n\nRefunds take 30 days.\n"}]}
    )

    id: str
    text: str = Field(description="Stored unchanged.")
    metadata: dict[str, Any] | None = None

    def upload(self) -> "Upload":
        data = self.text.encode()
        source_id, text = _read(self.id, data)
        return Upload(source_id, data, text, _guess_type(source_id), self, self.metadata or {})


@dataclass(frozen=True)
class Upload:
    id: str
    data: bytes
    text: str
    media_type: str
    details: SourceDetails
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def git_blob_id(self) -> str:
        return hashlib.sha1(b"blob %d\0%b" % (len(self.data), self.data), usedforsecurity=False).hexdigest()

    @property
    def title(self) -> str | None:
        """As given, or else as the source's own frontmatter has it."""
        if self.details.title:
            return self.details.title
        try:
            titles = Frontmatter(with_lf(self.text[: limits.FRONTMATTER_CHARS])).texts("title")
        except Unreadable:
            return None
        return shorten(titles[0], limits.TITLE_CHARS) if titles else None


def read_upload(source_id: str, data: bytes, media_type: str = "", details: SourceDetails | None = None) -> Upload:
    media_type = media_type.partition(";")[0].strip().lower()[:200]
    if data.startswith(b"%PDF-"):
        media_type = "application/pdf"
    if media_type.startswith(_NOT_TEXT) and not media_type.endswith("+xml"):
        raise UnsupportedMedia(f"The source {shorten(source_id)!r} is binary ({media_type}). Upload its text as UTF-8.")
    source_id, text = _read(source_id, data)
    if media_type in _SAYS_NOTHING or not _MEDIA_TYPE.fullmatch(media_type):
        media_type = _guess_type(source_id)
    return Upload(source_id, data, text.removeprefix(BOM), media_type, details or SourceDetails())


def _read(source_id: str, data: bytes) -> tuple[str, str]:
    source_id = path_name(source_id, "source id")
    what = f"The source {shorten(source_id, 200)!r}"
    if len(data) > limits.SOURCE_BYTES:
        raise TooLarge(what, limits.SOURCE_BYTES, "bytes")
    return source_id, decode(data, what)


def _guess_type(source_id: str) -> str:
    guess = _TYPES.types_map[True].get("." + source_id.rpartition(".")[2].lower(), "")
    return guess if guess.startswith("text/") or guess == "application/json" else "text/plain"
