"""Reads a footnote as people write it: what it points at, where in it, and the words that it quotes.

A footnote is prose, so it is read left to right as a stream of things worth noticing. A locator belongs to the last
target named. What comes before the dash is taken at its word; what follows it is mostly comment, and is trusted less.
"""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from pincite._core.markdown.contract import PageContract
from pincite._core.markdown.markers import Exists, stored_name
from pincite._core.model import urls
from pincite._core.model.names import nfc, shorten
from pincite._core.model.refs import Locator, Malformed, read_lines, read_ref

COMMIT = "commit:"

_RANGE = r"L?[0-9]{1,9}(?:(?: ?[-–—] ?| to )L?[0-9]{1,9})?"
_RANGES = rf"{_RANGE}(?:(?:, ?|,? and ){_RANGE}(?![\w-]| [a-z]))*+"
_TOKEN = re.compile(
    "|".join(
        (
            r'"(?P<quote>(?:`[^`]{0,300}+`|\\"|[^"])++)"|“(?P<curly>[^“”]++)”',
            r"``(?P<wide>.{1,1000}?)``|`(?P<code>(?:\\`|[^`])++)`",
            r"\[\^(?P<note>[^\s\[\]]++)\]|\[\[(?P<wikilink>[^\[\]]++)\]\]|(?P<synthesis>\[synthesis\])",
            r"\[(?P<label>[^\[\]]++)\]\((?P<href>(?:[^\s()]|\([^\s()]*+\))++)[^()]*+\)",
            rf"(?P<ref>doc://[^\s`]++)|(?P<url>{urls.IN_TEXT.pattern})",
            r"(?P<dash>—|(?<!\S)(?:--|–|-)(?!\S))",
            rf"\b(?:pp\. ?|pp |pages )(?P<pages>{_RANGES})\b|\b(?:p\. ?|p |page )(?P<page>{_RANGE})\b",
            r"(?P<roman>\bpp?\. ?[ivxlc]++\b)",
            rf"(?:(?<![0-9] )\blines? |(?<![\w/.])(?=(?-i:L)[0-9])|(?<=[`)]):)(?P<lines>{_RANGES})(?![\w:])",
            r"(?P<section>(?:§§?|\b(?:section|sec\.|chapter|appendix)(?= [\d\"“]| (?-i:[A-Z]))) ?)",
            r"(?P<same>\bsame (?:file|document|source|paper)\b|\bibid\b)|(?P<commit>\bcommits?\b)",
            r"(?P<word>[\w./~][\w./@+#:–-]*+(?:(?<=[0-9]),[0-9][0-9,-]*+)?(?:\(\))?)",
        )
    ),
    re.IGNORECASE,
)
_SECTION = re.compile(
    r"(?:\"|“|(?P<mark>[`*]))(?P<quoted>(?(mark)[^`*]|[^\"“”])++)[\"”`*]|(?P<number>(?:[0-9]++|[A-Z]\b)(?:\.[0-9]++)*+)|"
    r"(?P<named>(?:(?! --? | and §)[^—;,(\"“\[]){1,200})"
)
_PATH = re.compile(
    rf"(?P<path>[^\s:#][^:#]*?)(?:(?::|#(?=L))(?P<lines>{_RANGES})|(?::|::)(?P<symbol>[^\W\d][\w.:()]*)|#(?P<heading>.+))?"
)
_SYMBOL_AFTER_SLASH = re.compile(r"(.+\.\w{1,5})/([^\W\d][\w.]*)(?:\(\))?")
_SYMBOL = re.compile(r"[^\W\d][\w$-]*+(?:\[[0-9]*\]|(?:\.|::)[\w$-]++)*+(?:\([^()]*\))?")
_FILE = re.compile(
    r"(?:[\w.@+-]+/)*[\w.@+-]+\.(?:py|pyi|rs|go|[jt]sx?|mjs|java|kt|c|h|cc|cpp|hpp|cs|rb|php|swift|sh|ps1|sql|md|rst"
    r"|txt|jsonl?|ya?ml|toml|ini|cfg|xml|html?|css|csv|pdf|lock|tf|proto)|[\w@+-][\w.@+-]*/(?:[\w.@+-]+/)*[\w@+-]+\.[a-z]\w{0,7}"
)
_HASH = re.compile(r"[0-9a-f]{7,64}")
_JOINS = re.compile(r"[\s,;/+&()]*+(?:(?:and|in|at|function|class|method|key|sibling)\b[\s(]*+)*+")
_LEADS_TO_A_QUOTE = re.compile(
    r"[\s,;:(*_]*+(?:and\s++|(?:verbatim|quote|reads|says|[\w ]{0,20}doc(?:string)?)[\s:(,]++)?[*_]*+"
)
_INFORMAL_PLACE = re.compile(
    r"\b(?:header|footer|tables?|fig(?:ure|\.)|docstring|module doc|section|paragraph|appendix|chapter|heading"
    r"|abstract|introduction|conclusion|first line|last line|slide)(?!\w)",
    re.IGNORECASE,
)
_INTRODUCES_A_QUOTE = re.compile(r"\b(?:says|reads|states|writes|verbatim)[\s:,]*+$")
_CORRECTION = re.compile(r"\b(?:used to|old|earlier|previous(?:ly)?|formerly|once|wrong(?:ly)?|titled|called|page)\b")
_ANOTHER_DOCUMENT = re.compile(r"(?:;|\band) ([A-Z][\w .-]{1,60}?),? ?$")
_BEFORE_A_LINE = re.compile(r"(?:^|[(,;]|\b(?:at|and|on|see|in|from))\s*+$")
_BEFORE_A_PORT = re.compile(r"\b(?:on|port|binds|to)\s*+$")
_RECENT_PATHS = 4


@dataclass
class Note:
    locators: list[Locator] = field(default_factory=list)
    malformed: list[Malformed] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Places that it names and that pincite has no way to look up."""
    labels: list[str] = field(default_factory=list)
    """Other footnotes that it refers to."""
    unlocated: list[str] = field(default_factory=list)
    """Sources that it names without saying where in them."""
    unchecked_quotes: list[str] = field(default_factory=list)
    synthesis: bool = False


@dataclass
class _Target:
    name: str | None
    """None for something outside the wiki."""
    certain: bool
    located: bool = False
    in_comment: bool = False
    guesses: list[str] = field(default_factory=list)
    """Symbols that follow it in the comment."""
    capture: bool = False
    """It was named by its URL, which is a locator in itself."""


class FootnoteReader:
    """Reads one page's footnotes, in the order of their definitions, since one may go on from the last."""

    def __init__(
        self, exists: Exists, pinned: Iterable[str], captures: Mapping[str, str], contract: PageContract
    ) -> None:
        """`captures` gives the source that holds each pinned URL."""
        self._exists, self._captures, self._contract = exists, captures, contract
        self._named = contract.cites_only_pins
        self._by_base_name: dict[str, set[str]] = {}
        self._recent: deque[str] = deque(maxlen=_RECENT_PATHS)
        self._last: str | None = None
        for path in pinned:
            self._by_base_name.setdefault(path.rpartition("/")[2], set()).add(path)

    def read(self, text: str) -> Note:
        text = " ".join(nfc(text).split())
        self._note, self._targets = Note(), list[_Target]()
        self._in_comment = self._expect_commit = self._may_quote = False
        self._unquoted = 0
        self._outside: list[str] = []
        position = noticed = 0
        while match := _TOKEN.search(text, position):
            position = match.end()
            between = text[noticed : match.start()] if match.start() - noticed < 200 else "far away"
            self._between = between
            if match["section"]:
                position = self._section(text, position)
            elif not self._take(match, between):
                continue
            noticed = position
        self._finish(text)
        return self._note

    def _take(self, match: re.Match[str], between: str) -> bool:
        """False for what is only prose."""
        code = match["code"] or match["wide"]
        if quote := match["quote"] or match["curly"]:
            self._quote(quote, between)
        elif match["note"]:
            self._note.labels.append(match["note"].lower())
        elif match["synthesis"]:
            self._note.synthesis = True
        elif match["dash"]:
            self._may_quote, self._in_comment = self._may_quote or not self._in_comment, True
        elif match["wikilink"]:
            self._targets.append(_Target(None, certain=False))
        elif match["ref"]:
            self._ref(urls.trimmed(match["ref"]))
        elif url := match["url"] or (match["href"] if urls.IN_TEXT.match(match["href"] or "") else None):
            self._url(urls.trimmed(url))
        elif match["href"]:
            label, href = match["label"].strip("` "), re.sub(r"^(?:\.\./)+", "", match["href"])
            fragment = href[href.index("#") :] if "#" in href else label[label.index(":") :] if ":" in label else ""
            return self._path(href.partition("#")[0] + fragment, coded=True, also=label.partition(":")[0])
        elif pages := match["pages"] or match["page"]:
            self._locate(match[0], [Locator("", pages=found.lines) for found in _lines(pages)])
        elif match["roman"]:
            self._note.unchecked.append(match[0])
        elif match["lines"]:
            # In a comment, "the L2 cache" is no line.
            if self._in_comment and match[0].startswith("L") and not _BEFORE_A_LINE.search(between):
                return False
            self._locate(match[0], _lines(match["lines"]))
        elif match["same"]:
            self._targets.append(_Target(self._last, certain=True))
        elif match["commit"]:
            self._expect_commit = True
        else:
            return self._name(code.strip() if code else match["word"].rstrip(".:–-"), bool(code), between)
        return True

    def _name(self, text: str, coded: bool, between: str) -> bool:
        joined = bool(_JOINS.fullmatch(between))
        first = not self._targets and not self._outside and not between.strip()
        self._expect_commit &= joined
        if (
            _HASH.fullmatch(text)
            and (coded or not text.isalpha())
            and (self._expect_commit or (first and not self._exists(text) and not text.isdigit()))
        ):
            self._targets.append(_Target(COMMIT + text, certain=True))
            self._locate(text, [Locator("")])
        elif coded and re.fullmatch(f":{_RANGES}", text):
            if _BEFORE_A_PORT.search(between) and text[1:].isdigit() and len(text) > 4:
                return False
            self._locate(text, _lines(text))
        elif coded and urls.IN_TEXT.fullmatch(text) and not self._in_comment:
            self._url(text)
        elif self._path(text, coded):
            self._expect_commit = False
        elif (coded or text.endswith("()")) and self._targets and self._targets[-1].name and _SYMBOL.fullmatch(text):
            if joined and not self._in_comment:
                self._locate(text, [Locator("", symbol=text)])
            else:
                self._targets[-1].guesses.append(text)
        else:
            if not self._targets:
                self._outside.append(text)
            self._may_quote &= not coded
            return False
        return True

    def _path(self, text: str, coded: bool, also: str = "") -> bool:
        # A bare word is a source's name only where the footnote starts, and only code can hold a name with spaces.
        opens = not self._targets and not self._outside
        if len(text) > 1_000 or not (coded or opens or "." in text or "/" in text or self._named):
            return False
        parts = _PATH.fullmatch(text)
        path, lines, symbol, heading = parts.groups() if parts else (text, None, None, None)
        if path != text and self._exists(text):
            path, lines, symbol, heading = text, None, None, None
        name = self._find(path) or (also and self._find(also))
        if not name and (slashed := _SYMBOL_AFTER_SLASH.fullmatch(path)) and not _FILE.fullmatch(slashed[2]):
            path, symbol = slashed.groups()
            name = self._find(path)
        looks_like_a_file = bool(_FILE.fullmatch(path))
        if looks_like_a_file:
            self._recent.append(path)
            self._by_base_name.setdefault(path.rpartition("/")[2], set()).add(path)
        if path.startswith(("/", "~")) and len(path) > 1:
            self._targets.append(_Target(None, certain=False))
        elif name or looks_like_a_file:
            certain = bool(name or lines) or not self._in_comment
            self._targets.append(_Target(name or path, certain, in_comment=self._in_comment))
            self._last = name or path
        else:
            return False
        if lines or symbol or heading:
            self._locate(text, _lines(lines) if lines else [Locator("", symbol=symbol, heading=heading)])
        return True

    def _find(self, path: str) -> str | None:
        """As written; or beside a path named just before; or as the end of one that the page names."""
        if name := stored_name(path, self._exists):
            return name
        if not _FILE.fullmatch(path):
            return None
        for recent in reversed(self._recent):
            folders = recent.split("/")[:-1]
            for depth in range(len(folders), 0, -1):
                if self._exists(beside := "/".join([*folders[:depth], path])):
                    return beside
        longer = [known for known in self._by_base_name.get(path.rpartition("/")[2], ()) if known.endswith(f"/{path}")]
        found = [known for known in longer[:20] if self._exists(known)]
        return found[0] if len(found) == 1 else None

    def _ref(self, ref: str) -> None:
        try:
            locator = read_ref(ref)
        except Malformed as fault:
            self._note.malformed.append(fault)
            return
        self._targets.append(_Target(locator.source, certain=True))
        if locator != Locator(locator.source, locator.version):
            self._locate(ref, [locator])

    def _url(self, url: str) -> None:
        name = urls.url_id(url)
        if name is None:
            self._note.malformed.append(Malformed(f'"{shorten(url)}" is not a URL, or is too long.'))
        elif capture := self._captures.get(name):
            self._targets.append(_Target(capture, certain=True, capture=True))
        elif not self._in_comment or not self._note.locators or not self._contract.proves:
            self._targets.append(_Target(name, certain=True))
            self._locate(url, [Locator("")])

    def _section(self, text: str, position: int) -> int:
        match = _SECTION.match(text, position)
        if not match or not (name := (match["quoted"] or match["number"] or match["named"]).strip(" .:")):
            return position
        is_key = match[0].startswith("`") and _SYMBOL.fullmatch(name)
        self._locate(f"§ {name}", [Locator("", symbol=name) if is_key else Locator("", heading=name)])
        return match.end()

    def _locate(self, written: str, places: list[Locator]) -> None:
        self._may_quote = True
        if not self._targets and self._named and len(self._outside) == 1:
            # One word and then a place: the name of a pin, misspelt.
            self._targets.append(_Target(self._outside[0], certain=True))
        target = self._targets[-1] if self._targets else None
        if target and not self._between.strip(" ,("):
            target.certain = True
        if (places[0].pages or places[0].heading) and target and (other := _ANOTHER_DOCUMENT.search(self._between)):
            self._note.unchecked.append(f"{other[1]} {written}")
            self._targets.append(_Target(None, certain=False))
        elif target is None or target.name is None or not target.certain:
            if not (self._in_comment and self._note.locators):
                self._note.unchecked.append(" ".join([*self._outside[:8], written]))
        elif places[0].pages and self._in_comment and target.located:
            self._may_quote = False
        elif not (target.located and urls.url_id(target.name)):
            target.located = True
            self._note.locators += [replace(place, source=target.name) for place in places]

    def _quote(self, quote: str, between: str) -> None:
        """Only words set out as the evidence are held to the source. Others may be a title, or an old mistake."""
        target = self._targets[-1] if self._targets else None
        set_out = self._may_quote and _LEADS_TO_A_QUOTE.fullmatch(between)
        placed = target is not None and (target.located or target.capture)
        introduced = placed and (not self._in_comment or _INTRODUCES_A_QUOTE.search(between))
        in_the_wiki = target is not None and target.name is not None
        declared = (
            in_the_wiki and not self._note.synthesis and (set_out or introduced) and not _CORRECTION.search(between)
        )
        self._may_quote = bool(declared)
        if not declared and in_the_wiki:
            self._note.unchecked_quotes.append(quote)
        if declared and self._targets and self._targets[-1].capture and not self._targets[-1].located:
            self._locate(quote, [Locator("")])
        locators = self._note.locators
        if declared and locators and quote.strip():
            last = locators[-1]
            # The words may be in any of the places named since the last quote.
            peers = last.peers or tuple(locators[self._unquoted : -1][-20:])
            locators[-1] = replace(
                last, quotes=(*last.quotes, quote.replace('\\"', '"').replace("\\`", "`")), peers=peers
            )
            self._unquoted = len(locators)

    def _finish(self, text: str) -> None:
        note = self._note
        has_places = bool(note.locators)
        for target in self._targets:
            if not target.name or not target.certain or target.located or (target.in_comment and has_places):
                continue
            if target.capture:
                note.locators.append(Locator(target.name))
            elif target.guesses and not target.name.endswith("/"):
                note.locators += [Locator(target.name, symbol=symbol, guessed=True) for symbol in target.guesses]
            elif target.name not in note.unlocated and all(found.source != target.name for found in note.locators):
                note.unlocated.append(target.name)
        if not note.locators and not note.unchecked and (self._targets or self._outside):
            place = _INFORMAL_PLACE.search(re.sub(r'"[^"]*+"|`[^`]*+`', " ", text))
            if place and (self._targets or not note.synthesis):
                note.unchecked.append(f"the {place[0]}")


def _lines(text: str) -> list[Locator]:
    return [Locator("", lines=read_lines(found)) for found in re.findall(_RANGE, text, re.IGNORECASE)]
