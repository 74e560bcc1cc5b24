"""The real default judge and the rules together. The pairs in `meaning.jsonl` are made up, and model-labelled."""

import json
from pathlib import Path

from tests.support.judges import default_judge

PAIRS = [json.loads(line) for line in Path(__file__).with_name("meaning.jsonl").read_text("utf-8").splitlines()]


def is_verified(wiki, source, pair, label):
    first, last = pair["lines"]
    page = wiki.page("p", f"{pair[label]} ^[{source}:{first}-{last}]", (200, 422), dry_run=True)
    return page["status"] == "verified"


def test_promise_6_verified_means_that_the_source_says_it(wiki, store, monkeypatch):
    monkeypatch.setattr(store, "judge", default_judge())
    doubted, passed = [], []
    for number, pair in enumerate(PAIRS):
        source = f"{chr(97 + number // 26)}{chr(97 + number % 26)}/{pair['source_id']}"
        wiki.source(source, pair["source"])
        if not is_verified(wiki, source, pair, "supported"):
            doubted.append(pair["supported"])
        if is_verified(wiki, source, pair, "unsupported"):
            passed.append(pair["unsupported"])
    assert len(doubted) <= 0.05 * len(PAIRS), doubted
    assert len(passed) <= 0.08 * len(PAIRS), passed
    assert "Gift cards can be exchanged for cash." not in passed
