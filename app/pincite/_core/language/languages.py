"""Tells languages apart well enough to know when two texts cannot share words."""

import re
from collections import Counter

_LISTS = {
    "en": "a about above after again against all almost along already also although always am among an and another any "
    "are around as at be because been before being below between both but by can cannot could did do does doing done "
    "down during each either else even ever every few for from further had has have having he her here hers herself "
    "him himself his how however i if in instead into is it its itself just least less may me might more most much "
    "must my neither never no nor not now of off often on once one only onto or other others our out over own per "
    "rather same shall she should since so some still such than that the their them themselves then there therefore "
    "these they this those though through throughout thus to too toward towards under until up upon us very via was we "
    "were what when where whereas whether which while who whom whose why will with within without would yet you your",
    "de": "aber als am an auch auf aus bei bis das dass dem den der des die diese dieser durch ein eine einem einen "
    "einer eines er es für haben hat im in ist kann mit nach nicht noch nur oder sich sie sind über um und vom von vor "
    "war werden wie wird wurde wurden zu zum zur",
    "es": "a al como con de del desde el en entre es esta este está fue ha han la las lo los más no o para pero por "
    "que se sin sobre son su sus también un una y",
    "fr": "a au aux avec ce ces cette dans de des du elle en est et été il ils la le les leur mais ne ont ou où par "
    "pas plus pour que qui sa se ses son sont sous sur un une à était",
    "it": "a al alla anche che come con da dal dei del della delle di e ed entro gli ha i il in la le nel nella non "
    "per più si sono stato su tra un una è",
    "pt": "a ao as até com como da das de do dos e em foi mais mas na nas no nos não o os ou para pela pelo por que "
    "se seu sua são um uma à é",
    "nl": "aan als bij binnen dat de deze die dit door een en er heeft het in is met naar niet om ook op te tot uit "
    "van voor was werd worden wordt zijn",
    "scandinavian": "af att av blev de den det eller en er ett fra från för har i ikke inom inte med och og om på som "
    "til till var är",
    "pl": "ale być czy dla do i jak jest który która na nie od oraz po przez się są to w z za że",
    "cs": "a byl byla do jako je jsou k na nebo od po pro se v ve z za že",
    "tr": "ama bir bu da daha de gibi göre her ile için içinde kadar olan olarak sonra ve veya çok",
    "id": "adalah akan atau dalam dan dari dengan di ini itu ke oleh pada tidak untuk yang",
    "fi": "ei että hän ja joka kanssa kuin kun mutta myös oli on ovat se sekä tai",
    "vi": "các có cho của được không là một này những trong và với",
    "cyrillic": "а без был была были было в во для до его если за и из или их к как на не но о он она они от по при с "
    "со так также то у что это",
}
_FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
_ONLY_ENGLISH = _FUNCTION_WORDS["en"].difference(*(words for key, words in _FUNCTION_WORDS.items() if key != "en"))
_SCRIPTS = {
    "latin": "A-Za-z\u00c0-\u024f\u1e00-\u1eff",
    "greek": "\u0370-\u03ff",
    "cyrillic": "\u0400-\u052f",
    "hebrew": "\u0590-\u05ff",
    "arabic": "\u0600-\u06ff",
    "indic": "\u0900-\u0dff",
    "thai": "\u0e00-\u0e7f",
    "kana": "\u3040-\u30ff",
    "han": "\u3400-\u9fff",
    "hangul": "\uac00-\ud7af",
}
_DENSE = ("kana", "han", "hangul")
_SAMPLE = 4_000
_WORD = re.compile(r"[^\W\d_]+")
UNKNOWN = "unknown"
"""Prose in Latin letters, in a language that is not listed here."""


def function_words(language: str | None) -> frozenset[str]:
    """Return the language's function words, and English's, since most technical text has some."""
    return _FUNCTION_WORDS["en"] | _FUNCTION_WORDS.get(language or "en", frozenset())


def script_of(text: str) -> str:
    """Return the main script. Any text is strewn with Latin names, so a fifth of another script decides it."""
    if text.isascii():
        return "latin"
    sizes = {
        script: sum(map(len, re.findall(f"[{letters}]+", text[:_SAMPLE]))) * (3 if script in _DENSE else 1)
        for script, letters in _SCRIPTS.items()
    }
    if sizes["kana"] or sizes["hangul"]:
        sizes["kana" if sizes["kana"] > sizes["hangul"] else "hangul"] += sizes.pop("han")
    latin = sizes.pop("latin")
    other = max(sizes, key=sizes.__getitem__)
    return other if sizes[other] * 4 > latin else "latin"


def language_of(text: str) -> str | None:
    """Return a language, or a script that is not Latin. None where there is too little to go by."""
    if (script := script_of(text)) != "latin":
        return script
    words = _WORD.findall(text[:_SAMPLE].lower())
    if text.isascii() and sum(map(_ONLY_ENGLISH.__contains__, words)) * 12 > len(words):
        return "en"
    counts = Counter(word for word in words if len(word) > 1 or not word.isascii() or word in "wyz")
    hits = {
        language: sum(counts[word] for word in known & counts.keys()) for language, known in _FUNCTION_WORDS.items()
    }
    best = max(hits, key=hits.__getitem__)  # English on a tie
    accented = sum(not word.isascii() for word in words)
    if hits[best] * 12 >= len(words) and hits[best] and (best == "en" or hits[best] > 1 or accented):
        return best
    return UNKNOWN if len(words) > 3 and accented * 5 > len(words) else None
