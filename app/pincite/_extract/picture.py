"""The subprocess that draws a PDF's page: a line of JSON and the file on standard input, a PNG on standard output."""

import json
import sys

import pypdfium2
from PIL import Image, ImageChops, ImageDraw
from rapidfuzz.distance import Levenshtein

from pincite._extract.worker import limit_memory

_WIDTH, _MOST_HEIGHT = 1_400, 4_000
_HIGHLIGHT = (255, 226, 122)


def _characters(drawn: str, text: str, start: int, end: int) -> tuple[int, int]:
    """Return the range of the page's characters for a part of its text, which has lost ligatures and hyphens."""
    same = [
        (block.b + max(0, start - block.a), block.b + min(block.size, end - block.a))
        for block in Levenshtein.opcodes(text, drawn, score_hint=64).as_matching_blocks()
        if block.size and block.a < end and start < block.a + block.size
    ]
    return (same[0][0], same[-1][1]) if same else (0, 0)


def main() -> None:
    limit_memory()
    number, text, start, end = json.loads(sys.stdin.buffer.readline())
    page = pypdfium2.PdfDocument(sys.stdin.buffer.read())[number - 1]
    bitmap = page.render(scale=min(_WIDTH / page.get_width(), _MOST_HEIGHT / page.get_height()))
    image, letters = bitmap.to_pil().convert("RGB"), page.get_textpage()
    codes = (pypdfium2.raw.FPDFText_GetUnicode(letters, index) for index in range(letters.count_chars()))
    first, last = _characters("".join(chr(min(code, sys.maxunicode)) for code in codes), text, start, end)
    ink, place = Image.new("RGB", image.size, "white"), bitmap.get_posconv(page).to_bitmap
    for index in range(letters.count_rects(first, last - first) if first < last else 0):
        left, bottom, right, top = letters.get_rect(index)
        xs, ys = zip(place(left - 1.5, bottom - 1.5), place(right + 1.5, top + 1.5), strict=True)
        ImageDraw.Draw(ink).rectangle((min(xs), min(ys), max(xs), max(ys)), _HIGHLIGHT)
    ImageChops.multiply(image, ink).save(sys.stdout.buffer, "PNG", compress_level=3)


if __name__ == "__main__":
    main()
