"""What a contract decides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from pincite._core.markdown.frontmatter import Entry, Frontmatter
from pincite._core.model.draft import Draft, Fault, Marker, Pin
from pincite._core.model.errors import InvalidInput
from pincite._core.model.evidence import Version
from pincite._core.model.names import shorten
from pincite._core.model.text import Text


class Contract(ABC):
    name: str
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
        """Adds to the draft the pins that the frontmatter names, and what is wrong with them."""

    def verify(self, pin: Pin, version: Version) -> Iterator[Fault]:
        """What is wrong with a pin, its digest apart, given the version that it names."""
        yield from ()

    def digests(self, version: Version) -> list[str]:
        """What a pin of this version may hold. The first is the one to write."""
        return [version.sha256]

    def substance(self, source: str, text: str) -> str:
        """The part of a source whose change makes a whole-file citation stale. Lines end in LF."""
        return text

    def check_reason(self, reason: str | None) -> None:
        if not self.proves and not reason:
            raise InvalidInput(f"A wiki under {self.name} pins nothing, so it must give the `reason` for that.")


def complete_entries(frontmatter: Frontmatter, page: Text, draft: Draft, *keys: str) -> Iterator[Entry]:
    """The entries of `sources` that have every one of `keys`. Each of the others is a `pin-missing`."""
    ids: set[str] = set()
    for entry in frontmatter.entries("sources"):
        place, name = page.place(entry.offset), entry.fields.get("id")
        which = f'The source "{shorten(name or entry.text or "")}"' if name or entry.text else "This source"
        if name in ids:
            draft.faults.append(Fault("citation-malformed", f"{which} is listed twice. Rename one.", place))
        elif absent := [key for key in keys if key not in entry.fields]:
            draft.faults.append(Fault("pin-missing", f"{which} has no `{'`, `'.join(absent)}`.", place))
            # So that each footnote that names it does not report the same thing again.
            draft.broken_pins |= {name} if name else set()
        else:
            yield entry
        ids |= {name} if name else set()


def pin_file(entry: Entry, key: str, page: Text) -> Marker:
    """A pin of the file named by `key`, whose digest is in `{key}_sha256`."""
    digest = f"{key}_sha256"
    value = entry.fields[digest].lower().removeprefix("sha256:")
    pin = Pin(entry.fields.get("id"), value, page.place(entry.offsets[digest]), entry.fields)
    return Marker("name", entry.fields[key], page.place(entry.offsets[key]), pin=pin)
