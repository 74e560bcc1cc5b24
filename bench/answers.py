"""How often `answer-uncovered` catches an added sentence, and how often it refuses a faithful answer.

    python bench/answers.py SET.jsonl...

Each row of a set has {claim, evidence: [line], supporting_lines: [index], label}. An answer is one to three supported
claims. Its own claims are those sentences word for word; or reworded, in another order and with a fifth of their
lower-case words left out (never a number); or the lines of evidence that entail them, in quite other words.
"""

import argparse
import random
from pathlib import Path

from harness import rows

from pincite._core.inputs.answers import AnswerInput
from pincite._core.language.figures import figures
from pincite._core.rules.meaning.answer_uncovered.coverage import uncovered

KEPT = ("not", "no", "million", "billion", "percent", "more", "less", "than", "over", "under")
OPENINGS = ["", "", "Hello! ", "Sure. ", "Thanks for your question. "]
CLOSINGS = ["", "", " Anything else?", " I don't know more than that.", " I hope this helps."]


def sentence(text):
    return text.strip() if text.strip().endswith((".", "!", '"')) else f"{text.strip()}."


def reworded(text, chance):
    words = text.strip(" .").split()
    # Without its "thirteen", a claim no longer says what its sentence does.
    kept = {*KEPT, *(word for figure in figures(text) if figure.kind == "words" for word in figure.written.split())}
    spare = [at for at, word in enumerate(words) if word.isalpha() and word.islower() and word not in kept]
    gone = chance.sample(spare, len(spare) // 5)
    left = [word for at, word in enumerate(words) if at not in gone]
    cut = chance.choice([at for at, word in enumerate(left) if word in ("in", "of", "is", "was", "the", "to")] or [0])
    return " ".join(left[cut:] + left[:cut])


def refuses(sentences, claims, chance):
    answer = chance.choice(OPENINGS) + " ".join(map(sentence, sentences)) + chance.choice(CLOSINGS)
    draft = AnswerInput(answer=answer, claims=[{"text": text} for text in claims]).draft()
    return any(not fault.lenient for fault in uncovered(draft))


def cases(supported, chance):
    for row in supported:
        own = [row, *chance.sample(supported, chance.randrange(3))]
        said = [each["claim"] for each in own]
        lines = [each["evidence"][line] for each in own for line in each["supporting_lines"]]
        elsewhere = chance.choice([other for other in chance.sample(supported, 5) if other not in own])["claim"]
        nearby = [line for at, line in enumerate(row["evidence"]) if at not in row["supporting_lines"] and line.strip()]
        for form, claims in {
            "word for word": said,
            "reworded": [reworded(s, chance) for s in said],
            "entailed": lines,
        }.items():
            yield f"{form}: faithful answers refused", said, claims
            yield f"{form}: another document's sentence caught", [*said, elsewhere], claims
            if nearby:
                yield f"{form}: the same document's sentence caught", [*said, chance.choice(nearby)], claims


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    for path in parser.parse_args().sets:
        chance, results = random.Random(1), {}
        for label, sentences, claims in cases([row for row in rows(path) if row["label"] == "supported"], chance):
            results.setdefault(label, []).append(refuses(sentences, claims, chance))
        print(path.stem)
        for label, refused in results.items():
            print(f"  {label}: {sum(refused) / len(refused):.1%} of {len(refused):,}")


if __name__ == "__main__":
    main()
