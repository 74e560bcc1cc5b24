"""How often the NLI judge agrees with people about whether evidence supports a claim. Needs the `judge` extra.

    python bench/judge.py FOLDER [--sample 300] [--model NAME] [--odds FILE]

FOLDER holds JSON Lines sets whose rows have `id`, `claim`, `evidence` (lines), `label`, `supporting_lines` and
`refuting_lines`. Half of each sample is supported. A claim cites its labelled lines, supporting or refuting. One with
neither cites the lines that match it best by BM25, as many as a supported claim of that set, drawn at random, cites.
"By length" is the best that a cut-off on the span's length does, to show that it does not give the label away.
`--odds` keeps the model's output, so that a second run only counts.
"""

import argparse
import json
import random
import time
from functools import cache
from pathlib import Path
from statistics import mean

from harness import rows
from rank_bm25 import BM25Plus

from pincite._core.judging import Pair
from pincite._core.terms import terms
from pincite._models.nli import DEFAULT_MODEL, THRESHOLD, WINDOW, Nli
from pincite._models.windows import Windows


def sample(path, size):
    """Pairs, each with whether it is supported."""
    rng, everything = random.Random(0), rows(path)
    supported = [row for row in everything if row["label"] == "supported"]
    others = [row for row in everything if row["label"] != "supported"]
    for row in (row for half in (supported, others) for row in rng.sample(half, min(size // 2, len(half)))):
        lines, cited = row["evidence"], row["supporting_lines"] or row["refuting_lines"]
        if not cited:
            weights = BM25Plus([terms(line) or [""] for line in lines]).get_scores(terms(row["claim"]))
            cited = (-weights).argsort(kind="stable")[: len(rng.choice(supported)["supporting_lines"])]
        yield Pair(row["claim"], *(lines[number] for number in sorted(cited))), row["label"] == "supported"


def errors(scored, threshold):
    """The shares of supported claims that are flagged, and of the others that pass."""
    flagged = mean(value < threshold for value, supported in scored if supported)
    return flagged, mean(value >= threshold for value, supported in scored if not supported)


def accuracy(scored, threshold):
    return 1 - mean(errors(scored, threshold))


def main(folder, size, model, kept):
    odds = json.loads(kept.read_text()) if kept and kept.exists() else {}
    nli, sets, seconds, new = cache(lambda: Nli(model)), {}, 0, 0
    for path in sorted(folder.glob("*.jsonl")):
        labelled = list(sample(path, size))
        missing = [pair for pair, _ in labelled if f"{model} {pair.digest}" not in odds]
        for at in range(0, len(missing), 50):
            readings = [(pair, window) for pair in missing[at : at + 50] for window in Windows(WINDOW).of(pair)[0]]
            loaded, start = nli(), time.process_time()
            for (pair, _), found in zip(readings, loaded.odds([(p.claim, w) for p, w in readings]), strict=True):
                key = f"{model} {pair.digest}"
                odds[key] = max(odds.get(key, [0, 0]), list(found or [0, 0]))
            seconds += time.process_time() - start
            if kept:
                kept.write_text(json.dumps(odds))
        new += len(missing)
        scored = sets[path.stem] = [(odds[f"{model} {pair.digest}"][0], supported) for pair, supported in labelled]
        lengths = [(sum(map(len, pair.evidence)), supported) for pair, supported in labelled]
        by_length = 0.5 + max(abs(accuracy(lengths, length) - 0.5) for length, _ in lengths)
        flagged, passed = errors(scored, THRESHOLD)
        print(
            f"{path.stem}: {len(scored)} pairs, balanced accuracy {accuracy(scored, THRESHOLD):.3f}; supported but "
            f"flagged {flagged:.1%}, unsupported but passed {passed:.1%}; by length {by_length:.2f}",
            flush=True,
        )
    for threshold in sorted({THRESHOLD, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8}):
        each = [accuracy(scored, threshold) for scored in sets.values()]
        shown = ", ".join(f"{value:.3f}" for value in each)
        print(f"threshold {threshold}: mean {mean(each):.3f} ({shown}){', in use' * (threshold == THRESHOLD)}")
    if new:
        print(f"{seconds / new:.2f} s of CPU a pair")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--odds", type=Path)
    given = parser.parse_args()
    main(given.folder, given.sample, given.model, given.odds)
