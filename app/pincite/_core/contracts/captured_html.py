"""A saved page, its SHA-256, its URL and the date of capture."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from pincite._core.contracts.base import Contract, Pinnable, complete_entries, new_entry, pin_file
from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.model.draft import Draft, Fault, Pin
from pincite._core.model.evidence import Version
from pincite._core.model.media_types import HTML
from pincite._core.model.names import shorten
from pincite._core.model.text import Text
from pincite._core.model.urls import url_id

# Spellings with one meaning. 01/03/2026 has two.
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y")


def _day(text: str) -> str | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text).date().isoformat()
    for spelling in _DATES:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date().isoformat()
    return None


class CapturedHtml(Contract):
    name = "captured-html"
    summary = "A page pins a saved web page, its SHA-256, its URL and the date of capture."
    demands = "`sources`, each with `id`, `local_html`, `local_html_sha256`, `url` and `captured`"
    cites_only_pins = pins_bytes = True
    source_suffixes = (".html", ".htm", ".xhtml")

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        for entry in complete_entries(frontmatter, page, draft, "local_html", "local_html_sha256", "url", "captured"):
            draft.pins.append(pin_file(entry, "local_html", page))
            for key, read, wanted in (
                ("url", url_id, "an http or https URL"),
                ("captured", _day, "a date: 2026-03-01"),
            ):
                if not read(entry.fields[key]):
                    message = f'`{key}` is "{shorten(entry.fields[key])}". It must be {wanted}.'
                    draft.faults.append(Fault("pin-missing", message, page.place(entry.offsets[key])))

    def write_pin(self, source: Pinnable, draft: Draft) -> dict[str, list[str]]:
        url, day = source.url or "", (source.captured_at or "")[:10]
        return new_entry(source, draft, local_html=source.id, local_html_sha256=source.sha256, url=url, captured=day)

    def verify(self, pin: Pin, version: Version) -> Iterator[Fault]:
        if version.media_type not in HTML:
            yield Fault("pin-mismatch", f"{version.source} is {version.media_type}, not HTML.")
        if version.url and url_id(version.url) != url_id(pin.fields["url"]):
            yield Fault("pin-mismatch", f"{version.source} was captured from {version.url}, not from this `url`.")
        if version.captured_at and not (_day(pin.fields["captured"]) or "").startswith(version.captured_at[:10]):
            yield Fault("pin-mismatch", f"{version.source} was captured on {version.captured_at}, not on this date.")


CONTRACT = CapturedHtml()
