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
from pathlib import Path
from statistics import mean

from harness import rows
from rank_bm25 import BM25Plus

from pincite._core.language.terms import terms
from pincite._core.model.judging import SUPPORTED, Pair
from pincite._models.nli import DEFAULT_MODEL, SHORT, THRESHOLD, WINDOW, Nli, Odds, score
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


class Reader:
    def __init__(self, model, kept):
        self._model, self._kept, self._nli = model, kept, None
        self._odds = json.loads(kept.read_text()) if kept and kept.exists() else {}
        self.seconds = self.read = 0

    def _key(self, reading):
        return f"{self._model} {Pair(*reading).digest}"

    def values(self, pairs):
        """What the threshold is applied to. A long window has thresholds of its own, and counts as 0 or 1."""
        readings = [[(pair.claim, window) for window in Windows(WINDOW).of(pair)[0]] for pair in pairs]
        if missing := [reading for own in readings for reading in own if self._key(reading) not in self._odds]:
            self._nli = self._nli or Nli(self._model)
            start = time.process_time()
            for reading, odds in zip(missing, self._nli.odds(missing), strict=True):
                self._odds[self._key(reading)] = odds or (0, 0)
            self.seconds, self.read = self.seconds + time.process_time() - start, self.read + len(missing)
            if self._kept:
                self._kept.write_text(json.dumps(self._odds))
        return [max(map(self._value, own)) for own in readings]

    def _value(self, reading):
        odds = Odds(*self._odds[self._key(reading)])
        return odds.entailment if len(reading[1]) <= SHORT else float(score(*reading, odds) == SUPPORTED)


def main(folder, size, model, kept):
    reader, sets = Reader(model, kept), {}
    for path in sorted(folder.glob("*.jsonl")):
        labelled = list(sample(path, size))
        pairs, labels = zip(*labelled, strict=True)
        scored = sets[path.stem] = list(zip(reader.values(pairs), labels, strict=True))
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
    if reader.read:
        print(f"{reader.seconds / reader.read:.2f} s of CPU a window")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--odds", type=Path)
    given = parser.parse_args()
    main(given.folder, given.sample, given.model, given.odds)
