"""The main job on SciFact, over REST. Exits with status 1 if any check fails.

    python bench/main_job.py DATA

DATA holds scifact/corpus.jsonl ({_id, title, sentences}) and support/scifact.jsonl
({id, claim, doc_id, label, supporting_lines}).
"""

import argparse
import json
import sys
from pathlib import Path

import psycopg
from harness import pincite, rows, scratch_store, served, timed, wait_for_vectors

BREAKS = [
    ("source-missing", "{doc}-x:1"),
    ("citation-malformed", "{doc}:START-END"),
    ("range-impossible", "{doc}:0"),
    ("range-impossible", "{doc}:8-3"),
]
failures = []


def report(label, count, total, least=1.0):
    line = f"{label}: {count:,} of {total:,}"
    if count < least * total or not total:
        failures.append(label)
        line += "  FAILED"
    print(line, flush=True)


def page_of(claim):
    return f"{claim['claim']} ^[{claim['doc_id']}:{', '.join(str(line + 1) for line in claim['supporting_lines'])}]\n"


def stored_rows():
    tables = ("documents", "revisions", "claims", "citations", "spans", "entries")
    with psycopg.connect(pincite("db", "url")) as connection:
        return [connection.execute(f"SELECT count(*) FROM pincite.{table}").fetchone()[0] for table in tables]


def search(client, query, **options):
    return client.post("/search", json={"query": query, **options}).raise_for_status().json()["hits"]


def write_pages(client, claims):
    with timed("pages written"):
        replies = [client.put(f"/pages/{claim['id']}", content=page_of(claim)) for claim in claims]
    # The support rules may refuse a few of these paraphrases, and doubt some more.
    landed = [(claim, reply) for claim, reply in zip(claims, replies, strict=True) if reply.status_code == 201]
    verified = [claim for claim, reply in landed if reply.json()["status"] == "verified"]
    report("pages that landed", len(landed), len(claims), least=0.98)
    report("pages verified", len(verified), len(claims), least=0.9)

    before, right = stored_rows(), 0
    for claim in claims:
        for rule, marker in BREAKS:
            page = f"{page_of(claim)}\nIt is so. ^[{marker.format(doc=claim['doc_id'])}]"
            reply = client.put("/pages/broken", content=page)
            right += reply.status_code == 422 and rule in {finding["rule"] for finding in reply.json()["findings"]}
    report("broken copies refused under the right rule", right, len(claims) * len(BREAKS))
    report(
        "tables in which they left no row", sum(a == b for a, b in zip(before, stored_rows(), strict=True)), len(before)
    )
    return verified


def record(client, doc, line):
    claims = [{"text": doc["sentences"][line], "support": {"chunks": [f"doc://{doc['_id']}#L{line + 1}"]}}]
    body = {"question": doc["title"], "answer": claims[0]["text"], "claims": claims}
    return client.post("/answers", json=body).raise_for_status().json()["id"]


def retract(client, corpus, doomed):
    doc = corpus[doomed]
    citing = {record(client, doc, line) for line in range(len(doc["sentences"]))}
    others = [record(client, other, 0) for other in list(corpus.values())[:200] if other is not doc]
    client.put("/pages/on-the-paper", content=f"{doc['sentences'][0]} ^[{doomed}:1]").raise_for_status()
    wait_for_vectors(client)
    asked = [(query, mode) for query in (doc["title"], *doc["sentences"]) for mode in ("hybrid", "bm25", "dense")]

    def serving():
        results = (
            search(client, query, mode=mode, limit=100, include=["stale", "unverified"]) for query, mode in asked
        )
        return sum(any(c["source_id"] == doomed for hit in hits for c in hit["citations"]) for hits in results)

    report(f"searches that serve {doomed} before", serving(), len(asked))
    client.post("/retractions", json={"source": doomed, "reason": "Retracted by its journal."}).raise_for_status()
    report("searches that do not serve it after", len(asked) - serving(), len(asked))
    audited = json.loads(pincite("sql", "SELECT answer_id FROM audit.answers_citing_retracted", "--format", "json"))
    listed = {row["answer_id"] for row in audited}
    report("answers that cited it and are listed", len(citing & listed), len(citing))
    report("other answers that are not listed", len(others) - len(listed - citing), len(others))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--retract", default="10546779", help="the document to retract")
    arguments = parser.parse_args()
    corpus = {row["_id"]: row for row in rows(arguments.data / "scifact/corpus.jsonl")}
    claims = [row for row in rows(arguments.data / "support/scifact.jsonl") if row["label"] == "supported"]
    sources = [{"id": key, "title": row["title"], "text": "\n".join(row["sentences"])} for key, row in corpus.items()]

    with scratch_store(), served("scifact") as client:
        with timed(f"{len(sources):,} sources stored"):
            for start in range(0, len(sources), 1000):
                client.post("/sources", json={"sources": sources[start : start + 1000]}).raise_for_status()
        with timed("vectors made"):
            wait_for_vectors(client)
        claims = write_pages(client, claims)
        wait_for_vectors(client)
        with timed("hybrid searches"):
            ranks = [[hit["page"] for hit in search(client, claim["claim"])] for claim in claims]
        report(
            "claims found in the first 10", sum(c["id"] in r for c, r in zip(claims, ranks, strict=True)), len(claims)
        )
        retract(client, corpus, arguments.retract)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
