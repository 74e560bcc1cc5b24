"""Which sentences of an answer assert something. Greetings, questions and "I don't know" do not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pincite._core import limits
from pincite._core.blocks import Block, parse_blocks
from pincite._core.draft import Place
from pincite._core.errors import TooLarge
from pincite._core.inline import MARK, scan
from pincite._core.sentences import split_sentences
from pincite._core.source_marks import masked_with
from pincite._core.text import BOM, Text, with_lf

_EVIDENCE = (
    r"(?:the |these |your |my |our )?(?:(?:available|provided|retrieved|given|cited) )?"
    r"(?:sources?|documents?|documentation|context|evidence|records?|information|passages?|text|wiki|knowledge base)"
    r"(?: (?:provided|available|given|(?:that )?i (?:have|found)))?"
)
_NOT = r"(?: not|n't|not)"
# These speak for the whole of their clause: "I don't know whether it was signed".
_OPENS_AN_ASIDE = (
    rf"(?:i|we)(?: really| simply)? (?:do{_NOT} (?:know|have|see)|have no (?:idea|information|way|evidence|record)"
    rf"|(?:ca|can|could|did){_NOT} (?:find|answer|say|tell|confirm|verify|determine|help|locate|be sure|provide)"
    r"|(?:found|see) no(?:thing)?|hope|apologi[sz]e for|(?:would|will) be (?:happy|glad))"
    rf"|i(?:'m| am| was)(?:{_NOT} (?:sure|certain|able|aware)| unsure| unable| uncertain| (?:happy|glad|here) to)"
    r"|i'?d be (?:happy|glad)|(?:i'?ll|i can|let me) (?:help|check|explain|look|try|summari[sz]e)"
    rf"|{_EVIDENCE} (?:do|does|did){_NOT} (?:say|mention|cover|contain|specify|state|address|include|provide|answer)"
    rf"|{_EVIDENCE} (?:says? nothing|(?:is|are) (?:silent|not enough|insufficient))"
    r"|there(?: is|'s) (?:not enough|insufficient|no) information"
    r"|(?:it is|it's|that is) (?:unclear|not clear) (?:from|whether)|not (?:sure|enough information)"
    r"|(?:please )?(?:let (?:me|us) know|feel free|don't hesitate|do not hesitate)"
    r"|if (?:you (?:have|need) (?:any|more|further|other)|you(?:'d| would) like|there(?:'s| is) anything)"
    r"|hope (?:this|that|it) |thanks? (?:you )?(?:\w+ ){0,2}for|sorry (?:for|about)|(?:happy|glad) to|glad (?:i|you)"
    r"|ich weiß (?:es |das )?nicht|je ne sais pas|no lo sé|no sé|non lo so|não sei|(?:я )?не знаю"
    r"|我不知道|我不确定|我无法"
)
_COURTESY = (
    r"(?:hi|hello|hey|dear|greetings|welcome|good (?:morning|afternoon|evening|day))(?: there| again| all| \w+)?"
    r"|yes|no|sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|well|indeed|correct|please|just ask"
    r"|thanks?(?: you)?(?: again| a lot| (?:so|very) much)?|many thanks|(?:i'm |i am )?(?:so )?(?:sorry|afraid)"
    r"|(?:my )?apologies|i apologi[sz]e|unfortunately|honestly|you're welcome|no (?:problem|idea)|unknown"
    r"|(?:that(?:'s| is) an? |what an? )?(?:great|good|excellent|interesting) (?:question|news)|good luck|cheers"
    r"|have a (?:\w+ ){1,2}(?:day|evening|weekend)|(?:best |kind |warm )?regards|best wishes|(?:good)?bye|take care"
    r"|in (?:short|summary|brief|conclusion)|to (?:sum up|summari[sz]e|answer your question)"
    r"|here(?:'s| is| are) (?:what (?:i|the \w+) \w+|(?:the|an?|your) (?:\w+ )?(?:answer|summary|details|overview))"
    rf"|(?:according to|based on|from) {_EVIDENCE}|(?:that|this) is all i (?:found|know)"
    r"|hallo|guten (?:tag|morgen)|danke|ja|nein|leider|bonjour|merci|oui|non|hola|gracias|sí|ciao|olá|привет"
    r"|спасибо|да|нет|你好|您好|谢谢|抱歉|是的|こんにちは|ありがとうございます"
    r"|はい|いいえ|[わ分]かりません|안녕하세요|감사합니다|모르겠습니다"
)
_ASIDE = re.compile(rf"\W*+(?:(?:and|so|sorry|i'm afraid) )?(?:{_OPENS_AN_ASIDE})", re.IGNORECASE)
_COURTEOUS = re.compile(rf"\W*+(?:{_COURTESY})\W*+", re.IGNORECASE)
_TURN = re.compile(r"[;；—]|\s–\s|\b(?:but|however|although|though|because|aber|mais|pero)\b|但是", re.IGNORECASE)
_PAUSE = re.compile(r"(?<=[,:!，、：])(?![0-9])")
_QUESTION = re.compile(r"[?？؟][^\w.]*+$")
_LEAD_IN = re.compile(r"[:：][\s*_]*+$")
_SOURCES_LABEL = re.compile(r"[\W_]*+(?:sources?|references?|citations?|footnotes)[\W_]*+", re.IGNORECASE)
_LISTED_SOURCE = re.compile(r"\s*+(?:[-*] )?\[\^?[0-9]{1,3}\]:?\s")
_ORDINAL = re.compile(r"[*_]*+(?:[Ss]tep )?[0-9]{1,3}(?:\.[0-9]{1,3})*+\.[*_]*+")
_LISTED = re.compile(r"\s*+(?:[-*]|[0-9]{1,3}[.)])\s")


def asserted(sentence: str) -> str:
    """What is left of the sentence without its courtesies and disclaimers. Empty if it asserts nothing."""
    if _QUESTION.search(sentence[-20:]):
        return ""
    kept: list[str] = []
    for part in _TURN.split(sentence.replace("’", "'")):
        clauses = []
        for clause in _PAUSE.split(part):
            if _ASIDE.match(clause):
                break
            if not _COURTEOUS.fullmatch(clause):
                clauses.append(clause)
        kept.append("".join(clauses).strip())
    return "; ".join(part for part in kept if re.search(r"[^\W_]", part))


def prose_of(answer: str) -> Text:
    """With LF line ends, and without the list of sources that a model may put at the end."""
    lines = with_lf(answer.removeprefix(BOM)).split("\n")
    end = len(lines)
    while end and (not lines[end - 1].strip() or _LISTED_SOURCE.match(lines[end - 1]) or _LISTED.match(lines[end - 1])):
        end -= 1
    if end > 1 and _SOURCES_LABEL.fullmatch(lines[end - 1]):
        return Text("\n".join(lines[: end - 1]))
    # With no label above it, a line that ends as a sentence does is one.
    while len(lines) > max(end, 1) and (not lines[-1].strip() or _is_listed_source(lines[-1])):
        lines.pop()
    return Text("\n".join(lines))


def _is_listed_source(line: str) -> bool:
    return bool(_LISTED_SOURCE.match(line)) and not line.rstrip().endswith((".", "。"))


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """Without its marks."""
    asserts: str
    place: Place
    span: tuple[int, int]
    """Into the answer as it was sent."""


def sentences(answer: str) -> list[Sentence]:
    """Each sentence, list item and table row. Code, table headers, titles and lead-ins are layout."""
    prose, original = prose_of(answer), Text(answer)

    def offset(block: Block, position: int) -> int:
        line, column = prose.place(block.offset(position))
        return original.line_start(line) + column - 1

    found: list[Sentence] = []
    for block, introduces in _leaves(parse_blocks(prose)):
        masked = _masked(block.content)
        pieces = [(0, len(masked))] if block.kind == "row" else split_sentences(masked)
        if len(pieces) > 1 and _ORDINAL.fullmatch(masked, *pieces[0]):
            del pieces[0]  # as in `### 1. Refunds`
        for start, end in pieces:
            text = _without_marks(block.content[start:end], masked[start:end])
            is_layout = (introduces and end == pieces[-1][1] and _LEAD_IN.search(text[-20:])) or _is_title(block, text)
            asserts = "" if is_layout or _SOURCES_LABEL.fullmatch(text) else asserted(text)
            span = offset(block, start), offset(block, end - 1) + 1
            found.append(Sentence(text, asserts, prose.place(block.offset(start)), span))
        if len(found) > 2 * limits.CLAIMS:
            raise TooLarge("The answer", 2 * limits.CLAIMS, "sentences")
    return found


def _masked(text: str) -> str:
    return masked_with(MARK, scan(text, numbered=True).masked)


def _without_marks(text: str, masked: str) -> str:
    kept = (text[slice(*run.span())] for run in re.finditer(f"[^{MARK}]+", masked))
    return " ".join("".join(kept).split())


def unmarked(text: str) -> str:
    """As `sentences` would give it."""
    return _without_marks(text, _masked(text))


def _is_title(block: Block, text: str) -> bool:
    is_bold = bool(re.fullmatch(r"(\*\*|__)[^*_]{1,80}\1:?", block.content))
    return (block.kind == "heading" or is_bold) and not text.rstrip("*_").endswith((".", "。"))


def _leaves(blocks: list[Block]) -> Iterator[tuple[Block, bool]]:
    """Also says whether another block follows it."""
    for position, block in enumerate(blocks):
        if block.children:
            yield from _leaves(block.children[1:] if block.kind == "table" else block.children)
        elif block.kind != "code" and block.content.strip():
            yield block, position + 1 < len(blocks)
