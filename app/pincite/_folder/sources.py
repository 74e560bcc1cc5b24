"""A folder's sources: `sources/`, the files that its contract adds, and under `code-paths` what its pages cite."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pincite._core.inputs.sources import Upload
from pincite._core.locating.locators import needs
from pincite._core.markdown.footnotes import COMMIT
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput
from pincite._core.model.evidence import Unpinnable
from pincite._core.model.findings import Finding
from pincite._core.model.names import nfc, path_name
from pincite._core.model.policy import Policy
from pincite._core.rules.registry import all_rules
from pincite._extract.uploads import Reader
from pincite._folder import files, layout
from pincite._folder.folder import Folder, printable
from pincite._folder.repository import Repository


class FolderSources:
    def __init__(self, folder: Folder, reader: Reader, also: set[str] | None = None) -> None:
        """`also` names files of the repository to take although no page cites them."""
        self._folder, self._reader = folder, reader
        root, contract = folder.root, folder.contract
        self.repository = Repository.around(root) if contract.is_code else None
        self.unpinnable: dict[str, Unpinnable] = dict(folder.lock.unpinnable)
        self._commits: dict[str, bytes] = {}
        self._blob_ids: dict[Path, str] = {}
        self._duplicates: list[Path] = []
        self.paths: dict[str, Path] = {}
        for source, path in self._files():
            if self.paths.setdefault(nfc(source.as_posix()), path) != path:
                self._duplicates.append(path)
        if contract.is_code:
            names = {name for page in folder.pages for name in needs(page.draft, contract).sources}
            for name in sorted(names | (also or set())):
                self._look_up(name)
            if self.repository:
                own = self.repository.tracked
                self._blob_ids = self.repository.blob_ids([p for name, p in self.paths.items() if own.get(name) == p])

    def _files(self) -> Iterator[tuple[Path, Path]]:
        """Yield the id and the path of each file in `sources/`, and of each other one that the contract takes."""
        root, suffixes = self._folder.root, self._folder.contract.source_suffixes
        inside = root / layout.SOURCES
        for path in files.walk(inside):
            yield path.relative_to(inside), path
        if suffixes:
            for path in files.walk(root):
                if path.suffix.lower() in suffixes and inside not in path.parents:
                    yield path.relative_to(root), path

    def _look_up(self, name: str) -> None:
        """Take the file or commit that a page cites as a source, or record why it cannot be pinned."""
        repository = self.repository
        if re.fullmatch(rf"{COMMIT}[0-9a-f]+", name):
            if repository and (message := repository.commit(name.removeprefix(COMMIT))):
                self._commits[name] = message
                self.paths.pop(name, None)
            elif repository and not repository.is_shallow and name not in self.paths:
                self.unpinnable[name] = "absent"
            return
        root = repository.root if repository else self._folder.root
        try:
            path = root / path_name(name.removesuffix("/"), "path")
            tracked = repository.tracked.get(name) if repository else path
            if tracked and tracked.is_file() and not name.endswith("/"):
                self.paths[name] = tracked
                self.unpinnable.pop(name, None)
            elif name not in self.paths and (path.is_dir() or (self._folder.root / layout.SOURCES / name).is_dir()):
                self.unpinnable[name] = "directory"
            elif name not in self.paths and path.is_file():
                self.unpinnable[name] = "untracked"
            elif name.endswith("/"):
                self.unpinnable.setdefault(name, "absent")
        except (InvalidInput, OSError):
            return

    @property
    def ids(self) -> list[str]:
        return [*self.paths, *self._commits]

    def near_names(self) -> list[str]:
        return sorted({*self.paths, *(self.repository.tracked if self.repository else ())})

    def read(self, source: str) -> Upload:
        if source in self._commits:
            return self._reader.read(source, self._commits[source], "text/plain")
        path, root = self.paths[source], self._folder.root
        in_repository = self.repository is not None and path in self._blob_ids
        data = files.read(path, limits.PDF_BYTES, self.repository.root if self.repository and in_repository else root)
        # A repository's file is exported under sources/, since export writes nothing outside its folder.
        place = f"{layout.SOURCES}/{source}" if in_repository else self._folder.relative(path)
        known = self._folder.lock.sources.get(source)
        upload = replace(self._reader.read(source, data, details=known), metadata=known.metadata if known else {})
        return replace(upload, blob_id_from_git=self._blob_ids.get(path), path=place)

    def readable(self, policy: Policy, findings: list[Finding]) -> Iterator[Upload]:
        """Yield each source that can be read, and add a finding for each of the others."""

        def report(path: Path | str, message: str) -> None:
            rule = all_rules()["source-unreadable"]
            inside = isinstance(path, Path) and path.is_relative_to(self._folder.root)
            place = printable(self._folder.relative(Path(path)) if inside else str(path))
            findings.append(Finding(rule.name, rule.severity_under(policy) or rule.severity, message, place, 1, 1))

        for source in self.ids:
            try:
                yield self.read(source)
            except InvalidInput as error:
                report(self.paths.get(source, source), str(error))
        for path in self._duplicates:
            report(path, "Another file has the same id. Rename one.")
