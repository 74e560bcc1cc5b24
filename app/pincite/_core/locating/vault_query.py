"""A vault query: terms and "phrases", all of which one document must have. A ranked search could never fail."""

import re

from pincite._core.language.terms import terms, words
from pincite._core.markdown.frontmatter import source_body_start
from pincite._core.model.text import with_lf

MOST_MATCHES = 20
_PHRASE = re.compile(r'["“]([^"“”]+)["”]')


class VaultQuery:
    def __init__(self, query: str, language: str) -> None:
        self.terms, self._language = set(terms(query, language)), language
        self._phrases = [f" {' '.join(words(phrase))} " for phrase in _PHRASE.findall(query) if words(phrase)]

    def matches(self, source: str, title: str | None, text: str) -> bool:
        return bool(self.matching({"": self}, source, title, text))

    @staticmethod
    def matching(queries: dict[str, "VaultQuery"], source: str, title: str | None, text: str) -> list[str]:
        """Return those of the queries that one document satisfies."""
        text = with_lf(text)
        parts = (title or "", text[source_body_start(source, text) :])
        has = set(terms("\n".join(parts), next(iter(queries.values()))._language))
        close = {name: query for name, query in queries.items() if query.terms and query.terms <= has}
        spelt = [f" {' '.join(words(part))} " for part in parts] if any(q._phrases for q in close.values()) else []
        return [
            name for name, q in close.items() if all(any(phrase in part for part in spelt) for phrase in q._phrases)
        ]
