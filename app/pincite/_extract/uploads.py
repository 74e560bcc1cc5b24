"""Decides what an uploaded file is, and gets its text."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from pincite._core.contracts import Contract
from pincite._core.inputs.sources import SourceDetails, Upload, guess_type
from pincite._core.model.errors import InvalidInput, TooLarge, UnsupportedMedia
from pincite._core.model.names import path_name, shorten
from pincite._core.model.text import Layout, Text
from pincite._extract import bounded
from pincite._extract.formats import TEXT, Extracted, Format, format_for, type_by_signature

_MEDIA_TYPE = re.compile(r"[a-z0-9.+-]+/[a-z0-9.+_-]+")
_SAYS_NOTHING = ("application/octet-stream", "application/x-www-form-urlencoded")
_NOT_TEXT = re.compile(r"(?:image|audio|video|font|multipart)/(?!.*\+xml)|application/g?zip")

Known = Callable[[str, str], tuple[Text, str | None] | None]
"""By SHA-256 and media type: the text and title already extracted from the same bytes."""


@dataclass(frozen=True)
class Reader:
    contract: Contract
    known: Known | None = None

    def read(self, source_id: str, data: bytes, content_type: str = "", details: SourceDetails | None = None) -> Upload:
        source_id = path_name(source_id, "source id")
        what = f"The source {shorten(source_id, 200)!r}"
        media_type = _media_type(source_id, data, content_type)
        limit = format_for(media_type).most_bytes
        if len(data) > limit:
            raise TooLarge(what, limit, "bytes")
        try:
            text, title = self._extract(what, data, media_type, content_type)
        except InvalidInput as error:
            # A repository holds empty and binary files, and a page may pin them.
            if not self.contract.is_code or isinstance(error, TooLarge):
                raise
            text, title = Text(""), None
        return Upload(source_id, data, text, media_type, details or SourceDetails(), own_title=title)

    def _extract(self, what: str, data: bytes, media_type: str, content_type: str) -> Extracted:
        if not data:
            raise InvalidInput(f"{what} is empty.")
        form = format_for(media_type)
        if form is TEXT and _NOT_TEXT.match(media_type):
            raise UnsupportedMedia(f"{what} is binary ({media_type}). A source is UTF-8 text, HTML or a PDF.")
        if form.is_source_code and self.contract.is_code:
            form = TEXT
        if not form.in_subprocess:
            return form.extract(data, content_type, what)
        if self.known and (known := self.known(hashlib.sha256(data).hexdigest(), media_type)):
            return Extracted(*known)
        return _extract_in_subprocess(form, what, data, content_type)


def _media_type(source_id: str, data: bytes, content_type: str) -> str:
    """Return the type that the file's first bytes show, or else the declared one, or else the one its id suggests."""
    if shown := type_by_signature(data):
        return shown
    declared = content_type.partition(";")[0].strip().lower()[:200]
    if declared in _SAYS_NOTHING or not _MEDIA_TYPE.fullmatch(declared):
        return guess_type(source_id)
    return declared


def _extract_in_subprocess(form: Format, what: str, data: bytes, content_type: str) -> Extracted:
    # As JSON, since a declared type may hold characters that an argument cannot.
    types = json.dumps([form.media_types[0], content_type[:200]])
    result = json.loads(bounded.run(["worker", types], data, what, form.name, "extract its text"))
    if "error" in result:
        raise InvalidInput(f"{what} cannot be read as {form.name}: {result['error']}.")
    return Extracted(Text(result["text"], Layout.from_json(result)), result["title"])
