"""The subprocess: a document on standard input, its text and layout as JSON on standard output."""

import json
import re
import sys
import unicodedata
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, TooLarge
from pincite._core.model.text import decode, with_lf

_UNWANTED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*+)[\ufffe\x02](?=(\w*))")


def _pdf(data: bytes) -> dict[str, Any]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
        if len(document) > limits.PDF_PAGES:
            raise TooLarge("it", limits.PDF_PAGES, "pages")
        texts = []
        for page in document:
            texts.append(_LIGATURE.sub(_compatible, with_lf(page.get_textpage().get_text_range())).strip())
            page.close()
        labels = [_UNWANTED.sub("", document.get_page_label(index)) for index in range(len(document))]
        outline = [(mark.get_title(), mark.level + 1, mark.get_dest()) for mark in document.get_toc()]
        marks = [(title, level, index) for title, level, to in outline if to and (index := to.get_index()) is not None]
    except pypdfium2.PdfiumError as error:
        raise InvalidInput(f"it is damaged or needs a password ({error})") from None

    hyphenated = set(re.findall(r"(?<!\w)(?=(\w++-\w++))", " ".join(texts).lower()))

    def join(match: re.Match[str]) -> str:
        # A hyphen at a line's end is real if the document has the same word with a hyphen elsewhere.
        return match[1] + "-" * (f"{match[1]}-{match[2]}".lower() in hyphenated or not match[2][:1].isalpha())

    texts = [_UNWANTED.sub("", _BROKEN_WORD.sub(join, text)).replace("\ufffe", "") for text in texts]
    pages, offset = [], 0
    for text in texts:
        pages.append((offset, offset + len(text)))
        offset += len(text) + 2
    headings = []
    for title, level, index in marks:
        title = _UNWANTED.sub("", title).strip()
        words = r"\s+".join(map(re.escape, title.split()))
        if index < len(texts) and (line := re.search(rf"(?im)^(?:[\dA-Z.]+ +)?{words}", texts[index])):
            headings.append((pages[index][0] + line.start(), level, title))
    return {
        "text": "\n\n".join(texts) if any(texts) else "",
        "pages": pages if any(texts) else [(0, 0)] * len(pages),
        "labels": labels if any(labels) else [],
        "headings": sorted(headings),
        "extractor": f"pypdfium2 {version('pypdfium2')}",
    }


def _compatible(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _html(data: bytes, content_type: str) -> dict[str, Any]:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig
    from lxml import etree, html
    from w3lib.encoding import html_to_unicode

    encoding, markup = html_to_unicode(content_type, data, default_encoding="utf-8")
    # Only a page that declares another encoding may be anything but UTF-8.
    decode(data if encoding == "utf-8" else markup.encode(), "it")
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        tree = html.document_fromstring(markup.encode(), parser)
    except etree.ParserError:
        raise InvalidInput("it is empty") from None
    # Cells set side by side would interleave their lines, and no quote would survive that.
    for element in list(tree.iter("table", "tr", "td", "th")):
        if element.tag in ("td", "th") and element.getnext() is not None:
            element.tail = " | "
        element.tag = "div" if element.tag in ("table", "tr") else "span"
    rules = {f"h{level}": [str(level)] for level in range(1, 7)}
    page = Inscriptis(tree, ParserConfig(css=CSS_PROFILES["strict"], display_images=True, annotation_rules=rules))
    text = _UNWANTED.sub(" ", page.get_text())
    headings = []
    for mark in page.get_annotations():
        raw = text[mark.start : mark.end]
        if title := " ".join(raw.split()).strip("*+#¶ ").removesuffix("[edit]"):
            headings.append((mark.end - len(raw.lstrip()), int(mark.metadata), title[:300]))
    return {
        "text": text,
        "headings": sorted(headings),
        "title": _UNWANTED.sub("", " ".join((tree.findtext(".//title") or "").split()))[: limits.TITLE_CHARS] or None,
        "extractor": f"inscriptis {version('inscriptis')}",
    }


def limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limits.EXTRACTION_BYTES,) * 2)


def main(content_type: str) -> None:
    limit_memory()
    data = sys.stdin.buffer.read()
    try:
        result = _pdf(data) if content_type == "application/pdf" else _html(data, content_type)
        if len(result["text"]) > limits.SOURCE_BYTES:
            raise TooLarge("its text", limits.SOURCE_BYTES, "characters")
    except InvalidInput as error:
        result = {"error": str(error).rstrip(".")}
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
