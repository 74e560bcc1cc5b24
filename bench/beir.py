"""A BEIR-format folder: corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/test.tsv."""

import csv
import math
from collections import defaultdict

from harness import rows


def judgments(folder):
    path = next(path for name in ("qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv") if (path := folder / name).exists())
    gains = defaultdict(dict)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.reader(file, delimiter="\t"):
            if len(row) >= 3 and row[-1].strip().isdigit() and int(row[-1]):
                gains[row[0]][row[-2]] = int(row[-1])
    return gains


def load(folder):
    """The documents, and each judged query with its gains by document."""
    gains = judgments(folder)
    queries = [(row["text"], gains[key]) for row in rows(folder / "queries.jsonl") if (key := str(row["_id"])) in gains]
    documents = [
        {"id": str(row["_id"]), "title": (row.get("title") or "")[:2000] or None, "text": text}
        for row in rows(folder / "corpus.jsonl")
        if (text := row["text"].strip() or (row.get("title") or "").strip())
    ]
    return documents, queries


def ndcg(ranking, gains, depth=10):
    def discounted(values):
        return sum(value / math.log2(rank + 2) for rank, value in enumerate(values[:depth]))

    ranking = list(dict.fromkeys(ranking))
    return discounted([gains.get(name, 0) for name in ranking]) / discounted(sorted(gains.values(), reverse=True))
