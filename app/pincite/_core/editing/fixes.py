"""Turns a change of what a marker cites into an edit of the page."""

from collections.abc import Mapping, Sequence

from pincite._core.editing.rewrite import Rewriter
from pincite._core.model.draft import Draft, Marker, Move
from pincite._core.model.findings import Fix
from pincite._core.model.refs import Locator, format_lines


class Fixer:
    def __init__(self, draft: Draft, locators: Mapping[Marker, Sequence[Locator]]) -> None:
        self._draft, self._locators, self._rewriter = draft, locators, Rewriter(draft)
        self._fixes: dict[Move, Fix | None] = {}

    def fix(self, move: Move) -> Fix | None:
        if move not in self._fixes:
            self._fixes[move] = self._fix(move) if self._draft.kind == "page" and not self._draft.structured else None
        return self._fixes[move]

    def _fix(self, move: Move) -> Fix | None:
        marker, old, new, rewriter = move.marker, move.old, move.new, self._rewriter
        moves = [(each, new if each == old else each) for each in self._locators[marker]]
        edits = set(rewriter.locators(marker, moves))
        if not edits and new.source != old.source:
            edits = {(*span, new.source) for span in rewriter.names(marker, old.source)}
        elif not edits and new.lines and not old.lines and marker.form == "marker":
            ends = [end for _, end in rewriter.names(marker, old.source) if self._draft.body[end] not in ":：#"]
            edits = {(end, end, f":{format_lines(*new.lines)}") for end in ends[:1]}
        if not edits:
            return None
        start, end = min(edits)[0], max(edits)[1]
        return Fix(start, end, rewriter.apply(edits, start, end), move.sure)
