"""Numbers that are written in words."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from pincite._core.language.figures.compounds import compound_numbers
from pincite._core.language.figures.figure import Figure
from pincite._core.language.figures.numerals import MINUS, PERCENT
from pincite._core.language.number_words import COUNTED, OTHER_LANGUAGES

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
CARDINALS = {word: number for number, word in enumerate(_SMALL.split())}
CARDINALS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_FACTORS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_UNITS, _FACTOR = "|".join(_SMALL.split()[1:10]), "|".join(_FACTORS)
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_UNITS})\b)?|{'|'.join(reversed(_SMALL.split()))})\b"
_DECIMALS = rf"(?: point(?: (?:zero|{_UNITS})\b){{1,6}})?"
# A comma goes on only to hundreds, as in "a thousand, two hundred". Otherwise it parts the items of a list.
_TO_THE_REST = rf"(?:(?: and)?[\s-]|(?<!hundred), (?=(?:{_UNITS}) hundred))"
_NUMBER = re.compile(
    rf"\b(?=[aefhmnostz])(?P<minus>{MINUS})?"
    rf"(?:{_BELOW_100}(?: and a half)?{_DECIMALS}|(?:half )?a(?= (?:{_FACTOR})\b))"
    rf"(?:[\s-](?:{_FACTOR})s?\b(?:{_TO_THE_REST}{_BELOW_100})?){{0,6}}(?P<percent>{PERCENT})?",
    re.IGNORECASE,
)
_ORDINAL_UNIT = re.compile(rf"-({'|'.join(_ORDINALS.split()[:9])})\b(?<!-second)")

# Words that bear a number out, though nobody who writes them means to state a figure.
_HINTS: dict[str, float] = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
_HINTS |= dict.fromkeys(("once", "single", "sole", "only", "annual", "annually", "daily", "hourly", "weekly"), 1)
_HINTS |= dict.fromkeys(("both", "twice", "pair", "couple", "double", "doubled", "duo", "dual", "twin", "twins"), 2)
_HINTS |= dict.fromkeys(("thrice", "triple", "tripled", "trio", "trilogy"), 3)
_HINTS |= {"quartet": 4, "quadrupled": 4, "quintet": 5, "decade": 10, "fortnight": 14, "century": 100, "no": 0}
_HINTS |= {"none": 0, "half": 0.5, "quarter": 0.25, **_FACTORS}
_HINTS |= {f"{word}fold": number for word, number in CARDINALS.items()}
_BY_LANGUAGE = {
    language: _HINTS | {word: n for n, forms in zip(COUNTED, words.split(), strict=True) for word in forms.split(",")}
    for language, words in OTHER_LANGUAGES.items()
}
_VAGUE = re.compile("(?<=[几幾数數第])|[一二两三四五六七八九]{2}|[百千万萬零〇]")
_WORD = re.compile(r"(?P<han>[〇零一二两兩三四五六七八九十百千万萬亿億]{1,20})|[^\W\d_\u3007-\u9fff]++")


def in_words(prose: str) -> Iterator[Figure]:
    for match in _NUMBER.finditer(prose):
        words = re.findall("[a-z]+", match[0].removesuffix(match["percent"] or "").lower())
        number = _value_of(words)
        if match[0].endswith("ty") and (ordinal := _ORDINAL_UNIT.match(prose, match.end())):
            number += Decimal(_HINTS[ordinal[1]])
            yield Figure(match[0] + ordinal[0], (number, False), match.start(), kind="words")
        else:
            signed = -number if match["minus"] else number
            yield Figure(match[0], (signed, bool(match["percent"])), match.start(), kind="words")


def _value_of(words: list[str]) -> Decimal:
    """Return the number that English words spell, without its sign."""
    total = part = Decimal(0)
    place = Decimal(1)  # of the next digit, which is less after "point"
    for word in (word.removesuffix("s") for word in words):
        if word in _FACTORS and _FACTORS[word] > 100:
            total, part, place = total + (part or 1) * _FACTORS[word], Decimal(0), Decimal(1)
        elif word in _FACTORS:
            part = (part or Decimal(1)) * _FACTORS[word]
        elif word == "half":
            part += Decimal("0.5")
        else:
            part += CARDINALS.get(word, 0) * place
            if word == "point" or place < 1:
                place /= 10
    return total + part


def hints(prose: str, language: str | None) -> Iterator[Figure]:
    """Yield numbers that a source gives in passing (`both`, `third`, `half`), or in the words of another language."""
    compounds = list(compound_numbers(prose, language))
    yield from compounds
    taken = {at for figure in compounds for at in range(figure.start, figure.end)}
    known = _BY_LANGUAGE.get(language or "", _HINTS)
    for match in _WORD.finditer(prose):
        number = _han(match[0]) if match["han"] else known.get(match[0].lower())
        if number is not None and match.start() not in taken:
            exact = Decimal(str(number))
            figure = Figure(match[0], (exact, False), match.start(), kind="words")
            if 0 < exact < 1:
                figure.implied = ((exact * 100, True),)  # half is 50%
            elif match["han"]:
                figure.implied = ((exact, True),)  # Chinese puts "per cent" before the number
            yield figure


def in_other_words(prose: str, language: str | None) -> Iterator[Figure]:
    """Yield numbers above one, in the words of a language that is not English."""
    if language not in (*OTHER_LANGUAGES, "han", "kana"):
        return
    for figure in hints(prose, language):
        is_vague = _VAGUE.match(prose, figure.start) or prose[figure.start - 1 : figure.start].isdigit()
        if figure.number != 1 and figure.written.lower() not in _HINTS and not is_vague:
            yield figure


def _han(written: str) -> int:
    total = group = digits = 0
    for character in written.replace("两", "二"):
        number = int(unicodedata.numeric(character, 2))
        if number < 10:
            digits = digits * 10 + number
        elif number < 10_000:
            group, digits = group + (digits or 1) * number, 0
        else:
            total, group, digits = total + (group + digits or 1) * number, 0, 0
    return total + group + digits
