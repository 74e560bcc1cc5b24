"""How well quotes are found in real PDFs and HTML. Needs poppler's pdftotext.

    python bench/quotes.py FOLDER

Quotes of 12 words are drawn from another extractor's text (pdftotext, or lxml's paragraphs), as a reader would copy
them, and are looked for on the page that they came from. Each is then tried again with one word changed.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

from lxml import html

from pincite._core.contracts import contract_named
from pincite._core.locating.indexes import find_quote
from pincite._core.locating.places import find_place
from pincite._core.model.refs import Locator
from pincite._extract.uploads import Reader


def prose(path):
    """Runs of text, each with its page."""
    if path.suffix == ".pdf":
        pages = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout.split("\f")
        return [((number, number), run) for number, page in enumerate(pages, 1) for run in page.split("\n\n")]
    tree = html.fromstring(path.read_text(encoding="utf-8"))
    return [(None, paragraph.text_content()) for paragraph in tree.iter("p") if not paragraph.findall(".//math")]


def main(folder):
    rng = random.Random(0)
    for path in sorted(path for path in folder.iterdir() if path.suffix in (".pdf", ".html")):
        version = Reader(contract_named("source-files")).read(path.name, path.read_bytes()).as_version()
        sentences = [(page, found.split()) for page, run in prose(path) for found in re.findall(r"[A-Z][^.]+\.", run)]
        sentences = [(page, words) for page, words in sentences if 12 <= len(words) <= 60]
        chosen = rng.sample(sentences, min(100, len(sentences)))
        true = false = 0
        for page, words in chosen:
            start = rng.randrange(len(words) - 11)
            quote, within = words[start : start + 12], find_place(Locator(path.name, pages=page), version)
            true += bool(find_quote(version, " ".join(quote), within))
            quote[rng.randrange(12)] = "never"
            false += bool(find_quote(version, " ".join(quote)))
        print(
            f"{path.name}: {len(version.text.value):,} characters; found {true} of {len(chosen)}, and {false} altered"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
