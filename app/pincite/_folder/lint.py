"""The rules on a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pincite._core.check import check
from pincite._core.evidence import Earlier, LiveClaim, Version
from pincite._core.findings import Finding
from pincite._core.text import Text
from pincite._folder.folder import Folder

_OPEN_SOURCES = 256


@dataclass
class Linted:
    findings: list[Finding]
    paths: dict[str, str]
    """Each page's path, by slug."""


class _FolderEvidence:
    """A folder has no history: each source is its own version 1, and nothing was retracted or cited before."""

    def __init__(self, folder: Folder, sources: dict[str, Path], link_keys: set[str]) -> None:
        self._folder, self._sources, self._link_keys = folder, sources, link_keys
        self._ids = sorted(sources)
        self._open = lru_cache(_OPEN_SOURCES)(self._read)

    def _read(self, source: str) -> Version:
        return Version(source, 1, Text(self._folder.read_source(self._sources[source]).text))

    def has_source(self, source: str) -> bool:
        return source in self._sources

    def is_archived(self, source: str) -> bool:
        return False

    def version(self, source: str, number: int | None = None) -> Version | None:
        return self._open(source) if source in self._sources and number in (None, 1) else None

    def source_ids(self) -> Sequence[str]:
        return self._ids

    def has_page(self, link_key: str) -> bool:
        return link_key in self._link_keys

    def claim(self, claim_id: str) -> LiveClaim | None:
        return None

    def earlier(self) -> Sequence[Earlier]:
        return ()


def lint(folder: Folder) -> Linted:
    policy = folder.config.policy
    findings: list[Finding] = []
    sources = {upload.id: path for path, upload in folder.sources(policy, findings)}
    pages = list(folder.pages())
    evidence = _FolderEvidence(folder, sources, folder.link_keys(pages))
    for page in pages:
        findings += check(page.draft, evidence, folder.contract, policy).findings
    return Linted(findings, {page.slug: page.path for page in pages})
