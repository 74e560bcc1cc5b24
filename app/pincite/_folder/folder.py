"""A wiki folder: its sources, pages and companion files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pincite._core import limits, rules
from pincite._core.check import page_keys
from pincite._core.contracts import Contract, contract_named
from pincite._core.draft import Draft
from pincite._core.errors import InvalidInput, WrongUsage
from pincite._core.findings import Finding
from pincite._core.names import nfc, path_name
from pincite._core.pages import parse_page, unreadable_page
from pincite._core.policy import Policy
from pincite._core.sources import Upload, read_upload
from pincite._folder import files, layout
from pincite._folder.config import Config, read_config


@dataclass(frozen=True)
class PageFile:
    slug: str
    path: str
    draft: Draft


def printable(name: str) -> str:
    """A file name that is not UTF-8 can still be reported."""
    return name.encode(errors="backslashreplace").decode()


def read_page(slug: str, path: Path, contract: Contract, inside: Path | None = None) -> Draft:
    try:
        return parse_page(path_name(slug, "slug"), files.read(path, limits.PAGE_BYTES, inside), contract)
    except InvalidInput as error:
        return unreadable_page(printable(slug), str(error))


class Folder:
    def __init__(self, root: Path, contract: str | None = None) -> None:
        if not root.is_dir():
            raise WrongUsage(f"{root} is not a folder.")
        if not any((root / name).is_dir() for name in (*layout.PAGE_FOLDERS, layout.SOURCES)):
            raise WrongUsage(f"{root} is not a wiki folder: it has no sources/, wiki/concepts/ or pages/.")
        self.root = root
        self.declared = (root / layout.CONFIG).exists()
        self.config = read_config(files.read(root / layout.CONFIG, limits.MIB)) if self.declared else Config()
        try:
            self.contract = contract_named(contract or self.config.contract)
        except InvalidInput as error:
            raise WrongUsage(str(error)) from None
        self.source_paths = list(files.walk(root / layout.SOURCES))
        self.page_paths: list[Path] = []
        self.companion_paths = [root / layout.CONFIG] if self.declared else []
        for path in (*sorted(root.iterdir()), *(p for name in layout.PAGE_FOLDERS for p in files.walk(root / name))):
            if path.name.lower() in layout.COMPANIONS and path.parent in (root, root / "wiki"):
                self.companion_paths.append(path)
            elif path.parent != root and (path.suffix.lower() in layout.PAGE_SUFFIXES or path.is_dir()):
                self.page_paths.append(path)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def source_id(self, path: Path) -> str:
        return nfc(path.relative_to(self.root / layout.SOURCES).as_posix())

    def read_source(self, path: Path) -> Upload:
        return read_upload(self.source_id(path), files.read(path, limits.SOURCE_BYTES, self.root))

    def sources(self, policy: Policy, findings: list[Finding]) -> Iterator[tuple[Path, Upload]]:
        """The readable sources. Each of the others is added to `findings`."""
        seen: set[str] = set()
        for path in self.source_paths:
            try:
                upload = self.read_source(path)
                if upload.id in seen:
                    raise InvalidInput(f"Two files have the id {upload.id!r} in Unicode form NFC. Rename one.")
            except InvalidInput as error:
                rule = rules.SOURCE_UNREADABLE
                place = printable(self.relative(path))
                findings.append(Finding(rule.name, policy.level(rule) or rule.severity, str(error), place, 1, 1))
            else:
                seen.add(upload.id)
                yield path, upload

    def pages(self) -> Iterator[PageFile]:
        seen: dict[str, str] = {}
        for path in self.page_paths:
            slug, relative = layout.slug_of(path.relative_to(self.root)), printable(self.relative(path))
            if seen.setdefault(slug, relative) == relative:
                draft = read_page(slug, path, self.contract, self.root)
            else:
                draft = unreadable_page(printable(slug), f"{relative} has the same slug as {seen[slug]}. Rename one.")
            yield PageFile(printable(slug), relative, draft)

    def link_keys(self, pages: list[PageFile]) -> set[str]:
        keys = {key for page in pages for key in page_keys(page.draft)}
        return keys | {path.stem.lower() for path in self.companion_paths if path.suffix.lower() == ".md"}
