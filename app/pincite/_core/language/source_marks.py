"""The links, marks and lists by which a model points at its sources. They assert nothing."""

import re

from pincite._core.language.statements import statements

_TARGET = r"\(https?://(?:[^\s()]|\([^\s()]*+\)){1,2000}+\)"
_SOURCE_MARK = re.compile(
    rf"\(\[[^\[\]\n]{{1,60}}+\]{_TARGET}\)"  # ([A Site](url))
    rf"|\[[\w-]++(?:\.[\w-]++)++\]{_TARGET}"  # [example.com](url)
    rf"|\[[0-9]{{1,3}}\](?:{_TARGET})?"
    r"|【[0-9:]++†[^【】\n]*+】|\ue200[^\ue200\ue201\n]*+\ue201"  # what OpenAI's API sometimes fails to take out
)
_SOURCES = (
    r"(?:sources?|references?|citations?|footnotes|quellen?|fuentes?|font[ei]s?|bronnen|références|источники?"
    r"|(?:资料)?来源|参考(?:资料|文献)?|出典|출처)"
)
_LABEL = re.compile(rf"[\W_]*+{_SOURCES}[\W_]*+", re.IGNORECASE)
_POINTER = re.compile(
    rf"\((?:see|cf\.|{_SOURCES} ?[:：])\s(?:[^()]|\([^()]{{0,2000}}+\)){{1,200}}+\)|^[\W_]*+{_SOURCES}[*_ ]*+[:：].*+",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"\s*+(?:[-*] )?\[\^?[0-9]{1,3}\]:?\s")
_LISTED = re.compile(r"\s*+(?:[-*•]|[0-9]{1,3}[.)])\s")


def masked_with(character: str, text: str) -> str:
    """Replace each character of each mark with `character`, so that offsets hold."""
    return _SOURCE_MARK.sub(lambda mark: character * len(mark[0]), text)


def without_pointers(sentence: str) -> str:
    """Remove "(see policy.md, line 3)" and "Source: policy.md", but keep any statement in them."""
    return "" if _LABEL.fullmatch(sentence) else _POINTER.sub(lambda found: statements(found[0]), sentence)


def start_of_list(lines: list[str]) -> int:
    """Return the position of the line at which a closing list of sources starts, or else the number of lines."""
    first = end = len(lines)
    while first and (not (line := lines[first - 1]).strip() or _NUMBERED.match(line) or _LISTED.match(line)):
        first -= 1
    if first > 1 and _LABEL.fullmatch(lines[first - 1]):
        return first - 1
    while end > max(first, 1) and (not lines[end - 1].strip() or _names_a_source(lines[end - 1])):
        end -= 1
    return end


def _names_a_source(line: str) -> bool:
    """Return whether the line is `[1] policy.md`. Several words that end as a sentence does are a sentence."""
    number = _NUMBERED.match(line)
    if not number:
        return False
    rest = line[number.end() :].strip()
    return ":" in number[0] or not rest.endswith((".", "。")) or (rest.isascii() and " " not in rest)
