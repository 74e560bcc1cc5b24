"""Decides what an uploaded file is, and gets its text."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from pincite._core.contracts import Contract
from pincite._core.inputs.sources import SourceDetails, Upload, guess_type
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, TooLarge, UnsupportedMedia
from pincite._core.model.media_types import HTML, PDF
from pincite._core.model.names import path_name, shorten
from pincite._core.model.text import BOM, Layout, Text, decode
from pincite._extract import bounded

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
        media_type = content_type.partition(";")[0].strip().lower()[:200]
        if data.startswith(b"%PDF-"):
            media_type = PDF
        elif media_type in _SAYS_NOTHING or not _MEDIA_TYPE.fullmatch(media_type):
            media_type = guess_type(source_id)
        limit = limits.PDF_BYTES if media_type == PDF else limits.SOURCE_BYTES
        if len(data) > limit:
            raise TooLarge(what, limit, "bytes")
        title = None
        try:
            if not data:
                raise InvalidInput(f"{what} is empty.")
            if media_type == PDF or (media_type in HTML and not self.contract.is_code):
                known = self.known and self.known(hashlib.sha256(data).hexdigest(), media_type)
                text, title = known or _extract(what, data, PDF if media_type == PDF else content_type)
            elif _NOT_TEXT.match(media_type):
                raise UnsupportedMedia(f"{what} is binary ({media_type}). A source is UTF-8 text, HTML or a PDF.")
            else:
                text = Text(decode(data, what).removeprefix(BOM))
        except InvalidInput as error:
            # A repository holds empty and binary files, and a page may pin them.
            if not self.contract.is_code or isinstance(error, TooLarge):
                raise
            text = Text("")
        return Upload(source_id, data, text, media_type, details or SourceDetails(), own_title=title)


def _extract(what: str, data: bytes, content_type: str) -> tuple[Text, str | None]:
    kind = "a PDF" if content_type == PDF else "HTML"
    result = json.loads(bounded.run(["worker", content_type[:200]], data, what, kind, "extract its text"))
    if "error" in result:
        raise InvalidInput(f"{what} cannot be read as {kind}: {result['error']}.")
    return Text(result["text"], Layout.from_json(result)), result.get("title")
