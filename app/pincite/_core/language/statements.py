"""Finds the statements in text that mostly makes none, such as a heading or a question. English only."""

import re

_CLAUSE_END = re.compile(r"[,;:.!?()|—](?!\w)|[(—]|\s[–-]\s|\s(?:and|but)\s")
_FINITE = (
    r"(?:is|are|was|were|has|have|had|will|can|cannot|must|did|does|do)(?:n't)?"
    r"|(?<=[a-z] )(?:[a-z]{3,}ed|took|gave|made|sent|paid|won|lost|sold|bought|stole|wrote|left|broke|hid|became)"
    r"(?= (?:(?:the|an?|it|his|her|their)\b|\W?[0-9]))"
    r"|(?:take|cost|last|need|require)(?:s|(?<=s \w{4}))(?= \W?[0-9])"
)
# A subject of up to eight words, a finite verb and something more; or "we" and two words.
_STATEMENT = re.compile(rf"\W*+(?!(?:{_FINITE})\b)\w\S*+(?: \S++){{0,7}}? (?:{_FINITE}) \W?\w|\W*+we \w++ \w", re.I)
# It supposes or asks, speaks of the conversation, or only points at what comes next.
_OPEN = re.compile(
    r"^\W*+(?:if|unless|once|after|before|to|for|in case|as|would|could|should|may|shall|or|such|there|i|you)\b"
    r"|\b(?:who|what|when|where|why|how|which|whether|here|follow(?:s|ing)|below|these|several|few|steps|ways)\b"
    r"|\b(?:answer|summary|sources|documents|process|procedure|points?|parts|options|criteria|depend(?:s|ing))\b"
    r"|^\W*+we (?:are (?:happy|glad|here|sorry)|appreciate|hope|apologi[sz]e)\b"
    r"|\b(?:that|you|i) (?:is|are|can|have|must|will)\b"
    r"|\b(?:to|that|of|by|for|with|in|on|as|if|be|are|is|includ\w++|needed|required)\W*+$",
    re.IGNORECASE,
)


def is_statement(clause: str) -> bool:
    clause = clause.strip()
    return bool(_STATEMENT.match(clause)) and not _OPEN.search(clause)


def statements(text: str) -> str:
    """Return the clauses that have a subject and a finite verb."""
    return "; ".join(clause.strip() for clause in _CLAUSE_END.split(text) if is_statement(clause))
