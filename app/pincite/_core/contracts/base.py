"""What a contract decides."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from pincite._core.markdown.frontmatter import Entry, Frontmatter
from pincite._core.model.draft import Draft, Fault, Marker, Pin
from pincite._core.model.errors import InvalidInput
from pincite._core.model.evidence import Version
from pincite._core.model.names import nfc, shorten
from pincite._core.model.text import Text


@dataclass(frozen=True)
class Pinnable:
    """What is known of a source's current version, to write a pin from."""

    id: str
    sha256: str
    blob_id: str
    url: str | None
    captured_at: str | None


class Contract(ABC):
    """A contract needs only `name`, `summary` and `read_pins`. Its module ends with `CONTRACT = ItsClass()`."""

    name: str
    summary: str
    """One sentence for a reader of the wiki: what its pages pin."""
    demands: str | None = None
    """What a page with claims must have in its frontmatter, in words for a finding."""
    cites_only_pins = False
    """A page may cite only what it pins, and may do so by the pin's `id`."""
    pins_bytes = False
    """A pin holds a digest, so any change of the bytes makes it stale."""
    pins_queries = False
    """A pin is a vault query, which stands for the documents that it matches."""
    is_code = False
    """Sources are a repository's files, taken as they are, and any change to one stales all its citations."""
    proves = True
    """False where nothing is pinned: claims are `unverified`, links are citations, and the wiki must say why."""
    tolerates_short_sources = False
    """Whether a page may land with a range that runs past the end of its source."""
    source_suffixes: tuple[str, ...] = ()
    """Files that are sources wherever they are in a wiki folder."""

    @abstractmethod
    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        """Add to the draft the pins that the frontmatter names, and what is wrong with them."""

    def verify(self, pin: Pin, version: Version) -> Iterator[Fault]:
        """Yield what is wrong with a pin, its digest apart, given the version that it names."""
        yield from ()

    def write_pin(self, source: Pinnable, draft: Draft) -> dict[str, list[str]]:
        """Return, by frontmatter key, the lines of YAML that the page lacks to pin the source. The editor offers them.

        Leave empty a field that `source` does not know, so that the gate asks for it.
        """
        return {}

    def digests(self, version: Version) -> list[str]:
        """Return what a pin of this version may hold. The first is the one to write."""
        return [version.sha256]

    def substance(self, source: str, text: str) -> str:
        """Return the part of a source whose change makes a whole-file citation stale. Lines end in LF."""
        return text

    def check_reason(self, reason: str | None) -> None:
        if not self.proves and not reason:
            raise InvalidInput(f"A wiki under {self.name} pins nothing, so it must give the `reason` for that.")


def complete_entries(frontmatter: Frontmatter, page: Text, draft: Draft, *keys: str) -> Iterator[Entry]:
    """Yield the entries of `sources` that have every one of `keys`. Each of the others is a `pin-missing`."""
    ids: set[str] = set()
    for entry in frontmatter.entries("sources"):
        place, name = page.place(entry.offset), entry.fields.get("id")
        if name in ids:
            draft.faults.append(Fault("citation-malformed", f"{_describe(entry)} is listed twice. Rename one.", place))
        elif absent := [key for key in keys if key not in entry.fields]:
            draft.faults.append(Fault("pin-missing", f"{_describe(entry)} has no `{'`, `'.join(absent)}`.", place))
            if name:
                draft.broken_pins.add(name)  # so that each footnote that names it does not report the same thing
        else:
            yield entry
        if name:
            ids.add(name)


def _describe(entry: Entry) -> str:
    name = entry.fields.get("id") or entry.text
    return f'The source "{shorten(name)}"' if name else "This source"


def pin_file(entry: Entry, key: str, page: Text) -> Marker:
    """Return a pin of the file named by `key`, with its digest if the entry has `{key}_sha256`."""
    digest_key, digest, digest_place = f"{key}_sha256", None, None
    if digest_key in entry.fields:
        digest = entry.fields[digest_key].lower().removeprefix("sha256:")
        digest_place = page.place(entry.offsets[digest_key])
    pin = Pin(entry.fields.get("id"), digest, digest_place, entry.fields)
    return Marker("name", entry.fields[key], page.place(entry.offsets[key]), pin=pin)


def file_of(path: str) -> str:
    """Return the file that a pin's path names: `src/db.py` for `./src/db.py:40`."""
    return re.sub(r"(?::|#L)[L0-9][L0-9, –-]*$", "", nfc(path)).removeprefix("./").rstrip("/")


def pins_of(source: Pinnable, draft: Draft) -> list[Pin]:
    """Return the draft's pins that name the source, by its path or by their own id."""
    paths = ((file_of(marker.content), marker.pin) for marker in draft.pins)
    return [pin for path, pin in paths if pin and source.id in (path, pin.name)]


def new_entry(source: Pinnable, draft: Draft, **fields: str) -> dict[str, list[str]]:
    """Return for `write_pin` an entry of `sources` with the source's id and these fields, unless the page has one."""
    if pins_of(source, draft) or source.id in draft.broken_pins:
        return {}
    return {"sources": [f"- id: {quoted(source.id)}", *(f"  {key}: {quoted(value)}" for key, value in fields.items())]}


def quoted(value: str) -> str:
    """Return the value as a YAML string."""
    return json.dumps(value, ensure_ascii=False)
