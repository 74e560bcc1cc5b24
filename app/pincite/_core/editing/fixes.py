"""Turns a change of what a marker cites into an edit of the page."""

from collections.abc import Mapping, Sequence

from pincite._core.editing.rewrite import Edit, Rewriter
from pincite._core.model.draft import Draft, Marker, Move
from pincite._core.model.findings import Fix
from pincite._core.model.refs import Locator, format_lines


class Fixer:
    def __init__(self, draft: Draft, locators: Mapping[Marker, Sequence[Locator]]) -> None:
        self._draft, self._locators, self._rewriter = draft, locators, Rewriter(draft)
        self._fixes: dict[Move, Fix | None] = {}

    def fix(self, move: Move) -> Fix | None:
        """Return the edit that makes the move. None if the draft has no Markdown, or the marker cannot be edited."""
        # A `ref` came as JSON, and is nowhere in the text.
        if self._draft.kind != "page" or move.marker.form == "ref":
            return None
        if move not in self._fixes:
            self._fixes[move] = self._as_one(self._edits(move), move.sure)
        return self._fixes[move]

    def _edits(self, move: Move) -> set[Edit]:
        marker, old, new, rewriter = move.marker, move.old, move.new, self._rewriter
        moves = [(each, new if each == old else each) for each in self._locators[marker]]
        if edits := set(rewriter.locators(marker, moves)):
            return edits
        if new.source != old.source:
            return {(*span, new.source) for span in rewriter.names(marker, old.source)}
        if new.lines and not old.lines and marker.form == "marker":
            return self._added_range(marker, old.source, new.lines)
        return set()

    def _added_range(self, marker: Marker, source: str, lines: tuple[int, int]) -> set[Edit]:
        """Return the edit that puts a range after the first mention of the source that has none."""
        for _, end in self._rewriter.names(marker, source):
            if self._draft.body[end] not in ":：#":
                return {(end, end, f":{format_lines(*lines)}")}
        return set()

    def _as_one(self, edits: set[Edit], sure: bool) -> Fix | None:
        if not edits:
            return None
        start, end = min(edits)[0], max(edits)[1]
        return Fix(start, end, self._rewriter.apply(edits, start, end), sure)
