"""Times a new version of one source that many pages cite, beside the same update of a source that none cite.

python bench/source_update.py [--pages 10000]
"""

import argparse
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

from harness import scratch_store, served, timed

LINES = 2_000


def update(client, name, lines):
    start = time.perf_counter()
    reply = client.put(f"/sources/{name}", content="\n".join(lines)).raise_for_status().json()
    return time.perf_counter() - start, reply


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=10_000)
    pages = parser.parse_args().pages
    os.environ["PINCITE_EMBEDDER"] = "none"
    rng = random.Random(0)
    lines = [f"Clause {number} sets a limit of {rng.randint(1, 999)} units." for number in range(LINES)]
    cited = [(first := rng.randrange(LINES - 3), first + rng.randrange(3)) for _ in range(pages)]
    edited = set(rng.sample(range(LINES), LINES // 20))
    changed = [
        "A new preface.",
        *(f"{line} Not any more." if number in edited else line for number, line in enumerate(lines)),
    ]

    with scratch_store(), served("update") as client:
        for name in ("cited.md", "uncited.md"):
            update(client, name, lines)

        def write(number):
            first, last = cited[number]
            page = f"{lines[first]} ^[cited.md:{first + 1}-{last + 1}]"
            client.put(f"/pages/p{number}", content=page).raise_for_status()

        with timed(f"{pages:,} pages written"), ThreadPoolExecutor(2) as pool:
            list(pool.map(write, range(pages)))
        plain, _ = update(client, "uncited.md", changed)
        seconds, reply = update(client, "cited.md", changed)
    expected = sum(not edited.isdisjoint(range(first, last + 1)) for first, last in cited)
    print(f"{len(set(cited)):,} distinct spans; {reply['reanchored']:,} citations hold, {reply['stale']:,} are stale")
    print(f"citations whose lines were edited: {expected:,}")
    print(f"update: {seconds:.2f} s, against {plain:.2f} s with no citations ({seconds / plain:.0f} times)")
    raise SystemExit((reply["stale"], reply["reanchored"]) != (expected, pages - expected))


if __name__ == "__main__":
    main()
