"""Time and peak memory of `pincite lint` on a generated wiki, beside `llmwiki lint` in the same run.

    python bench/lint_speed.py [--llmwiki PATH]

llmwiki is npm's llm-wiki-compiler, and needs Node 24 on PATH. Without it, only pincite's scaling is measured.
"""

import argparse
import compileall
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import pincite

WORDS = "river stone market ledger engine garden signal harbour timber copper valley lantern orchard bridge".split()  # noqa: SIM905


def generate(root, pages):
    """Pages of 8 cited paragraphs and a wikilink, and one source of 200 lines for every 10 pages."""
    rng = random.Random(0)
    (root / "sources").mkdir(parents=True)
    (root / "wiki/concepts").mkdir(parents=True)
    sources = [
        [f"The {' '.join(rng.choices(WORDS, k=11))} holds {rng.randint(2, 999)} units." for _ in range(200)]
        for _ in range(pages // 10)
    ]
    for number, lines in enumerate(sources):
        (root / f"sources/s{number}.md").write_text("\n".join(lines) + "\n")
    for number in range(pages):
        source = number % len(sources)
        starts = [rng.randrange(198) for _ in range(8)]
        body = "\n\n".join(
            f"{' '.join(sources[source][at : at + 2])} ^[s{source}.md:{at + 1}-{at + 2}]" for at in starts
        )
        front = f"---\ntitle: Page {number}\nsummary: A generated page.\nsources:\n  - s{source}.md\n---\n"
        related = f"\n\n## Related\n\n- [[Page {rng.randrange(pages)}]]\n"
        (root / f"wiki/concepts/page-{number}.md").write_text(f"{front}\n# Page {number}\n\n{body}{related}")
    return root


def timed(command, folder):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_memory(command, folder):
    """Of the process and its children together, with shared pages counted once. In a run of its own."""
    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    return peak / 1024**2


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--llmwiki", help="the llmwiki program")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    compileall.compile_dir(Path(pincite.__file__).parent, quiet=1)  # as pip does when it installs
    ours = [sys.executable, "-m", "pincite", "lint", "."]
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (generate(Path(scratch) / str(pages), pages) for pages in (1_000, 10_000))
        jobs = {"pincite, 1,000 pages": (ours, small), "pincite, 10,000 pages": (ours, large)}
        if arguments.llmwiki:
            jobs["llmwiki, 1,000 pages"] = [arguments.llmwiki, "lint"], small
        memory = [peak_memory(*job) for job in jobs.values()]
        rounds = [[timed(*job) for job in jobs.values()] for _ in range(arguments.runs)]
    medians = list(zip(map(statistics.median, zip(*rounds, strict=True)), memory, strict=True))
    for name, (seconds, peak) in zip(jobs, medians, strict=True):
        print(f"{name}: {seconds:.2f} s, {peak:.0f} MiB")
    print(f"10,000 pages against 1,000: {medians[1][0] / medians[0][0]:.1f} times as long")
    if arguments.llmwiki:
        ratios = [own / peer for own, peer in zip(medians[0], medians[2], strict=True)]
        print(f"pincite against llmwiki: {ratios[0]:.2f} of the time, {ratios[1]:.2f} of the memory")


if __name__ == "__main__":
    main()
