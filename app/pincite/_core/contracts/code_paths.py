"""`source_paths`, and in `source_git_blobs` each file's git blob id."""

from collections.abc import Iterator

from pincite._core.contracts.base import Contract, Pinnable, file_of, pins_of, quoted
from pincite._core.markdown.frontmatter import Frontmatter
from pincite._core.model.draft import Draft, Fault, Marker, Pin
from pincite._core.model.evidence import Version
from pincite._core.model.text import Text

BLOBS = "source_git_blobs"


class CodePaths(Contract):
    name = "code-paths"
    summary = "A page pins its files by path and git blob id."
    demands = f"`source_paths`, with each file's blob id in `{BLOBS}`"
    pins_bytes = is_code = True

    def read_pins(self, frontmatter: Frontmatter, page: Text, draft: Draft) -> None:
        blobs = {
            file_of(path): Pin(None, blob.lower(), page.place(entry.offsets[path]))
            for entry in frontmatter.entries(BLOBS)
            for path, blob in entry.fields.items()
        }
        unlisted = dict(blobs)
        for entry in (*frontmatter.entries("source_paths"), *frontmatter.entries("sources")):
            if path := entry.text or entry.fields.get("path"):
                unlisted.pop(file_of(path), None)
                draft.pins.append(Marker("marker", path, page.place(entry.offset), pin=blobs.get(file_of(path), Pin())))
            elif entry.text is None:
                message = "This entry names no path. Write one from the repository's root, such as `- src/app.py`."
                draft.faults.append(Fault("citation-malformed", message, page.place(entry.offset)))
        # A blob id whose file is not in `source_paths` is still a pin.
        draft.pins += [Marker("name", path, pin.digest_place, pin=pin) for path, pin in unlisted.items()]

    def write_pin(self, source: Pinnable, draft: Draft) -> dict[str, list[str]]:
        pins = pins_of(source, draft)
        lines: dict[str, list[str]] = {"source_paths": [], BLOBS: []}
        if not pins:
            lines["source_paths"].append(f"- {quoted(source.id)}")
        if not any(pin.digest for pin in pins):
            lines[BLOBS].append(f"{quoted(source.id)}: {quoted(source.blob_id)}")
        return lines

    def verify(self, pin: Pin, version: Version) -> Iterator[Fault]:
        if pin.digest is None:
            message = f"{version.source} has no blob id in `{BLOBS}`. `pincite repin --init` adds it."
            yield Fault("pin-missing", message, suggestion=version.blob_ids[0])

    def digests(self, version: Version) -> list[str]:
        return version.blob_ids


CONTRACT = CodePaths()
