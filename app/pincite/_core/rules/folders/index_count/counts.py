"""The `index-count` rule: what a folder's index and hubs say of its pages must be so."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from pincite._core.model.draft import Draft, PageFile
from pincite._core.model.findings import Finding
from pincite._core.model.names import is_hub, link_key, link_keys, nfc, shorten
from pincite._core.model.text import BOM, LINE_END
from pincite._core.rules.registry import all_rules

_LINK = re.compile(
    r"\[\[(?P<name>[^\[\]|#]++)[^\[\]]*+\]\]|\]\(<?(?P<path>[^()#<>:]{1,500}?\.md)>?(?:#[^()]*+)?\)", re.I
)
_NUMBER = r"(?P<number>[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,9})[*_]*+ ++"
# A number counts only where it stands as a total, and not in a sentence about something else.
_AS_A_TOTAL = (
    r"(?:^[\s>#*_|-]*+|(?:[.:;,|·—(]|\b(?:total|hubs?,? and|pages,? and|has|holds|contains|across|in))[ *_]++|\()"
)
_AND_NO_MORE = r"(?=[*_]*+(?:\s*+(?:$|[.,;:|·—)(]|--)| (?:and|across|in|total)\b))"
_HUBS = re.compile(rf"{_AS_A_TOTAL}{_NUMBER}(?:topic )?hubs?{_AND_NO_MORE}", re.IGNORECASE)
_PAGES = re.compile(rf"{_AS_A_TOTAL}{_NUMBER}(?:content )?pages?{_AND_NO_MORE}", re.IGNORECASE)
_OF_A_HUB = re.compile(rf"[(|][ *_]*+{_NUMBER}(?:content )?pages?[ *_]*+[),;|]", re.IGNORECASE)
_ITEM = re.compile(r"\s*+(?:[-*+|]|[0-9]++[.)])?[\s*_]*+\[")


def _lines(draft: Draft) -> Iterator[tuple[int, str]]:
    fenced = False
    for number, line in enumerate(LINE_END.split(draft.body.removeprefix(BOM)), 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced:
            yield number, re.sub(r"`[^`]*+`", lambda code: " " * len(code[0]), line)


class _Container:
    def __init__(self, pages: list[PageFile]) -> None:
        self._by_path = {nfc(page.path): page for page in pages}
        self._by_key = {key: p for p in pages for key in link_keys(p.slug, [p.draft.title or "", *p.draft.aliases])}
        self.hubs = [page for page in pages if page.slug.startswith("hubs/")]
        self.content = [page for page in pages if not is_hub(page.slug)]
        self.members: dict[str, set[str]] = {hub.slug: set() for hub in self.hubs}
        self.findings: list[Finding] = []

    def report(self, page: PageFile, line: int, column: int, message: str, suggestion: str | None = None) -> None:
        rule = all_rules()["index-count"]
        self.findings.append(Finding(rule.name, rule.severity, message, page.slug, line, column, suggestion=suggestion))

    def target(self, page: PageFile, link: re.Match[str]) -> PageFile | None:
        if link["name"]:
            return self._by_key.get(link_key(link["name"]))
        return self._by_path.get(nfc(posixpath.normpath(posixpath.join(page.path, "..", unquote(link["path"])))))

    def read_hub(self, hub: PageFile) -> None:
        for number, line in _lines(hub.draft):
            # An entry is a line that starts with its link. Other links only mention a page.
            if _ITEM.match(line) and (link := _LINK.search(line)):
                listed = self.target(hub, link)
                if listed and not is_hub(listed.slug):
                    self.members[hub.slug].add(listed.slug)
                elif not listed and re.match(r"\.\./(?:pages|concepts)/", link["path"] or ""):
                    message = f"The hub lists {shorten(link['path'])}, which is not in the folder. Remove the line."
                    self.report(hub, number, link.start() + 1, message)

    def check_counts(self, page: PageFile) -> None:
        own = self.members.get(page.slug)
        total = (len(self.content), "the folder has") if own is None else (len(own), "the hub lists")
        for number, line in _lines(page.draft):
            link = _LINK.search(line)
            hub = self.target(page, link) if link else None
            if link and not (_ITEM.match(line) or (hub and hub.slug in self.members and _OF_A_HUB.search(line))):
                link = None
            declared: list[tuple[re.Match[str], str, int, str]] = []
            if link is None:
                # A subheading's count is its own section's.
                declared += [(found, "page", *total) for found in _PAGES.finditer(line) if not line.startswith("##")]
                declared += [(f, "hub", len(self.hubs), "the folder has") for f in _HUBS.finditer(line) if own is None]
            elif counts := list(_OF_A_HUB.finditer(line)):
                if hub and hub.slug in self.members:
                    declared.append((counts[-1], "page", len(self.members[hub.slug]), f"{hub.slug} lists"))
                elif not hub and "hubs/" in (link["path"] or ""):
                    self.report(
                        page, number, link.start() + 1, f"The hub {shorten(link['path'])} is not in the folder."
                    )
            for found, noun, actual, where in declared:
                if (said := int(found["number"].replace(",", "")[:15])) != actual:
                    message = f"This says {said:,} {noun}{'s' * (said != 1)}, but {where} {actual:,}."
                    self.report(page, number, found.start("number") + 1, message, str(actual))

    def check_hubs_of(self, page: PageFile) -> None:
        if page.draft.hubs is None:
            return
        named, (line, column) = page.draft.hubs
        declared = {link_key(name.strip("[]").removeprefix("hubs/").removesuffix(".md")) for name in named}
        listing = {link_key(hub.removeprefix("hubs/")) for hub, slugs in self.members.items() if page.slug in slugs}
        for hub in sorted(declared - listing):
            self.report(page, line, column, f"`hubs` names {hub}, but hubs/{hub}.md does not list this page.")
        for hub in sorted(listing - declared):
            self.report(page, line, column, f"hubs/{hub}.md lists this page, but `hubs` does not name it.")


def check_container(pages: list[PageFile], indexes: list[PageFile]) -> list[Finding]:
    container = _Container(pages)
    for hub in container.hubs:
        container.read_hub(hub)
    for page in (*indexes, *container.hubs):
        container.check_counts(page)
    for page in container.content:
        container.check_hubs_of(page)
    return container.findings
