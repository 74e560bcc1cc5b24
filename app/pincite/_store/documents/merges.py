"""Merging contributions into a page."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pincite._core.editing.merge import Contribution, merge
from pincite._core.model.errors import Conflict, PreconditionFailed
from pincite._core.model.names import path_name
from pincite._store import wikis
from pincite._store.database.connections import Record
from pincite._store.documents import pages
from pincite._store.gate import gate
from pincite._store.store import Store

_Sent = TypeVar("_Sent")
_ATTEMPTS = 50


class _MovedOn(PreconditionFailed):
    pass


def write(
    store: Store,
    wiki_name: str,
    slug: str,
    contributions: Sequence[Contribution],
    send: Callable[[gate.Write], _Sent],
    *,
    replace: bool = False,
    if_match: str | None = None,
    dry_run: bool = False,
) -> _Sent:
    """`send` takes the result through the gate. If the live page changes before that, the merge is made again."""
    slug = path_name(slug, "slug")
    # A merge that takes in the live page loses nothing, so it need not say which revision it expects.
    expected = pages.matching(if_match if replace else if_match or "*", dry_run)
    for _ in range(_ATTEMPTS):
        with store.database.read() as tx:
            wiki = wikis.find(tx, wiki_name)
            live = None if replace else _live(tx.first("gate.document", wiki=wiki.id, kind="page", name=slug))
        stored = [] if live is None else [Contribution("The live page", live.encode())]
        draft = merge(slug, [*stored, *contributions], wiki.contract)

        def precondition(page: Record, merged: str | None = live) -> None:
            expected(page)
            if not replace and _live(page) != merged:
                raise _MovedOn

        try:
            return send(gate.Write(slug, draft, wiki.contract, precondition=precondition))
        except _MovedOn:
            continue
    raise Conflict(f"The page {slug!r} changed during each of {_ATTEMPTS} attempts to merge it. Try again.")


def _live(page: Record | None) -> str | None:
    return page.body if page and page.current_revision and page.archived_at is None else None
