"""Times each screen of the web app on a large wiki, beside the same screen of a wiki a hundredth of its size.

python bench/web_speed.py [--pages 10000]
"""

import argparse
import os
import re
import statistics
import time

from fastapi.testclient import TestClient
from harness import BENCH, WITHOUT_JUDGE, scratch_store, timed

from pincite._app.server import create_app
from pincite._core.inputs.sources import SourceInput
from pincite._schemas.retraction import RetractionInput
from pincite._schemas.tokens import TokenInput
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin
from pincite._store.access import tokens
from pincite._store.documents import pages
from pincite._store.retraction import retractions
from pincite._store.search import upkeep
from pincite._store.settings import Settings
from pincite._store.sources import uploads
from pincite._store.store import Store

CLAIMS, PAGES_PER_SOURCE = 10, 10
SCREENS = [
    "",
    "/pages",
    "/pages?q=no such title",
    "/pages/p50",
    "/pages/p50?cite=1",
    "/pages/p0",
    "/backlinks/p0",
    "/history/p50",
    "/sources",
    "/dependents/s5.md",
    "/search?q=clause 5 of act 5",
    "/stale",
    "/repin/p10",
    "/audits/pages-citing-retracted",
    "/audits/stale-claims",
    "/audits/unverified-claims",
    "/audits/events",
]


def fill(store, wiki, size):
    """Each page links to the first and to its neighbour. Of the sources, 5% then change and 1% are retracted."""

    def clause(act, number):
        return f"Clause {number} of act {act} sets a limit of {100 + number} units."

    def put(acts, edit=str):
        texts = {f"s{act}.md": "\n".join(edit(clause(act, number)) for number in range(CLAIMS)) for act in acts}
        for batch in uploads.batches(SourceInput(id=name, text=text).upload() for name, text in texts.items()):
            uploads.put(store, BENCH, wiki, batch)

    wiki_admin.put(store, BENCH, wiki, WikiInput(**WITHOUT_JUDGE))
    acts = range(size // PAGES_PER_SOURCE)
    put(acts)
    for page in range(size):
        act = page // PAGES_PER_SOURCE
        claims = "\n".join(f"{clause(act, number)} ^[s{act}.md:{number + 1}]" for number in range(CLAIMS))
        body = f"# Topic {page}\n\n{claims}\n\nSee [[p0]] and [[Topic {max(0, page - 1)}]].\n"
        pages.put(store, BENCH, wiki, f"p{page}", body.encode())
    put(acts[1::20], lambda line: line.replace("103 units", "130 units"))
    for act in acts[2::100]:
        retractions.retract(store, BENCH, wiki, RetractionInput(source=f"s{act}.md", reason="Withdrawn."))
    upkeep.merge(store, wiki)  # as a server does in the background


def report(store):
    browser = TestClient(create_app(store))
    csrf = re.search(r'name="csrf" value="(\w+)"', browser.get("/sign-in").text)[1]
    browser.post(
        "/sign-in", data={"csrf": csrf, "token": tokens.issue(store, BENCH, TokenInput(role="reviewer")).token}
    )

    def milliseconds(address):
        start = time.perf_counter()
        browser.get(address, follow_redirects=False).raise_for_status()
        return 1000 * (time.perf_counter() - start)

    print(f"{'median of 9, ms':32}{'small':>8}{'large':>8}{'ratio':>8}")
    for screen in SCREENS:
        rounds = [(milliseconds(f"/w/small{screen}"), milliseconds(f"/w/large{screen}")) for _ in range(9)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(f"{screen or '(overview)':32}{small:8.0f}{large:8.0f}{large / small:8.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=10_000)
    size = parser.parse_args().pages
    os.environ["PINCITE_EMBEDDER"] = "none"
    with scratch_store(), Store(Settings.from_environment()) as store:
        fill(store, "small", max(100, size // 100))
        with timed(f"{size:,} pages written"):
            fill(store, "large", size)
        report(store)


if __name__ == "__main__":
    main()
