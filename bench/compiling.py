"""What `compile` costs after one source changes, and what a real model makes of it and of `ask`.

    python bench/compiling.py change BEIR_FOLDER
    python bench/compiling.py model FOLDER --out DIR [--questions FILE]

`change` compiles 100 abstracts with the tests' stand-in for a model, which counts a token for four characters. It then
changes one source at a time. `model` uses PINCITE_LLM and the judge, and exports the pages for you to read.
"""

import argparse
import json
import os
import re
import runpy
import statistics
import time
from collections import Counter
from pathlib import Path

from gate_speed import corpus
from harness import BENCH, CHECKOUT, WITHOUT_JUDGE, pincite, scratch_store

from pincite._core.inputs.sources import SourceInput
from pincite._schemas.ask import AskInput
from pincite._schemas.compiling import CompileInput
from pincite._schemas.wikis import WikiInput
from pincite._store import wiki_admin
from pincite._store.ask import asking
from pincite._store.compiling import runs
from pincite._store.settings import Settings
from pincite._store.sources import uploads
from pincite._store.store import Store

SOURCES, CHANGES, TOPICS = 100, 10, 15


def long_words(text):
    return re.findall(r"[a-z]{7,}", text.lower())


def reading_by_topic(lines):
    """Gives each passage its commonest long word, and the rarest that it has of the corpus's main ones."""
    counts = Counter(word for own in lines.values() for word in set(long_words(" ".join(own))))
    topics = [word for word, _ in counts.most_common(TOPICS)][::-1]

    def reply(call):
        if call.task != "read":
            return None
        concepts = []
        for passage in call.given["passages"]:
            own = Counter(long_words(passage["text"]))
            names = [word for word, _ in own.most_common(1)] + [word for word in topics if word in own][:1]
            concepts += [{"name": name, "passages": [passage["number"]], "confidence": "high"} for name in names]
        return {"concepts": concepts}

    return reply


def change(arguments):
    serving_writer = runpy.run_path(CHECKOUT / "tests" / "support" / "writers.py")["serving_writer"]
    lines, _ = corpus(arguments.folder, SOURCES + CHANGES)
    spare = [lines.pop(source) for source in list(lines)[SOURCES:]]
    with serving_writer() as writer, scratch_store():
        os.environ |= {"PINCITE_LLM": "rote", "PINCITE_LLM_URL": writer.url, "NO_PROXY": "127.0.0.1"}
        writer.fault = reading_by_topic(lines)
        with Store(Settings.from_environment()) as store:

            def compile_with(texts):
                stored = [SourceInput(id=source, text="\n".join(own)).upload() for source, own in texts.items()]
                uploads.put(store, BENCH, "bench", stored)
                report = runs.compile_now(store, BENCH, "bench", CompileInput())
                assert report.is_complete, report
                return report

            wiki_admin.put(store, BENCH, "bench", WikiInput(**WITHOUT_JUDGE))
            first = compile_with(lines)
            print(f"first run: {first.tokens:,} tokens, {len(first.landed)} pages, {first.added} sentences")
            print(f"nothing changed: {compile_with(lines).tokens} tokens")
            shares = {"one sentence replaced": [], "all its text replaced": []}
            for source, other in zip(lines, spare, strict=False):
                for own, text in zip(shares.values(), ([*lines[source][:-1], other[0]], other), strict=True):
                    own.append(compile_with({source: text}).tokens / first.tokens)
            for label, own in shares.items():
                print(
                    f"{label}: {statistics.mean(own):.1%} of the first run's tokens on average, {max(own):.1%} at most"
                )


def ask_all(store, questions):
    for question in questions:
        asked = asking.ask(store, BENCH, "bench", AskInput(question=question))
        by = "refused" if asked.refused else asked.model or "quoted"
        print(
            f"{question}\n  [{by}; {len(asked.dropped)} dropped] {asked.answer or ''} {asked.notices or ''}", flush=True
        )


def model(arguments):
    with scratch_store():
        pincite("init", "bench")
        pincite("sync", "bench", arguments.folder)
        with Store(Settings.from_environment()) as store:
            if arguments.questions:
                ask_all(store, arguments.questions.read_text(encoding="utf-8").splitlines())
            estimate, start = runs.plan(store, BENCH, "bench", CompileInput()).tokens, time.perf_counter()
            report = runs.compile_now(store, BENCH, "bench", CompileInput(calls=1))
        print(f"{report.tokens:,} tokens ({estimate:,} estimated) in {time.perf_counter() - start:.0f} s")
        print(f"{len(report.landed)} pages, {report.added} sentences landed, {len(report.dropped)} dropped")
        print(f"failed: {[failure.source for failure in report.failed]}")
        pincite("export", "bench", arguments.out)
        print(pincite("lint", arguments.out, allowed=(0, 1)))
        (arguments.out / "report.json").write_text(json.dumps(report.model_dump(mode="json"), indent=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["change", "model"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=Path("compiled"))
    parser.add_argument("--questions", type=Path, help="one on each line, to ask before any page is compiled")
    arguments = parser.parse_args()
    {"change": change, "model": model}[arguments.what](arguments)


if __name__ == "__main__":
    main()
