"""Compares what a folder's indexes and hubs say of its pages with the pages themselves."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from pincite._core.model.draft import Draft, Fault, PageFile
from pincite._core.model.names import is_hub, link_key, link_keys, nfc, plural, shorten
from pincite._core.model.text import BOM, LINE_END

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


class _Listings:
    def __init__(self, pages: Sequence[PageFile]) -> None:
        self._by_path = {nfc(page.path): page for page in pages}
        self._by_key = {key: p for p in pages for key in link_keys(p.slug, [p.draft.title or "", *p.draft.aliases])}
        self.hubs = [page for page in pages if page.slug.startswith("hubs/")]
        self.content = [page for page in pages if not is_hub(page.slug)]
        self.members: dict[str, set[str]] = {hub.slug: set() for hub in self.hubs}
        self.faults: list[tuple[PageFile, Fault]] = []

    def report(self, page: PageFile, line: int, column: int, message: str, suggestion: str | None = None) -> None:
        self.faults.append((page, Fault("index-count", message, (line, column), suggestion)))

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
        for number, line in _lines(page.draft):
            link = _LINK.search(line)
            hub = self.target(page, link) if link else None
            counts_a_hub = hub and hub.slug in self.members and _OF_A_HUB.search(line)
            if link and (counts_a_hub or _ITEM.match(line)):
                self._check_entry(page, number, link, hub)
            else:
                self._check_totals(page, number, line)

    def _check_totals(self, page: PageFile, number: int, line: str) -> None:
        members = self.members.get(page.slug)
        # A subheading's count is its own section's.
        if not line.startswith("##"):
            actual, where = (
                (len(self.content), "the folder has") if members is None else (len(members), "the hub lists")
            )
            for count in _PAGES.finditer(line):
                self._compare(page, number, count, "page", actual, where)
        if members is None:
            for count in _HUBS.finditer(line):
                self._compare(page, number, count, "hub", len(self.hubs), "the folder has")

    def _check_entry(self, page: PageFile, number: int, link: re.Match[str], hub: PageFile | None) -> None:
        """Check a line that links to a hub, and may say how many pages that has."""
        counts = list(_OF_A_HUB.finditer(link.string))
        if counts and hub and hub.slug in self.members:
            self._compare(page, number, counts[-1], "page", len(self.members[hub.slug]), f"{hub.slug} lists")
        elif counts and not hub and "hubs/" in (link["path"] or ""):
            self.report(page, number, link.start() + 1, f"The hub {shorten(link['path'])} is not in the folder.")

    def _compare(self, page: PageFile, number: int, count: re.Match[str], noun: str, actual: int, where: str) -> None:
        said = int(count["number"].replace(",", "")[:15])
        if said != actual:
            message = f"This says {said:,} {plural(noun, said)}, but {where} {actual:,}."
            self.report(page, number, count.start("number") + 1, message, str(actual))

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


def miscounts(pages: Sequence[PageFile], indexes: Sequence[PageFile]) -> list[tuple[PageFile, Fault]]:
    """Return each fault, after the page or index that it is in."""
    listings = _Listings(pages)
    for hub in listings.hubs:
        listings.read_hub(hub)
    for page in (*indexes, *listings.hubs):
        listings.check_counts(page)
    for page in listings.content:
        listings.check_hubs_of(page)
    return listings.faults
