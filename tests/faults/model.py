"""What pincite promises, as a few lists in memory. It shares no code with pincite.

A text is a tuple of lines that all differ, so a cited line stands in a later version or it does not.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

_WORST_FIRST = ("retracted", "stale", "unverified", "verified")


def worst(statuses):
    return min(statuses, key=_WORST_FIRST.index, default="verified")


class Marker(NamedTuple):
    source: str
    line: int | None
    """None for the whole source."""
    version: int | None = None


class Citation(NamedTuple):
    source: str
    version: int
    line: int | None
    resolved: bool


class Claim(NamedTuple):
    text: str
    marker: Marker | None
    citation: Citation | None = None


@dataclass
class Retraction:
    source: str
    texts: set
    later: set = field(default_factory=set)
    """What was uploaded to the source afterwards."""
    reissued: bool = False


class Refused(Exception):
    """With the rules that are broken."""


class Conflict(Exception):
    pass


class Model:
    def __init__(self):
        self.versions, self.retractions, self.refusals = {}, [], 0
        self.revisions = {}
        """By kind and name, the claims of each revision."""
        self.archived = set()
        """Ids of sources, and keys of `revisions`."""

    def text(self, source, version=0):
        return self.versions[source][version - 1]

    def is_retracted(self, text):
        return any(text in each.texts | each.later for each in self.retractions)

    def live(self):
        return {key: revisions[-1] for key, revisions in self.revisions.items() if key not in self.archived}

    def upload(self, source, text, reissue=False):
        """Returns the version. A reissue's text must be new to the wiki."""
        versions = self.versions.get(source, [])
        covering = [each for each in self.retractions if each.source == source and not each.reissued]
        if reissue and versions and self.is_retracted(versions[-1]):
            for retraction in covering:
                retraction.reissued = True
        elif covering:
            if not self.is_retracted(text) and any(text in self.versions[s] for s in self.versions if s != source):
                raise Conflict
            for retraction in covering:
                retraction.later.add(text)
        self.versions[source] = versions if versions[-1:] == [text] else [*versions, text]
        self.archived.discard(source)
        return len(self.versions[source])

    def _latest_retraction(self, source):
        return next((each for each in reversed(self.retractions) if each.source == source), None)

    def retract(self, source):
        """Returns the live documents that it touches."""
        retraction = self._latest_retraction(source)
        if not retraction or retraction.reissued:
            self.retractions.append(retraction := Retraction(source, set(self.versions[source])))
        texts = retraction.texts | retraction.later
        return sorted(
            key
            for key, claims in self.live().items()
            if any(claim.citation and self.text(*claim.citation[:2]) in texts for claim in claims)
        )

    def reinstate(self, source):
        if not (retraction := self._latest_retraction(source)):
            raise Conflict
        self.retractions = [each for each in self.retractions if each is not retraction]

    def quote(self, citation):
        return self.text(*citation[:2])[citation.line - 1] if citation.line and citation.resolved else None

    def status(self, citation):
        if citation is None:
            return "unverified"
        then, now = self.text(*citation[:2]), self.text(citation.source)
        if self.is_retracted(then):
            return "retracted"
        if citation.source in self.archived:
            return "stale"
        if not citation.resolved:
            return "unverified"
        stands = self.quote(citation) in now if citation.line else then == now
        return "verified" if stands and not self.is_retracted(now) else "stale"

    def _bind(self, kind, marker, broken):
        version = marker.version or len(self.versions[marker.source])
        if marker.source in self.archived and not self.is_retracted(self.text(marker.source, version)):
            return broken.add("source-missing")
        fits = (marker.line or 1) <= len(self.text(marker.source, version))
        citation = Citation(marker.source, version, marker.line, fits)
        if (status := self.status(citation)) != "verified" and (status, kind) != ("unverified", "page"):
            broken.add({"retracted": "source-retracted", "stale": "citation-stale"}.get(status, "range-out-of-bounds"))
        return citation

    def _carried(self, claim, claims, before):
        """An unchanged marker keeps its binding, unless that no longer holds and the sentence was rewritten."""
        texts = {each.text for each in claims}
        same = [old for old in before if old.marker == claim.marker and old.citation.resolved]
        unchanged = [old for old in same if old.text == claim.text]
        reworded = [old for old in same if old.text not in texts and self.status(old.citation) == "verified"]
        return next((old.citation for old in unchanged + reworded), None)

    def write(self, kind, name, claims, afresh=()):
        """Returns the revision. `afresh` has the texts of the claims whose bindings are not to be kept."""
        key, broken, bound = (kind, name), set(), []
        before = self.revisions.get(key, [[]])[-1]
        for claim in claims:
            citation = None
            if claim.marker:
                kept = claim.text not in afresh and self._carried(claim, claims, before)
                citation = kept or self._bind(kind, claim.marker, broken)
                if kept and self.status(kept) == "retracted":
                    broken.add("source-retracted")
            bound.append(claim._replace(citation=citation))
        if not any(claim.marker for claim in claims):
            broken.add("page-uncited")
        if broken:
            raise Refused(broken)
        if bound != before or key in self.archived:
            self.revisions.setdefault(key, []).append(bound)
        self.archived.discard(key)
        return len(self.revisions[key])

    def moved(self, claims):
        """The new marker of each claim whose line still holds, but has another number."""
        return {
            claim.text: claim.marker._replace(line=line)
            for claim in claims
            if self.status(claim.citation) == "verified" and (quote := self.quote(claim.citation))
            if (line := self.text(claim.marker.source).index(quote) + 1) != claim.marker.line
        }

    def search(self, word, include):
        hits = [
            ("claim", name, claim.text, status)
            for (kind, name), claims in self.live().items()
            for claim in claims
            if kind == "page" and word in claim.text
            if (status := self.status(claim.citation)) in ("verified", *include)
        ]
        for source in self.versions.keys() - self.archived:
            if word in (text := "\n".join(self.text(source))) and not self.is_retracted(self.text(source)):
                hits.append(("passage", source, text, "verified"))
        return hits
