"""How often `ask` answers and refuses, with the embedder and by keyword alone.

python bench/ask.py scifact BEIR_FOLDER FM2_FILE [--wiki NAME]
python bench/ask.py wikipedia FM2_FILE
python bench/ask.py squad SQUAD_FILE [--language german]

The verdict is read from search, which `ask` shares. Its constants were chosen on the even-numbered questions, so the
odd-numbered ones are reported apart.
"""

import argparse
import json
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import mean, quantiles

import beir
from harness import BENCH, WITHOUT_JUDGE, rows, scratch_store

from pincite._core.inputs.sources import SourceInput
from pincite._schemas.ask import AskInput
from pincite._schemas.retraction import RetractionInput
from pincite._schemas.search import SearchInput
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin
from pincite._store.ask import asking
from pincite._store.retraction import retractions
from pincite._store.search import upkeep, vectors
from pincite._store.search.query import search
from pincite._store.settings import Settings
from pincite._store.sources import sources, uploads
from pincite._store.store import Store


class Bench:
    def __init__(self, store, language):
        self.store, self.language, self.wikis = store, language, 0
        self.modes = ("hybrid", "bm25") if store.embedder.settings else ("bm25",)

    def wiki(self, documents):
        self.wikis += 1
        name = f"ask{self.wikis}"
        wiki_admin.put(self.store, BENCH, name, WikiInput(language=self.language, **WITHOUT_JUDGE))
        for batch in uploads.batches(SourceInput(**document).upload() for document in documents):
            uploads.put(self.store, BENCH, name, batch)
        upkeep.merge(self.store, name)
        if self.store.embedder.settings:
            list(vectors.drain(self.store, name))
        return name

    def report(self, label, cases, answered, halves=True):
        """`cases` are a wiki and a question each. Returns the best cosine of each."""
        figures, cosines = [], []
        for mode in self.modes:
            found = [
                search(self.store, BENCH, wiki, SearchInput(query=text, mode=mode, limit=5)) for wiki, text in cases
            ]
            if wrong := next((results for results in found if results.mode != mode), None):
                raise SystemExit(wrong.notices[0])
            right = [results.sufficient == answered for results in found]
            figures.append(f"{mode} {mean(right):.1%}" + f" (odd {mean(right[1::2]):.1%})" * halves)
            cosines = cosines or [max((hit.scores.dense or 0 for hit in own.hits), default=0) for own in found]
        print(f"{label}, {len(cases):,}: {'answered' if answered else 'refused'}", ", ".join(figures), flush=True)
        return cosines

    def scifact(self, given):
        documents, queries = beir.load(given.folder)
        wiki = given.wiki or self.wiki(documents)
        cosines = self.report("Its queries", [(wiki, text) for text, _ in queries], True)
        self.report("Off-topic claims", [(wiki, row["claim"]) for row in rows(given.fm2)], False)
        gone = {source for _, gains in queries[1::2] for source in gains}
        hard = [(wiki, text) for text, _ in queries[1::2]]
        rest = [(wiki, text) for text, gains in queries if not gone & gains.keys()]
        withdrawals = [RetractionInput(source=source, reason="bench") for source in sorted(gone)]
        for withdrawal in withdrawals:
            retractions.retract(self.store, BENCH, wiki, withdrawal)
        left = self.report(f"Odd queries, their {len(gone)} documents retracted", hard, False, halves=False)
        self.report("Queries whose documents stand meanwhile", rest, True, halves=False)
        if "hybrid" in self.modes:
            threshold = quantiles(cosines, n=100)[12]
            print(f"A cosine threshold that answers 87% refuses {mean(cosine < threshold for cosine in left):.1%}")
        for withdrawal in withdrawals:
            retractions.reinstate(self.store, BENCH, wiki, withdrawal)
            sources.archive(self.store, BENCH, wiki, withdrawal.source)
        self.report("Odd queries, their documents archived", hard, False, halves=False)

    def wikipedia(self, given):
        """An article is all the evidence that the file has from it."""
        claims, articles = rows(given.fm2), defaultdict(dict)
        for row in claims:
            articles[row["title"]] |= dict.fromkeys(row["evidence"])
        kept = sorted(articles)[::2]
        wiki = self.wiki({"id": str(n), "title": t, "text": "\n".join(articles[t])} for n, t in enumerate(kept))
        for stored, label in ((True, f"Claims on {len(kept)} stored articles"), (False, "Claims on the others")):
            self.report(label, [(wiki, row["claim"]) for row in claims if (row["title"] in kept) == stored], stored)

    def squad(self, given):
        """Every other article is stored, a source for each paragraph. Two questions are taken from each."""
        articles = [article["paragraphs"] for article in json.loads(given.file.read_bytes())["data"]]
        stored, others = ([paragraph for own in articles[half::2] for paragraph in own] for half in (0, 1))

        def store(paragraphs):
            return self.wiki({"id": str(n), "text": own["context"]} for n, own in enumerate(paragraphs))

        def cases(wiki, paragraphs):
            return [(wiki, item["question"]) for own in paragraphs for item in own["qas"][:2]]

        wiki = store(stored)
        self.report(f"On {len(stored)} stored paragraphs", cases(wiki, stored), True)
        self.report("On other articles", cases(wiki, others), False)
        on, near, off = [], [], []
        for first in range(0, len(articles) - 5, 6):
            own = articles[first : first + 6 : 2]
            small = store(article[0] for article in own)
            on += cases(small, (article[0] for article in own))
            near += cases(small, (paragraph for article in own for paragraph in article[1:]))
            off += cases(small, (paragraph for article in articles[first + 1 : first + 6 : 2] for paragraph in article))
        self.report("Wikis of three paragraphs: on those", on, True, halves=False)
        self.report("  on other paragraphs of their articles", near, False, halves=False)
        self.report("  on other articles", off, False, halves=False)
        self.quotes(wiki, [own["qas"][-1] for own in stored])

    def quotes(self, wiki, items):
        replies = [asking.ask(self.store, BENCH, wiki, AskInput(question=item["question"])) for item in items]
        given = [(reply, item) for reply, item in zip(replies, items, strict=True) if not reply.refused]
        holds = mean(item["answers"][0]["text"] in reply.answer for reply, item in given)
        size, dropped = mean(len(reply.claims) for reply, _ in given), sum(len(reply.dropped) for reply in replies)
        print(f"Of {len(given)} answers, {holds:.1%} hold the marked words, in {size:.1f} claims; {dropped} dropped")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.set_defaults(wiki=None, language="english")
    checks = parser.add_subparsers(dest="check", required=True)
    scifact, wikipedia, squad = map(checks.add_parser, ("scifact", "wikipedia", "squad"))
    scifact.add_argument("folder", type=Path)
    scifact.add_argument("--wiki", help="One in your store that has the corpus. Use a copy: its sources get archived.")
    for check in (scifact, wikipedia):
        check.add_argument("fm2", type=Path)
    squad.add_argument("file", type=Path)
    squad.add_argument("--language", default="english")
    given = parser.parse_args()
    with nullcontext() if given.wiki else scratch_store(), Store(Settings.from_environment()) as store:
        getattr(Bench(store, given.language), given.check)(given)


if __name__ == "__main__":
    main()
