"""What the log adds to a write, with 16 clients over REST.

    python bench/log_speed.py BEIR_FOLDER

Rounds with and without the log take turns on one server. Without it, its triggers are off, so nothing is queued
or entered. A round ends only when a checkpoint covers all its writes, so entering them counts too.
"""

import argparse
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import psycopg
from gate_speed import corpus, page
from harness import pincite, scratch_store, served

CLIENTS = 16


def switch_log(owner, is_on):
    action = "ENABLE" if is_on else "DISABLE"
    for (table,) in owner.execute("SELECT name FROM pincite.logged_tables").fetchall():
        owner.execute(f"ALTER TABLE pincite.{table} {action} TRIGGER a_leaf_is_queued")


def leaves(client):
    return int(client.get("/checkpoint").raise_for_status().text.split()[1])


def compare(client, owner, label, write, writes, rounds):
    seconds = {True: [], False: []}
    with ThreadPoolExecutor(CLIENTS) as pool:
        for number in range(rounds + 1):
            for is_on in (True, False) if number % 2 else (False, True):
                switch_log(owner, is_on)
                before, start = leaves(client), time.perf_counter()
                list(pool.map(lambda place: write(place).raise_for_status(), range(writes)))
                assert leaves(client) - before == (writes if is_on else 0)
                if number:  # the first warms up
                    seconds[is_on].append(time.perf_counter() - start)
    ratios = sorted(on / off for on, off in zip(seconds[True], seconds[False], strict=True))
    on, off = (writes * rounds / sum(seconds[is_on]) for is_on in (True, False))
    print(f"{label}: {on:.0f} a second with the log, {off:.0f} without. Ratio of times: {off / on:.3f}", end=" ")
    print(f"(rounds: median {statistics.median(ratios):.3f}, {ratios[0]:.2f} to {ratios[-1]:.2f})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--writes", type=int, default=200, help="in each round")
    parser.add_argument("--rounds", type=int, default=8)
    arguments = parser.parse_args()
    lines, _ = corpus(arguments.folder, 300)
    drafts = [page(lines, random.Random(seed)) for seed in range(arguments.writes)]
    cited = [(source, own[0]) for source, own in lines.items()]
    numbers = count()
    os.environ |= {"PINCITE_EMBEDDER": "none", "PINCITE_RATE_LIMIT": "0"}
    with scratch_store(), served("load") as client:
        batch = [{"id": source, "text": "\n".join(own)} for source, own in lines.items()]
        client.post("/sources", json={"sources": batch}).raise_for_status()

        def write_page(place):
            return client.put(f"/pages/p{next(numbers)}", content=drafts[place])

        def record_answer(place):
            source, text = cited[place % len(cited)]
            answer = {"answer": f"{text} [1]", "refs": [f"doc://{source}#L1"], "question": "What?", "shown": True}
            return client.post("/answers", json=answer)

        with psycopg.connect(pincite("db", "url", "--owner"), autocommit=True) as owner:
            compare(client, owner, "pages of 20 claims", write_page, arguments.writes, arguments.rounds)
            compare(client, owner, "answers of one claim", record_answer, arguments.writes, arguments.rounds)


if __name__ == "__main__":
    main()
